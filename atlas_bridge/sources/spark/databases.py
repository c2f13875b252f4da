"""JDBC tables and queries, under the names that the same database's query log gives them."""

import itertools
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from atlas_bridge.model.graph import EdgeKind
from atlas_bridge.model.identifiers import spell, spell_dotted, spell_reported, split_spelled, unquote
from atlas_bridge.model.names import DEFAULT_SCHEMAS, Connection, is_qualified, qualify
from atlas_bridge.model.problems import Problem
from atlas_bridge.sources.ingest.base import Context
from atlas_bridge.sources.schemas.declared import declare
from atlas_bridge.sources.spark.spool import Jdbc
from atlas_bridge.sources.spark.values import NOTHING, Rows, Use, Uses, Value, doubt, stored
from atlas_bridge.sql import effects
from atlas_bridge.sql.catalog import Catalog
from atlas_bridge.sql.guard import Guard
from atlas_bridge.sql.session import Replayer
from atlas_bridge.sql.session.interpreter import Trace
from atlas_bridge.sql.text import TokenKind, tokens

_DIALECTS = {
    **{name: name for name in ("redshift", "mysql", "oracle", "snowflake", "trino", "presto", "athena", "clickhouse")},
    **{name: name for name in ("teradata", "singlestore", "bigquery", "databricks", "spark", "sqlite", "duckdb")},
    "postgresql": "postgres",
    "mariadb": "mysql",
    "sqlserver": "tsql",
    "awsathena": "athena",
    "hive2": "hive",
    "ch": "clickhouse",
    "exa": "exasol",
}
_CACHED = 1024


class Session(NamedTuple):
    """What a JDBC URL leads to. The names are spelled."""

    connection: str
    database: str | None
    schemas: tuple[str, ...]


class Databases:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._connections: dict[str, Connection] = {}
        self._catalogs: dict[str, Catalog] = {}
        self._query = lru_cache(_CACHED)(self._parse)

    def session(self, jdbc: Jdbc) -> Session | None:
        """None when the URL names no server, as then two databases could not be told apart."""
        if not jdbc.addresses:
            return None
        connection = self._context.naming.at(jdbc.addresses, _DIALECTS.get(jdbc.scheme, "generic"))
        dialect = self._connections.setdefault(connection.name, connection).dialect
        path = [name.strip() for name in (jdbc.schemas or "").split(",") if name.strip(' "') not in ("", "$user")]
        default = connection.schema or DEFAULT_SCHEMAS.get(dialect)
        return Session(
            connection.name,
            spell_reported(jdbc.database, dialect) if jdbc.database else connection.database,
            tuple(spell_dotted(name, dialect)[0] for name in path) or ((default,) if default else ()),
        )

    def connection(self, session: Session) -> Connection:
        return self._connections[session.connection]

    def table(self, session: Session, text: str) -> str | None:
        """The qualified name, if the text is a table's name and nothing more."""
        dialect = self.connection(session).dialect
        found = list(tokens(text, dialect))
        names = [token.kind in (TokenKind.WORD, TokenKind.QUOTED) for token in found]
        if not names or any(left and right for left, right in itertools.pairwise(names)):
            return None
        if any(not is_name and token.value != "." for is_name, token in zip(names, found, strict=True)):
            return None
        parts = spell_dotted(text, dialect)
        choices = [".".join(qualify(parts, dialect, session.database, schema)) for schema in session.schemas or [None]]
        known = (name for name in choices if len(choices) > 1 and self._catalog(session).lookup(name))
        return next(known, choices[0])

    def name(self, session: Session, table: str) -> str:
        return self._context.naming.tables(self.connection(session)).name(table)

    def check(self, session: Session, table: str) -> Uses:
        if is_qualified(split_spelled(table), self.connection(session).dialect):
            return NOTHING
        return doubt(
            "unqualified-table",
            f"The JDBC URL does not say which database or schema {table} is in, so it may show apart from its full "
            "name. Give the connection a `database` and a `schema`.",
        )

    def column(self, session: Session, reported: str) -> str:
        """A column as the database itself named it."""
        return spell(reported, True, self.connection(session).dialect, column=True)

    def written(self, session: Session, table: str, names: Sequence[str], *, creates: bool) -> tuple[list[str], Uses]:
        """Spark creates columns in quotes, and matches those that exist whatever their letter case."""
        exact = [self.column(session, name) for name in names]
        usual = [spell(name, False, self.connection(session).dialect, column=True) for name in names]
        if creates or exact == usual:
            return exact, NOTHING
        if (known := self._catalog(session).lookup(table)) and known.columns:
            have = {column.name for column in known.columns}
            similar = {unquote(name).lower(): name for name in have}
            return [name if name in have else similar.get(unquote(name).lower(), name) for name in exact], NOTHING
        return usual, doubt(
            "assumed-columns",
            f"The columns of {table} are not known, so they are taken to have been created without quotes. "
            "Give the connection `tables` or `tables_from`.",
        )

    def query(self, session: Session, jdbc: Jdbc, columns: Sequence[str]) -> Rows:
        relation, problems = self._query(session, f"{jdbc.prepare} SELECT * FROM {jdbc.source}")
        tables = {place: self.name(session, place) for place in relation.inputs if isinstance(place, str)}

        def uses(sources: frozenset[effects.Source]) -> Uses:
            return frozenset(Use(tables[place], column, kind) for place, column, kind in sources if place in tables)

        outputs: Sequence[effects.Output | None] = relation.columns
        if not relation.complete or len(outputs) != len(columns):
            by_name = {output.name: output for output in relation.columns}
            outputs = [by_name.get(self.column(session, column)) for column in columns]
        passes = [tables[place] for place in relation.passes if place in tables]
        is_settled = relation.complete or len(passes) == 1  # the columns that `*` gave are those that Spark saw
        values = tuple(
            Value(uses(output.sources), output.expression or output.name)
            if output
            else stored(passes if is_settled else (), self.column(session, column))
            for output, column in zip(outputs, columns, strict=True)
        )
        doubts = {Use(p, "", EdgeKind.IDENTITY) for p in problems if p.code != "unknown-columns" or not is_settled}
        checks = (self.check(session, table) for table in tables)
        return Rows(values, frozenset(tables.values()), uses(relation.indirect).union(doubts, *checks))

    def _parse(self, session: Session, sql: str) -> tuple[effects.Relation, tuple[Problem, ...]]:
        trace, dialect = Trace(), self.connection(session).dialect
        if len(session.schemas) > 1 and dialect in ("postgres", "redshift"):
            sql = f"SET search_path = {', '.join(session.schemas)}; {sql}"
        schema = next(iter(session.schemas), None)
        with Replayer(
            dialect,
            self._catalog(session),
            database=session.database,
            schema=schema,
            guard=Guard(eager=False),
            trace=trace,
        ) as replayer:
            step = replayer.run(replayer.keyed(sql), session=None, database=None, schema=None, time=None, ticket=())
        return trace.selects[-1] if trace.selects else effects.Relation(complete=False), step.problems

    def _catalog(self, session: Session) -> Catalog:
        if session.connection not in self._catalogs:
            catalog = Catalog(self._context.work.checkpoint.state(f"catalog:{session.connection}"))
            declare(catalog, self._context.declared(self.connection(session)))
            self._catalogs[session.connection] = catalog
        return self._catalogs[session.connection]
