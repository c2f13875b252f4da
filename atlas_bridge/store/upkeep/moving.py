"""Giving datasets other names, as if every source had used those from the start. The caller holds the transaction."""

import json
import sqlite3
from collections.abc import Mapping

from atlas_bridge.model.graph import ColumnEdge, EdgeKind, ProcessKind, process_key
from atlas_bridge.model.names import short_name
from atlas_bridge.model.records import Statement, view_key
from atlas_bridge.model.retirement import Limits
from atlas_bridge.store import links, merge
from atlas_bridge.store.upkeep import retirement
from atlas_bridge.store.upkeep.folding import fold_datasets
from atlas_bridge.store.workload import query_digest

_LAST_RUN = "last_position, last_started, last_duration, last_user, last_outcome, text"
_EDGE = "statement, source_dataset, source_column, target_dataset, target_column, kind, expression"
_EDGES = f"""
    SELECT source.name, source_column, target.name, target_column, old.kind, expression FROM (
        SELECT {_EDGE} FROM edge WHERE statement = :id AND NOT derived
        UNION ALL SELECT {_EDGE} FROM load WHERE statement = :id
        UNION ALL SELECT {_EDGE} FROM retired_edge WHERE statement = :id) old
    JOIN dataset source ON source.id = source_dataset JOIN dataset target ON target.id = target_dataset"""
_OLD = "IN (SELECT key FROM json_each(?))"
_PULLED = (
    ("pulled", "dataset"),
    ("pulled_end", "dataset"),
    ("pulled_edge", "source_dataset"),
    ("pulled_edge", "target_dataset"),
)


def move(db: sqlite3.Connection, names: Mapping[str, str], dialects: Mapping[str, str], limits: Limits) -> None:
    """No new name is also an old one. `dialects` has those of the connections that the new names are in."""
    listed = (json.dumps(names),)
    fold_datasets(db, names)
    processes = db.execute(
        f"""SELECT DISTINCT process.id, key, process.kind, job FROM dataset JOIN any_end ON dataset = dataset.id
            JOIN process ON process.id = process WHERE name {_OLD} ORDER BY 1""",
        listed,
    ).fetchall()
    for id_, key, kind, job in processes:
        _move_process(db, id_, key, ProcessKind(kind), job, names)
    db.execute("DELETE FROM edge WHERE derived")
    db.execute(f"DELETE FROM dataset WHERE name {_OLD}", listed)
    _move_attempts(db, names)
    _move_queries(db, names)
    _move_mentions(db, names)
    _move_connections(db, names, dialects)
    links.derive(db)
    merge.sweep(db)
    retirement.settle(db, limits)


def _move_process(
    db: sqlite3.Connection, id_: int, key: str, kind: ProcessKind, job: str | None, names: Mapping[str, str]
) -> None:
    query = "SELECT output, name FROM any_end JOIN dataset ON id = dataset WHERE process = ? ORDER BY name"
    ends = db.execute(query, (id_,)).fetchall()
    before = [tuple(name for output, name in ends if output == side) for side in (False, True)]
    inputs, outputs = (tuple(sorted({names.get(name, name) for name in side})) for side in before)
    rows = db.execute(
        """SELECT id, source, name, operation, text, shape, replaces, partial FROM statement
           WHERE process = ? AND source NOT NULL ORDER BY id""",
        (id_,),
    ).fetchall()
    for old, source, name, operation, text, shape, replaces, partial in rows:
        was = {ColumnEdge(*row[:4], EdgeKind(row[4]), row[5]) for row in db.execute(_EDGES, {"id": old})}  # type: ignore[call-arg]
        edges = {
            edge._replace(
                source_dataset=names.get(edge.source_dataset, edge.source_dataset),
                target_dataset=names.get(edge.target_dataset or "", edge.target_dataset),
            )
            for edge in was
        }
        label = name if name == job else _label(name, before, (inputs, outputs))
        statement = Statement(
            kind, inputs, outputs, _sorted(edges), label, operation, text, shape, job, replaces, partial
        )
        view_keys = (view_key(outputs, inputs, statement.edges), view_key(before[1], before[0], _sorted(was)))
        if db.execute("UPDATE OR REPLACE run SET key = ? WHERE key = ? AND statement = ?", (*view_keys, old)).rowcount:
            db.execute("UPDATE OR REPLACE attempt SET key = ? WHERE key = ?", view_keys)
        _hand_on(db, old, merge.add_statement(db, source, statement))
    _rekey(db, key, process_key(kind, inputs, outputs, job))
    db.execute("DELETE FROM process WHERE id = ?", (id_,))


def _sorted(edges: set[ColumnEdge]) -> tuple[ColumnEdge, ...]:
    return tuple(sorted(edges, key=ColumnEdge.sort_key))


def _label(name: str, before: list[tuple[str, ...]], after: tuple[tuple[str, ...], ...]) -> str:
    """Sources end a statement's name with its first output, or a copy's with its first input."""
    for old, new in ((before[1], after[1]), (before[0], after[0])):
        if old and name.endswith(ending := f" {short_name(old[0])}"):
            return f"{name.removesuffix(ending)} {short_name(new[0])}"
    return name


def _hand_on(db: sqlite3.Connection, old: int, new: int) -> None:
    ids = {"old": old, "new": new}
    db.execute("UPDATE OR IGNORE run SET statement = :new WHERE statement = :old", ids)
    db.execute("UPDATE OR IGNORE declared_statement SET statement = :new WHERE statement = :old", ids)
    db.execute(
        f"""UPDATE statement SET ({_LAST_RUN}) = (SELECT {_LAST_RUN} FROM statement WHERE id IN (:old, :new)
                ORDER BY last_started DESC, last_position DESC, id LIMIT 1),
            lost_run = (SELECT max(lost_run) FROM statement WHERE id IN (:old, :new)) WHERE id = :new""",
        ids,
    )


