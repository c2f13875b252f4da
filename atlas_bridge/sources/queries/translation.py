"""From the SQL package's facts to records: every table and path gets its graph name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import filterfalse
from typing import Any, NamedTuple, cast

from atlas_bridge.model.fields import EVERY_FIELD, is_stand_in
from atlas_bridge.model.graph import Column, ColumnEdge, Dataset, DatasetKind, EdgeKind, Outcome, ProcessKind, Run
from atlas_bridge.model.identifiers import split_spelled
from atlas_bridge.model.names import TableNamer, is_qualified, short_name
from atlas_bridge.model.paths import Location, fold
from atlas_bridge.model.problems import Problem
from atlas_bridge.model.records import Described, Emptied, Query, Ran, Record, Removed, Statement, Withdrawn
from atlas_bridge.sources.queries.entries import Entry
from atlas_bridge.sources.queries.selection import Selection, is_system_table
from atlas_bridge.sql.catalog import Catalog, KnownTable
from atlas_bridge.sql.effects import Place
from atlas_bridge.sql.facts import Change, Cleared, Defined, Dropped, Flow, Flowed, Step, Ticket, Undone

MAX_TEXT = 30_000  # characters of a statement that are kept
_CACHED = 8192
_CACHED_WITH_PATHS = 512  # most have a date in them, and never come again
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}
_UNNAMED = re.compile(r"_col\d+")


def ticket(key: int, entry: Entry) -> Ticket:
    return (key, entry.started, entry.duration, entry.user, entry.outcome.value)


class Told(NamedTuple):
    """What is said only once in a run."""

    described: dict[str, KnownTable]
    unqualified: set[str]


class Translator:
    def __init__(
        self,
        dialect: str,
        namer: TableNamer,
        patterns: Sequence[re.Pattern[str]],
        catalog: Catalog,
        selection: Selection,
        *,
        assume_column_names: bool,
        keep_noise: bool,
        told: Told | None = None,
    ) -> None:
        self._dialect = dialect
        self.namer = namer
        self._patterns = patterns
        self._catalog = catalog
        self._selection = selection
        self._assume_column_names = assume_column_names
        self._keep_noise = keep_noise
        self.told = told or Told({}, set())
        self._described, self._unqualified = self.told
        self.problems: list[Problem] = []  # for the caller to take
        self.name = lru_cache(_CACHED)(self._make_name)
        self._statements = [lru_cache(size)(self._make_statement) for size in (_CACHED, _CACHED_WITH_PATHS)]
        self._queries = [lru_cache(size)(self._make_query) for size in (_CACHED, _CACHED_WITH_PATHS)]
        self._recent: dict[tuple[int, str, tuple[Place, ...]], tuple[Query | str, object]] = {}

    def records(self, step: Step, time: int | None) -> list[Record]:
        records: list[Record] = []
        for fact in step.facts:
            if isinstance(fact, Flowed):
                if statement := self._statement(fact.flow):
                    records += self._describe_known(fact.flow, time)
                    key, started, duration, user, outcome = cast("tuple[Any, ...]", fact.ticket)
                    records.append(Ran(statement, key, Run(started, duration, user, _OUTCOMES[outcome])))
                continue
            match fact:
                case Undone(table, (int(key), *_), flow):
                    records.append(Withdrawn(key, self.name(table), flow and self._statement(flow)))
                case Defined(table, kind, columns, location):
                    self._described.pop(table, None)
                    # One that the filters leave out may be in the graph as an input, and has been dropped there.
                    allowed = self._selection.allows(table)
                    records.append(Described(self._dataset(table, kind, columns, location), time, vouched=allowed))
                case Cleared(table, operation, (_, int(started), *_)):
                    records.append(Emptied(self.name(table), started, operation))
                case Dropped(table, scaffolding):
                    self._described.pop(table, None)
                    records.append(Removed(self.name(table), time, scaffolding))
        return records

    def query(self, step: Step) -> Query | str:
        """The step as part of the workload, or the reason why it is left out."""
        written = tuple([fact.flow.target for fact in step.facts if isinstance(fact, Flowed)]) if step.facts else ()
        # A cached statement's steps all have the same `reads`, which is kept here so that its id stays its own.
        key = (id(step.reads), step.shape, written)
        if known := self._recent.get(key):
            return known[0]
        has_paths = _has_paths(*step.reads, *written)
        reads = tuple(step.reads.items())
        query = self._queries[has_paths](step.type, step.shape, step.text[:MAX_TEXT], reads, written, step.changes)
        if not has_paths:
            if len(self._recent) >= _CACHED:
                self._recent.clear()
            self._recent[key] = query, step.reads
        return query

    def _statement(self, flow: Flow) -> Statement | None:
        if not _has_paths(flow.target, *flow.rows.inputs):
            return self._statements[False](flow)
        statement = self._statements[True](flow._replace(text=""))  # one flow may stand for many days' texts
        return statement and replace(statement, text=flow.text[-MAX_TEXT:])

    def _make_query(
        self,
        type_: str,
        shape: str,
        text: str,
        reads: tuple[tuple[Place, frozenset[str]], ...],
        written: tuple[Place, ...],
        changes: tuple[Change, ...],
    ) -> Query | str:
        tables = [place for place in (*dict(reads), *written) if isinstance(place, str)]
        if tables and not self._keep_noise and all(is_system_table(table, self._dialect) for table in tables):
            return "reads only system tables"
        if tables and not any(map(self._selection.allows, tables)):
            return "other databases or schemas"
        named: dict[str, frozenset[str]] = {}
        for place, columns in reads:
            shown = frozenset(filterfalse(is_stand_in, columns))
            named[self.name(place)] = shown | named.get(self.name(place), frozenset())
        changed = {(self.name(table), column, tests) for table, column, tests in changes}
        return Query(str(type_), shape, text, named, tuple(sorted(changed)))

    def _make_statement(self, flow: Flow) -> Statement | None:
        read = [place for place in flow.rows.inputs if isinstance(place, str)]
        deciding = [flow.target] if isinstance(flow.target, str) else read
        if deciding and not any(map(self._selection.allows, deciding)):
            return None
        for table in (*read, *deciding):
            self._check_qualified(table)
        inputs, output = tuple(sorted({self.name(place) for place in flow.rows.inputs})), self.name(flow.target)
        # A MERGE joins on its target's key without the target being an input. That use is kept as a read.
        edges = {edge for edge in self._edges(flow, output) if edge.source_dataset in inputs}
        return Statement(
            ProcessKind.QUERY,
            inputs,
            (output,),
            tuple(sorted(edges, key=ColumnEdge.sort_key)),
            name=f"{flow.operation} {short_name(output)}",
            operation=flow.operation,
            text=flow.text[-MAX_TEXT:],
            shape=flow.shape,
            replaces=flow.replaces,
            partial=flow.partial,
        )

    def _edges(self, flow: Flow, output: str) -> Iterator[ColumnEdge]:
        for column in flow.rows.columns:
            if flow.rows.assumed and (not self._assume_column_names or _UNNAMED.fullmatch(column.name)):
                continue
            for place, name, kind in column.sources:
                yield ColumnEdge(self.name(place), name, output, column.name, kind, column.expression)
        if flow.operation in ("COPY", "LOAD") and not flow.rows.columns and not flow.rows.assumed:
            for place in flow.rows.passes:
                if isinstance(place, Location):
                    yield ColumnEdge(self.name(place), EVERY_FIELD, output, None, EdgeKind.IDENTITY)
        for place, name, kind in flow.rows.indirect:
            yield ColumnEdge(self.name(place), name, output, None, kind)

    def _describe_known(self, flow: Flow, time: int | None) -> Iterator[Described]:
        """Give the tables of a flow the columns that were declared for them, once."""
        for table in (flow.target, *flow.rows.inputs):
            if (
                isinstance(table, str)
                and (known := self._catalog.lookup(table))
                and known != self._described.get(table)
            ):
                self._described[table] = known
                yield Described(self._dataset(table, known.kind, known.columns, known.location), time, vouched=False)

    def _dataset(
        self, table: str, kind: DatasetKind, columns: tuple[Column, ...] | None, location: Location | None
    ) -> Dataset:
        if self._selection.allows(table):
            self._check_qualified(table)
        known = self._catalog.lookup(table)
        keys = columns[-known.partitions :] if columns and known and known.partitions else ()
        return Dataset(
            self.name(table),
            kind,
            columns or (),
            complete=columns is not None,
            ordered=columns is not None,
            location=location and self.name(location),
            partitions=tuple(column.name for column in keys),
        )

    def _make_name(self, place: Place) -> str:
        return self.namer.name(place) if isinstance(place, str) else fold(place, self._patterns)

    def _check_qualified(self, table: str) -> None:
        if table not in self._unqualified and not is_qualified(split_spelled(table), self._dialect):
            self._unqualified.add(table)
            message = (
                f"The log does not say which database or schema {table} is in, so it may show apart from its full "
                "name. Map the log's database and schema keys, or give the connection a `database` and a `schema`."
            )
            self.problems.append(Problem("unqualified-table", message))


def _has_paths(*places: Place) -> bool:
    return Location in map(type, places)
