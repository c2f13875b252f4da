"""Dropped tables, and the datasets and columns that a scan no longer finds."""

import json
import sqlite3
from collections.abc import Collection, Iterator

from atlas_bridge.model.retirement import Gone, Limits
from atlas_bridge.store import links
from atlas_bridge.store.database import transaction
from atlas_bridge.store.graph import Graph
from atlas_bridge.store.upkeep.leaving import PRUNED, Leaving, queue
from atlas_bridge.store.upkeep.retirement import settle

_GONE = """
    SELECT id, name, iif(gone IS NULL, 'dropped', 'vanished'), coalesce(gone, changed)
    FROM dataset LEFT JOIN scan ON scan.dataset = id
    WHERE gone NOT NULL OR (dropped AND (pruned IS NULL OR changed > pruned + 1 OR id IN (
        SELECT dataset FROM process_dataset))) ORDER BY name"""
_USES = """
    SELECT count(DISTINCT process), max(last_started) FROM process_dataset JOIN statement USING (process)
    WHERE dataset = ? AND retired IS NULL"""
_DECLARER = """
    SELECT min(name) FROM source WHERE id IN (
        SELECT source FROM declared_dataset WHERE dataset = :id
        UNION SELECT source FROM process_dataset JOIN statement USING (process)
        JOIN declared_statement ON declared_statement.statement = statement.id WHERE dataset = :id)"""
_NAMER = """
    SELECT min(name) FROM edge JOIN statement ON id = edge.statement WHERE source NOT NULL AND NOT derived
    AND ((source_dataset = :id AND source_column = :column) OR (target_dataset = :id AND target_column = :column))"""
_NOTE = "scope LIKE 'scan:%' AND key = :name"  # what the scan remembers, from which it would report the loss again


class Pruning:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def gone(self) -> list[Gone]:
        return [*self._datasets(), *self._columns()]

    def names(self) -> list[str]:
        """Of all datasets, those that have left the graph too."""
        return [name for (name,) in self._db.execute("SELECT name FROM dataset UNION SELECT name FROM dissolved")]

    def processes_at(self, datasets: Collection[str]) -> set[str]:
        """The keys of those that read or write any of them, or did."""
        rows = self._db.execute(
            """SELECT process.key FROM json_each(?) JOIN dataset ON name = value JOIN any_end ON dataset = dataset.id
               JOIN process ON process.id = process""",
            (json.dumps(list(datasets)),),
        )
        return {key for (key,) in rows}

    def delete(self, chosen: Collection[Gone], limits: Limits) -> None:
        """Delete them with their lineage, and note that Atlas is to follow."""
        db = self._db
        if not chosen:
            return
        with transaction(db):
            names = sorted({one.dataset for one in chosen})
            queue(db, PRUNED, Leaving([Graph(db).as_last_known(name) for name in names], []))
            for one in chosen:
                if one.column is None:
                    self._delete_dataset(one)
                else:
                    self._delete_column(one.dataset, one.column)
            settle(db, limits)
            links.derive(db)

    def _datasets(self) -> Iterator[Gone]:
        db = self._db
        tables_at = dict(db.execute("SELECT location, name FROM dataset WHERE location NOT NULL AND NOT dropped"))
        for id_, name, reason, since in db.execute(_GONE).fetchall():
            processes, last_use = db.execute(_USES, (id_,)).fetchone()
            stays = None
            if declarer := db.execute(_DECLARER, {"id": id_}).fetchone()[0]:
                stays = f"{declarer} declares it"
            elif name in tables_at:
                stays = f"it is the location of {tables_at[name]}"
            elif since is not None and (last_use or 0) > since:
                stays = "a process has used it since"
            yield Gone(name, None, reason, since, processes, stays)

    def _columns(self) -> Iterator[Gone]:
        rows = self._db.execute(
            """SELECT dataset.id, name, lost.key, lost.value, dataset.columns FROM scan
               JOIN dataset ON dataset.id = scan.dataset, json_each(gone_columns) lost
               WHERE gone IS NULL ORDER BY name, lost.key"""
        )
        for id_, name, column, since, described in rows.fetchall():
            declared = self._db.execute("SELECT columns FROM declared_dataset WHERE dataset = ?", (id_,))
            stays = None
            if namer := self._db.execute(_NAMER, {"id": id_, "column": column}).fetchone()[0]:
                stays = f"the lineage of `{namer}` has it"
            elif any(column in dict(json.loads(listed)) for (listed,) in [(described,), *declared]):
                stays = "another source describes it"
            yield Gone(name, column, "vanished", since, stays=stays)

    def _delete_dataset(self, gone: Gone) -> None:
        """Its row stays, out of sight, so that a late file about it is known to be late."""
        values = {"name": gone.dataset, "since": gone.since or 0}
        its = "dataset = (SELECT id FROM dataset WHERE name = :name)"
        self._db.execute(
            """UPDATE dataset SET dropped = 1, changed = :since + 1, location = NULL, pruned = :since,
                   pruned_position = (SELECT max(last_position) FROM statement) WHERE name = :name""",
            values,
        )
        self._db.execute(f"DELETE FROM scan WHERE {its}", values)
        self._db.execute(f"DELETE FROM state WHERE {_NOTE}", values)

    def _delete_column(self, dataset: str, column: str) -> None:
        values = {"name": dataset, "patch": json.dumps({column: None})}
        self._db.execute(
            """UPDATE scan SET gone_columns = json_patch(gone_columns, :patch)
               WHERE dataset = (SELECT id FROM dataset WHERE name = :name)""",
            values,
        )
        self._db.execute(
            f"UPDATE state SET value = json_patch(value, json_object('gone_columns', json(:patch))) WHERE {_NOTE}",
            values,
        )
