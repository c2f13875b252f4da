"""A few facts about many datasets or processes at once, ours and pulled. `None` asks for all of them."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from atlas_bridge.model.graph import DatasetKind, ProcessKind
from atlas_bridge.store.reading.usage import among

_SHOWN = "(NOT dropped OR EXISTS (SELECT 1 FROM process_dataset WHERE dataset = dataset.id))"


class Condition(NamedTuple):
    kind: DatasetKind
    changed: int | None = None  # when it was last defined, or its newest file written
    removed: bool = False  # dropped, or gone from its bucket
    removed_at: int | None = None
    bytes: int | None = None


class Label(NamedTuple):
    name: str
    kind: ProcessKind
    job: str | None
    outputs: tuple[str, ...]


class Overview:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def conditions(self, datasets: Collection[str] | None = None) -> dict[str, Condition]:
        pulled = f"SELECT dataset, kind FROM pulled WHERE column = '' AND NOT ours AND {among('dataset', datasets)}"
        found = {name: Condition(DatasetKind(kind)) for name, kind in self._rows(pulled, datasets)}
        ours = f"""
            SELECT name, coalesce((
                    SELECT json_extract(facts, '$.kind') AS said FROM declared_dataset JOIN source ON source.id = source
                    WHERE dataset = dataset.id AND said NOT NULL ORDER BY source.name DESC), kind),
                changed, modified, dropped, gone, coalesce(scan.bytes, dataset.bytes)
            FROM dataset LEFT JOIN scan ON scan.dataset = id WHERE {_SHOWN} AND {among("name", datasets)}"""
        for name, kind, defined, modified, dropped, gone, size in self._rows(ours, datasets):
            changed = max(defined or 0, modified or 0) or None
            removed = bool(dropped) or gone is not None
            found[name] = Condition(DatasetKind(kind), changed, removed, defined if dropped else gone, size)
        return found

    def labels(self, processes: Collection[str] | None = None) -> dict[str, Label]:
        """By key. Retired processes have one too."""
        query = f"""
            SELECT guid, name, 'pulled', NULL,
                (SELECT json_group_array(dataset) FROM pulled_end WHERE process = guid AND output)
            FROM pulled_process WHERE {among("guid", processes)}
            UNION ALL SELECT key, (
                    SELECT name FROM statement WHERE process = process.id
                    ORDER BY retired NOT NULL, last_started DESC, last_position DESC),
                kind, job, (
                    SELECT json_group_array(name) FROM dataset WHERE id IN (
                        SELECT dataset FROM process_dataset WHERE process = process.id AND output
                        UNION ALL SELECT dataset FROM retired_end WHERE process = process.id AND output))
            FROM process WHERE {among("key", processes)}"""
        return {
            key: Label(name, ProcessKind(kind), job, tuple(sorted(json.loads(outputs))))
            for key, name, kind, job, outputs in self._rows(query, processes)
        }

    def writing(self, datasets: Collection[str]) -> list[str]:
        """The keys of our processes that write these datasets, or once did."""
        query = f"""SELECT DISTINCT key FROM process WHERE id IN (
            SELECT process FROM any_end WHERE output
            AND dataset IN (SELECT id FROM dataset WHERE {among("name", datasets)}))"""
        return [key for (key,) in self._rows(query, datasets)]

    def links(self) -> set[str]:
        """The keys of the processes that only say where data lies."""
        return {key for (key,) in self._db.execute("SELECT key FROM process WHERE kind = ?", (ProcessKind.LINK,))}

    def with_lineage(self) -> set[str]:
        """The datasets at either end of a process."""
        query = """SELECT name FROM dataset WHERE EXISTS (SELECT 1 FROM process_dataset WHERE dataset = id)
            UNION ALL SELECT dataset FROM pulled_end"""
        return {name for (name,) in self._db.execute(query)}

    def with_column_lineage(self) -> set[str]:
        """The datasets at either end of a column edge."""
        query = """SELECT name FROM dataset WHERE EXISTS (SELECT 1 FROM edge WHERE source_dataset = id)
                OR EXISTS (SELECT 1 FROM edge WHERE target_dataset = id)
            UNION ALL SELECT source_dataset FROM pulled_edge UNION ALL SELECT target_dataset FROM pulled_edge"""
        return {name for (name,) in self._db.execute(query)}

    def feeding_columns(self, dataset: str) -> set[str]:
        """Those of a dataset's columns that something is made from."""
        query = """SELECT source_column FROM dataset JOIN edge ON source_dataset = id WHERE name = :name
            UNION SELECT source_column FROM pulled_edge WHERE source_dataset = :name"""
        return {column for (column,) in self._db.execute(query, {"name": dataset})}

    def emptied(self, datasets: Collection[str]) -> dict[str, tuple[str, int]]:
        """The operation that last took all of a table's rows, and its time."""
        query = f"SELECT dataset, operation, max(time) FROM emptied WHERE {among('dataset', datasets)} GROUP BY 1"
        return {name: (operation, time) for name, operation, time in self._rows(query, datasets)}

    def _rows(self, query: str, names: Collection[str] | None) -> Iterator[Any]:
        return self._db.execute(query, {"names": json.dumps(list(names or ()))})
