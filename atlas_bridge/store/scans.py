"""What scans saw of datasets. It is kept beside what other sources describe, so their order does not matter."""

import json
import sqlite3
from dataclasses import replace

from atlas_bridge.model.graph import Column, Dataset
from atlas_bridge.model.records import Scanned
from atlas_bridge.store import merge
from atlas_bridge.store.schemas import add_version


def add_scan(db: sqlite3.Connection, source: int, record: Scanned) -> None:
    found = record.dataset
    id_ = merge.add_dataset(db, found.name)
    lists = map(json.dumps, (found.columns, found.partitions, dict(found.gone_columns)))
    db.execute(
        "INSERT OR REPLACE INTO scan VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (id_, *lists, record.fields, found.format, found.objects, found.bytes, found.modified, found.gone),
    )
    add_version(db, id_, source, found.modified, found.columns)
    db.execute("UPDATE dataset SET dropped = 0 WHERE id = ? AND dropped", (id_,))  # it was pruned, and is back
    db.execute("INSERT OR IGNORE INTO dataset_source VALUES (?, ?)", (id_, source))


def with_scan(db: sqlite3.Connection, id_: int, known: Dataset) -> Dataset:
    """The scan's columns come first, then those that only others know of, then those that are gone."""
    row = db.execute("SELECT * FROM scan WHERE dataset = ?", (id_,)).fetchone()
    if row is None:
        return known
    _, listed, partitions, gone_columns, fields, format_, objects, bytes_, modified, gone = row
    scanned, others, lost = dict(json.loads(listed)), dict(known.columns), json.loads(gone_columns)
    extra = [name for name in others if name not in scanned and name not in lost]
    names = (*scanned, *extra, *lost)
    return replace(
        known,
        columns=tuple(Column(name, scanned.get(name) or others.get(name)) for name in names),
        complete=bool(fields) and not extra if scanned else known.complete,
        ordered=bool(fields) and not extra if scanned else known.ordered,
        format=format_ or known.format,
        partitions=tuple(json.loads(partitions)) or known.partitions,
        objects=objects,
        bytes=bytes_,
        modified=modified,
        gone=gone,
        gone_columns=lost,
    )
