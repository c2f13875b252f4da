"""Committing one source's records, and telling that source what it has committed before."""

import json
import sqlite3
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import repeat

from atlas_bridge.model.declared import Declaration
from atlas_bridge.model.graph import Outcome
from atlas_bridge.model.records import (
    Attempted,
    Connected,
    Described,
    Emptied,
    Failed,
    Finished,
    Logged,
    Passed,
    Ran,
    RanOften,
    Record,
    Removed,
    Reopened,
    Saved,
    Scanned,
    Statement,
    Withdrawn,
    storable,
)
from atlas_bridge.store import links, merge
from atlas_bridge.store.attempts import add_attempt
from atlas_bridge.store.database import transaction
from atlas_bridge.store.declared import declare
from atlas_bridge.store.history import History
from atlas_bridge.store.scans import add_scan
from atlas_bridge.store.state import State

_CACHE_KIB = 16 << 10  # keys fall anywhere in their index, so a larger cache fills without being hit
_GRAPH_RECORDS = (Ran, RanOften, Attempted, Declaration, Described, Scanned, Removed, Withdrawn, Reopened)


def notes(db: sqlite3.Connection, objects: Sequence[str]) -> Mapping[str, str]:
    query = "SELECT name, note FROM json_each(?) JOIN object ON name = value WHERE note != ''"
    return dict(db.execute(query, (json.dumps(objects),)))


class Writer:
    """A `Checkpoint` that also takes records."""

    def __init__(self, db: sqlite3.Connection, source: str) -> None:
        self._db = db
        db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        self._source = merge.row_id(db, "source", {"name": storable(source)})[0]
        self._also_seen: list[int] = []  # other sources' records, to be noted with the next batch

    def notes(self, objects: Sequence[str]) -> Mapping[str, str]:
        return notes(self._db, objects)

    def seen(self, keys: Sequence[int]) -> set[int]:
        rows = self._db.execute(
            """SELECT seen.key, source FROM json_each(?) CROSS JOIN seen ON seen.key = value
               LEFT JOIN object ON object.id = seen.object""",
            (json.dumps(keys),),
        ).fetchall()
        self._also_seen += [key for key, source in rows if source != self._source]
        return {key for key, _ in rows}

    def attempted(self, keys: Sequence[int]) -> set[int]:
        query = "SELECT attempt.key FROM json_each(?) JOIN attempt ON attempt.key = value"
        return {key for (key,) in self._db.execute(query, (json.dumps(keys),))}

    def state(self, scope: str) -> Mapping[str, str]:
        return State(self._db, scope).load()

    def write(self, records: Iterable[Record]) -> None:
        """Commit the records, all or none."""
        with transaction(self._db):
            batch = _Batch(self._db, self._source)
            for record in records:
                batch.add(record)
            batch.finish()
            if self._also_seen:
                query = "INSERT OR IGNORE INTO also_seen SELECT value, ? FROM json_each(?)"
                self._db.execute(query, (self._source, json.dumps(self._also_seen)))
        self._also_seen.clear()


