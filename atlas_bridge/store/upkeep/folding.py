"""What is known of datasets that take one name, as what is known of one. The caller holds the transaction."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from atlas_bridge.model.declared import Annotation
from atlas_bridge.model.names import is_path
from atlas_bridge.store import merge

Row = dict[str, Any]


def fold_datasets(db: sqlite3.Connection, names: Mapping[str, str]) -> None:
    """Makes or amends the rows of the new names. The old ones stay, for the caller to delete."""
    groups: dict[str, list[int]] = defaultdict(list)
    for old, new in sorted(names.items()):
        groups[new] += (id_ for (id_,) in db.execute("SELECT id FROM dataset WHERE name = ?", (old,)))
        db.execute("DELETE FROM state WHERE scope = ? AND key = ?", (_scan_scope(old), old))
    for name, ids in groups.items():
        if not ids:
            continue
        existed = db.execute("SELECT 1 FROM dataset WHERE name = ?", (name,)).fetchone()
        id_ = merge.add_dataset(db, name)
        ids += [id_] if existed else []
        described = _described(_rows(db, "dataset", "id", ids), keep_kind=not is_path(name))
        db.execute(
            f"UPDATE dataset SET {', '.join(f'{column} = ?' for column in described)} WHERE id = ?",
            (*described.values(), id_),
        )
        for table in ("dataset_source", "schema_version"):
            for row in _rows(db, table, "dataset", ids):
                _put(db, table, row | {"dataset": id_})
        if scans := _rows(db, "scan", "dataset", ids):
            _put(db, "scan", _scanned(scans) | {"dataset": id_})
        by_source = defaultdict(list)
        for row in _rows(db, "declared_dataset", "dataset", ids):
            by_source[row["source"]].append(row)
        for rows in by_source.values():
            _put(db, "declared_dataset", _declared(rows, keep_kind=not is_path(name)) | {"dataset": id_})


def _scan_scope(name: str) -> str:
    return f"scan:{name.partition('://')[2].partition('/')[0]}"


def _rows(db: sqlite3.Connection, table: str, column: str, ids: list[int]) -> list[Row]:
    query = f"SELECT * FROM {table} WHERE {column} IN (SELECT value FROM json_each(?)) ORDER BY {column}"
    cursor = db.execute(query, (json.dumps(ids),))
    return [dict(zip((described[0] for described in cursor.description), row, strict=True)) for row in cursor]


def _put(db: sqlite3.Connection, table: str, row: Row) -> None:
    db.execute(
        f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", (*row.values(),)
    )


def _described(rows: list[Row], *, keep_kind: bool) -> Row:
    """The latest whole description stands. Partial ones, such as a job's, add to it."""
    latest = max(reversed(rows), key=lambda row: row["changed"] or 0)
    base = max((row for row in reversed(rows) if row["complete"]), key=lambda row: row["changed"] or 0, default=None)
    partial = [row for row in rows if not row["complete"] and (not base or _is_later(row, base))]
    ordered = [base, *partial] if base else partial
    columns: dict[str, str | None] = {}
    for row in ordered:
        columns |= {name: columns.get(name) or type_ for name, type_ in json.loads(row["columns"])}
    whole = base is not None and len(columns) == len(json.loads(base["columns"]))
    pruned = all(row["pruned"] is not None for row in rows)
    facts = {
        "columns": json.dumps(list(columns.items())),
        "complete": whole,
        "ordered": bool(whole and base and base["ordered"]),
        "partitions": next((row["partitions"] for row in ordered if row["partitions"] != "[]"), "[]"),
        "dropped": latest["dropped"],
        "changed": latest["changed"],
        "pruned": latest["pruned"] if pruned else None,
        "pruned_position": latest["pruned_position"] if pruned else None,
    }
    for name in ("location", "format", "objects", "bytes"):
        facts[name] = next((row[name] for row in ordered if row[name] is not None), None)
    if keep_kind:
        facts["kind"] = next((row["kind"] for row in ordered if row["kind"] != "table"), "table")
    return facts


def _is_later(row: Row, other: Row) -> bool:
    return row["changed"] is None or row["changed"] >= (other["changed"] or 0)


def _scanned(rows: list[Row]) -> Row:
    """A scan takes the columns from the newest file. One under the new settings has marked the old names gone."""
    present = [row for row in rows if not row["gone"]] or rows
    totals = {name: [row[name] for row in present if row[name] is not None] for name in ("objects", "bytes")}
    newest = max(reversed(present), key=lambda row: row["modified"] or 0)
    return newest | {name: sum(values) if values else None for name, values in totals.items()}


def _declared(rows: list[Row], *, keep_kind: bool) -> Row:
    facts, columns, annotations = Row(), Row(), dict[str, Annotation]()
    for row in rows:
        facts |= json.loads(row["facts"])
        columns |= {name: type_ for name, type_ in json.loads(row["columns"]).items() if type_ or name not in columns}
        for column, said in json.loads(row["annotations"]).items():
            annotations[column] = Annotation(*said).over(annotations.get(column))
    if not keep_kind and facts.get("kind") in ("file", "directory", "other"):
        del facts["kind"]
    return rows[0] | {
        "facts": json.dumps(facts),
        "columns": json.dumps(columns),
        "annotations": json.dumps(annotations),
    }
