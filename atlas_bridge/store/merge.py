"""Merging datasets and statements into the graph. The caller holds the transaction."""

import json
import sqlite3

from atlas_bridge.model.fields import EVERY_FIELD, position_of
from atlas_bridge.model.graph import Column, Dataset, DatasetKind, digest, process_key
from atlas_bridge.model.names import is_path
from atlas_bridge.model.records import Described, Emptied, Removed, Statement
from atlas_bridge.store.schemas import add_version

_NOT_OLDER = "(:time IS NULL OR changed IS NULL OR changed <= :time)"


def row_id(db: sqlite3.Connection, table: str, identity: dict[str, object], **more: object) -> tuple[int, bool]:
    """The id of the row with this identity, and whether it had to be made."""
    where = " AND ".join(f"{column} IS ?" for column in identity)
    if found := db.execute(f"SELECT id FROM {table} WHERE {where}", tuple(identity.values())).fetchone():
        return found[0], False
    row = identity | more
    made = db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", (*row.values(),))
    assert made.lastrowid
    return made.lastrowid, True


def add_dataset(db: sqlite3.Connection, name: str) -> int:
    return row_id(db, "dataset", {"name": name}, kind=_kind_by_name(name))[0]


def describe(db: sqlite3.Connection, source: int, record: Described) -> None:
    dataset = record.dataset
    id_ = add_dataset(db, dataset.name)
    if record.adds:
        dataset = _added(db, id_, dataset)
    elif dataset.complete:
        add_version(db, id_, source, record.time, dataset.columns)
    db.execute(
        f"""UPDATE dataset SET kind = :kind, columns = :columns, complete = :complete, ordered = :ordered,
               location = :location, format = :format, partitions = :partitions, objects = :objects, bytes = :bytes,
               dropped = 0, changed = coalesce(:time, changed)
            WHERE id = :id AND {_NOT_OLDER}""",
        {
            "id": id_,
            "time": record.time,
            "kind": dataset.kind,
            "columns": json.dumps(dataset.columns),
            "complete": dataset.complete,
            "ordered": dataset.ordered,
            "location": dataset.location,
            "format": dataset.format,
            "partitions": json.dumps(dataset.partitions),
            "objects": dataset.objects,
            "bytes": dataset.bytes,
        },
    )
    if record.vouched:
        db.execute("INSERT OR IGNORE INTO dataset_source VALUES (?, ?)", (id_, source))


def _added(db: sqlite3.Connection, id_: int, new: Dataset) -> Dataset:
    """What was described before, with the gaps in it filled."""
    kind, listed, complete, ordered, location, format_, partitions, objects, bytes_ = db.execute(
        """SELECT kind, columns, complete, ordered, location, format, partitions, objects, bytes
           FROM dataset WHERE id = ?""",
        (id_,),
    ).fetchone()
    types = dict(json.loads(listed))
    if types:
        grown = any(name not in types for name, _ in new.columns)
        complete, ordered = complete and not grown, ordered and not grown
    else:
        complete, ordered = new.complete, new.ordered
    types |= {name: types.get(name) or type_ for name, type_ in new.columns}
    return Dataset(
        new.name,
        DatasetKind(kind) if new.kind is DatasetKind.TABLE else new.kind,
        tuple(map(Column._make, types.items())),
        complete,
        ordered,
        location or new.location,
        format_ or new.format,
        tuple(json.loads(partitions)) or new.partitions,
        objects,
        bytes_,
    )


def remove(db: sqlite3.Connection, source: int, record: Removed) -> None:
    values = {"name": record.dataset, "time": record.time}
    db.execute(
        f"UPDATE dataset SET dropped = 1, changed = coalesce(:time, changed) WHERE name = :name AND {_NOT_OLDER}",
        values,
    )
    if record.scaffolding:
        db.execute("DELETE FROM dataset_source WHERE dataset IN (SELECT id FROM dataset WHERE name = :name)", values)
        db.execute("DELETE FROM emptied WHERE dataset = :name", values)
        db.execute(
            """INSERT OR IGNORE INTO dissolved SELECT name FROM dataset
               WHERE name = :name AND EXISTS (SELECT 1 FROM state WHERE scope GLOB 'atlas:*')""",
            values,
        )
    else:
        empty(db, source, Emptied(record.dataset, record.time, "DROP"))


