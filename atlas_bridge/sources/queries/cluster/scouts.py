"""Scouts on executors. Each stretch is a Spark job of one task, so that several are out at once."""

import pickle
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.queries.cluster.application import explained
from atlas_bridge.sql import limits
from atlas_bridge.sql.catalog import Replayed
from atlas_bridge.sql.child import Child, Died
from atlas_bridge.sql.session.cache import Found
from atlas_bridge.sql.session.replayer import Replayer
from atlas_bridge.sql.session.scout import Sighting, briefing_of

_MOST_OUT = 64  # the driver holds the rows of each stretch, and knows less of the DDL the further ahead it is
_MOST_NEWS = 2000  # changed tables, after which a new briefing is cheaper

_idle: list[Child] = []  # on an executor, between the tasks of one Python worker


class SparkScouts:
    stretch = 400_000

    def __init__(self, context: Any) -> None:
        self._context = context
        self.ahead = min(max(4 * context.defaultParallelism, 8), _MOST_OUT)
        self._threads = ThreadPoolExecutor(self.ahead, "atlas-bridge scout")
        self._briefings: list[Any] = []
        self._told: dict[str, Replayed] = {}

    def explore(self, replayer: Replayer, records: Sequence[Sighting]) -> "Future[list[Found]]":
        # Any executor may get it, so the news is all that came after the briefing.
        sessions, told = [record.session for record in records], dict(self._told)
        news = replayer.news(sessions, told)
        if not self._briefings or len(news.tables) > _MOST_NEWS:
            with explained():
                self._briefings.append(self._context.broadcast(pickle.dumps(briefing_of(replayer))))
            self._told, news = told, news._replace(tables={})
        return self._threads.submit(self._send, self._briefings[-1], pickle.dumps((news, records)))

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        with explained():
            for briefing in self._briefings:
                briefing.destroy()

    def _send(self, briefing: Any, errand: bytes) -> list[Found]:
        with explained():
            self._context.setJobDescription("atlas-bridge: parse")
            (found,) = self._context.parallelize([errand], 1).map(partial(_explore, briefing)).collect()
        return list(pickle.loads(found))


def _explore(briefing: Any, errand: bytes) -> bytes:
    try:
        child = _idle.pop() if _idle else Child(limits.MAX_SECONDS)
        found = child.explore(briefing.value, errand)
    except (Died, BridgeError):  # the replay meets the cause again, and reports it
        return pickle.dumps([])
    _idle.append(child)
    return found
