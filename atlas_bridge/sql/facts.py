"""What a replayed statement adds to the graph. Temporary tables are folded away; names are not yet graph names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from atlas_bridge.model.graph import Column, DatasetKind
from atlas_bridge.model.paths import Location
from atlas_bridge.model.problems import Problem
from atlas_bridge.sql.effects import Place, Relation, StatementType

Ticket = tuple[str | int | None, ...]  # the caller's note of which log record a statement was; handed back as it came


class Flow(NamedTuple):
    """Data went from `rows.inputs`, which is never empty, to one lasting dataset."""

    operation: str
    target: Place
    rows: Relation
    text: str  # the redacted statement, after those that built the temporary tables that it read
    shape: str  # a digest of `text` that literals, comments, layout and the case of keywords do not change
    replaces: bool = False
    partial: bool = False


@dataclass(frozen=True, slots=True)
class Flowed:
    flow: Flow
    ticket: Ticket  # of the statement that wrote, which is an earlier one after COMMIT or a rename


@dataclass(frozen=True, slots=True)
class Undone:
    """An earlier `Flowed` into this table is taken back, as the table turned out to be scaffolding."""

    table: str
    ticket: Ticket
    flow: Flow | None = None  # which one, as a script's record can write one table several times


@dataclass(frozen=True, slots=True)
class Defined:
    """DDL made or changed a lasting table."""

    table: str
    kind: DatasetKind
    columns: tuple[Column, ...] | None
    location: Location | None = None


@dataclass(frozen=True, slots=True)
class Dropped:
    table: str
    scaffolding: bool = False  # it lived only to build another table, and should leave no trace


@dataclass(frozen=True, slots=True)
class Cleared:
    """A lasting table lost its rows to a statement that read nothing. That is no lineage, but the end of some."""

    table: str
    operation: str
    ticket: Ticket


Fact = Flowed | Undone | Defined | Dropped | Cleared


class Change(NamedTuple):
    """What a write does to its own table that no lineage shows, as INSERT ... VALUES or DELETE ... WHERE does."""

    table: str
    column: str  # "" is the table itself, if the write has no inputs
    tests: bool  # the column chooses rows; otherwise it is set


class Step(NamedTuple):
    """The result of one log record, which may hold a whole script."""

    type: StatementType  # for a script, the type that says most
    shape: str
    text: str  # redacted
    facts: tuple[Fact, ...]
    reads: Mapping[Place, frozenset[str]]  # the lasting datasets that it read, with the columns that are known
    problems: tuple[Problem, ...]
    changes: tuple[Change, ...] = ()
