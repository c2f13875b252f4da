"""Texts by key that another part of the program keeps in the store, and alone understands."""

import sqlite3
from collections.abc import Mapping

from atlas_bridge.store.database import transaction


class State:
    def __init__(self, db: sqlite3.Connection, scope: str) -> None:
        self._db = db
        self._scope = scope

    @property
    def scope(self) -> str:
        return self._scope

    def beside(self, topic: str) -> "State":
        """More of the same keeper's texts, which are loaded apart."""
        return State(self._db, f"{self._scope} {topic}")

    def load(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT key, value FROM state WHERE scope = ? ORDER BY rowid", (self._scope,)))

    def get(self, key: str) -> str | None:
        row = self._db.execute("SELECT value FROM state WHERE scope = ? AND key = ?", (self._scope, key)).fetchone()
        return row[0] if row else None

    def save(self, changes: Mapping[str, str | None]) -> None:
        """Store the changes as one, in the open transaction if there is one. None deletes a key."""
        if not self._db.in_transaction:
            with transaction(self._db):
                return self.save(changes)
        gone = [(self._scope, key) for key, value in changes.items() if value is None]
        kept = [(self._scope, key, value) for key, value in changes.items() if value is not None]
        self._db.executemany("DELETE FROM state WHERE scope = ? AND key = ?", gone)
        self._db.executemany("INSERT OR REPLACE INTO state VALUES (?, ?, ?)", kept)
        return None
