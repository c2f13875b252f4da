"""The history of datasets' columns. Each source has its own, since two of them may spell one type differently."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from atlas_bridge.model.graph import Column


class SchemaChange(NamedTuple):
    dataset: str
    time: int
    column: str
    change: str  # added, removed or retyped
    old_type: str | None = None
    new_type: str | None = None


class Schemas:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def changes(self, datasets: Collection[str], *, since: int | None = None) -> list[SchemaChange]:
        """By dataset, oldest first. A renamed column is one removed and one added."""
        rows = self._db.execute(
            """SELECT name, source, time, version.columns FROM json_each(?) CROSS JOIN dataset ON name = value
               JOIN schema_version version ON dataset = dataset.id ORDER BY 1, 2, 3""",
            (json.dumps(list(datasets)),),
        )
        found = {
            SchemaChange(name, time, *difference)
            for (*stream, _, old), (name, source, time, new) in pairwise(rows)
            if stream == [name, source] and (since is None or time >= since)
            for difference in _differences(json.loads(old), json.loads(new))
        }
        return sorted(found, key=lambda change: change[:4])


def add_version(db: sqlite3.Connection, dataset: int, source: int, time: int | None, columns: Sequence[Column]) -> None:
    """Keep a complete list of columns, unless it is what the source said before. The caller holds the transaction."""
    if time is None or not columns:
        return
    before = db.execute(
        "SELECT columns FROM schema_version WHERE dataset = ? AND source = ? AND time <= ? ORDER BY time DESC LIMIT 1",
        (dataset, source, time),
    ).fetchone()
    old = json.loads(before[0]) if before else {}
    new = {name: type_ or old.get(name) for name, type_ in columns}
    if new != old:
        db.execute(
            "INSERT OR REPLACE INTO schema_version VALUES (?, ?, ?, ?)", (dataset, source, time, json.dumps(new))
        )


def _differences(
    old: dict[str, str | None], new: dict[str, str | None]
) -> Iterator[tuple[str, str, str | None, str | None]]:
    for column in old | new:
        before, after = old.get(column), new.get(column)
        if column not in new:
            yield column, "removed", before, None
        elif column not in old:
            yield column, "added", None, after
        elif before and after and before.lower() != after.lower():
            yield column, "retyped", before, after
