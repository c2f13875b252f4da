"""The record of every statement that was logged, and of who read what."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from atlas_bridge.model.graph import Outcome, digest
from atlas_bridge.model.records import Query
from atlas_bridge.store.attempts import forget_before
from atlas_bridge.store.database import transaction
from atlas_bridge.store.merge import row_id

_DAY = "date(started / 1000, 'unixepoch')"
_DAILY = f"""
    SELECT query, {_DAY} AS day, user, outcome, count(*) AS runs FROM history GROUP BY 1, 2, 3, 4
    UNION ALL SELECT query, day, nullif(user, ''), outcome, runs FROM history_by_day"""


class Reads(NamedTuple):
    day: str | None
    user: str | None
    dataset: str
    column: str | None  # None counts the dataset itself
    shape: str
    runs: int


class Executions(NamedTuple):
    day: str | None
    user: str | None
    type: str
    outcome: str
    shape: str
    text: str
    runs: int


class Workload:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def reads(self) -> Iterator[Reads]:
        """Reads by day, user, dataset, column and statement shape."""
        rows = self._db.execute(
            f"""SELECT day, user, dataset, nullif(column, ''), shape, sum(runs)
                FROM ({_DAILY}) daily JOIN query ON id = daily.query JOIN query_read ON query_read.query = id
                WHERE outcome != ? GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5""",
            (Outcome.FAILED,),
        )
        return map(Reads._make, rows)

    def executions(self) -> Iterator[Executions]:
        """Statements by day, user, type, outcome and shape."""
        rows = self._db.execute(
            f"""SELECT day, user, type, outcome, shape, min(text), sum(runs)
                FROM ({_DAILY}) daily JOIN query ON id = daily.query GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5"""
        )
        return map(Executions._make, rows)

    def newest(self) -> int | None:
        """When the latest statement or job started."""
        started: int | None = self._db.execute(
            "SELECT max(started) FROM (SELECT started FROM history UNION ALL SELECT started FROM attempt)"
        ).fetchone()[0]
        return started

    def roll_up(self, before: int) -> None:
        """Keep only daily counts of the statements that started before a time."""
        with transaction(self._db):
            self._db.execute(
                f"""INSERT INTO history_by_day
                    SELECT source, query, {_DAY}, coalesce(user, ''), outcome, count(*)
                    FROM history JOIN object ON id = object WHERE started < ? GROUP BY 1, 2, 3, 4, 5
                    ON CONFLICT (source, query, day, user, outcome) DO UPDATE SET runs = runs + excluded.runs""",
                (before,),
            )
            self._db.execute(
                """UPDATE object SET rolled_up_before = max(:before, coalesce(rolled_up_before, :before))
                   WHERE id IN (SELECT object FROM history WHERE started < :before)""",
                {"before": before},
            )
            self._db.execute(
                """INSERT OR IGNORE INTO query_write SELECT query, coalesce(user, ''), process.key FROM history
                   CROSS JOIN run USING (key) JOIN statement ON statement.id = run.statement
                   JOIN process ON process.id = statement.process WHERE started < ?""",
                (before,),
            )
            self._db.execute("DELETE FROM history WHERE started < ?", (before,))
            forget_before(self._db, before)


def add_query(db: sqlite3.Connection, query: Query) -> int:
    """The caller holds the transaction."""
    reads = sorted((dataset, column) for dataset, columns in query.reads.items() for column in {"", *columns})
    identity = query_digest(query.type, query.shape, reads, query.changes)
    id_, new = row_id(db, "query", {"digest": identity}, type=query.type, shape=query.shape, text=query.text)
    if new:
        db.executemany("INSERT INTO query_read VALUES (?, ?, ?)", [(id_, *read) for read in reads])
        db.executemany("INSERT INTO query_change VALUES (?, ?, ?, ?)", [(id_, *one) for one in query.changes])
    return id_


def query_digest(type_: str, shape: str, reads: list[tuple[str, str]], changes: Sequence[tuple[str, str, bool]]) -> str:
    return digest(type_, shape, reads, *changes)
