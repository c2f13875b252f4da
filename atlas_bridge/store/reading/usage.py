"""Reading who used what, and how runs went. Rolled-up history counts, and is dated by the midnight that starts its day.

Every method passes over the history once, so ask for many datasets in one call. `None` asks for all of them. `since`
is a time; what has no time is never left out by it.
"""

import json
import sqlite3
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from atlas_bridge.model import clock
from atlas_bridge.model.clock import DAY

_MIDNIGHT = "strftime('%s', day) * 1000"
LOG = f"""
    SELECT query, started, duration, user, outcome, 1 AS runs FROM history WHERE {{0}}
    UNION ALL SELECT query, {_MIDNIGHT}, NULL, nullif(user, ''), outcome, runs FROM history_by_day WHERE {{0}}"""
SINCE = "coalesce(started >= :since, true)"
_FIGURES = "sum(runs) AS runs, min(started) AS first, max(started) AS last"
_READ_QUERIES = "query IN (SELECT query FROM query_read WHERE {})"
_RUNS = f"""
    WITH chosen AS MATERIALIZED (SELECT id, key FROM process WHERE {{processes}}),
    ran AS MATERIALIZED (
        SELECT DISTINCT chosen.key AS process, run.key FROM chosen
        CROSS JOIN statement ON statement.process = chosen.id CROSS JOIN run ON run.statement = statement.id),
    logged AS MATERIALIZED (
        SELECT process, query, started, duration, user, outcome FROM history CROSS JOIN ran USING (key)),
    known AS MATERIALIZED (SELECT query, user, process FROM query_write WHERE process IN (SELECT key FROM chosen)),
    pair AS MATERIALIZED (
        SELECT DISTINCT shape, who, process FROM (
            SELECT query, coalesce(user, '') AS who, process FROM logged UNION SELECT * FROM known)
        CROSS JOIN query ON query.id = query),
    runs AS (
        SELECT process, started, duration, user, outcome, 1 AS runs FROM logged
        UNION ALL SELECT process, {_MIDNIGHT}, NULL, nullif(user, ''), outcome, runs
        FROM history_by_day CROSS JOIN known USING (query, user) WHERE outcome != 'failed'
        UNION ALL SELECT process, started, duration, user, outcome, runs
        FROM ({LOG.format("outcome = 'failed'")}) CROSS JOIN query ON query.id = query
        CROSS JOIN pair ON pair.shape = query.shape AND who = coalesce(user, '')
        UNION ALL SELECT process, started, duration, user, outcome, 1 FROM attempt
        WHERE process IN (SELECT key FROM chosen))"""


class Period(NamedTuple):
    """The times of the first and the last statement or job."""

    first: int
    last: int


class Use(NamedTuple):
    """What one user did to one dataset or column. Failed runs do not count."""

    dataset: str
    column: str | None
    user: str | None
    runs: int
    first: int | None
    last: int | None


class ProcessRun(NamedTuple):
    """One run, or a day's that were rolled up. Those have no duration."""

    process: str  # its key
    started: int | None
    duration: int | None
    user: str | None
    outcome: str  # an Outcome's value
    runs: int