def empty(db: sqlite3.Connection, source: int, record: Emptied) -> None:
    if record.time is not None:
        db.execute(
            """INSERT INTO emptied VALUES (?, ?, ?, ?)
               ON CONFLICT (dataset, source, operation) DO UPDATE SET time = max(time, excluded.time)""",
            (record.dataset, source, record.operation, record.time),
        )
        db.execute("UPDATE retirement SET settled = NULL")


def add_statement(db: sqlite3.Connection, source: int | None, statement: Statement) -> int:
    key = process_key(statement.kind, statement.inputs, statement.outputs, statement.job)
    process, new_process = row_id(db, "process", {"key": key}, kind=statement.kind, job=statement.job)
    id_, new_statement = row_id(
        db,
        "statement",
        {"process": process, "digest": statement_digest(statement), "source": source},
        name=statement.name,
        operation=statement.operation,
        text=statement.text,
        shape=statement.shape,
        replaces=statement.replaces,
        partial=statement.partial,
    )
    if not new_statement:
        if statement.replaces:  # whichever of its runs came first
            db.execute("UPDATE statement SET replaces = 1 WHERE id = ? AND NOT replaces", (id_,))
        return id_
    ids = {name: add_dataset(db, name) for name in (*statement.inputs, *statement.outputs)}
    if new_process:
        ends = [(False, name) for name in statement.inputs] + [(True, name) for name in statement.outputs]
        db.executemany(
            "INSERT INTO process_dataset VALUES (?, ?, ?)", [(process, end, ids[name]) for end, name in ends]
        )
    elif db.execute("INSERT INTO process_dataset SELECT * FROM retired_end WHERE process = ?", (process,)).rowcount:
        db.execute("DELETE FROM retired_end WHERE process = ?", (process,))
    rows: dict[bool, list[tuple[object, ...]]] = {False: [], True: []}
    for origin, column, target, *rest in statement.edges:
        unnamed = source is not None and is_path(origin) and (column == EVERY_FIELD or position_of(column) is not None)
        rows[unnamed].append((id_, ids[origin], column, ids[target or ""], *rest))
    db.executemany("INSERT INTO edge VALUES (?, ?, ?, ?, ?, ?, ?, 0)", rows[False])
    db.executemany("INSERT INTO load VALUES (?, ?, ?, ?, ?, ?, ?)", rows[True])
    return id_


def statement_digest(statement: Statement) -> str:
    return digest(statement.shape, statement.inputs, sorted(edge.sort_key() for edge in statement.edges))


def sweep(db: sqlite3.Connection) -> None:
    """Delete what nothing vouches for any more."""
    db.execute(
        """DELETE FROM statement WHERE source NOT NULL AND NOT EXISTS (SELECT 1 FROM run WHERE statement = id)
           AND id NOT IN (SELECT statement FROM declared_statement)"""
    )
    db.execute("DELETE FROM process WHERE NOT EXISTS (SELECT 1 FROM statement WHERE statement.process = process.id)")
    db.execute(
        """DELETE FROM dataset WHERE NOT EXISTS (SELECT 1 FROM process_dataset WHERE dataset = id)
           AND NOT EXISTS (SELECT 1 FROM dataset_source WHERE dataset = id)
           AND NOT EXISTS (SELECT 1 FROM retired_end WHERE dataset = id) AND pruned IS NULL"""
    )


def _kind_by_name(name: str) -> DatasetKind:
    if not is_path(name):
        return DatasetKind.TABLE
    if name.startswith("kafka://"):
        return DatasetKind.TOPIC
    if name.startswith("stage://"):
        return DatasetKind.OTHER
    return DatasetKind.DIRECTORY if name.endswith("/") else DatasetKind.FILE
