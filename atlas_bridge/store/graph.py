"""Reading the graph."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace

from atlas_bridge.model.graph import (
    Column,
    ColumnEdge,
    Dataset,
    DatasetKind,
    EdgeKind,
    Outcome,
    Process,
    ProcessKind,
    Run,
)
from atlas_bridge.store import declared
from atlas_bridge.store.database import snapshot
from atlas_bridge.store.scans import with_scan

# A dropped table stays in the graph only for the sake of its lineage.
_SHOWN = "(NOT dropped OR EXISTS (SELECT 1 FROM process_dataset WHERE dataset = dataset.id))"
_LIVE = "NOT EXISTS (SELECT 1 FROM retired_end WHERE retired_end.process = process.id)"
_PROCESSES = f"SELECT id, key, kind, job FROM process WHERE {_LIVE}"
_DATASETS = """
    SELECT id, name, kind, columns, complete, ordered, location, format, partitions, objects, bytes
    FROM dataset"""
_EDGES = """
    SELECT source.name, source_column, target.name, target_column, edge.kind, expression, statement.name
    FROM edge
    JOIN statement ON statement.id = edge.statement
    JOIN dataset source ON source.id = source_dataset
    JOIN dataset target ON target.id = target_dataset"""
_LAST_ATTEMPT = """
    SELECT started, duration, user, outcome, details,
        (SELECT count(*) FROM attempt WHERE process = :key AND outcome = :failed)
    FROM attempt WHERE process = :key ORDER BY started DESC, key LIMIT 1"""
_LATEST = "SELECT id FROM statement WHERE process = :process ORDER BY {} last_started DESC, last_position DESC LIMIT 1"
_OLDEST_FIRST = "ORDER BY last_started, last_position"


class Graph:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def snapshot(self) -> AbstractContextManager[None]:
        """Within it the graph stands still, though sources are adding to it."""
        return snapshot(self._db)

    def dialects(self) -> dict[str, str]:
        """The dialect of each connection that was mined."""
        return dict(self._db.execute("SELECT name, dialect FROM connection"))

    def annotations(self) -> declared.Annotations:
        return declared.annotations(self._db)

    def names(self) -> list[str]:
        return [name for (name,) in self._db.execute(f"SELECT name FROM dataset WHERE {_SHOWN} ORDER BY name")]

    def kinds(self) -> dict[str, DatasetKind]:
        rows = self._db.execute(
            f"""SELECT name, coalesce((
                    SELECT json_extract(facts, '$.kind') AS said FROM declared_dataset JOIN source ON source.id = source
                    WHERE dataset = dataset.id AND said NOT NULL ORDER BY source.name DESC), kind)
                FROM dataset WHERE {_SHOWN}"""
        )
        return {name: DatasetKind(kind) for name, kind in rows}

    def size(self) -> tuple[int, int, int]:
        """How many datasets, processes and column edges there are."""
        datasets, processes, edges = self._db.execute(
            f"""SELECT (SELECT count(*) FROM dataset WHERE {_SHOWN}), (SELECT count(*) FROM process WHERE {_LIVE}),
                count(*) FROM (
                SELECT DISTINCT process, source_dataset, source_column, target_dataset, target_column, kind
                FROM edge JOIN statement ON statement.id = edge.statement)"""
        ).fetchone()
        return datasets, processes, edges

    def datasets(self) -> Iterator[Dataset]:
        """Every dataset, by name. Columns that only edges name follow the described ones."""
        return self._datasets(f"WHERE {_SHOWN} ORDER BY name")

    def dataset(self, name: str) -> Dataset | None:
        return next(self._datasets(f"WHERE {_SHOWN} AND name = ?", name), None)

    def as_last_known(self, name: str) -> Dataset:
        """A dataset that the store has, though it may be dropped."""
        return next(self._datasets("WHERE name = ?", name))

    def processes(self) -> Iterator[Process]:
        """Every process, by key, with the edges of all its statements."""
        return (self._process(*row) for row in self._db.execute(f"{_PROCESSES} ORDER BY key"))

    def process(self, key: str) -> Process | None:
        row = self._db.execute(f"{_PROCESSES} AND key = ?", (key,)).fetchone()
        return self._process(*row) if row else None

    def retired(self) -> Iterator[Process]:
        """Every process that has a retired statement, with only the edges of those, and when any last ran."""
        rows = self._db.execute(
            """SELECT process.id, key, kind, job, name, max(last_started) FROM process
               JOIN statement ON process = process.id
               WHERE process.id IN (SELECT process FROM statement WHERE retired NOT NULL) GROUP BY 1"""
        )
        query = "SELECT output, name FROM any_end JOIN dataset ON id = dataset WHERE process = ? ORDER BY name"
        for id_, key, kind, job, name, started in rows:
            ends = self._db.execute(query, (id_,)).fetchall()
            inputs, outputs = (tuple(end for output, end in ends if output == side) for side in (False, True))
            found = self._db.execute(
                f"{_EDGES.replace('FROM edge', 'FROM retired_edge edge')} WHERE process = ?", (id_,)
            )
            edges = tuple(ColumnEdge(a, b, c, d, EdgeKind(how)) for a, b, c, d, how, _, _ in found)
            yield Process(key, ProcessKind(kind), name, inputs, outputs, edges, job=job, last_run=Run(started))

    def processes_at(self, dataset: str, *, writing: bool) -> list[Process]:
        """The processes that write a dataset, or those that read it."""
        rows = self._db.execute(
            """SELECT process.id, key, process.kind, job FROM dataset
               JOIN process_dataset ON dataset = dataset.id AND output = ? JOIN process ON process.id = process
               WHERE name = ?""",
            (writing, dataset),
        )
        return [self._process(*row) for row in rows]

    def edges_at(self, dataset: str, column: str, *, incoming: bool) -> list[tuple[ColumnEdge, str]]:
        """The edges into a column, or out of it, each with the name of the statement that last made it."""
        end = "target" if incoming else "source"
        return self._edges(f"WHERE {end}.name = ? AND {end}_column = ?", dataset, column)

    def _datasets(self, clause: str, *values: str) -> Iterator[Dataset]:
        for row in self._db.execute(f"{_DATASETS} {clause}", values):
            id_, name, kind, listed, complete, ordered, location, format_, partitions, objects, bytes_ = row
            described = Dataset(
                name,
                DatasetKind(kind),
                tuple(map(Column._make, json.loads(listed))),
                complete=bool(complete),
                ordered=bool(ordered),
                location=location,
                format=format_,
                partitions=tuple(json.loads(partitions)),
                objects=objects,
                bytes=bytes_,
            )
            dataset = declared.dataset_as_declared(self._db, id_, described)
            columns = {column.name: column for column in dataset.columns}
            mentioned = self._db.execute(
                """SELECT source_column FROM edge WHERE source_dataset = :id UNION
                   SELECT target_column FROM edge WHERE target_dataset = :id AND target_column NOT NULL ORDER BY 1""",
                {"id": id_},
            )
            extra = [Column(column) for (column,) in mentioned if column not in columns]
            known = replace(
                dataset,
                columns=(*columns.values(), *extra),
                complete=dataset.complete and not extra,
                ordered=dataset.ordered and not extra,
            )
            yield with_scan(self._db, id_, known)

    def _process(self, id_: int, key: str, kind: str, job: str | None) -> Process:
        ends = self._db.execute(
            "SELECT output, name FROM process_dataset JOIN dataset ON id = dataset WHERE process = ? ORDER BY name",
            (id_,),
        ).fetchall()
        # A retired statement no longer tells what the process does, but its runs did happen.
        name, operation, text, source, started, duration, user, outcome = self._db.execute(
            f"""SELECT live.name, live.operation, live.text, source.name,
                    ran.last_started, ran.last_duration, ran.last_user, ran.last_outcome
                FROM statement ran, statement live LEFT JOIN source ON source.id = live.source
                WHERE ran.id = ({_LATEST.format("")}) AND live.id = ({_LATEST.format("retired NOT NULL,")})""",
            {"process": id_},
        ).fetchone()
        (runs,) = self._db.execute(
            "SELECT count(DISTINCT key) FROM run JOIN statement ON id = run.statement WHERE process = ?", (id_,)
        ).fetchone()
        failed, details = 0, "{}"
        if last := self._db.execute(_LAST_ATTEMPT, {"key": key, "failed": Outcome.FAILED}).fetchone():
            started, duration, user, outcome, details, failed = last
        process = Process(
            key,
            ProcessKind(kind),
            name,
            inputs=tuple(dataset for output, dataset in ends if not output),
            outputs=tuple(dataset for output, dataset in ends if output),
            edges=tuple(edge for edge, _ in self._edges("WHERE process = ?", id_)),
            operation=operation,
            text=text,
            source=source,
            job=job,
            runs=runs + failed,
            failed_runs=failed,
            details=json.loads(details),
            last_run=Run(started, duration, user, Outcome(outcome)) if outcome else None,
        )
        return declared.process_as_declared(self._db, id_, process)

    def _edges(self, clause: str, *values: str | int) -> list[tuple[ColumnEdge, str]]:
        latest = {}
        for *ends, kind, expression, name in self._db.execute(f"{_EDGES} {clause} {_OLDEST_FIRST}", values):
            latest[(*ends, kind)] = (ColumnEdge(ends[0], ends[1], ends[2], ends[3], EdgeKind(kind), expression), name)
        return sorted(latest.values(), key=lambda found: found[0].sort_key())