class Usage:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def period(self) -> Period | None:
        """None if nothing has a time. A time in the future is somebody's wrong clock, and is passed over."""
        first, last = self._db.execute(
            """SELECT min(first), max(last) FROM (
                    SELECT (SELECT min(started) FROM history WHERE started <= :now) AS first,
                        (SELECT max(started) FROM history WHERE started <= :now) AS last
                    UNION ALL SELECT min(started), max(started) FROM attempt WHERE started <= :now
                    UNION ALL SELECT strftime('%s', min(day)) * 1000, strftime('%s', max(day)) * 1000
                    FROM history_by_day)""",
            {"now": clock.now() + DAY},
        ).fetchone()
        return None if first is None else Period(first, last)

    def readers(
        self, datasets: Collection[str] | None = None, *, columns: bool = False, since: int | None = None
    ) -> list[Use]:
        """By dataset and user, or with `columns` by column and user. Statements count, and jobs with lineage.

        A dataset that is only read is listed too, though it is not in the graph.
        """
        wanted = f"{among('dataset', datasets)} AND column {'!=' if columns else '='} ''"
        job_reads = (
            """SELECT DISTINCT process, dataset.name, source_column AS column FROM dataset
               JOIN edge ON source_dataset = dataset.id JOIN statement ON statement.id = edge.statement"""
            if columns
            else """SELECT process, name, '' AS column FROM dataset
               JOIN process_dataset ON dataset = dataset.id AND NOT output"""
        )
        rows = self._rows(
            f"""WITH logged AS MATERIALIZED (
                    SELECT query, user, {_FIGURES} FROM ({LOG.format(_READ_QUERIES.format(wanted))})
                    WHERE outcome != 'failed' AND {SINCE} GROUP BY 1, 2)
                SELECT dataset, nullif(column, ''), user, sum(runs), min(first), max(last) FROM (
                    SELECT dataset, column, user, runs, first, last FROM logged CROSS JOIN query_read USING (query)
                    WHERE {wanted.replace("dataset", "+dataset")}
                    UNION ALL SELECT name, column, user, 1, started, started
                    FROM ({job_reads} WHERE {among("dataset.name", datasets)}) used
                    CROSS JOIN process ON process.id = used.process AND process.kind != 'query'
                    CROSS JOIN attempt ON attempt.process = process.key WHERE outcome != 'failed' AND {SINCE})
                GROUP BY 1, 2, 3 ORDER BY 1, 2, 4 DESC, 3""",
            datasets,
            since,
        )
        return list(map(Use._make, rows))

    def writers(self, datasets: Collection[str] | None = None, *, since: int | None = None) -> list[Use]:
        """By dataset and user. Lineage that has been retired counts: its runs did happen. So do writes with none."""
        changed = f"{among('dataset', datasets)} AND column = ''"
        ends = f"FROM dataset JOIN any_end ON dataset = dataset.id AND output WHERE {among('name', datasets)}"
        rows = self._rows(
            f"""{_RUNS.format(processes=f"id IN (SELECT process {ends})")},
                written AS MATERIALIZED (SELECT name, (SELECT key FROM process WHERE id = process) AS process {ends})
                SELECT name, NULL, user, {_FIGURES} FROM (
                    SELECT name, started, user, outcome, runs FROM runs JOIN written USING (process)
                    UNION ALL SELECT dataset, started, user, outcome, runs
                    FROM ({LOG.format(f"query IN (SELECT query FROM query_change WHERE {changed})")})
                    JOIN query_change USING (query) WHERE {changed})
                WHERE outcome != 'failed' AND {SINCE} GROUP BY 1, 3 ORDER BY 1, 4 DESC, 3""",
            datasets,
            since,
        )
        return list(map(Use._make, rows))

    def runs(self, processes: Collection[str] | None = None, *, since: int | None = None) -> Iterator[ProcessRun]:
        """By process, oldest first. A failed statement belongs to what its shape ran when its user succeeded."""
        query = f"{_RUNS.format(processes=among('key', processes))} SELECT * FROM runs WHERE {SINCE} ORDER BY 1, 2"
        return map(ProcessRun._make, self._rows(query, processes, since))

    def failed_statements(self) -> dict[str, ProcessRun]:
        """By process, the last failure of its statements, with the number of all."""
        if not self._db.execute(LOG.format("outcome = 'failed'")).fetchone():
            return {}
        query = f"""{_RUNS.format(processes="kind = 'query'")}
            SELECT process, max(started), duration, user, outcome, sum(runs) FROM runs
            WHERE outcome = 'failed' GROUP BY 1"""
        return {row[0]: ProcessRun._make(row) for row in self._db.execute(query)}

    def _rows(self, query: str, names: Collection[str] | None, since: int | None) -> Iterator[Any]:
        return self._db.execute(query, {"names": json.dumps(list(names or ())), "since": since})


def among(column: str, names: Collection[str] | None) -> str:
    return "true" if names is None else f"{column} IN (SELECT value FROM json_each(:names))"
