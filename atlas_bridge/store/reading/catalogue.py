"""Reading the whole catalogue: our graph, joined by name with what was pulled from Atlas. Questions use this."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from dataclasses import replace
from heapq import merge
from typing import NamedTuple

from atlas_bridge.model.graph import Column, ColumnEdge, Dataset, DatasetKind, EdgeKind, Process, ProcessKind, Run
from atlas_bridge.store.graph import Graph
from atlas_bridge.store.reading.notes import Notebook
from atlas_bridge.store.reading.usage import among

_ENDS = """
    SELECT near.name, far.name, process.key FROM {near}
    JOIN process_dataset a ON a.dataset = near.id AND a.output = :upstream
    JOIN process_dataset b ON b.process = a.process AND b.output != :upstream
    JOIN dataset far ON far.id = b.dataset JOIN process ON process.id = a.process
    UNION ALL SELECT a.dataset, b.dataset, a.process FROM {pulled}
    JOIN pulled_end b ON b.process = a.process AND b.output != :upstream WHERE a.output = :upstream"""
_NEAR = "json_each(:names) CROSS JOIN dataset near ON near.name = value"
_NEAR_PULLED = "json_each(:names) CROSS JOIN pulled_end a ON a.dataset = value"
_EDGES_AT = """
    WITH asked (name, column) AS (SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?))
    SELECT key, {near_source}.name, source_column, {near_target}.name, target_column, edge.kind, max(expression)
    FROM asked CROSS JOIN dataset near ON near.name = asked.name
    CROSS JOIN edge ON {near}_dataset = near.id AND {near}_column IS column JOIN dataset far ON far.id = {far}_dataset
    JOIN statement ON statement.id = edge.statement JOIN process ON process.id = process GROUP BY 1, 2, 3, 4, 5, 6
    UNION ALL SELECT process, source_dataset, source_column, target_dataset, target_column, kind, max(expression)
    FROM asked CROSS JOIN pulled_edge ON {near}_dataset = name AND {near}_column IS column GROUP BY 1, 2, 3, 4, 5, 6"""
_EDGES = """
    SELECT key, source.name, source_column, target.name, target_column, edge.kind, max(expression) FROM edge
    JOIN dataset source ON source.id = source_dataset JOIN dataset target ON target.id = target_dataset
    JOIN statement ON statement.id = edge.statement JOIN process ON process.id = process
    WHERE {ours} GROUP BY 1, 2, 3, 4, 5, 6
    UNION ALL SELECT process, source_dataset, source_column, target_dataset, target_column, kind, max(expression)
    FROM pulled_edge WHERE {pulled} GROUP BY 1, 2, 3, 4, 5, 6"""


class Step(NamedTuple):
    """Two datasets, and the key of a process between them."""

    near: str
    far: str
    process: str


class Flow(NamedTuple):
    """A column edge with the key of its process. Filter, join, group_by and sort edges have no target column."""

    process: str
    source_dataset: str
    source_column: str
    target_dataset: str
    target_column: str | None
    kind: str  # an EdgeKind's value
    expression: str | None


class Catalogue:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._graph = Graph(db)
        self.notes = Notebook(db)

    def names(self) -> list[str]:
        return sorted({*self._graph.names(), *self._pulled_kinds()})

    def names_with(self, part: str) -> list[str]:
        """All the names that hold this ASCII text in any case, or a quote, and perhaps a few more."""
        rows = self._db.execute(
            """SELECT name FROM dataset WHERE id IN (SELECT id FROM dataset WHERE name LIKE :like OR instr(name, '"'))
                   AND (NOT dropped OR EXISTS (SELECT 1 FROM process_dataset WHERE dataset = id))
               UNION SELECT dataset FROM pulled
               WHERE column = '' AND (dataset LIKE :like OR instr(dataset, '"')) AND NOT ours ORDER BY 1""",
            {"like": f"%{part[:1000]}%"},
        )
        return [name for (name,) in rows]

    def names_with_column(self, column: str) -> list[str]:
        """The datasets that have a column with this ASCII text in its name, in any case, and perhaps a few more."""
        rows = self._db.execute(
            """SELECT name FROM dataset WHERE columns LIKE :like
                   OR id IN (SELECT source_dataset FROM edge WHERE source_column LIKE :like)
                   OR id IN (SELECT target_dataset FROM edge WHERE target_column LIKE :like)
               UNION SELECT dataset FROM pulled WHERE column LIKE :like AND NOT ours ORDER BY 1""",
            {"like": f"%{column[:1000]}%"},
        )
        return [name for (name,) in rows]

    def kinds(self) -> dict[str, DatasetKind]:
        """Every dataset's kind, by name. Much cheaper than `datasets`."""
        return dict(sorted((self._pulled_kinds() | self._graph.kinds()).items()))

    def dropped(self, names: Collection[str] | None = None) -> set[str]:
        """Of these tables, or of all, those that only their lineage keeps in the graph."""
        query = f"SELECT name FROM dataset WHERE dropped AND {among('name', names)}"
        return {name for (name,) in self._db.execute(query, {"names": json.dumps(list(names or ()))})}

    def dataset(self, name: str) -> Dataset | None:
        return self._with_pulled(name, self._graph.dataset(name))

    def datasets(self) -> Iterator[Dataset]:
        """Every dataset, by name."""
        only_pulled = sorted(self._pulled_kinds().keys() - self._graph.names())
        ours = ((dataset.name, dataset) for dataset in self._graph.datasets())
        for name, dataset in merge(ours, ((name, None) for name in only_pulled), key=lambda pair: pair[0]):
            if whole := self._with_pulled(name, dataset):
                yield whole

    def process(self, key: str) -> Process | None:
        return self._graph.process(key) or next(self._pulled_processes("WHERE guid = ?", key), None)

    def processes(self) -> Iterator[Process]:
        yield from self._graph.processes()
        yield from self._pulled_processes("ORDER BY guid")

    def processes_at(self, dataset: str, *, writing: bool) -> list[Process]:
        """The processes that write a dataset, or those that read it."""
        clause = "WHERE guid IN (SELECT process FROM pulled_end WHERE dataset = ? AND output = ?)"
        return [*self._graph.processes_at(dataset, writing=writing), *self._pulled_processes(clause, dataset, writing)]

    def edges_at(self, dataset: str, column: str, *, incoming: bool) -> list[tuple[ColumnEdge, str]]:
        """The edges into a column, or out of it, each with the name of what makes it."""
        end = "target" if incoming else "source"
        rows = self._db.execute(
            f"""SELECT source_dataset, source_column, target_dataset, target_column, kind, expression, name
                FROM pulled_edge JOIN pulled_process ON pulled_process.guid = process
                WHERE {end}_dataset = ? AND {end}_column = ?""",
            (dataset, column),
        )
        pulled = [(ColumnEdge(a, b, c, d, EdgeKind(kind), made), name) for a, b, c, d, kind, made, name in rows]
        return self._graph.edges_at(dataset, column, incoming=incoming) + pulled

    def steps(self, datasets: Collection[str], *, upstream: bool) -> Iterator[Step]:
        """One hop away from each of these datasets. A walk asks for a whole level at once."""
        query = _ENDS.format(near=_NEAR, pulled=_NEAR_PULLED)
        return map(Step._make, self._db.execute(query, {"names": json.dumps(list(datasets)), "upstream": upstream}))

    def untraced_steps(self, datasets: Collection[str], *, upstream: bool) -> Iterator[Step]:
        """Those of `steps` whose process has no column edge between the two datasets."""
        source, target = ("b", "a") if upstream else ("a", "b")
        between = f"+source_dataset = {source}.dataset AND +target_dataset = {target}.dataset"
        ours, pulled = _ENDS.format(near=_NEAR, pulled=_NEAR_PULLED).split("UNION ALL")
        query = f"""{ours} WHERE NOT EXISTS (SELECT 1 FROM statement CROSS JOIN edge ON edge.statement = statement.id
                WHERE statement.process = a.process AND {between})
            UNION ALL {pulled} AND NOT EXISTS (SELECT 1 FROM pulled_edge WHERE process = a.process AND {between})"""
        return map(Step._make, self._db.execute(query, {"names": json.dumps(list(datasets)), "upstream": upstream}))

    def all_steps(self) -> Iterator[Step]:
        """Every input (near) with every output (far) of every process."""
        query = _ENDS.format(near="dataset near", pulled="pulled_end a")
        return map(Step._make, self._db.execute(query, {"upstream": False}))

    def flows(self, dataset: str, column: str | None = None, *, incoming: bool) -> list[Flow]:
        """The edges into a column or out of it; with no column, those of the whole dataset."""
        end = "target" if incoming else "source"
        narrower = "" if column is None else f" AND {end}_column = :column"
        query = _EDGES.format(ours=f"{end}.name = :dataset{narrower}", pulled=f"{end}_dataset = :dataset{narrower}")
        return list(map(Flow._make, self._db.execute(query, {"dataset": dataset, "column": column})))

    def flows_at(self, columns: Collection[tuple[str, str | None]], *, incoming: bool) -> Iterator[Flow]:
        """The edges into each of these columns, or out of them. Into (dataset, None) go those with no target column."""
        if incoming:
            query = _EDGES_AT.format(near="target", far="source", near_source="far", near_target="near")
        else:
            query = _EDGES_AT.format(near="source", far="target", near_source="near", near_target="far")
        return map(Flow._make, self._db.execute(query, (json.dumps(list(columns)),)))

    def all_flows(self) -> Iterator[Flow]:
        return map(Flow._make, self._db.execute(_EDGES.format(ours="true", pulled="true")))

    def _pulled_kinds(self) -> dict[str, DatasetKind]:
        rows = self._db.execute("SELECT dataset, kind FROM pulled WHERE column = '' AND NOT ours")
        return {name: DatasetKind(kind) for name, kind in rows}

    def _with_pulled(self, name: str, ours: Dataset | None) -> Dataset | None:
        rows = self._db.execute(
            "SELECT column, kind, data_type FROM pulled WHERE dataset = ? AND NOT ours ORDER BY position, column",
            (name,),
        ).fetchall()
        kinds = [DatasetKind(kind) for column, kind, _ in rows if not column]
        dataset = ours or (Dataset(name, kinds[0]) if kinds else None)
        if dataset is None or not rows:
            return dataset
        types = dict(dataset.columns)
        types |= {column: types.get(column) or type_ for column, _, type_ in rows if column}
        same = len(types) == len(dataset.columns)
        columns = tuple(map(Column._make, types.items()))
        return replace(dataset, columns=columns, complete=dataset.complete and same, ordered=dataset.ordered and same)

    def _pulled_processes(self, clause: str, *values: object) -> Iterator[Process]:
        query = f"SELECT guid, name, operation, text, started, duration, user FROM pulled_process {clause}"
        for guid, name, operation, text, started, duration, user in self._db.execute(query, values):
            ends = self._db.execute("SELECT output, dataset FROM pulled_end WHERE process = ?", (guid,)).fetchall()
            edges = self._db.execute(
                """SELECT source_dataset, source_column, target_dataset, target_column, kind, max(expression)
                   FROM pulled_edge WHERE process = ? GROUP BY 3, 4, 1, 2, 5""",
                (guid,),
            )
            yield Process(
                guid,
                ProcessKind.PULLED,
                name,
                inputs=tuple(dataset for output, dataset in ends if not output),
                outputs=tuple(dataset for output, dataset in ends if output),
                edges=tuple(ColumnEdge(a, b, c, d, EdgeKind(kind), made) for a, b, c, d, kind, made in edges),
                operation=operation,
                text=text,
                last_run=Run(started, duration, user) if started or user else None,
            )
