"""What is remembered between statements. The order of fields is a stored format (see saving.py)."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from atlas_bridge.model.graph import EdgeKind
from atlas_bridge.sql.catalog import CATALOG_TYPES, KnownTable, Procedure
from atlas_bridge.sql.effects import Output, Place, Relation, Source
from atlas_bridge.sql.facts import Cleared, Defined, Dropped, Fact, Flow, Flowed, Ticket, Undone
from atlas_bridge.sql.saving import Codec


class Text(NamedTuple):
    """A redacted statement."""

    shape: str
    sql: str


class Contents(NamedTuple):
    """Where the rows of a temporary table came from, in terms of lasting datasets."""

    rows: Relation = Relation()
    steps: tuple[Text, ...] = ()
    partial: bool = False


class Temp(NamedTuple):
    """A table or view that is folded away."""

    table: KnownTable
    contents: Contents = Contents()
    seen: int | None = None
    operation: str | None = None  # of the write that filled it
    ticket: Ticket = ()
    query: Contents | None = None  # a view's own, before folding
    read: bool = False  # noted only in a log without session ids, as is the next
    displaced: frozenset[Place] = frozenset()  # the inputs of an unread table of the same name, perhaps another job's


class Recent(NamedTuple):
    """A lasting table that was just created or renamed, and may yet turn out to be scaffolding."""

    session: str
    seen: int | None
    original: str | None = None  # the table whose former rows it holds; None when it was created
    trail: tuple[Flowed, ...] = ()  # into it and out of it
    changed_by: str = ""  # the session that last changed this record
    visited: bool = False  # another session moved data through it
    unsettled: bool = False  # it was emptied, or its columns changed, in the middle of its trail


class Defaults(NamedTuple):
    database: str | None = None
    path: tuple[str, ...] = ()


@dataclass(slots=True)
class Level:
    """The part of a transaction since it began, or since a savepoint."""

    savepoint: str | None
    defaults: Defaults
    facts: list[Fact] = field(default_factory=list)
    undo: dict[tuple[str, str], Any] = field(default_factory=dict)  # (store, key) -> the value before


@dataclass(slots=True)
class OpenTransaction:
    levels: list[Level]
    implicit: bool = False  # its facts went out at once, and a rollback takes them back
    aborted: bool = False
    nesting: int = 0
    local: Defaults | None = None  # from SET LOCAL


@dataclass(slots=True)
class Session:
    seen: int | None = None  # log time
    used: int = 0  # orders sessions by their last use
    defaults: Defaults = Defaults()  # noqa: RUF009 - immutable
    temps: dict[str, Temp] = field(default_factory=dict)
    stored_variables: dict[str, str] = field(default_factory=dict)  # those that are safe to save
    prepared: dict[str, Procedure] = field(default_factory=dict)
    transaction: OpenTransaction | None = None
    overruled: Defaults | None = None  # the record's own context at the last USE, while the log goes on repeating it
    autocommit: bool = True
    began: int | None = None  # log time at which it first had something to remember
    variables: dict[str, str] = field(default_factory=dict, init=False)

    def has_state(self) -> bool:
        named = self.temps or self.variables or self.stored_variables or self.prepared
        return bool(named or self.transaction or any(self.defaults) or not self.autocommit)


CODEC = Codec(
    *CATALOG_TYPES,
    *(EdgeKind, Output, Relation, Source),
    *(Cleared, Defined, Dropped, Flow, Flowed, Undone),
    *(Contents, Defaults, Level, OpenTransaction, Recent, Session, Temp, Text),
)
