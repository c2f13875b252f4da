"""The results of `verify`: the latest of each rule."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from atlas_bridge.model.records import storable
from atlas_bridge.store.database import transaction

MAX_KEPT = 1000  # violations of one rule


class CheckViolation(NamedTuple):
    dataset: str | None
    column: str | None
    message: str
    path: tuple[str, ...]


class CheckResult(NamedTuple):
    rule: str
    kind: str
    description: str
    status: str  # passed, failed, or error when the rule could not be judged
    message: str
    total: int  # of violations; only the first MAX_KEPT are kept
    checked: int
    since: int  # when it first had this status
    violations: tuple[CheckViolation, ...]


class Checks:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def all(self) -> Iterator[CheckResult]:
        """By the rule's name."""
        for row in self._db.execute("SELECT * FROM check_result ORDER BY rule").fetchall():
            found = self._db.execute(
                "SELECT dataset, column, message, path FROM check_violation WHERE rule = ? ORDER BY position", row[:1]
            )
            violations = tuple(CheckViolation(a, b, c, tuple(json.loads(path))) for a, b, c, path in found)
            yield CheckResult._make((*row, violations))

    def record(self, results: Iterable[CheckResult], configured: Collection[str]) -> None:
        """Replace these rules' results, and forget those of rules that are no longer configured."""
        with transaction(self._db):
            self._db.execute(
                "DELETE FROM check_result WHERE rule NOT IN (SELECT value FROM json_each(?))",
                (json.dumps(list(configured)),),
            )
            for result in results:
                same = "SELECT since FROM check_result WHERE rule = ? AND status = ?"
                (since,) = self._db.execute(same, (result.rule, result.status)).fetchone() or (result.since,)
                self._db.execute("DELETE FROM check_result WHERE rule = ?", (result.rule,))
                self._db.execute("INSERT INTO check_result VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*result[:7], since))
                self._db.executemany(
                    "INSERT INTO check_violation VALUES (?, ?, ?, ?, ?, ?)",
                    [
                        (result.rule, at, dataset, column, storable(message), json.dumps(path))
                        for at, (dataset, column, message, path) in enumerate(result.violations[:MAX_KEPT])
                    ],
                )
