"""When lineage counts as no longer true, and what is told of it then."""

from enum import StrEnum
from typing import NamedTuple

STANDING = ("VIEW", "STREAM", "EXTERNAL")  # SQL that runs once, and holds from then on
DEFINING = ("VIEW", "CTAS", "CLONE")  # operations that make their table anew


class Limits(NamedTuple):
    """In days of log time."""

    grace: int
    idle: int | None = None


class Reason(StrEnum):
    REDEFINED = "redefined"
    REPLACED = "replaced"
    VOID = "void"  # CREATE ... IF NOT EXISTS, of what existed
    IDLE = "idle"
    PRUNED = "pruned"


class Retired(NamedTuple):
    """A statement with which a process, or some column edges, left the graph."""

    name: str
    inputs: list[str]
    outputs: list[str]
    source: str
    reason: Reason
    since: int | None  # log time of the cause
    last_run: int | None
    runs: int
    whole: bool  # its process went too
    edges: list[tuple[str, str, str, str | None]]  # those that no other statement of its process has


class Gone(NamedTuple):
    """A dataset or a column that no longer exists where it was seen."""

    dataset: str
    column: str | None
    reason: str  # dropped or vanished
    since: int | None
    processes: int = 0  # that go with it
    stays: str | None = None  # why it cannot be deleted


def tally(retired: list[Retired]) -> dict[str, int]:
    return {
        "statements": len(retired),
        "processes": len({(*one.inputs, "", *one.outputs) for one in retired if one.whole}),
        "column_edges": len({edge for one in retired for edge in one.edges}),
    }
