"""Scouts in child processes of this one."""

import os
import pickle
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import cycle

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sql import limits
from atlas_bridge.sql.catalog import Replayed
from atlas_bridge.sql.child import Child, Died
from atlas_bridge.sql.session.cache import Found
from atlas_bridge.sql.session.replayer import Replayer
from atlas_bridge.sql.session.scout import Sighting, briefing_of


class Workers:
    stretch = 60_000

    def __init__(self, count: int) -> None:
        count = min(count, os.cpu_count() or 1)
        self.ahead = 3 * count
        self._workers = [_Worker() for _ in range(count)]
        self._turns = cycle(self._workers)

    def explore(self, replayer: Replayer, records: Sequence[Sighting]) -> "Future[list[Found]]":
        return next(self._turns).explore(replayer, records)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


class _Worker:
    """Its process starts on first need, and again if a statement kills it."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "atlas-bridge scout")
        self._child: Child | None = None
        self._told: dict[str, Replayed] = {}
        self._needs_briefing = True
        self._closed = False

    def explore(self, replayer: Replayer, records: Sequence[Sighting]) -> "Future[list[Found]]":
        # Pickled here, as the replay goes on changing all this.
        news = replayer.news((record.session for record in records), self._told)
        briefing = None
        if self._needs_briefing:
            self._needs_briefing = False
            briefing = pickle.dumps(briefing_of(replayer))
        return self._thread.submit(self._send, briefing, pickle.dumps((news, records)))

    def close(self) -> None:
        self._closed = True
        if child := self._child:
            child.kill()
        self._thread.submit(self._end)
        self._thread.shutdown()

    def _send(self, briefing: bytes | None, errand: bytes) -> list[Found]:
        try:
            if briefing and not self._closed:
                self._child = Child(limits.MAX_SECONDS)
            found: list[Found] = pickle.loads(self._child.explore(briefing, errand)) if self._child else []
        except (Died, BridgeError):  # the replay meets the cause again, and reports it
            self._child, self._needs_briefing = None, True
            return []
        return found

    def _end(self) -> None:
        if self._child:
            self._child.close()
