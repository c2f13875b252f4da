"""Which settings made the store's names, and what is left to do after they changed."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from atlas_bridge.model.graph import Column, ColumnEdge, Dataset, DatasetKind, EdgeKind, Process, ProcessKind
from atlas_bridge.model.retirement import Limits
from atlas_bridge.store.database import transaction
from atlas_bridge.store.graph import Graph
from atlas_bridge.store.state import State
from atlas_bridge.store.upkeep import moving

GRAPH = ""  # as a place; any other is the scope of an Atlas's ledger


class Outline(NamedTuple):
    """As much of a graph as the names in Atlas depend on."""

    datasets: list[Dataset]
    processes: list[Process]


class Renames:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """Every change below is made inside this."""
        with transaction(self._db):
            yield

    def settings(self, place: str) -> dict[str, Any] | None:
        row = self._db.execute("SELECT settings FROM naming WHERE place = ?", (place,)).fetchone()
        return json.loads(row[0]) if row else None

    def accept(self, place: str, settings: Mapping[str, Any]) -> None:
        self._db.execute("INSERT OR REPLACE INTO naming VALUES (?, ?)", (place, json.dumps(settings)))

    def ledgers(self) -> list[State]:
        """One for each Atlas that was published to."""
        query = "SELECT DISTINCT scope FROM state WHERE scope GLOB 'atlas:*' AND scope NOT GLOB '* *'"
        return [State(self._db, scope) for (scope,) in self._db.execute(query).fetchall()]

    def names(self) -> set[str]:
        """Of datasets: in the graph, only read, or as they were when other settings were first seen."""
        query = """SELECT name FROM dataset UNION SELECT location FROM dataset UNION SELECT dataset FROM query_read
                   UNION SELECT dataset FROM emptied UNION SELECT value FROM attempt, json_each(outputs)
                   UNION SELECT json_extract(facts, '$.location') FROM declared_dataset"""
        former = {dataset.name for outline in self._former() for dataset in outline.datasets}
        return {name for (name,) in self._db.execute(query) if name} | former

    def only_scanned(self) -> set[str]:
        rows = self._db.execute(
            """SELECT name FROM scan JOIN dataset ON id = scan.dataset WHERE NOT EXISTS (
                   SELECT 1 FROM any_end JOIN statement USING (process) WHERE any_end.dataset = scan.dataset
                   AND source NOT NULL) AND name NOT IN (SELECT location FROM dataset WHERE location NOT NULL)"""
        )
        return {name for (name,) in rows}

    def mined(self) -> set[str]:
        """The connections whose own query history was read, so that somebody gave them their names."""
        rows = self._db.execute("SELECT DISTINCT scope FROM state WHERE scope GLOB 'reader:*'")
        return {scope.rpartition("@")[2] for (scope,) in rows}

    def outlines(self) -> list[Outline]:
        """The graph as it is, and as it was kept."""
        return [self._outline(), *self._former()]

    def has_outline(self) -> bool:
        return self._db.execute("SELECT 1 FROM former_graph").fetchone() is not None

    def keep_outline(self) -> None:
        if self.has_outline():
            return
        datasets, processes = self._outline()
        plain = (
            [(one.name, one.kind, [name for name, _ in one.columns], one.partitions) for one in datasets],
            [(one.key, one.kind, one.job, one.inputs, one.outputs, [e[:5] for e in one.edges]) for one in processes],
        )
        self._db.execute("INSERT INTO former_graph VALUES (?)", (json.dumps(plain),))

    def drop_outline(self) -> None:
        self._db.execute("DELETE FROM former_graph")

    def move(self, names: Mapping[str, str], dialects: Mapping[str, str], limits: Limits) -> None:
        moving.move(self._db, names, dialects, limits)

    def pending(self, place: str) -> dict[str, str]:
        return dict(self._db.execute("SELECT entity, move FROM pending_move WHERE place = ?", (place,)))

    def set_pending(self, place: str, moves: Mapping[str, str]) -> None:
        self._db.execute("DELETE FROM pending_move WHERE place = ?", (place,))
        self._db.executemany("INSERT INTO pending_move VALUES (?, ?, ?)", [(place, *move) for move in moves.items()])

    def _outline(self) -> Outline:
        graph = Graph(self._db)
        names = [name for (name,) in self._db.execute("SELECT name FROM dataset ORDER BY name")]
        return Outline([graph.as_last_known(name) for name in names], list(graph.processes()))

    def _former(self) -> Iterator[Outline]:
        for (text,) in self._db.execute("SELECT outline FROM former_graph").fetchall():
            datasets, processes = json.loads(text)
            yield Outline(
                [
                    Dataset(name, DatasetKind(kind), tuple(map(Column, columns)), partitions=tuple(partitions))
                    for name, kind, columns, partitions in datasets
                ],
                [
                    Process(key, ProcessKind(kind), "", tuple(inputs), tuple(outputs), _edges(edges), job=job)
                    for key, kind, job, inputs, outputs, edges in processes
                ],
            )


def _edges(rows: list[list[str]]) -> tuple[ColumnEdge, ...]:
    return tuple(
        ColumnEdge(source, column, target, made, EdgeKind(kind)) for source, column, target, made, kind in rows
    )
