"""Taking out all that only one source vouches for, and its checkpoints, so that it can be read again."""

import json
import sqlite3
from collections import defaultdict
from typing import NamedTuple

from atlas_bridge.model.graph import Dataset
from atlas_bridge.model.retirement import Limits
from atlas_bridge.store import links, merge
from atlas_bridge.store.database import transaction
from atlas_bridge.store.graph import Graph
from atlas_bridge.store.upkeep import handover
from atlas_bridge.store.upkeep.leaving import Leaving, queue
from atlas_bridge.store.upkeep.retirement import settle

_TOUCHED = """
    SELECT name FROM dataset WHERE id IN (
        SELECT dataset FROM dataset_source WHERE source = :source
        UNION SELECT dataset FROM any_end JOIN statement USING (process) WHERE source = :source)"""
_LINKED = """
    SELECT dataset.name FROM dataset JOIN process_dataset ON dataset = dataset.id JOIN statement USING (process)
    WHERE source IS NULL"""
_VOUCHERS = """
    SELECT name FROM source WHERE id IN (
        SELECT source FROM dataset_source WHERE dataset = :id
        UNION SELECT source FROM any_end JOIN statement USING (process) WHERE dataset = :id) ORDER BY name"""
_OWN_OBJECTS = "object IN (SELECT id FROM object WHERE source = :source)"
_BY_SOURCE = (
    "statement",
    "attempt",
    "declared_dataset",
    "dataset_source",
    "emptied",
    "history_by_day",
    "schema_version",
    "object",
    "source_scope",
    "also_seen",
)
_OPEN_RUNS = "SELECT DISTINCT scope FROM state WHERE scope GLOB 'openlineage:*' OR scope GLOB 'transfers:*'"


class Forgotten(NamedTuple):
    datasets: list[str]
    processes: int
    records: int  # of history
    files: int
    stayed: dict[str, str]  # dataset -> why
    heirs: list[str]  # the sources that had read some of the same, which stays as theirs


