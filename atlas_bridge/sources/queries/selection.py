"""Which statements a user wants mined."""

from dataclasses import astuple, dataclass

from atlas_bridge.model.globs import Names
from atlas_bridge.model.graph import digest
from atlas_bridge.model.identifiers import split_spelled, unquote
from atlas_bridge.sources.queries.entries import Entry

_SYSTEM_SCHEMAS = frozenset(
    {"information_schema", "pg_catalog", "pg_internal", "performance_schema", "account_usage", "sys", "mysql"}
)
_SYSTEM_TABLES = {
    "postgres": ("pg_",),
    "redshift": ("pg_", "stl_", "stv_", "svl_", "svv_", "svcs_"),
    "oracle": ("v$", "gv$"),
}


@dataclass(frozen=True)
class Selection:
    since: int | None = None
    until: int | None = None
    users: Names = Names()
    databases: Names = Names()
    schemas: Names = Names()

    def digest(self) -> str:
        return digest(astuple(self))

    def objection(self, entry: Entry) -> str | None:
        """Why the entry is left out before it is parsed, if it is."""
        if self.since is not None or self.until is not None:
            if entry.started is None:
                return "no time to hold against the time window"
            if entry.started < (self.since or 0) or (self.until is not None and entry.started >= self.until):
                return "outside the time window"
        return None if not self.users.patterns or self.users.allow(entry.user or "") else "other users"

    def allows(self, table: str) -> bool:
        """Whether a table is in the chosen databases and schemas. Where there is one level, it counts as both."""
        holders = [unquote(part) for part in split_spelled(table)[:-1]] or [""]
        return self.databases.allow(holders[0]) and self.schemas.allow(holders[-1], ".".join(holders))


def is_system_table(table: str, dialect: str) -> bool:
    *holders, name = split_spelled(table)
    return bool(holders and holders[-1].lower() in _SYSTEM_SCHEMAS) or name.startswith(_SYSTEM_TABLES.get(dialect, ()))