def _rekey(db: sqlite3.Connection, old: str, new: str) -> None:
    db.execute("UPDATE attempt SET process = ? WHERE process = ?", (new, old))
    db.execute("UPDATE OR REPLACE query_write SET process = ? WHERE process = ?", (new, old))
    db.execute("UPDATE mirror SET key = ? WHERE key = ?", (new, old))


def _move_attempts(db: sqlite3.Connection, names: Mapping[str, str]) -> None:
    """One that has no process has kept only its outputs."""
    rows = db.execute(
        f"SELECT DISTINCT process, kind, job, outputs FROM attempt, json_each(outputs) WHERE value {_OLD}",
        (json.dumps(names),),
    )
    for key, kind, job, listed in rows.fetchall():
        before = tuple(json.loads(listed))
        outputs = tuple(sorted({names.get(name, name) for name in before}))
        db.execute(
            "UPDATE attempt SET outputs = ? WHERE process = ? AND outputs = ?", (json.dumps(outputs), key, listed)
        )
        if key == process_key(ProcessKind(kind), (), before, job):
            _rekey(db, key, process_key(ProcessKind(kind), (), outputs, job))


def _move_queries(db: sqlite3.Connection, names: Mapping[str, str]) -> None:
    rows = db.execute(
        f"""SELECT id, type, shape FROM query
            WHERE id IN (SELECT query FROM (
                SELECT query, dataset FROM query_read UNION ALL SELECT query, dataset FROM query_change)
                WHERE dataset {_OLD}) ORDER BY id""",
        (json.dumps(names),),
    )
    twins = {}
    for id_, type_, shape in rows.fetchall():
        before = db.execute("SELECT dataset, column FROM query_read WHERE query = ?", (id_,))
        reads = sorted({(names.get(dataset, dataset), column) for dataset, column in before})
        before = db.execute("SELECT dataset, column, tests FROM query_change WHERE query = ?", (id_,))
        changes = sorted({(names.get(dataset, dataset), column, bool(tests)) for dataset, column, tests in before})
        identity = query_digest(type_, shape, reads, changes)
        if twin := db.execute("SELECT id FROM query WHERE digest = ?", (identity,)).fetchone():
            twins[id_] = twin[0]
            continue
        db.execute("UPDATE query SET digest = ? WHERE id = ?", (identity, id_))
        db.execute("DELETE FROM query_read WHERE query = ?", (id_,))
        db.executemany("INSERT INTO query_read VALUES (?, ?, ?)", [(id_, *read) for read in reads])
        db.execute("DELETE FROM query_change WHERE query = ?", (id_,))
        db.executemany("INSERT INTO query_change VALUES (?, ?, ?, ?)", [(id_, *one) for one in changes])
    if not twins:
        return
    db.execute("CREATE TEMP TABLE twin (old INTEGER PRIMARY KEY, new INTEGER)")
    db.executemany("INSERT INTO twin VALUES (?, ?)", twins.items())
    db.execute("UPDATE history SET query = new FROM twin WHERE query = old")
    db.execute("UPDATE OR REPLACE query_write SET query = new FROM twin WHERE query = old")
    db.execute(
        """INSERT INTO history_by_day SELECT source, new, day, user, outcome, runs FROM history_by_day, twin
           WHERE query = old
           ON CONFLICT (source, query, day, user, outcome) DO UPDATE SET runs = runs + excluded.runs"""
    )
    db.execute("DELETE FROM history_by_day WHERE query IN (SELECT old FROM twin)")
    db.execute("DELETE FROM query WHERE id IN (SELECT old FROM twin)")
    db.execute("DROP TABLE twin")


def _move_mentions(db: sqlite3.Connection, names: Mapping[str, str]) -> None:
    listed = (json.dumps(names),)
    db.execute("UPDATE dataset SET location = value FROM json_each(?) WHERE location = key", listed)
    db.execute(
        """UPDATE declared_dataset SET facts = json_set(facts, '$.location', value)
           FROM json_each(?) WHERE json_extract(facts, '$.location') = key""",
        listed,
    )
    db.execute(
        """INSERT INTO emptied SELECT value, source, operation, time FROM json_each(?), emptied WHERE dataset = key
           ON CONFLICT (dataset, source, operation) DO UPDATE SET time = max(time, excluded.time)""",
        listed,
    )
    db.execute(f"DELETE FROM emptied WHERE dataset {_OLD}", listed)
    for table, column in _PULLED:
        db.execute(
            f"UPDATE OR REPLACE {table} SET {column} = moved.value FROM json_each(?) moved WHERE {column} = moved.key",
            listed,
        )


def _move_connections(db: sqlite3.Connection, names: Mapping[str, str], dialects: Mapping[str, str]) -> None:
    known = dict(db.execute("SELECT name, dialect FROM connection"))
    pairs = {(_connection(old), _connection(new)) for old, new in names.items()}
    in_use = {_connection(name) for (name,) in db.execute("SELECT name FROM dataset")}
    for old, new in sorted(pairs):
        if old in known and old not in in_use and new != old:
            db.execute("INSERT OR IGNORE INTO connection VALUES (?, ?)", (new, dialects.get(new, known[old])))
            mined = "SELECT 1 FROM state WHERE scope GLOB 'reader:*@' || name"
            db.execute(f"DELETE FROM connection WHERE name = ? AND NOT EXISTS ({mined})", (old,))


def _connection(name: str) -> str:
    return name.split("/")[2] if name.startswith("kafka://") else name.rpartition("@")[2]
