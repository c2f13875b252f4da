"""What Atlas last said of each entity."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from atlas_bridge.store.database import transaction
from atlas_bridge.store.state import State

_SCOPE = "pull"
_GROUP = 1000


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
        self._state = State(db, _SCOPE)

    def begin(self, now: int, *, doubting: bool) -> int:
        """Names a pull by its start, which is later than the last one's even if the clock was set back."""
        with transaction(self._db):
            round_ = max(now, int(self._state.load().get("round", 0)) + 1)
            self._state.save({"round": str(round_)})
            if doubting:
                self._db.execute("UPDATE mirror SET stamp = ''")
        return round_

    def finish(self, round_: int, supertypes: Mapping[str, Sequence[str]] = {}) -> None:
        self._state.save({"finished": str(round_), "supertypes": json.dumps(supertypes, sort_keys=True)})

    def supertypes(self) -> dict[str, list[str]]:
        """Of each tag that has any, at any distance."""
        return dict(json.loads(self._state.get("supertypes") or "{}"))

    def as_of(self) -> int | None:
        """When the last pull that finished began."""
        finished = self._state.load().get("finished")
        return int(finished) if finished else None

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

    def found(self, guids: Iterable[str], round_: int) -> None:
        """Note that Atlas still has these."""
        with transaction(self._db):
            self._db.executemany("UPDATE mirror SET round = ? WHERE guid = ?", ((round_, guid) for guid in guids))

    def remove(self, guids: Iterable[str]) -> int:
        query = "DELETE FROM mirror WHERE guid IN (SELECT value FROM json_each(?))"
        return self._db.execute(query, (json.dumps(list(guids)),)).rowcount

    def empty(self) -> int:
        self._state.save({"finished": None, "supertypes": None})
        return self._db.execute("DELETE FROM mirror").rowcount

    def missed(self, role: Role, round_: int) -> Iterator[list[str]]:
        """In groups, those that this pull has not come across."""
        return self._groups("+role = ? AND round < ?", role, round_)

    def longest_unread(self, *, before: int, most: int, all_before: int) -> Iterator[list[str]]:
        """In groups, others' processes: all read before one time, and the `most` oldest of those before another."""
        others = "role = 'process' AND NOT mine AND read < ?"
        oldest = f"SELECT guid FROM mirror WHERE {others} ORDER BY read LIMIT ?"
        yield [guid for (guid,) in self._db.execute(oldest, (before, most))]
        yield from self._groups(f"+{others}", all_before)

    def copies(self, role: Role) -> Iterator[Copy]:
        """Those without a parent first, then parent by parent."""
        query = "SELECT guid, parent, key, stamp, facts, mine FROM mirror WHERE role = ? ORDER BY parent, key, guid"
        for guid, parent, key, stamp, facts, mine in self._db.execute(query, (role,)):
            yield Copy(guid, role, parent, key, stamp, json.loads(facts), bool(mine))

    def _groups(self, condition: str, *values: object) -> Iterator[list[str]]:
        """No cursor stays open, so the caller may write. A + before `role` keeps SQLite on the index of guids."""
        query, last = f"SELECT guid FROM mirror WHERE {condition} AND guid > ? ORDER BY guid LIMIT {_GROUP}", ""
        while guids := [guid for (guid,) in self._db.execute(query, (*values, last))]:
            last = guids[-1]
            yield guids
