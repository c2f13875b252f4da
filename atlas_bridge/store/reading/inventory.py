"""What an export of the whole store needs beside the catalogue. Each answer is a stream, or is about one dataset."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from atlas_bridge.model.clock import DAY
from atlas_bridge.model.declared import Annotation
from atlas_bridge.store import declared

_LOG = """
    SELECT query, started, user, outcome, 1 AS runs FROM history
    UNION ALL SELECT query, strftime('%s', day) * 1000, nullif(user, ''), outcome, runs FROM history_by_day"""
_DAY = f"started / {DAY}"
_UNFAILED = "FILTER (WHERE outcome != 'failed')"
_READS = f"""
    WITH logged AS MATERIALIZED (
        SELECT query, {_DAY} AS day, user, sum(runs) AS runs, max(started) AS last
        FROM ({_LOG}) WHERE outcome != 'failed' GROUP BY 1, 2, 3),
    attempted AS MATERIALIZED (
        SELECT id AS process, {_DAY} AS day, user, count(*) AS runs, max(started) AS last
        FROM attempt JOIN process ON process.key = attempt.process AND process.kind != 'query'
        WHERE outcome != 'failed' GROUP BY 1, 2, 3),
    used AS (
        SELECT process, dataset, '' AS column FROM process_dataset
        WHERE NOT output AND process IN (SELECT process FROM attempted)
        UNION SELECT process, source_dataset, source_column FROM statement JOIN edge ON statement = statement.id
        WHERE process IN (SELECT process FROM attempted))
    SELECT dataset, column, day, user, sum(runs), max(last) FROM (
        SELECT dataset, column, day, user, runs, last FROM logged CROSS JOIN query_read USING (query)
        UNION ALL SELECT name, column, day, user, runs, last
        FROM used JOIN attempted USING (process) JOIN dataset ON dataset.id = used.dataset)
    GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4"""
_PEOPLE = f"""
    SELECT user, min(started) {_UNFAILED}, max(started) {_UNFAILED}, count(DISTINCT {_DAY}) {_UNFAILED},
        sum(runs * (outcome != 'failed')), sum(runs * (outcome = 'failed'))
    FROM ({_LOG} UNION ALL SELECT NULL, started, user, outcome, 1 FROM attempt WHERE kind != 'query')
    WHERE user NOT NULL GROUP BY 1 ORDER BY 1"""
_ENDS = """
    SELECT output, key FROM dataset JOIN process_dataset ON dataset = dataset.id JOIN process ON process.id = process
    WHERE name = :name UNION ALL SELECT output, process FROM pulled_end WHERE dataset = :name"""
_LINKED = """
    SELECT source_column FROM dataset JOIN edge ON source_dataset = id WHERE name = :name
    UNION SELECT target_column FROM dataset JOIN edge ON target_dataset = id WHERE name = :name
    UNION SELECT source_column FROM pulled_edge WHERE source_dataset = :name
    UNION SELECT target_column FROM pulled_edge WHERE target_dataset = :name"""
_LAST_WRITE = """
    SELECT last_started, last_user, operation, text FROM dataset
    JOIN process_dataset ON dataset = dataset.id AND output JOIN statement USING (process)
    WHERE dataset.name = ? AND source NOT NULL AND retired IS NULL
    ORDER BY last_started DESC, last_position DESC, digest LIMIT 1"""


class DailyReads(NamedTuple):
    """Statements and runs of jobs that did not fail."""

    dataset: str
    column: str  # "" is the dataset itself
    day: int | None  # since 1970, in UTC
    user: str | None
    runs: int
    last: int | None


class Person(NamedTuple):
    """Failed runs count in `failed` alone."""

    name: str
    first: int | None
    last: int | None
    days: int
    runs: int
    failed: int


class Write(NamedTuple):
    time: int | None = None
    user: str | None = None
    operation: str | None = None
    text: str | None = None


class Inventory:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def reads(self) -> Iterator[DailyReads]:
        """By dataset and column. A dataset that is only read is among them, though it is not in the graph."""
        return map(DailyReads._make, self._db.execute(_READS))

    def people(self) -> Iterator[Person]:
        return map(Person._make, self._db.execute(_PEOPLE))

    def process_keys(self, dataset: str) -> tuple[list[str], list[str]]:
        """Of the processes that read a dataset, and of those that write it."""
        ends = self._db.execute(_ENDS, {"name": dataset}).fetchall()
        return [key for output, key in ends if not output], [key for output, key in ends if output]

    def linked_columns(self, dataset: str) -> set[str | None]:
        return {column for (column,) in self._db.execute(_LINKED, {"name": dataset})}

    def last_write(self, dataset: str) -> Write:
        return Write(*self._db.execute(_LAST_WRITE, (dataset,)).fetchone() or ())

    def process_annotations(self) -> dict[str, Annotation]:
        return declared.process_annotations(self._db)

    def published_keys(self) -> dict[str, str]:
        """By guid, the keys of the pulled processes that another store published."""
        query = "SELECT guid, key FROM pulled_process JOIN mirror USING (guid) WHERE key NOT NULL"
        return dict(self._db.execute(query))
