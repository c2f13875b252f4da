"""One logged statement, whatever the log's format, and what a reader of logs is given."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from atlas_bridge.model.graph import Outcome
from atlas_bridge.model.problems import Problems
from atlas_bridge.model.records import storable

FIELDS = ("sql", "database", "schema", "session", "time", "user", "duration", "outcome", "id")


class Entry(NamedTuple):
    """Names stand as the log wrote them. Entries with one `id` are one statement, which failed if any says so."""

    object: str
    line: int  # or row
    sql: str
    database: str | None = None
    schema: str | None = None
    session: str | None = None
    id: str | None = None
    started: int | None = None  # milliseconds since 1970, UTC. This and the rest are the fields of a Run
    duration: int | None = None  # milliseconds
    user: str | None = None
    outcome: Outcome = Outcome.UNKNOWN


def stored_name(name: str, connection: str) -> str:
    """An object's name in the store. One file can be mined for several connections."""
    return storable(f"{name}@{connection}")


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # found from the bytes when None
    dialect: str | None = None  # None when the user leaves it to the format
    keys: Mapping[str, str] = field(default_factory=dict)  # one of FIELDS -> a key or column; dots reach nested keys
    duration_unit: str = "ms"  # of a mapped duration: "s", "ms" or "us"
    timezone: str = "UTC"  # of times that name none
    log_line_prefix: str | None = None  # PostgreSQL's; worked out from the file when None
    keep_noise: bool = False  # also take what the system runs for itself


@dataclass
class Reading:
    """What the readers of one run share."""

    options: ReadOptions
    problems: Problems
    state: dict[str, str] = field(default_factory=dict)  # kept for the next run, so never SQL or a secret
    dialects: set[str] = field(default_factory=set)  # that the formats seen imply
    unfinished: set[str] = field(default_factory=set)  # objects to read again next run, even if they are unchanged
    left_out: Counter[str] = field(default_factory=Counter)  # records and files passed over on purpose, by reason
