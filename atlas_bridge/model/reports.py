"""How work tells of itself: progress while it runs, and counts when it ends."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

Progress = Callable[[str, int, int | None], None]  # what is being done, how much is done, and out of how much


def no_progress(stage: str, done: int, total: int | None) -> None:
    """The library is silent unless it is given another."""


@dataclass
class SourceReport:
    name: str
    unit: str = "statement"  # what `statements` counts
    files_read: int = 0
    files_unchanged: int = 0
    statements: int = 0  # new ones, whatever came of them
    types: Counter[str] = field(default_factory=Counter)
    with_lineage: int = 0
    views: int = 0  # whose definitions a database gave
    described: int | None = None  # the datasets that it lists, if it is a file of declared lineage
    failed: int = 0  # so without lineage
    repeated: int = 0  # counted before, and not again
    waiting: int = 0  # writes in transactions that the log has not ended yet
    left_out: Counter[str] = field(default_factory=Counter)  # on purpose, by reason
    datasets: list[dict[str, str | int | None]] = field(default_factory=list)  # a scan's, with the rule of each
    hints: list[str] = field(default_factory=list)

    def absorb(self, other: "SourceReport") -> None:
        """Add the counts of a part of the run."""
        own = vars(self)
        own |= {name: own[name] + more for name, more in vars(other).items() if isinstance(more, int | Counter)}


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 'es' if thing.endswith('s') else 's'}"
