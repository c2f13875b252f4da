"""What `prune` or `forget` deleted here and Atlas may still have. It is noted with the deletion, so none is lost."""

import json
import sqlite3
from typing import NamedTuple

from atlas_bridge.model.graph import Column, Dataset, DatasetKind
from atlas_bridge.store.state import State

PRUNED = ""  # as a cause; any other is the name of a source that was forgotten
_SCOPE = "leaving"


class Leaving(NamedTuple):
    datasets: list[Dataset]  # as they were. Of one that is still in the graph, the columns that it has lost go
    processes: list[str]  # keys


def queue(db: sqlite3.Connection, cause: str, new: Leaving) -> None:
    old = Departures(db).waiting().get(cause, Leaving([], []))
    datasets = [[one.name, one.kind, [name for name, _ in one.columns]] for one in old.datasets + new.datasets]
    if datasets or new.processes:
        State(db, _SCOPE).save({cause: json.dumps([datasets, sorted({*old.processes, *new.processes})])})


class Departures:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def waiting(self) -> dict[str, Leaving]:
        """By cause."""
        found = {}
        for cause, text in State(self._db, _SCOPE).load().items():
            listed, processes = json.loads(text)
            datasets = [Dataset(name, DatasetKind(kind), tuple(map(Column, columns))) for name, kind, columns in listed]
            found[cause] = Leaving(datasets, processes)
        return found

    def finish(self, cause: str) -> None:
        State(self._db, _SCOPE).save({cause: None})

    def was_published(self) -> bool:
        return self._db.execute("SELECT 1 FROM state WHERE scope GLOB 'atlas:*'").fetchone() is not None
