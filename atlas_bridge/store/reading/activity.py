"""Reading the statements and jobs behind the figures of usage.py, by the same rules."""

import json
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from atlas_bridge.model.clock import DAY
from atlas_bridge.model.graph import ProcessKind
from atlas_bridge.store.reading.usage import LOG, SINCE

_WRITES = "type IN ('dml', 'ddl', 'copy', 'unload')"


class Active(NamedTuple):
    day: int  # since 1970
    user: str
    runs: int


class Said(NamedTuple):
    """A statement, with how often it ran."""

    text: str
    runs: int
    last: int | None
    users: list[str]
    retired: bool = False


class JobRun(NamedTuple):
    process: str  # a key, though there is no such process if the job never gave lineage
    kind: ProcessKind
    job: str | None
    outputs: tuple[str, ...]
    started: int | None
    duration: int | None
    outcome: str
    error: str | None


class Failure(NamedTuple):
    query: int
    text: str
    started: int | None
    duration: int | None
    user: str | None
    runs: int


class Activity:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def users(self, until: int) -> Iterator[Active]:
        """Who read or wrote data on which day, oldest first."""
        touching = f"query IN (SELECT id FROM query WHERE {_WRITES} UNION SELECT query FROM query_read)"
        rows = self._db.execute(
            f"""SELECT started / {DAY}, user, sum(runs) FROM (
                    SELECT started, user, outcome, runs FROM ({LOG.format("+" + touching)})
                    UNION ALL SELECT started, user, outcome, 1 FROM attempt)
                WHERE outcome != 'failed' AND user NOT NULL AND +started BETWEEN 0 AND ? GROUP BY 1, 2 ORDER BY 1, 2""",
            (until,),
        )
        return map(Active._make, rows)

    def reading(self, dataset: str, *, since: int | None = None) -> list[Said]:
        """The logged statements that read a dataset, the most frequent first."""
        return self._said("query_read WHERE dataset = :name AND column = ''", name=dataset, since=since)

    def changing(self, dataset: str, column: str | None = None, *, since: int | None = None) -> list[Said]:
        """Likewise those that write it with no lineage, or that set or test a column of it unseen by lineage."""
        chosen = "query_change WHERE dataset = :name AND column = :column"
        return self._said(chosen, name=dataset, column=column or "", since=since)

    def tested_columns(self, *, since: int | None = None) -> Iterator[tuple[str, str]]:
        """Dataset and column, where a write chooses the rows of its own table."""
        return self._db.execute(
            f"""SELECT DISTINCT dataset, column FROM query_change WHERE tests AND query IN (
                    SELECT query FROM ({LOG.format("query IN (SELECT query FROM query_change WHERE tests)")})
                    WHERE outcome != 'failed' AND {SINCE})""",
            {"since": since},
        )

    def _said(self, chosen: str, **values: object) -> list[Said]:
        rows = self._db.execute(
            f"""SELECT min(text), sum(runs), max(started), json_group_array(DISTINCT user)
                FROM ({LOG.format(f"query IN (SELECT query FROM {chosen})")})
                JOIN query ON id = query WHERE outcome != 'failed' AND {SINCE} GROUP BY shape ORDER BY 2 DESC, 1""",
            values,
        )
        return [Said(text, runs, last, sorted(filter(None, json.loads(users)))) for text, runs, last, users in rows]

    def writing(self, dataset: str) -> list[Said]:
        """The statements and jobs that write a dataset, each with its last user, the latest first."""
        rows = self._db.execute(
            """SELECT coalesce(text, name), max(
                    (SELECT count(*) FROM run WHERE run.statement = id),
                    coalesce((SELECT runs FROM declared_statement WHERE declared_statement.statement = id), 0)),
                    last_started, last_user, retired NOT NULL
                FROM statement WHERE process IN (SELECT process FROM any_end WHERE output
                    AND dataset = (SELECT id FROM dataset WHERE name = :name))
                UNION ALL SELECT coalesce(text, name), 0, started, user, false FROM pulled_process
                WHERE guid IN (SELECT process FROM pulled_end WHERE dataset = :name AND output)
                ORDER BY 5, 3 DESC, 1""",
            {"name": dataset},
        )
        return [Said(text, runs, last, [user] if user else [], bool(old)) for text, runs, last, user, old in rows]

    def definitions(self, dataset: str) -> list[tuple[str, str]]:
        """Text and user of the DDL that started at the moment when the dataset's columns were first given."""
        return self._db.execute(
            """SELECT text, user FROM history JOIN query ON id = query WHERE type = 'ddl' AND user NOT NULL
               AND outcome != 'failed' AND started = (
                   SELECT min(time) FROM dataset JOIN schema_version ON dataset = id WHERE name = ?)""",
            (dataset,),
        ).fetchall()

    def starred(self, *, since: int | None = None) -> Iterator[tuple[str, str, int]]:
        """Dataset, text and how many of its columns are known to be read, for each statement that has a `*`."""
        return self._db.execute(
            f"""SELECT dataset, text, count(*) - 1 FROM query CROSS JOIN query_read ON query = id
                WHERE instr(text, '*') AND id IN (
                    SELECT query FROM ({LOG.format("true")}) WHERE outcome != 'failed' AND {SINCE})
                GROUP BY id, dataset""",
            {"since": since},
        )

    def read_names(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT DISTINCT dataset FROM query_read")]

    def read_columns(self, dataset: str) -> list[str]:
        query = "SELECT DISTINCT column FROM query_read WHERE dataset = ? AND column != ''"
        return [column for (column,) in self._db.execute(query, (dataset,))]

    def job_runs(self, *, since: int | None = None) -> Iterator[JobRun]:
        """Oldest first, with those that gave no lineage."""
        rows = self._db.execute(
            f"""SELECT process, kind, job, outputs, started, duration, outcome, json_extract(details, '$.failure')
                FROM attempt WHERE {SINCE} ORDER BY started, key""",
            {"since": since},
        )
        for process, kind, job, outputs, *rest in rows:
            yield JobRun(process, ProcessKind(kind), job, tuple(json.loads(outputs)), *rest)

    def counted_job_runs(self) -> dict[str, int]:
        """By process, the successes that are past their retention, of which only the number is left."""
        return dict(
            self._db.execute(
                """SELECT process.key, count(DISTINCT run.key) FROM process JOIN statement ON process = process.id
                   JOIN run ON run.statement = statement.id WHERE process.key IN (SELECT process FROM attempt)
                   AND run.key NOT IN (SELECT key FROM attempt) GROUP BY 1"""
            )
        )

    def stray_failures(self, *, since: int | None = None) -> Iterator[Failure]:
        """The failed runs of statements that write and never succeeded for their user, and so have no process."""
        failed = LOG.format("outcome = 'failed'")
        rows = self._db.execute(
            f"""WITH failure AS MATERIALIZED (
                    SELECT id, text, started, duration, user, runs, shape FROM ({failed}) CROSS JOIN query ON id = query
                    WHERE {_WRITES} AND {SINCE}),
                alike AS MATERIALIZED (SELECT id FROM query WHERE shape IN (SELECT shape FROM failure))
                SELECT id, text, started, duration, user, runs FROM failure
                WHERE shape || ' ' || coalesce(user, '') NOT IN (
                    SELECT shape || ' ' || coalesce(user, '') FROM ({LOG.format("query IN alike")})
                    CROSS JOIN query ON id = query WHERE outcome != 'failed')
                ORDER BY started, id""",
            {"since": since},
        )
        return map(Failure._make, rows)
