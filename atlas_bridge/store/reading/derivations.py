"""Reading what is made from a dataset statement by statement, where the catalogue tells it process by process."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from atlas_bridge.model.graph import ProcessKind

StatementId = int | str  # a pulled process is its own only statement, under its guid

_WRITES = f"""
    SELECT statement.id, process.key, process.kind, statement.name, operation, partial, last_user, last_started,
        NULL, far.name
    FROM dataset near JOIN process_dataset a ON a.dataset = near.id AND NOT a.output
    JOIN process ON process.id = a.process JOIN statement ON statement.process = a.process AND retired IS NULL
    JOIN process_dataset b ON b.process = a.process AND b.output = 1 JOIN dataset far ON far.id = b.dataset
    WHERE near.name = :name
    UNION ALL SELECT guid, guid, '{ProcessKind.PULLED}', name, operation, 0, user, started, NULL, b.dataset
    FROM pulled_end a JOIN pulled_process ON guid = a.process JOIN pulled_end b ON b.process = guid AND b.output = 1
    WHERE a.dataset = :name AND NOT a.output
    ORDER BY 10, 8 DESC, 2"""
_RETIRED_WRITES = """
    SELECT statement.id, process.key, process.kind, statement.name, operation, partial, last_user, last_started,
        retired_at, far.name
    FROM any_end a JOIN process ON process.id = a.process JOIN statement ON statement.process = a.process
    JOIN any_end b ON b.process = a.process AND b.output JOIN dataset far ON far.id = b.dataset
    WHERE a.dataset = (SELECT id FROM dataset WHERE name = :name) AND NOT a.output AND retired != 'void'
    ORDER BY 10, 8 DESC, 2"""
_RETIRED_USES = """
    SELECT statement, far.name, source_column, target_column, edge.kind, expression
    FROM retired_edge edge JOIN dataset far ON far.id = target_dataset
    WHERE statement IN (SELECT value FROM json_each(:statements)) AND NOT is_load
    AND source_dataset = (SELECT id FROM dataset WHERE name = :name)"""
_USES = """
    SELECT statement, far.name, source_column, target_column, edge.kind, expression
    FROM dataset near JOIN edge ON source_dataset = near.id JOIN dataset far ON far.id = target_dataset
    WHERE near.name = :name
    UNION ALL SELECT process, target_dataset, source_column, target_column, kind, expression
    FROM pulled_edge WHERE source_dataset = :name"""
_DESCRIBED = """
    SELECT name, json_extract(value, '$[0]') FROM dataset, json_each(columns)
    UNION ALL SELECT name, json_extract(value, '$[0]')
        FROM scan JOIN dataset ON dataset.id = dataset, json_each(scan.columns)
    UNION ALL SELECT name, key
        FROM declared_dataset JOIN dataset ON dataset.id = dataset, json_each(declared_dataset.columns)
    UNION ALL SELECT dataset, column FROM pulled WHERE column != ''"""
_TRACED = """
    SELECT name, column FROM dataset JOIN (
        SELECT DISTINCT source_dataset AS id, source_column AS column FROM edge UNION ALL
        SELECT DISTINCT target_dataset, target_column FROM edge WHERE target_column NOT NULL) USING (id)
    UNION ALL SELECT source_dataset, source_column FROM pulled_edge
    UNION ALL SELECT target_dataset, target_column FROM pulled_edge WHERE target_column NOT NULL"""
_READS = """
    WITH reader AS MATERIALIZED (
        SELECT query, json_group_array(column) AS columns FROM query_read WHERE dataset = :name GROUP BY query),
    ran AS (
        SELECT query, user, started, 1 AS runs, EXISTS (SELECT 1 FROM run WHERE run.key = history.key) AS writes
        FROM reader CROSS JOIN history USING (query) WHERE outcome != 'failed'
        UNION ALL SELECT query, nullif(user, ''), strftime('%s', day) * 1000, runs,
            query IN (SELECT query FROM query_write)
        FROM reader CROSS JOIN history_by_day USING (query) WHERE outcome != 'failed')
    SELECT columns, text, max(writes), json_group_array(DISTINCT user) FILTER (WHERE user NOT NULL), type, sum(runs),
        max(started)
    FROM ran JOIN reader USING (query) JOIN query ON id = ran.query GROUP BY id"""


class Read(NamedTuple):
    """One shape of statement that reads a dataset."""

    columns: frozenset[str]  # those that are known
    text: str
    writes: bool  # it made lineage
    users: tuple[str, ...]
    type: str
    runs: int
    last: int | None


class Use(NamedTuple):
    column: str
    made: str | None  # filter, join, group_by and sort edges make no column
    kind: str
    expression: str | None


class Write(NamedTuple):
    """One statement that reads a dataset, and one of its outputs."""

    statement: StatementId
    process: str  # its key
    kind: str  # a ProcessKind's value
    name: str
    operation: str | None
    partial: bool
    user: str | None
    started: int | None
    retired_at: int | None
    target: str
    uses: list[Use]  # of the dataset that is read
    is_past: bool = False  # it took values that it would not take today
    via: tuple[str, ...] = ()  # the columns that they went through, and have left since


class Version(NamedTuple):
    """One of the statements of a process."""

    id: int
    shape: str
    text: str
    last: int | None


class Derivations:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def writes_from(self, dataset: str, *, retired: bool = False) -> list[Write]:
        """By output, the latest first."""
        rows = self._db.execute(_RETIRED_WRITES if retired else _WRITES, {"name": dataset}).fetchall()
        values = {"name": dataset, "statements": json.dumps([row[0] for row in rows if retired])}
        uses = defaultdict(list)
        for statement, target, *use in self._db.execute(_RETIRED_USES if retired else _USES, values):
            uses[statement, target].append(Use._make(use))
        return [Write._make((*row, uses[row[0], row[-1]], False, ())) for row in rows]

    def read_by_retired(self) -> set[str]:
        """The inputs of retired statements, pruned ones too."""
        rows = self._db.execute(
            """SELECT DISTINCT dataset.name FROM statement JOIN any_end USING (process)
               JOIN dataset ON dataset.id = any_end.dataset WHERE retired NOT NULL AND NOT output"""
        )
        return {name for (name,) in rows}

    def read_paths(self) -> list[str]:
        """The paths that some process reads, sorted."""
        rows = self._db.execute(
            """SELECT name FROM dataset WHERE instr(name, '://')
                   AND EXISTS (SELECT 1 FROM process_dataset WHERE dataset = id AND NOT output)
               UNION SELECT dataset FROM pulled_end WHERE NOT output AND instr(dataset, '://')"""
        )
        return sorted(name for (name,) in rows)

    def statements(self, process: str) -> list[Version]:
        """Those of one of our processes that are not retired."""
        rows = self._db.execute(
            """SELECT statement.id, shape, coalesce(text, ''), last_started FROM process
               JOIN statement ON process = process.id WHERE key = ? AND retired IS NULL""",
            (process,),
        )
        return list(map(Version._make, rows))

    def text(self, statement: StatementId) -> str | None:
        table = "statement WHERE id" if isinstance(statement, int) else "pulled_process WHERE guid"
        text: str | None = self._db.execute(f"SELECT text FROM {table} = ?", (statement,)).fetchone()[0]
        return text

    def columns_of(self, statement: StatementId, target: str) -> list[tuple[str, str | None]]:
        """The source column and the target column of each of a statement's edges into one output."""
        ours = "edge JOIN dataset ON id = target_dataset WHERE statement = ? AND name = ?"
        rows = ours if isinstance(statement, int) else "pulled_edge WHERE process = ? AND target_dataset = ?"
        query = f"SELECT source_column, target_column FROM {rows}"
        return self._db.execute(query, (statement, target)).fetchall()

    def vanished(self) -> set[str]:
        """Dropped tables, and files that a complete listing lacks. Only their lineage keeps them in the graph."""
        rows = self._db.execute(
            "SELECT name FROM dataset WHERE dropped OR id IN (SELECT dataset FROM scan WHERE gone NOT NULL)"
        )
        return {name for (name,) in rows}

    def columns(self, *, traced: bool = False) -> Iterator[tuple[str, str]]:
        """Every dataset and column of which anything tells, or only an edge, with repeats."""
        return self._db.execute(_TRACED if traced else f"{_DESCRIBED} UNION ALL {_TRACED}")

    def read_columns(self) -> Iterator[tuple[str, str]]:
        """Every dataset and column that a logged statement reads, be it with no lineage."""
        return self._db.execute("SELECT DISTINCT dataset, column FROM query_read WHERE column != ''")

    def reads(self, dataset: str) -> list[Read]:
        """The statement shapes that read a dataset and did not fail, whether or not it is in the graph."""
        return [
            Read(frozenset(json.loads(columns)) - {""}, text, bool(writes), tuple(sorted(json.loads(users))), *rest)
            for columns, text, writes, users, *rest in self._db.execute(_READS, {"name": dataset})
        ]

    def connections_read(self) -> set[str]:
        """Those of which the logs show any statement that only reads."""
        rows = self._db.execute(
            "SELECT DISTINCT dataset FROM query JOIN query_read ON query = id WHERE type = 'select'"
        )
        return {name.rpartition("@")[2] for (name,) in rows}
