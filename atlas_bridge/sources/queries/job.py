"""The settings of one source of query history."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from atlas_bridge.model.names import Connection
from atlas_bridge.sources.queries.engine import Engine, LocalEngine
from atlas_bridge.sources.queries.entries import ReadOptions
from atlas_bridge.sources.queries.feeds import Feed
from atlas_bridge.sources.queries.selection import Selection
from atlas_bridge.sources.schemas.declared import Declared


@dataclass(frozen=True)
class Job:
    """One source's settings. Those that depend on the dialect are functions of it, as the log may be the one to say."""

    feed: Feed
    connection: str
    options: ReadOptions
    connections: Callable[[str], Mapping[str, Connection]]
    declared: Callable[[str], Iterable[Declared]] = lambda dialect: ()
    stages: Mapping[str, str] = field(default_factory=dict)
    selection: Selection = field(default_factory=Selection)
    patterns: Sequence[re.Pattern[str]] = ()
    keep_literals: bool = False
    assume_column_names: bool = True
    refresh: bool = False
    engine: Engine = field(default_factory=LocalEngine)
