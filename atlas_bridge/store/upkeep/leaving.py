"""What `prune` or `forget` deleted here and Atlas may still have. It is noted with the deletion, so none is lost."""

import json
import sqlite3
from collections.abc import Collection
from typing import NamedTuple

from atlas_bridge.model.graph import Column, Dataset, DatasetKind
from atlas_bridge.store.database import transaction
from atlas_bridge.store.state import State

PRUNED = ""  # as a cause; any other is the name of a source that was forgotten
_SCOPE = "leaving"


class Leaving(NamedTuple):
    datasets: list[Dataset]  # as they were. Of one that is still in the graph, the columns that it has lost go
    processes: list[str]  # keys


def queue(db: sqlite3.Connection, cause: str, new: Leaving) -> None:
    old = _load(db).get(cause, Leaving([], []))
    _save(db, cause, Leaving(old.datasets + new.datasets, sorted({*old.processes, *new.processes})))


def _load(db: sqlite3.Connection) -> dict[str, Leaving]:
    found = {}
    for cause, text in State(db, _SCOPE).load().items():
        listed, processes = json.loads(text)
        datasets = [Dataset(name, DatasetKind(kind), tuple(map(Column, columns))) for name, kind, columns in listed]
        found[cause] = Leaving(datasets, processes)
    return found


def _save(db: sqlite3.Connection, cause: str, leaving: Leaving) -> None:
    datasets = [[one.name, one.kind, [name for name, _ in one.columns]] for one in leaving.datasets]
    State(db, _SCOPE).save({cause: json.dumps([datasets, leaving.processes]) if any(leaving) else None})


class Departures:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def causes(self) -> set[str]:
        return set(State(self._db, _SCOPE).load())

    def waiting(self, cause: str, among: Collection[str] | None = None) -> Leaving:
        """`among` keeps it to the datasets with these names."""
        datasets, processes = _load(self._db).get(cause, Leaving([], []))
        if cause == PRUNED:
            rows = self._db.execute("SELECT name FROM dissolved WHERE name NOT IN (SELECT name FROM dataset)")
            datasets += [Dataset(name, DatasetKind.TABLE) for (name,) in rows]
        return Leaving([one for one in datasets if among is None or one.name in among], processes)

    def finish(self, cause: str, among: Collection[str] | None = None) -> None:
        done = {one.name for one in self.waiting(cause, among).datasets}
        queued = _load(self._db).get(cause, Leaving([], []))
        with transaction(self._db):
            _save(self._db, cause, Leaving([one for one in queued.datasets if one.name not in done], []))
            self._db.executemany("DELETE FROM dissolved WHERE name = ?", zip(done if cause == PRUNED else ()))

    def was_published(self) -> bool:
        return self._db.execute("SELECT 1 FROM state WHERE scope GLOB 'atlas:*'").fetchone() is not None
