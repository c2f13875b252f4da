"""The record of our own runs."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple


class OwnRun(NamedTuple):
    id: int
    task: str
    started: int
    duration: int | None
    outcome: str  # an Outcome's value
    error: str | None
    figures: Mapping[str, Any]
    problems: Sequence[Mapping[str, Any]]


class OwnRuns:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def all(self) -> Iterator[OwnRun]:
        """Oldest first."""
        for *row, figures, problems in self._db.execute("SELECT * FROM own_run ORDER BY started, id"):
            yield OwnRun._make((*row, json.loads(figures), json.loads(problems)))
