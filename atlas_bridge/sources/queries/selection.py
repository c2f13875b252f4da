"""Which statements a user wants mined."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from fnmatch import translate
from functools import cached_property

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
class Names:
    """Glob patterns that ignore case. One that starts with "!" excludes; with no other, all else is included."""

    patterns: Sequence[str] = ()

    def allow(self, *spellings: str) -> bool:
        wanted, unwanted = self._compiled
        if unwanted and any(map(unwanted.match, spellings)):
            return False
        return wanted is None or any(map(wanted.match, spellings))

    @cached_property
    def _compiled(self) -> tuple[re.Pattern[str] | None, ...]:
        wanted = [pattern for pattern in self.patterns if not pattern.startswith("!")]
        unwanted = [pattern[1:] for pattern in self.patterns if pattern.startswith("!")]
        return tuple(re.compile("|".join(map(translate, some)), re.I) if some else None for some in (wanted, unwanted))


@dataclass(frozen=True)
class Selection:
    since: int | None = None
    until: int | None = None
    users: Names = Names()
    databases: Names = Names()
    schemas: Names = Names()

    def digest(self) -> str:
        return digest(astuple(self))

    def taken(self, entries: Iterable[Entry], left_out: Counter[str]) -> Iterable[Entry]:
        if self.since is None and self.until is None and not self.users.patterns:
            return entries
        return self._without_objection(entries, left_out)

    def _without_objection(self, entries: Iterable[Entry], left_out: Counter[str]) -> Iterator[Entry]:
        for entry in entries:
            if objection := self.objection(entry):
                left_out[objection] += 1
            else:
                yield entry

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
        if not self.databases.patterns and not self.schemas.patterns:
            return True
        holders = [unquote(part) for part in split_spelled(table)[:-1]] or [""]
        return self.databases.allow(holders[0]) and self.schemas.allow(holders[-1], ".".join(holders))


def is_system_table(table: str, dialect: str) -> bool:
    *holders, name = split_spelled(table)
    return bool(holders and holders[-1].lower() in _SYSTEM_SCHEMAS) or name.startswith(_SYSTEM_TABLES.get(dialect, ()))
