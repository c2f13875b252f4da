"""Resolves the queries of one statement, and turns their rows into `Relation`s and problems."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from atlas_bridge.model.graph import EdgeKind
from atlas_bridge.model.problems import Problem
from atlas_bridge.sql.effects import Effect, Env, Output, Relation, Source
from atlas_bridge.sql.parse import sqlglot_dialects
from atlas_bridge.sql.query.ctes import add_scalars, with_ctes
from atlas_bridge.sql.query.joins import read_from
from atlas_bridge.sql.query.pivots import pivoted
from atlas_bridge.sql.query.rows import NOTHING, Doubt, Field, Rows, Shape, Use, through, unknown_columns
from atlas_bridge.sql.query.scope import Range, Scope, Statement
from atlas_bridge.sql.query.selects import order, select
from atlas_bridge.sql.query.sets import set_operation, values
from atlas_bridge.sql.query.vocabulary import NAMES_LIKE_POSTGRES
from atlas_bridge.sql.statements.cursor import unparsable
from atlas_bridge.sql.text import redact_expression

MAX_EXPRESSION = 2000  # characters; the rest is cut off
_WRITES = (exp.Insert, exp.Update, exp.Delete, exp.Merge)


class Resolver:
    def __init__(self, env: Env) -> None:
        self.env = env
        self.effects: list[Effect] = []  # of the CTEs that write
        self._problems: dict[Problem, None] = {}
        self._statement = Statement(env, self.query)
        self._assumed = False

    @property
    def problems(self) -> list[Problem]:
        return sorted(self._problems, key=lambda problem: (problem.code, problem.message))

    def report(self, problem: Problem) -> None:
        self._problems[problem] = None

    def scope(self) -> Scope:
        """The outermost level, in which no name means anything yet."""
        return Scope(self._statement)

    def resolve(self, tree: exp.Expr, *, defines: bool = False, brief: bool = False) -> Relation:
        """A query that `defines` a table or a view gives it the names that the database makes up."""
        with self.reading():
            rows = self.query(tree, self.scope())
            if defines:
                rows = rows._replace(shape=_all_named(rows.shape, self.env.dialect))
            elif brief:
                together = Field("", NOTHING.union(*[field.uses for field in rows.shape.fields]))
                rows = Rows(Shape([together, *rows.shape.rests]), rows.inputs, rows.indirect)
            return self.relation(rows)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """sqlglot accepts some invalid SQL, and leaves out of the tree the parts that are missing."""
        try:
            yield
        except (AttributeError, IndexError, KeyError) as error:
            raise unparsable(self.env.dialect, "a clause lacks one of its parts") from error

    def query(self, node: exp.Expr, outer: Scope) -> Rows:
        if isinstance(node, _WRITES):
            from atlas_bridge.sql.writes import run  # a query can hold a write, and a write a query

            return run(node, outer, self)
        scope = with_ctes(node, outer)
        if isinstance(node, exp.Select):
            read_from(node.args["from_"].this if node.args.get("from_") else None, node, scope)
            add_scalars(node, scope)
            return scope.rows(select(node, scope))
        if isinstance(node, exp.SetOperation):
            shape = set_operation(node, scope)
        elif isinstance(node, exp.Values):
            shape = values(node, scope)
        elif isinstance(node, exp.Subquery):
            shape = scope.query(node.this)
        else:
            source = node.this if isinstance(node, exp.Pivot) else node
            read_from(source, None, scope)
            shape, scope.shape = scope.shape, Shape()
            if isinstance(node, exp.Pivot):
                shape = pivoted(node, Range((), shape), scope).shape
        scope.add(Range((), shape))
        order(node, shape, scope)
        return scope.rows(shape)

    def relation(self, rows: Rows) -> Relation:
        self._assumed = False
        rests = rows.shape.rests
        if rests:
            self._sources(unknown_columns(rests).union(*(rest.uses for rest in rests)))
        columns = tuple(
            Output(item.name if item.named else f"_col{at}", self._sources(item.uses), self._expression(item))
            for at, item in enumerate(rows.shape.items)
            if isinstance(item, Field)
        )
        indirect = self._sources(rows.indirect)
        passes = dict.fromkeys(place for rest in rests if rest.kind is EdgeKind.IDENTITY for place in rest.places)
        return Relation(rows.inputs, columns, indirect, not rests, tuple(passes), self._assumed)

    def _sources(self, uses: Iterable[Use]) -> frozenset[Source]:
        sources: set[Source] = set()
        for place, column, kind in uses:
            if not isinstance(place, Doubt):
                sources.add(Source(place, column, kind))
                continue
            proven = {rest.field(column).uses for rest in place.choices if self._statement.proves(rest, column)}
            if len(proven) == 1:
                sources |= self._sources(through(kind, proven.pop()))
            else:
                self.report(place.problem)
                self._assumed |= place.assumed
        return frozenset(sources)

    def _expression(self, field: Field) -> str | None:
        if field.node is None:
            copied = {use.column for use in field.uses if use.kind is EdgeKind.IDENTITY and use.column}
            return copied.pop() if len(copied) == 1 else None
        dialect = self.env.dialect
        try:
            sql = sqlglot_dialects(dialect)[0].generate(field.node, comments=False, unsupported_level=ErrorLevel.IGNORE)
        except (SqlglotError, RecursionError, AttributeError, IndexError, KeyError, TypeError, ValueError):
            return None  # sqlglot cannot write all that it reads, and the edges do not depend on it
        text = redact_expression(sql, dialect)
        return text if len(text) <= MAX_EXPRESSION else text[:MAX_EXPRESSION] + " ..."


def _all_named(shape: Shape, dialect: str) -> Shape:
    def named(at: int, field: Field) -> Field:
        if dialect in NAMES_LIKE_POSTGRES and field.name and len(shape.named[field.name]) == 1:
            return field._replace(named=True)
        if dialect == "hive" and not Shape(shape.items[:at]).rests:
            return field._replace(name=f"_c{at}", named=True)
        return field

    return Shape(named(at, i) if isinstance(i, Field) and not i.named else i for at, i in enumerate(shape.items))
