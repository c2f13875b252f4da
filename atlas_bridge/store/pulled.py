"""Writing the pulled part of the catalogue, which `store.reading` reads."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from atlas_bridge.model.catalogue import Notes, Origin, Term
from atlas_bridge.model.graph import ColumnEdge, DatasetKind, Process, Run, digest
from atlas_bridge.store.database import transaction
from atlas_bridge.store.mirror import Mirror

# Rows are replaced by the key of their family. Deleting from its first table empties the others.
_FAMILIES = (
    {"pulled": "guid"},
    {"pulled_process": "guid", "pulled_end": "process", "pulled_edge": "process"},
    {"term": "guid", "term_use": "term"},
)
_TABLES = [table for family in _FAMILIES for table in family]
_IN_LINEAGE = "EXISTS (SELECT 1 FROM pulled_end WHERE dataset = pulled.dataset)"
_TIDY = (
    # Others' lineage needs its ends, and others' columns their dataset, even if our graph should lose them.
    f"""UPDATE pulled SET ours = 0 WHERE ours AND (column = '' AND {_IN_LINEAGE}
        OR EXISTS (SELECT 1 FROM pulled_edge WHERE source_dataset = dataset AND source_column = column)
        OR EXISTS (SELECT 1 FROM pulled_edge WHERE target_dataset = dataset AND target_column = column))""",
    """UPDATE pulled SET ours = 0 WHERE ours AND column = ''
        AND dataset IN (SELECT dataset FROM pulled WHERE column != '' AND NOT ours)""",
    # A folder that only holds others is no dataset.
    f"""DELETE FROM pulled WHERE kind = 'directory' AND NOT {_IN_LINEAGE}
        AND coalesce(description, owner) IS NULL AND tags = '[]' AND labels = '[]' AND business = '{{}}'
        AND guid NOT IN (SELECT entity FROM term_use) AND dataset NOT IN (SELECT name FROM dataset)
        AND NOT EXISTS (SELECT 1 FROM pulled part WHERE part.dataset = pulled.dataset AND part.column != '')
        AND EXISTS (SELECT 1 FROM pulled held
                    WHERE held.dataset > pulled.dataset AND held.dataset < pulled.dataset || char(1114111))""",
    f"DELETE FROM pulled WHERE ours AND NOT {_IN_LINEAGE} AND dataset NOT IN (SELECT name FROM dataset)",
)


class Asset(NamedTuple):
    """A dataset or a column. One that is `ours` adds only its notes to the catalogue."""

    dataset: str
    column: str = ""
    notes: Notes = Notes()
    kind: DatasetKind = DatasetKind.TABLE  # of a dataset
    data_type: str | None = None
    position: int | None = None
    ours: bool = False


class Size(NamedTuple):
    datasets: int = 0
    columns: int = 0
    processes: int = 0
    column_edges: int = 0
    terms: int = 0


class Pulled:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.mirror = Mirror(db)

    @contextmanager
    def replacing(self) -> Iterator[None]:
        """What is added inside takes the place of all that was there, at once.

        It goes to temporary tables that hide the real ones, so other writers wait only while the difference is copied.
        """
        db = self._db
        db.execute("PRAGMA temp.cache_size = -32768")
        db.execute("BEGIN")
        with db:
            query = "SELECT sql FROM main.sqlite_master WHERE tbl_name = ? AND sql NOT NULL AND type != 'trigger'"
            for table in _TABLES:
                for (definition,) in db.execute(f"{query} ORDER BY type DESC", (table,)).fetchall():
                    db.execute(definition.replace("CREATE TABLE", "CREATE TEMP TABLE", 1))
            yield
            for statement in _TIDY:
                db.execute(statement)
            self._compare()
        try:
            with transaction(db):
                self._copy_difference()
        finally:
            for table in ("differs", *reversed(_TABLES)):
                db.execute(f"DROP TABLE temp.{table}")

    def drop(self) -> int:
        """Returns how many entities were mirrored."""
        with transaction(self._db):
            for table in reversed(_TABLES):
                self._db.execute(f"DELETE FROM {table}")
            return self.mirror.empty()

    def add_asset(self, asset: Asset) -> None:
        """Without an origin in its notes, it gets a guid from its name."""
        dataset, column, notes = asset[:3]
        origin = notes.origin or Origin(
            digest(dataset, column), "DataSet", f"{dataset}#{column}" if column else dataset
        )
        shape = (None if column else asset.kind, asset.data_type, asset.position)
        said = (notes.description, notes.owner, *map(json.dumps, (notes.tags, notes.labels, dict(notes.business))))
        row = (*origin[:3], dataset, column, asset.ours, *shape, *said, *origin[3:])
        self._db.execute(f"INSERT OR REPLACE INTO pulled VALUES ({', '.join('?' * len(row))})", row)

    def add_process(self, process: Process, type_name: str = "Process") -> None:
        """Its key is its guid."""
        guid, run = process.key, process.last_run or Run()
        row = (guid, type_name, process.name, process.operation, process.text, run.started, run.duration, run.user)
        self._db.execute("INSERT INTO pulled_process VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        ends = [(guid, output, name) for output, side in enumerate((process.inputs, process.outputs)) for name in side]
        self._db.executemany("INSERT OR IGNORE INTO pulled_end VALUES (?, ?, ?)", ends)
        self.add_edges(guid, guid, process.edges)

    def add_edges(self, guid: str, process: str, edges: Iterable[ColumnEdge]) -> None:
        rows = ((guid, process, *edge) for edge in edges)
        self._db.executemany("INSERT INTO pulled_edge VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def add_term(self, term: Term) -> None:
        """What it is assigned to must have been added."""
        row = (*term[:5], json.dumps(term.categories), json.dumps(dict(term.details)), term.updated)
        self._db.execute("INSERT INTO term VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        self._db.executemany(
            "INSERT OR IGNORE INTO term_use SELECT ?, guid FROM pulled WHERE dataset = ? AND column = ?",
            ((term.guid, *place) for place in term.assigned),
        )

    def places(self, guids: Iterable[str]) -> list[tuple[str, str]]:
        """The dataset and column of each of these entities that was added."""
        query = "SELECT DISTINCT dataset, column FROM json_each(?) CROSS JOIN pulled ON guid = value ORDER BY 1, 2"
        return self._db.execute(query, (json.dumps(list(guids)),)).fetchall()

    def ends(self, process: str) -> set[tuple[bool, str]]:
        """Whether it is an output, and the dataset."""
        return set(self._db.execute("SELECT output, dataset FROM pulled_end WHERE process = ?", (process,)))

    def size(self) -> Size:
        counts = self._db.execute(
            """SELECT (SELECT count(DISTINCT dataset) FROM pulled WHERE column = ''),
                (SELECT count(*) FROM (SELECT DISTINCT dataset, column FROM pulled WHERE column != '')),
                (SELECT count(*) FROM pulled_process), (SELECT count(*) FROM pulled_edge), count(*) FROM term"""
        )
        return Size(*counts.fetchone())

    def _compare(self) -> None:
        self._db.execute(
            "CREATE TEMP TABLE differs (family INTEGER, key TEXT, PRIMARY KEY (family, key)) WITHOUT ROWID"
        )
        for number, family in enumerate(_FAMILIES):
            for table, key in family.items():
                for one, other in (("main", "temp"), ("temp", "main")):
                    rows = f"SELECT * FROM {one}.{table} EXCEPT SELECT * FROM {other}.{table}"
                    self._db.execute(f"INSERT OR IGNORE INTO differs SELECT {number}, {key} FROM ({rows})")

    def _copy_difference(self) -> None:
        for number, family in enumerate(_FAMILIES):
            keys = f"(SELECT key FROM differs WHERE family = {number})"
            self._db.execute(f"DELETE FROM main.{next(iter(family))} WHERE guid IN {keys}")
            for table, key in family.items():
                self._db.execute(f"INSERT INTO main.{table} SELECT * FROM temp.{table} WHERE {key} IN {keys}")
        # A source may have found one of these meanwhile.
        self._db.execute(
            """DELETE FROM main.pulled_process
               WHERE EXISTS (SELECT 1 FROM mirror WHERE mirror.guid = pulled_process.guid AND mine)"""
        )
