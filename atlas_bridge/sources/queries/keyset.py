"""A set of records' keys that may be too large for memory."""

import json
import sqlite3
from collections.abc import Iterable, Iterator


class KeySet:
    """It is kept in a nameless temporary database."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript("PRAGMA journal_mode = OFF; CREATE TABLE member (id INTEGER PRIMARY KEY)")

    def __iter__(self) -> Iterator[int]:
        return (key for (key,) in self._db.execute("SELECT * FROM member"))

    def close(self) -> None:
        self._db.close()

    def add(self, keys: Iterable[int]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO member VALUES (?)", zip(sorted(keys)))

    def among(self, keys: Iterable[int]) -> set[int]:
        if not self._db.total_changes:
            return set()
        query = "SELECT value FROM json_each(?) CROSS JOIN member ON member.id = value"
        return {key for (key,) in self._db.execute(query, (json.dumps(list(keys)),))}
