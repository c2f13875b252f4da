"""What is known of one connection's tables, stages and procedures: from outside, and from the DDL in its log."""

from collections.abc import Mapping, Sequence
from copy import copy
from enum import StrEnum
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from atlas_bridge.model.graph import Column, DatasetKind, digest
from atlas_bridge.model.identifiers import split_spelled
from atlas_bridge.model.paths import Location, PathForm
from atlas_bridge.sql.effects import Names
from atlas_bridge.sql.saving import Codec, Saved

V = TypeVar("V")
_MAX_FOUND = 50_000


class OnCommit(StrEnum):
    """What COMMIT does to a temporary table."""

    PRESERVE = "preserve"
    DELETE = "delete"
    DROP = "drop"


class KnownTable(NamedTuple):
    kind: DatasetKind = DatasetKind.TABLE
    columns: tuple[Column, ...] | None = None  # all of them, in order
    partitions: int = 0
    location: Location | None = None
    temporary: bool = False  # the definition lasts, but each session has its own rows
    on_commit: OnCommit = OnCommit.PRESERVE
    names: Names = Names()  # what is known when `columns` is not
    exact: bool = True  # False when its columns' letter case may not be the database's


class Replayed(NamedTuple):
    """What the log last said of a table, and the digest of the declaration that it overrules."""

    table: KnownTable | None  # None once it is dropped
    overrules: str | None = None


class Stage(NamedTuple):
    location: Location | None  # None for an internal stage


class Procedure(NamedTuple):
    statements: tuple[str, ...]  # without literals that carry no lineage
    home: tuple[str, ...] = ()  # its database and schema, as far as they are known


Learned = tuple[Saved[Replayed], Saved[Stage], Saved[Procedure]]  # from the log
CATALOG_TYPES = (Column, DatasetKind, KnownTable, Location, Names, OnCommit, PathForm, Procedure, Replayed, Stage)
_CODEC = Codec(*CATALOG_TYPES)


class _Declared(Generic[V]):
    """Values by a name that may have fewer or more parts than the one that is asked for."""

    def __init__(self) -> None:
        self._values: dict[str, V] = {}
        self._longer: dict[str, str | None] = {}  # a name's ending -> the only name that has it

    def add(self, name: str, value: V) -> None:
        self._values[name] = value
        for ending in _endings(name):
            self._longer[ending] = name if self._longer.get(ending, name) == name else None

    def exact(self, name: str) -> V | None:
        return self._values.get(name)

    def find(self, name: str) -> V | None:
        if name in self._values or not self._values:
            return self._values.get(name)
        if name in self._longer:
            return self._values.get(self._longer[name] or "")
        return next((self._values[ending] for ending in _endings(name) if ending in self._values), None)


@lru_cache(maxsize=4096)
def _endings(name: str) -> tuple[str, ...]:
    parts = split_spelled(name)
    return tuple([".".join(parts[start:]) for start in range(1, len(parts))])


def _caseless(name: str) -> str:
    return name.replace('"', "").lower()


class Catalog:
    """Declarations are given anew in each run. What the log's DDL taught is saved, and comes back as `saved`."""

    def __init__(self, saved: Mapping[str, str] = {}) -> None:
        self.tables: Saved[Replayed] = Saved("table", _CODEC, saved)
        self.stages: Saved[Stage] = Saved("stage", _CODEC, saved)
        self.procedures: Saved[Procedure] = Saved("procedure", _CODEC, saved)
        self._declared: _Declared[KnownTable] = _Declared()
        self._inexact: _Declared[str] = _Declared()  # declared names, by their caseless form
        self._declared_stages: _Declared[Stage] = _Declared()
        self._found: dict[str, KnownTable | None] = {}
        self._digests: dict[KnownTable, str] = {}

    @property
    def learned(self) -> Learned:
        return self.tables, self.stages, self.procedures

    def knowing(self, learned: Learned) -> "Catalog":
        """The same declarations, at another place in the log."""
        other = copy(self)
        other.tables, other.stages, other.procedures = learned
        return other

    def declare(
        self,
        table: str,
        columns: Sequence[Column],
        *,
        kind: DatasetKind = DatasetKind.TABLE,
        partitions: int = 0,
        location: Location | None = None,
        complete: bool = True,
        ordered: bool = True,
        exact: bool = True,
    ) -> None:
        """Add outside knowledge. A list that is not complete and ordered settles names, but not `*` or positions.

        Names that are not `exact` were written by a person, so each statement settles their letter case.
        """
        earlier = self._declared.exact(table) or KnownTable()
        location = location or earlier.location
        if complete and ordered and columns:
            known = KnownTable(kind, tuple(columns), partitions, exact=exact)
        elif earlier.columns:
            known = earlier
        elif complete and columns:
            known = KnownTable(kind, names=Names(frozenset(name for name, _ in columns), complete=True))
        else:
            names = earlier.names
            known = KnownTable(kind, names=names._replace(known=names.known.union(name for name, _ in columns)))
        self._found.clear()
        self._declared.add(table, known._replace(location=location))
        if not exact:
            self._inexact.add(_caseless(table), table)

    def declare_stage(self, name: str, url: str) -> None:
        self._declared_stages.add(name, Stage(Location(url, PathForm.FOLDER)))

    def lookup(self, table: str) -> KnownTable | None:
        declared = self._find(table)
        replayed = self.tables.get(table)
        if replayed is None:
            return declared
        if declared and declared.columns and self._digest(declared) != replayed.overrules:
            del self.tables[table]
            return declared
        return replayed.table

    def stage(self, name: str) -> Stage | None:
        replayed = self.stages.get(name)
        return replayed if replayed and replayed.location else self._declared_stages.find(name) or replayed

    def replayed(self, table: str, known: KnownTable | None) -> Replayed | None:
        """The entry of `tables` that records DDL. A dropped table needs one only to overrule a declaration."""
        declared = self._find(table)
        if declared and declared.columns:
            return Replayed(known, self._digest(declared))
        overrules = self.tables[table].overrules if table in self.tables else None
        return Replayed(known, overrules) if known or declared or overrules else None

    def changes(self) -> dict[str, str | None]:
        """JSON texts by key, changed since the last call. None deletes."""
        return self.tables.changes() | self.stages.changes() | self.procedures.changes()

    def _find(self, table: str) -> KnownTable | None:
        if table not in self._found:
            if len(self._found) >= _MAX_FOUND:
                self._found.clear()
            found = self._declared.find(table) or self._declared.exact(self._inexact.find(_caseless(table)) or "")
            self._found[table] = found
        return self._found[table]

    def _digest(self, declared: KnownTable) -> str:
        if declared not in self._digests:
            self._digests[declared] = digest(declared.columns, declared.partitions)
        return self._digests[declared]
