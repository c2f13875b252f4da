"""What Atlas last said of each entity, and how far the current pull has come."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from atlas_bridge.store.database import transaction
from atlas_bridge.store.state import State

_SCOPE = "pull"


class Role(StrEnum):
    DATASET = "dataset"
    COLUMN = "column"
    PROCESS = "process"
    TERM = "term"


class Copy(NamedTuple):
    guid: str
    role: Role
    parent: str | None
    key: str | None
    stamp: str
    facts: dict[str, Any]  # only atlas/pull/ understands them
    mine: bool = False


class Mirror:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.state = State(db, _SCOPE)

    def stamps(self, guids: Iterable[str]) -> dict[str, str]:
        query = "SELECT guid, stamp FROM json_each(?) CROSS JOIN mirror ON guid = value"
        return dict(self._db.execute(query, (json.dumps(list(guids)),)))

    def has_process(self, key: str) -> bool:
        """Whether our own graph has a process."""
        return self._db.execute("SELECT 1 FROM process WHERE key = ?", (key,)).fetchone() is not None

    def save(self, copies: Sequence[Copy], round_: int) -> tuple[int, int]:
        """Returns how many are new, and how many differ from what was there."""
        new = changed = 0
        with transaction(self._db):
            for copy in copies:
                facts = json.dumps(copy.facts, sort_keys=True)
                old = self._db.execute("SELECT parent, facts, mine FROM mirror WHERE guid = ?", (copy.guid,)).fetchone()
                new += old is None
                changed += old is not None and old[:2] != (copy.parent, facts)
                row = (*copy[:5], facts, copy.mine or bool(old and old[2]), round_, round_)
                self._db.execute("INSERT OR REPLACE INTO mirror VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        return new, changed

    def found(self, guids: Iterable[str], round_: int, state: Mapping[str, str]) -> None:
        """Note that Atlas still has these, together with how far the pull has come."""
        with transaction(self._db):
            self._db.executemany("UPDATE mirror SET round = ? WHERE guid = ?", ((round_, guid) for guid in guids))
            self.state.save(state)

    def remove(self, guids: Iterable[str]) -> int:
        query = "DELETE FROM mirror WHERE guid IN (SELECT value FROM json_each(?))"
        return self._db.execute(query, (json.dumps(list(guids)),)).rowcount

    def doubt(self) -> None:
        """Have everything read again."""
        self._db.execute("UPDATE mirror SET stamp = ''")

    def empty(self) -> None:
        self._db.execute("DELETE FROM mirror")
        self.state.save(dict.fromkeys(self.state.load()))

    def missed(self, role: Role, round_: int) -> list[str]:
        """Those that this pull has not come across."""
        query = "SELECT guid FROM mirror WHERE role = ? AND round < ?"
        return [guid for (guid,) in self._db.execute(query, (role, round_))]

    def longest_unread(self, *, before: int, most: int, all_before: int) -> list[str]:
        """Others' processes: the `most` oldest of those read before one time, and all read before another."""
        rows = self._db.execute(
            "SELECT guid, read FROM mirror WHERE role = ? AND NOT mine AND read < ? ORDER BY read",
            (Role.PROCESS, before),
        )
        return [guid for number, (guid, read) in enumerate(rows) if number < most or read < all_before]

    def copies(self, role: Role) -> Iterator[Copy]:
        """Those without a parent first, then parent by parent."""
        query = "SELECT guid, parent, key, stamp, facts, mine FROM mirror WHERE role = ? ORDER BY parent, key, guid"
        for guid, parent, key, stamp, facts, mine in self._db.execute(query, (role,)):
            yield Copy(guid, role, parent, key, stamp, json.loads(facts), bool(mine))
