"""What names mean where a statement runs: the `Env` of analysis."""

import re
from functools import lru_cache

from atlas_bridge.model.names import qualify
from atlas_bridge.model.paths import Location, PathForm
from atlas_bridge.model.problems import Problem
from atlas_bridge.sql.catalog import Catalog, KnownTable
from atlas_bridge.sql.effects import GLOBAL_TEMP, Parts, Table, Use
from atlas_bridge.sql.facts import Ticket
from atlas_bridge.sql.session.naming import SHARED, TEMP, lasting_or_shared
from atlas_bridge.sql.session.state import Defaults, Session, Temp

# Here a temporary table lives in an ordinary schema, and shadows only the table of that schema.
_TEMPS_IN_SCHEMAS = frozenset({"snowflake", "mysql", "singlestore", "starrocks", "doris", "hive", "oracle"})
_TEMP_SCHEMAS = {
    dialect: re.compile(pattern, re.IGNORECASE)
    for dialects, pattern in (
        (("postgres", "redshift", "generic"), r"pg_temp(?:_\d+)?"),
        (("bigquery",), r"_session|_script[0-9a-f]{40}"),
        (("duckdb", "sqlite"), r"temp"),
        (("spark", "spark2", "databricks"), GLOBAL_TEMP),
    )
    for dialect in dialects
}
_TEMP_SIGNS = {"tsql": ("#", "@", '"@'), "fabric": ("#", "@", '"@'), "redshift": ("#",), "generic": ("#",)}
_UNSEARCHED = frozenset({"$user", "pg_temp", "pg_catalog"})


class Scope:
    """The place in the log that is being replayed."""

    def __init__(
        self, dialect: str, catalog: Catalog, shared: dict[str, Temp], fallback: Defaults, *, stages_as_written: bool
    ) -> None:
        self.dialect = dialect
        self.catalog = catalog
        self.shared = shared
        self.fallback = fallback
        self._stages_as_written = stages_as_written
        self.enter("", Session(), Defaults(), None, ())

    def enter(self, key: str, session: Session, given: Defaults, time: int | None, ticket: Ticket) -> None:
        """Move to a log record. `given` is the record's own database and schema."""
        self.key, self.session, self.given, self.time, self.ticket = key, session, given, time, ticket
        self.problems: list[Problem] = []
        self.home: Defaults | None = None  # of the procedure that is running
        if session.overruled and session.overruled != given:  # the log follows the session's context itself
            session.overruled = None
        self.settle()

    def settle(self) -> None:
        """Work out the defaults again, after what they come from has changed."""
        session, transaction = self.session, self.session.transaction
        own = (transaction and transaction.local) or session.defaults
        given = self.home or (_overruled(self.given, own, self.dialect) if session.overruled else self.given)
        self.defaults = _in_force(self.dialect, given, own, self.fallback)

    def move_home(self, home: Defaults | None) -> None:
        self.home = home
        self.settle()

    def use(self, effect: Use) -> None:
        """Follow USE or SET search_path, which outranks the records' own context until that changes."""
        session, transaction = self.session, self.session.transaction
        if (effect.local and transaction is None) or (not effect.sure and any(self.given)):
            return
        database, path = (transaction and transaction.local) or session.defaults
        if not session.overruled:  # what the record says is newer than what the session last set
            database = None if self.given.database else database
            path = path if self.given.path in ((), path[:1]) else ()
        if effect.search_path is not None or _is_schema(effect.database, self.dialect):
            path = effect.search_path or ()
        after = Defaults(effect.database or database, path)
        if not effect.local:
            session.defaults = after
        if transaction:
            transaction.local = after if effect.local else None
        session.overruled = self.given if any(after) or transaction else None
        self.move_home(None)

    def report(self, code: str, message: str) -> None:
        self.problems.append(Problem(code, message))

    def temp(self, name: str) -> Temp | None:
        return (self.shared if name.startswith(SHARED) else self.session.temps).get(name)

    def table(self, parts: Parts) -> Table:
        temporary, lasting = _candidates(parts, self.dialect, self.defaults)
        if temps := self.session.temps:
            for name in temporary:
                if name in temps:
                    return _table(name, temps[name].table)
        name = lasting[0] if len(lasting) == 1 else self._search(lasting)
        known = self._known(name)
        return _table(TEMP + name if known and known.temporary else name, known)

    def new_table(self, parts: Parts, temporary: bool = False) -> Table:
        temporary_names, lasting = _candidates(parts, self.dialect, self.defaults)
        shared = lasting[0].startswith(SHARED) and (self.dialect in _TEMPS_IN_SCHEMAS or lasting == temporary_names)
        return Table(temporary_names[0] if temporary and not shared else lasting[0])

    def stage(self, parts: Parts) -> Location:
        names = self.qualified(parts)
        name = next(filter(self.catalog.stage, names), names[0])
        stage = self.catalog.stage(name)
        stand_in = "@" + ".".join(parts) if self._stages_as_written else f"stage://{name}/"
        return (stage and stage.location) or Location(stand_in, PathForm.FOLDER)

    def variable(self, name: str) -> str | None:
        name = name.lower()
        return self.session.variables.get(name, self.session.stored_variables.get(name))

    def exists(self, parts: Parts) -> bool:
        temporary, lasting = _candidates(parts, self.dialect, self.defaults)
        return any(map(self._known, temporary + lasting))

    def lasting(self, parts: Parts) -> tuple[str, ...]:
        """The names that `table` may look up for these parts, in a session that has no temporary table."""
        return _candidates(parts, self.dialect, self.defaults)[1]

    def qualified(self, parts: Parts) -> tuple[str, ...]:
        """The names that the parts can stand for, in the order of the search path."""
        return _qualified(parts, self.dialect, self.defaults)

    def _known(self, name: str) -> KnownTable | None:
        if not name.startswith((TEMP, SHARED)):
            return self.catalog.lookup(name)
        temp = self.temp(name)
        return temp.table if temp else None

    def _search(self, names: tuple[str, ...]) -> str:
        found = next(filter(self._known, names), None)
        if found is None:
            self.report(
                "unqualified-table",
                f"No schema on the search path is known to have the table taken to be {names[0]}. "
                "Give the tables with --tables or a schema source.",
            )
        return found or names[0]