class Forgetting:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def sources(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT name FROM source ORDER BY name")]

    def forget(self, name: str, limits: Limits) -> Forgotten:
        """All or nothing. What Atlas has yet to lose is noted along with it."""
        db, graph = self._db, Graph(self._db)
        with transaction(db):
            (source,) = db.execute("SELECT id FROM source WHERE name = ?", (name,)).fetchone()
            values = {"source": source}
            touched = self._column(_TOUCHED, values)
            before = {one: graph.as_last_known(one) for one in sorted(touched | self._column(_LINKED))}
            live = self._live()
            own = self._column(
                "SELECT key FROM process JOIN statement ON process = process.id WHERE source = :source", values
            )

            self._drop_state(source)
            self._drop_scans(values)
            heirs = handover.hand_over(db, source)
            self._take_back_drops(values)
            records, files = self._drop_rows(values)
            db.execute(
                """UPDATE dataset SET pruned = NULL WHERE name IN (SELECT value FROM json_each(?))
                   AND id NOT IN (SELECT dataset FROM any_end UNION SELECT dataset FROM dataset_source)""",
                (json.dumps(list(touched)),),
            )
            self._sweep()
            settle(db, limits)

            ids = dict(db.execute("SELECT name, id FROM dataset"))
            gone = [one for one in before if one not in ids]
            shrunk = [one for one in before if one in ids and _lost_columns(before[one], graph.as_last_known(one))]
            ended = live - self._live()
            queue(db, name, Leaving([before[one] for one in gone + shrunk], sorted(own | ended)))
            staying = touched.intersection(graph.names())
            stayed = {one: self._why_it_stays(ids[one]) for one in sorted(staying)}
        return Forgotten(gone, len(ended), records, files, stayed, heirs)

    def _drop_scans(self, values: dict[str, object]) -> None:
        """Scans of one bucket share their notes. One stays if another scan has found its dataset too."""
        rows = self._db.execute(
            """SELECT dataset.id, dataset.name FROM dataset_source own JOIN scan USING (dataset)
               JOIN dataset ON dataset.id = own.dataset WHERE source = :source AND NOT EXISTS (
                   SELECT 1 FROM dataset_source other JOIN source_scope USING (source)
                   WHERE other.dataset = own.dataset AND source != :source AND scope GLOB 'scan:*')""",
            values,
        )
        for id_, name in rows.fetchall():
            self._db.execute("DELETE FROM scan WHERE dataset = ?", (id_,))
            self._db.execute("DELETE FROM state WHERE scope = ? AND key = ?", (f"scan:{name.split('/')[2]}", name))

    def _drop_state(self, source: int) -> None:
        """Open sessions and known tables are a connection's, open runs every reader's: they go with the last."""
        scopes = defaultdict(set)
        for id_, scope in self._db.execute("SELECT source, scope FROM source_scope"):
            scopes[id_].add(scope)
        for id_, read in handover.feeds(self._db).items():
            scopes[id_] |= {f"{kind}:{feed.connection}" for feed in read for kind in ("sessions", "catalog", "passed")}
            if any(feed.connection is None for feed in read):
                scopes[id_] |= self._column(_OPEN_RUNS)
        own = scopes.pop(source, set())
        self._db.executemany("DELETE FROM state WHERE scope = ?", zip(own.difference(*scopes.values())))

    def _take_back_drops(self, values: dict[str, object]) -> None:
        drops = "SELECT dataset, time FROM emptied WHERE operation = 'DROP' AND source {} :source"
        self._db.execute(
            f"""UPDATE dataset SET dropped = 0, changed = NULL WHERE dropped AND pruned IS NULL
                AND (name, changed) IN ({drops.format("=")} EXCEPT {drops.format("!=")})""",
            values,
        )

    def _drop_rows(self, values: dict[str, object]) -> tuple[int, int]:
        db = self._db
        records, files = db.execute(
            f"""SELECT (SELECT count(*) FROM history WHERE {_OWN_OBJECTS})
                    + (SELECT coalesce(sum(runs), 0) FROM history_by_day WHERE source = :source)
                    + (SELECT count(*) FROM attempt WHERE source = :source),
                count(*) FROM object WHERE source = :source""",
            values,
        ).fetchone()
        for table in ("seen", "history"):
            db.execute(f"DELETE FROM {table} WHERE {_OWN_OBJECTS}", values)
        for table in _BY_SOURCE:
            db.execute(f"DELETE FROM {table} WHERE source = :source", values)
        db.execute(
            "DELETE FROM query WHERE id NOT IN (SELECT query FROM history UNION SELECT query FROM history_by_day)"
        )
        named = "kind != 'task' AND task = (SELECT name FROM source WHERE id = :source)"
        db.execute(f"DELETE FROM own_run WHERE {named}", values)
        db.execute(f"DELETE FROM own_total WHERE {named}", values)
        db.execute("DELETE FROM source WHERE id = :source", values)
        db.execute("UPDATE retirement SET history_row = NULL")  # some history may now be another source's
        return records, files

    def _sweep(self) -> None:
        """A link would keep its table, from which it would be derived again."""
        self._db.execute("DELETE FROM statement WHERE source IS NULL")
        merge.sweep(self._db)
        links.derive(self._db)
        merge.sweep(self._db)

    def _why_it_stays(self, id_: int) -> str:
        vouchers = sorted(self._column(_VOUCHERS, {"id": id_}))
        return f"{', '.join(vouchers)} has it too" if vouchers else "it is the location of a table that stays"

    def _live(self) -> set[str]:
        return self._column("SELECT key FROM process WHERE id IN (SELECT process FROM process_dataset)")

    def _column(self, query: str, values: dict[str, object] | None = None) -> set[str]:
        return {value for (value,) in self._db.execute(query, values or {})}


def _lost_columns(before: Dataset, after: Dataset) -> bool:
    return not {name for name, _ in before.columns} <= {name for name, _ in after.columns}
