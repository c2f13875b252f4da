"""What a source hands to the store. A list of records is committed as one, with the checkpoint that it carries."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from struct import Struct
from typing import Any, NamedTuple, Protocol

from atlas_bridge.model.declared import Declaration
from atlas_bridge.model.graph import ColumnEdge, Dataset, ProcessKind, Run, digest

_KEY_DIGESTER = blake2b(digest_size=8)
_SIGNED = Struct(">q")


@dataclass(frozen=True, eq=False)
class Statement:
    """One way of running a process. Compared by identity, so a source that reuses the object is served quickly."""

    kind: ProcessKind
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    edges: tuple[ColumnEdge, ...]
    name: str
    operation: str | None = None
    text: str | None = None
    shape: str = ""
    job: str | None = None
    replaces: bool = False
    partial: bool = False

    @property
    def likeness(self) -> Hashable:
        """Equal for statements that are stored as one. Their texts may differ, as in a date."""
        return self.kind, self.job, self.inputs, self.outputs, self.shape, self.edges, self.replaces


@dataclass(frozen=True, eq=False)
class Query:
    """A statement shape with what it reads, whether or not it has lineage. Compared by identity, too."""

    type: str
    shape: str
    text: str
    reads: Mapping[str, frozenset[str]]  # dataset -> columns
    changes: tuple[tuple[str, str, bool], ...] = ()  # sorted, and like the `Change`s of sql/facts.py

    @property
    def likeness(self) -> Hashable:
        return self.type, self.shape, frozenset(self.reads.items()), self.changes


class Ran(NamedTuple):
    statement: Statement
    key: int  # 64 bits that stand for the log record, so that it never counts twice
    run: Run


class RanOften(NamedTuple):
    """Many `Ran`s of one statement."""

    statement: Statement
    keys: list[int]
    last: Ran  # the latest
    ordinal: int  # of that one among all runs in its batch, from 1


class Attempted(NamedTuple):
    """A job ran. It gives lineage unless it failed or has no inputs. A later record with its key replaces it."""

    statement: Statement
    key: int
    run: Run
    details: Mapping[str, str | int]  # such as application_id and spark_version


class Logged(NamedTuple):
    """Log records were taken in that ran this query."""

    query: Query
    values: list[Any]  # six for each record: its key, its object, and the fields of its `Run`


class Passed(NamedTuple):
    """A log record was replayed and left out. The key is not its own, as other filters may yet take it in."""

    key: int
    object: str


class Withdrawn(NamedTuple):
    """What this log record wrote to this dataset is taken back: by one statement, or by any."""

    key: int
    dataset: str
    statement: Statement | None = None


class Failed(NamedTuple):
    """A log record that was taken in earlier has turned out to have failed."""

    key: int


class Described(NamedTuple):
    dataset: Dataset
    time: int | None = None  # in the log; an older description never replaces a newer one
    vouched: bool = True  # False keeps the dataset only while some process touches it
    adds: bool = False  # it tells only a part, so all else that is known stays


class Scanned(NamedTuple):
    """What a listing and a sample show of a dataset. It replaces the last scan, and what others described stays."""

    dataset: Dataset
    fields: int = 0  # how many of its columns are in the files, if they stand in that order there


class Removed(NamedTuple):
    dataset: str
    time: int | None = None
    scaffolding: bool = False  # it should leave no trace


class Emptied(NamedTuple):
    """A table or a view lost all that it held to a statement that reads nothing."""

    dataset: str
    time: int | None
    operation: str  # such as TRUNCATE, or CREATE


class Connected(NamedTuple):
    connection: str
    dialect: str
    guessed: bool = False  # from a URL or a catalog, so it gives way to a dialect that is known


class Finished(NamedTuple):
    """An object was read. The note is the source's own, and comes back from `Checkpoint.notes`."""

    object: str
    note: str


class Reopened(NamedTuple):
    """These objects will be read again from the start, so all that was counted from them goes."""

    objects: Collection[str]


class Saved(NamedTuple):
    """Changes to a source's own state. None deletes a key."""

    scope: str
    changes: Mapping[str, str | None]


Record = (
    Ran
    | RanOften
    | Attempted
    | Logged
    | Passed
    | Withdrawn
    | Failed
    | Declaration
    | Described
    | Scanned
    | Removed
    | Emptied
    | Connected
    | Finished
    | Reopened
    | Saved
)


class Checkpoint(Protocol):
    """What the store remembers for a source."""

    def notes(self, objects: Sequence[str]) -> Mapping[str, str]:
        """The notes on those of these objects that were read, by any source."""

    def seen(self, keys: Sequence[int]) -> set[int]:
        """Which of these log records were taken in, by any source."""

    def attempted(self, keys: Sequence[int]) -> set[int]:
        """Which of these runs of jobs are known."""

    def state(self, scope: str) -> Mapping[str, str]: ...


def record_key(text: str) -> int:
    """The key of a record, from text that tells it from all others. Keys are stored, so this never changes."""
    digester = _KEY_DIGESTER.copy()  # quicker than a new one
    digester.update(text.encode("utf-8", "surrogatepass"))
    key: int = _SIGNED.unpack(digester.digest())[0]
    return key


def view_key(outputs: Sequence[str], inputs: Sequence[str], edges: Sequence[ColumnEdge]) -> int:
    """The key of the one run of a view that a Spark plan showed."""
    return record_key(f"spark view {digest(outputs, inputs, edges)}")


def storable(name: str) -> str:
    """A file's name need not be UTF-8, but the store's texts must."""
    return name.encode(errors="backslashreplace").decode()
