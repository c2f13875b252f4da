"""The runs of jobs, which unlike statements in a log have details of their own. The caller holds the transaction."""

import json
import sqlite3

from atlas_bridge.model.graph import process_key
from atlas_bridge.model.records import Attempted


def add_attempt(db: sqlite3.Connection, source: int, record: Attempted) -> None:
    statement, key, run, details = record
    process = process_key(statement.kind, statement.inputs, statement.outputs, statement.job)
    db.execute("DELETE FROM run WHERE key = ?", (key,))
    db.execute(
        "INSERT OR IGNORE INTO also_seen SELECT key, source FROM attempt WHERE key = ? AND source != ?", (key, source)
    )
    db.execute(
        "INSERT OR REPLACE INTO attempt VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (key, source, process, statement.kind, statement.job, json.dumps(statement.outputs), *run, json.dumps(details)),
    )


def forget_before(db: sqlite3.Connection, time: int) -> None:
    """A process keeps its count of runs, its failures and its last run."""
    db.execute(
        """DELETE FROM attempt WHERE started < ? AND outcome != 'failed'
           AND started < (SELECT max(started) FROM attempt later WHERE later.process = attempt.process)""",
        (time,),
    )
