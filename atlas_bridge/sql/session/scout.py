"""Parsing ahead, in another process or on another machine.

A scout replays a stretch of the log on what was known a little earlier, and hands back its analyses. The replay that
counts takes one only if its questions still get the same answers, so a scout can save time but never change a result.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import NamedTuple, Protocol

from atlas_bridge.sql.catalog import Catalog
from atlas_bridge.sql.guard import Guard
from atlas_bridge.sql.session.cache import Found
from atlas_bridge.sql.session.replayer import News, Replayer
from atlas_bridge.sql.text.digits import Keyed


class Briefing(NamedTuple):
    """What a scout starts from."""

    dialect: str
    catalog: Catalog
    database: str | None
    schema: str | None


class Sighting(NamedTuple):
    """A log record. One that is not new is there for what it does to its session."""

    statements: Keyed
    session: str | None
    database: str | None
    schema: str | None
    failed: bool
    is_new: bool


class Scouts(Protocol):
    """Where scouts run."""

    ahead: int  # how many stretches may be out at once
    stretch: int  # characters of new statements in one

    def explore(self, replayer: Replayer, records: Sequence[Sighting]) -> "Future[list[Found]]":
        """Send a stretch out, with what the replayer knows now. A scout that fails finds nothing."""

    def close(self) -> None: ...


class Scout:
    def __init__(self, briefing: Briefing, guard: Guard) -> None:
        dialect, catalog, database, schema = briefing
        self._replayer = Replayer(dialect, catalog, database=database, schema=schema, guard=guard)

    def explore(self, news: News, records: Sequence[Sighting]) -> list[Found]:
        replayer = self._replayer
        replayer.hear(news)
        found: list[Found] = []
        for statements, session, database, schema, failed, is_new in records:
            replayer.analyses.made = found if is_new else None
            replayer.run(
                statements, session=session, database=database, schema=schema, time=None, ticket=(), failed=failed
            )
        return found


def briefing_of(replayer: Replayer) -> Briefing:
    scope = replayer.scope
    return Briefing(scope.dialect, scope.catalog, scope.fallback.database, next(iter(scope.fallback.path), None))
