"""The lineage of one statement or script, with no store."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.fields import is_stand_in
from atlas_bridge.model.graph import Column, ColumnEdge
from atlas_bridge.model.identifiers import spell_dotted, spell_reported
from atlas_bridge.model.problems import Problem
from atlas_bridge.sql.catalog import Catalog
from atlas_bridge.sql.dialects import check_dialect
from atlas_bridge.sql.effects import Place, Relation
from atlas_bridge.sql.facts import Defined, Dropped, Fact, Flowed, Undone
from atlas_bridge.sql.guard import Guard
from atlas_bridge.sql.session import Replayer
from atlas_bridge.sql.session.folding import copy_of
from atlas_bridge.sql.session.interpreter import Trace
from atlas_bridge.sql.session.naming import visible
from atlas_bridge.sql.spelling import are_plain, is_plain, respelled, spellings

Tables = Mapping[str, Iterable[str] | Mapping[str, str | None]]


class Expression(NamedTuple):
    dataset: str | None
    column: str
    expression: str


@dataclass(frozen=True)
class Explanation:
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    columns: tuple[ColumnEdge, ...]
    expressions: tuple[Expression, ...]
    problems: tuple[Problem, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "inputs": list(self.inputs),
            "outputs": list(self.outputs),
            "columns": [edge.to_dict() for edge in self.columns],
            "expressions": [expression._asdict() for expression in self.expressions],
            "problems": [{"code": problem.code, "message": problem.message} for problem in self.problems],
        }


def explain(
    sql: str, *, dialect: str, database: str | None = None, schema: str | None = None, tables: Tables | None = None
) -> Explanation:
    """Find the tables and columns that a statement or a script reads and writes.

    `tables` gives known columns, as {"db.schema.table": ["column", ...]} or {"table": {"column": "type"}}.
    SQL that cannot be read is a problem in the result. An unknown dialect or malformed `tables` raises BridgeError.
    """
    dialect = check_dialect(dialect)
    return explain_with(_catalog(tables, sql, dialect) if tables else Catalog(), sql, dialect, database, schema)


def explain_with(catalog: Catalog, sql: str, dialect: str, database: str | None, schema: str | None) -> Explanation:
    database, schema = (spell_reported(name, dialect) if name else None for name in (database, schema))
    trace = Trace()
    with Replayer(
        dialect, catalog, database=database, schema=schema, guard=Guard(eager=False), trace=trace
    ) as replayer:
        step = replayer.run(replayer.keyed(sql), session=None, database=None, schema=None, time=None, ticket=())
        unread = [(visible(name), temp) for name, temp in replayer.temps().items() if name not in trace.read]
    results: list[tuple[Place | None, Relation]] = [(None, rows) for rows in trace.selects]
    results += _written(step.facts)
    results += ((name, temp.contents.rows) for name, temp in unread)
    return _explanation(results, step.problems)


def _catalog(tables: Tables, sql: str, dialect: str) -> Catalog:
    """Here the whole script is at hand, so any of its statements can settle a column's letter case."""
    catalog = Catalog()
    written = {} if is_plain(sql, dialect) else spellings(sql, dialect)
    has_odd_words = any(name not in spelled for name, spelled in written.items())
    for table, columns in spell_tables(tables, dialect):
        is_settled = not has_odd_words and are_plain(columns)
        catalog.declare(table, columns if is_settled else respelled(columns, sql, dialect), exact=False)
    return catalog


def spell_tables(tables: Tables, dialect: str) -> Iterator[tuple[str, tuple[Column, ...]]]:
    """Each table's name and columns in our spelling. Raises BridgeError when `tables` has another shape."""
    shape = 'Give tables as {"db.schema.table": ["column", ...]} or {"db.schema.table": {"column": "type"}}.'
    if not isinstance(tables, Mapping):
        raise BridgeError(f"The tables are not a mapping. {shape}")
    for table, given in tables.items():
        names = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else None
        if names is None or not all(map(isinstance, (table, *names), repeat(str))):
            raise BridgeError(f"The columns of {table!r} are not a list of names. {shape}")
        columns = _spell_columns(names, dialect)
        if isinstance(given, Mapping):
            columns = tuple(Column(column.name, type_) for column, type_ in zip(columns, given.values(), strict=True))
        yield ".".join(filter(None, spell_dotted(table, dialect))), columns


@lru_cache(maxsize=4096)  # callers tend to give the same tables with each statement
def _spell_columns(names: tuple[str, ...], dialect: str) -> tuple[Column, ...]:
    return tuple(Column(spell_reported(name, dialect, column=True)) for name in names)


def _written(facts: Iterable[Fact]) -> list[tuple[Place, Relation]]:
    """Each output with the rows that went there, after all that was taken back."""
    flows: list[Flowed] = []
    defined: dict[str, Defined] = {}
    for fact in facts:
        match fact:
            case Flowed():
                flows.append(fact)
            case Undone(flow=flow) if flow:
                flows.remove(Flowed(flow, fact.ticket))
            case Defined():
                defined[fact.table] = fact
            case Dropped(scaffolding=True):
                defined.pop(fact.table, None)
    written = [(flowed.flow.target, flowed.flow.rows) for flowed in flows]
    filled = {flowed.flow.target for flowed in flows if flowed.flow.operation in ("CTAS", "CLONE")}
    for name, table in defined.items():
        written.append((name, Relation()))
        if table.location and name in filled:
            written.append((table.location, Relation()))
        elif table.location:
            written.append((name, copy_of(table.location, table.columns)))
    return written


def _explanation(results: list[tuple[Place | None, Relation]], problems: tuple[Problem, ...]) -> Explanation:
    edges: dict[tuple[object, ...], ColumnEdge] = {}
    expressions: dict[Expression, None] = {}
    for place, rows in results:
        target = None if place is None else _name(place)
        for edge in _edges(rows, target):
            if not is_stand_in(edge.source_column):
                edges.setdefault(edge[:-1], edge)
        expressions.update((Expression(target, c.name, c.expression), None) for c in rows.columns if c.expression)
    return Explanation(
        inputs=tuple(sorted({_name(place) for _, rows in results for place in rows.inputs})),
        outputs=tuple(sorted({_name(place) for place, _ in results if place is not None})),
        columns=tuple(sorted(edges.values(), key=ColumnEdge.sort_key)),
        expressions=tuple(expressions),
        problems=problems,
    )


def _edges(rows: Relation, target: str | None) -> Iterator[ColumnEdge]:
    for source in rows.indirect:
        yield ColumnEdge(_name(source.place), source.column, target, None, source.kind)
    for column in rows.columns:
        for source in column.sources:
            yield ColumnEdge(_name(source.place), source.column, target, column.name, source.kind, column.expression)


def _name(place: Place) -> str:
    return place if isinstance(place, str) else place.url