def _table(name: str, known: KnownTable | None) -> Table:
    return Table(name, known.columns, known.partitions, known.names, known.exact) if known else Table(name)


def _overruled(given: Defaults, own: Defaults, dialect: str) -> Defaults:
    """What is left of a record's context beside what its session has set since."""
    keeps_path = not own.path and not _is_schema(own.database, dialect)
    keeps_database = not own.database and not (own.path and _is_schema(given.database, dialect))
    return Defaults(given.database if keeps_database else None, given.path if keeps_path else ())


@lru_cache(maxsize=4096)
def _in_force(dialect: str, given: Defaults, own: Defaults, fallback: Defaults) -> Defaults:
    own = own._replace(path=tuple(schema for schema in own.path if schema.strip('"') not in _UNSEARCHED))
    if given.path == own.path[:1]:  # the log's schema is the head of the session's search path
        given = given._replace(path=own.path if given.path else ())
    database = given.database or own.database or fallback.database
    for level in (given, own, fallback):
        if level.path or _is_schema(level.database, dialect):
            return Defaults(database, level.path)
    return Defaults(database)


def _is_schema(database: str | None, dialect: str) -> bool:
    """Whether tables stand right under this database, as in Hive and MySQL."""
    return bool(database) and qualify(("t",), dialect, database, None) == qualify(("t",), dialect, database, database)


def _named(parts: Parts) -> Parts:
    """An empty name keeps its quotes, so that it is not taken for its schema's."""
    return parts if parts and parts[-1] else (*parts[:-1], '""')


def _qualified(parts: Parts, dialect: str, defaults: Defaults) -> tuple[str, ...]:
    parts, schemas = _named(parts), defaults.path or (None,)
    return tuple(dict.fromkeys(".".join(qualify(parts, dialect, defaults.database, schema)) for schema in schemas))


@lru_cache(maxsize=65536)
def _candidates(parts: Parts, dialect: str, defaults: Defaults) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The temporary tables that the parts can name, and then the others. A sure temporary name is both."""
    last = _named(parts)[-1]
    temp_schema = _TEMP_SCHEMAS.get(dialect)
    if last.startswith(_TEMP_SIGNS.get(dialect, ())) or (
        len(parts) > 1 and temp_schema and temp_schema.fullmatch(parts[-2])
    ):
        own = f"{GLOBAL_TEMP}.{last}" if parts[-2:-1] == (GLOBAL_TEMP,) else last
        sure = ((SHARED if last.startswith("##") else TEMP) + own,)
        return sure, sure
    names = _qualified(parts, dialect, defaults)
    temporary = (last,) if len(parts) == 1 and dialect not in _TEMPS_IN_SCHEMAS else names
    return tuple(TEMP + name for name in temporary), tuple(map(lasting_or_shared, names))
