"""What every report is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from atlas_bridge.analysis.answer import Answer
from atlas_bridge.analysis.policy import Policy
from atlas_bridge.store import Store


@dataclass(frozen=True)
class Question:
    store: Store
    policy: Policy
    name: str | None = None  # as typed
    depth: int | None = None
    days: int | None = None
    by: str | None = None


class ReportKind(NamedTuple):
    answer: Callable[[Question], Answer]
    about: str  # one line, for --help and the docs
    name: Literal["required", "optional", "none"] = "none"
    options: tuple[str, ...] = ()  # which of depth, days and by it takes
