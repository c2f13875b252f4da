"""The open sessions and what they share, and when each is forgotten."""

from collections.abc import Mapping
from itertools import islice

from atlas_bridge.model.problems import Problem
from atlas_bridge.sql.saving import Saved
from atlas_bridge.sql.session import limits
from atlas_bridge.sql.session.ledger import held_writes
from atlas_bridge.sql.session.state import CODEC, Recent, Session, Temp

ANONYMOUS = ""  # the key of the one session of a log that has no session ids
_SWEEP_MS = 60 * 60 * 1000


class Registry:
    def __init__(self, saved: Mapping[str, str]) -> None:
        self.sessions: Saved[Session] = Saved("session", CODEC, saved)
        self.shared: Saved[Temp] = Saved("shared", CODEC, saved)
        self.recent: Saved[Recent] = Saved("recent", CODEC, saved)
        self._uses = max((session.used for session in self.sessions.values()), default=0)
        self._now: int | None = None
        self._hour: int | None = None
        self._problems: list[Problem] = []
        self._blank = Session()
        self._inherited = set(self.sessions) - {ANONYMOUS}

    def tick(self, time: int) -> None:
        self._now = time
        if time // _SWEEP_MS != self._hour:
            self._hour = time // _SWEEP_MS
            self._sweep(self._hour * _SWEEP_MS)

    def open(self, key: str, time: int | None) -> Session:
        if time is not None:
            self.tick(time)
        session = self.sessions.get(key)
        if session and _is_idle(session.seen, time):
            self._drop(key)
            return self._blank
        return session or self._blank

    def rewind(self, key: str, time: int | None) -> None:
        """Forget what an earlier run saved of a session, unless some of it is from before this time."""
        if key in self._inherited:
            self._inherited.remove(key)
            session = self.sessions.get(key)
            if session and (time is None or session.began is None or session.began >= time):
                del self.sessions[key]

    def close(self, key: str, session: Session, time: int | None) -> None:
        """Keep a session only if it has something to remember."""
        if session.has_state():
            if session is self._blank:
                self._blank, session.began = Session(), time
            self._uses += 1
            session.seen, session.used = time, self._uses
            self.sessions[key] = session
            limit = limits.MAX_SESSIONS if time is None else limits.MAX_TIMED_SESSIONS
            if len(self.sessions) > limit:
                self._evict(limit)
        elif session is self._blank:
            session.overruled = None
        else:
            del self.sessions[key]
        for store in (self.shared, self.recent):
            while len(store) > limits.MAX_SHARED:
                del store[next(iter(store))]

    def find_recent(self, name: str, key: str, time: int | None) -> Recent | None:
        """A table's record, unless it is too old or tells of work that another session has not committed."""
        recent = self.recent.get(name)
        if recent is None or _is_idle(recent.seen, time):
            return None
        other = self.sessions.get(recent.changed_by) if recent.changed_by != key else None
        levels = other.transaction.levels if other and other.transaction else ()
        return None if any(("recent", name) in level.undo for level in levels) else recent

    def expire(self) -> list[Problem]:
        self._drop_idle(self._now)
        problems, self._problems = self._problems, []
        return problems

    def changes(self) -> dict[str, str | None]:
        return self.sessions.changes() | self.shared.changes() | self.recent.changes()

    def _sweep(self, hour: int) -> None:
        """Goes by the whole hour, so that what is forgotten does not depend on where a run stopped."""
        self._drop_idle(hour)
        anonymous = self.sessions.get(ANONYMOUS)
        for store in (self.shared, self.recent, anonymous.temps if anonymous else {}):
            for name in [name for name, value in store.items() if _is_idle(value.seen, hour)]:
                del store[name]
        if anonymous:
            self.sessions[ANONYMOUS] = anonymous

    def _drop_idle(self, now: int | None) -> None:
        for key in [key for key, session in self.sessions.items() if _is_idle(session.seen, now)]:
            self._drop(key)

    def _evict(self, limit: int) -> None:
        """A tenth at a time, as finding the least recently used takes a sort."""
        by_use = sorted(self.sessions, key=lambda key: self.sessions[key].used)
        for key in islice(by_use, len(by_use) - limit + limit // 10):
            self._drop(key)

    def _drop(self, key: str) -> None:
        if writes := held_writes(self.sessions[key]):
            message = (
                f"A transaction with {writes} write(s) never ended, so they are left out. "
                "Include COMMIT and ROLLBACK statements in the log."
            )
            self._problems.append(Problem("open-transaction", message))
        del self.sessions[key]


def _is_idle(seen: int | None, now: int | None) -> bool:
    return seen is not None and now is not None and now - seen > limits.IDLE_MS