class _Batch:
    """One transaction. Runs and history are gathered and written in bulk."""

    def __init__(self, db: sqlite3.Connection, source: int) -> None:
        self._db = db
        self._source = source
        self._position: int = db.execute("SELECT coalesce(max(last_position), 0) FROM statement").fetchone()[0]
        self._count = 0  # of the runs that came one by one
        self._statements: dict[Statement, int] = {}
        self._alike: dict[Hashable, int] = {}  # the same, by likeness
        self._runs: list[tuple[int, int]] = []
        self._last_runs: dict[int, tuple[tuple[int, int], Ran]] = {}  # each after its time and position
        self._history = History(db)
        self._passed: dict[str, list[int]] = {}  # by object
        self._failed: list[int] = []
        self._graph_changed = False

    def add(self, record: Record) -> None:
        db = self._db
        match record:
            case Ran():
                self._run(record)
            case RanOften():
                self._run_often(record)
            case Logged():
                self._history.add(record)
            case Passed():
                self._passed.setdefault(record.object, []).append(record.key)
            case Attempted():
                self._attempt(record)
            case Described():
                merge.describe(db, self._source, record)
            case Declaration():
                declare(db, self._source, record)
            case Scanned():
                add_scan(db, self._source, record)
            case Removed():
                merge.remove(db, self._source, record)
            case Emptied():
                merge.empty(db, self._source, record)
            case Withdrawn():
                self._withdraw(record)
            case Failed():
                self._failed.append(record.key)
            case Connected():
                db.execute(
                    """INSERT INTO connection VALUES (?, ?) ON CONFLICT (name)
                       DO UPDATE SET dialect = excluded.dialect WHERE NOT ? OR dialect = 'generic'""",
                    record,
                )
            case Finished():
                db.execute("UPDATE object SET note = ? WHERE id = ?", (record.note, self._object(record.object)[0]))
            case Reopened():
                self._reopen(record.objects)
            case Saved():
                State(db, record.scope).save(record.changes)
                db.execute("INSERT OR IGNORE INTO source_scope VALUES (?, ?)", (self._source, record.scope))
        self._graph_changed = self._graph_changed or isinstance(record, _GRAPH_RECORDS)

    def finish(self) -> None:
        self._flush_runs()
        self._history.write(self._object)
        for name, keys in self._passed.items():
            self._db.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?)", zip(keys, repeat(self._object(name)[0])))
        if self._failed:
            self._fail(self._failed)
        if self._graph_changed or self._failed:
            merge.sweep(self._db)
            links.derive(self._db)
            merge.sweep(self._db)

    def _run(self, record: Ran) -> None:
        self._count += 1
        self._run_often(RanOften(record.statement, [record.key], record, self._count))

    def _run_often(self, record: RanOften) -> None:
        id_ = self._statement(record.statement)
        self._runs += zip(repeat(id_), record.keys)
        when = record.last.run.started or 0, self._position + record.ordinal
        if id_ not in self._last_runs or self._last_runs[id_][0] < when:
            self._last_runs[id_] = when, record.last

    def _attempt(self, record: Attempted) -> None:
        self._flush_runs()
        add_attempt(self._db, self._source, record)
        if record.statement.inputs and record.statement.outputs and record.run.outcome is not Outcome.FAILED:
            self._run(Ran(record.statement, record.key, record.run))

    def _statement(self, statement: Statement) -> int:
        if statement not in self._statements:
            key = statement.likeness
            self._statements[statement] = self._alike.get(key) or self._alike.setdefault(
                key, merge.add_statement(self._db, self._source, statement)
            )
        return self._statements[statement]

    def _flush_runs(self) -> None:
        self._db.executemany("INSERT OR IGNORE INTO run VALUES (?, ?)", sorted(self._runs))
        self._db.executemany(
            """UPDATE statement SET last_position = ?, last_started = ?, last_duration = ?, last_user = ?,
                   last_outcome = ?, text = ? WHERE id = ? AND (coalesce(last_started, 0), last_position) <= (?, ?)""",
            [(when[1], *ran.run, ran.statement.text, id_, *when) for id_, (when, ran) in self._last_runs.items()],
        )
        self._runs.clear()
        self._last_runs.clear()

    def _withdraw(self, record: Withdrawn) -> None:
        """Whichever source saw the write: a session can span the files of several."""
        self._flush_runs()
        self._db.execute(
            """DELETE FROM run WHERE key = ? AND statement IN (
                   SELECT statement.id FROM dataset JOIN any_end ON dataset = dataset.id AND output
                   JOIN statement USING (process) WHERE dataset.name = ? AND digest = coalesce(?, digest))""",
            (record.key, record.dataset, record.statement and merge.statement_digest(record.statement)),
        )

    def _fail(self, keys: list[int]) -> None:
        values = {"keys": json.dumps(keys), "failed": Outcome.FAILED}
        among = "key IN (SELECT value FROM json_each(:keys))"
        self._db.execute(f"DELETE FROM run WHERE {among}", values)
        self._db.execute(f"UPDATE history SET outcome = :failed WHERE outcome != :failed AND {among}", values)

    def _reopen(self, names: Collection[str]) -> None:
        ids = (json.dumps([self._object(name)[0] for name in names]),)
        among = "IN (SELECT value FROM json_each(?))"
        self._db.execute(f"DELETE FROM run WHERE (SELECT object FROM seen WHERE seen.key = run.key) {among}", ids)
        self._db.execute(f"DELETE FROM seen WHERE object {among}", ids)
        self._db.execute(f"DELETE FROM history WHERE object {among}", ids)
        self._db.execute(f"UPDATE object SET note = '' WHERE id {among}", ids)

    def _object(self, name: str) -> tuple[int, int | None]:
        id_, _ = merge.row_id(self._db, "object", {"name": name}, source=self._source)
        self._db.execute("UPDATE object SET source = ? WHERE id = ?", (self._source, id_))
        (rolled_up_before,) = self._db.execute("SELECT rolled_up_before FROM object WHERE id = ?", (id_,)).fetchone()
        return id_, rolled_up_before
