"""Writing a batch's log records to `seen` and `history`, in bulk."""

import json
import sqlite3
from collections.abc import Callable
from itertools import chain, compress
from typing import Any

from atlas_bridge.model.records import Logged, Query
from atlas_bridge.store.workload import add_query

# Python's sqlite3 is slow to bind None and enums, and to run a statement for each row. And unless a fault rolls
# all back, SQLite keeps a journal for each statement.
_ROW = "(?, ?, ?, nullif(?, ''), nullif(?, ''), nullif(?, ''), ?)"
_ROWS = 200


class History:
    """The caller holds the transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._ids: dict[Query, int] = {}
        self._queries: list[int] = []
        self._values: list[Any] = []

    def add(self, record: Logged) -> None:
        if record.query not in self._ids:
            self._ids[record.query] = add_query(self._db, record.query)
        self._queries += [self._ids[record.query]] * (len(record.values) // 6)
        self._values += record.values

    def write(self, object_: Callable[[str], tuple[int, int | None]]) -> None:
        """`object_` gives an object's id, and the time before which its history is rolled up."""
        keys, names, times, durations, users, outcomes = (self._values[field::6] for field in range(6))
        objects = {name: object_(name) for name in dict.fromkeys(names)}
        ids = [objects[name][0] for name in names]
        self._see(keys, ids)
        details = (["" if value is None else value for value in values] for values in (times, durations, users))
        rows: Any = zip(keys, ids, self._queries, *details, map(str, outcomes), strict=True)
        if any(before is not None for _, before in objects.values()):
            limits = (objects[name][1] for name in names)
            rows = compress(rows, [None in pair or pair[0] >= pair[1] for pair in zip(times, limits, strict=True)])
        values = list(chain.from_iterable(rows))
        for start in range(0, len(values), 7 * _ROWS):
            some = values[start : start + 7 * _ROWS]
            self._db.execute("INSERT OR ROLLBACK INTO history VALUES " + ", ".join([_ROW] * (len(some) // 7)), some)

    def _see(self, keys: list[int], objects: list[int]) -> None:
        by_object: dict[int, list[int]] = {id_: [] for id_ in objects}
        for key, id_ in zip(keys, objects, strict=True):
            by_object[id_].append(key)
        for id_, own in by_object.items():
            self._db.execute(
                "INSERT OR ROLLBACK INTO seen SELECT value, ? FROM json_each(?)", (id_, json.dumps(sorted(own)))
            )
