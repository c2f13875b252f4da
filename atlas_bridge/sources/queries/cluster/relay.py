"""On the driver: having the slices scouted and replayed, and handing on their records while the next is replayed."""

import pickle
from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any, NamedTuple

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.records import Record
from atlas_bridge.sources.base import Work
from atlas_bridge.sources.queries.cluster import legs
from atlas_bridge.sources.queries.cluster.application import Jobs
from atlas_bridge.sources.queries.engine import MINING
from atlas_bridge.sources.queries.keyset import KeySet
from atlas_bridge.sources.queries.replay import Replay, Terms

_MOST_AHEAD = 64  # the further ahead a scout is, the less it knows of the DDL


class _Ahead(NamedTuple):
    scouted: Any  # an RDD, of which only this slice's partition is ever made
    keys: "Future[list[array[int]]]"
    baton: Any


class Relay:
    """A `Staged`. `slices` is an RDD with a partition of pieces for each."""

    def __init__(self, jobs: Jobs, slices: Any, failures: KeySet, count: int) -> None:
        self._jobs, self._slices, self._failures, self.count = jobs, slices, failures, count
        self._ahead: deque[_Ahead] = deque()
        self._batons: deque[Any] = deque()  # those that a task may still need, the newest last
        self._done = 0

    def batches(self, terms: Terms, work: Work) -> Iterator[list[Record]]:
        total = self._slices.getNumPartitions()
        told = self._jobs.broadcast(pickle.dumps(terms._replace(sessions={})))
        self._batons.append(self._jobs.broadcast(pickle.dumps(Replay(terms, work.report, work.problems).baton())))
        leg, unstored, remembered = None, set[int](), KeySet()
        scouts = ThreadPoolExecutor(_MOST_AHEAD, "atlas-bridge scout")
        runner = ThreadPoolExecutor(1, "atlas-bridge replay")
        try:
            for number in range(total):
                start = legs.Start(told, self._batons[-1])
                # A slice for each core. The first is soon scouted, and leaves its core to the replay.
                width = min(max(self._jobs.cores, 2), _MOST_AHEAD)
                for later in range(number + len(self._ahead), min(number + width, total)):
                    self._scout(later, start, scouts)
                keys = [key for some in self._awaited(self._ahead[0].keys, work) for key in some]
                seen = terms.seen(work.checkpoint, keys)
                known = legs.Keys(
                    seen, unstored.intersection(keys) | remembered.among(keys), self._failures.among(keys)
                )
                task = partial(legs.run, start, known, number == total - 1)
                running = runner.submit(self._jobs.run, f"replay {number + 1}", self._ahead[0].scouted, task, number)
                if leg:
                    yield leg.records
                leg, unstored = self._received(running, work), set(keys) - seen
                remembered.add(leg.to_remember)
                self._done += len(keys)
        except BaseException:
            self._jobs.cancel()
            raise
        finally:
            remembered.close()
            for threads in (scouts, runner):
                threads.shutdown(cancel_futures=True)
        assert leg
        yield leg.records
        leg.hints.conclude(work.report, work.problems)

    def _scout(self, number: int, start: legs.Start, threads: ThreadPoolExecutor) -> None:
        scouted = self._jobs.kept(self._slices.mapPartitions(partial(legs.scout, start)))
        keys = threads.submit(self._jobs.run, f"parse {number + 1}", scouted, _keys, number)
        self._ahead.append(_Ahead(scouted, keys, start.baton))

    def _received(self, running: "Future[list[Any]]", work: Work) -> legs.Leg:
        (result,) = self._awaited(running, work)
        if isinstance(result, BridgeError):
            raise result
        leg: legs.Leg = pickle.loads(result[0])
        work.report.absorb(leg.report)
        work.problems.absorb(leg.problems)
        self._jobs.release(self._ahead.popleft().scouted)
        self._batons.append(self._jobs.broadcast(result[1]))
        while self._batons[0] is not (self._ahead[0].baton if self._ahead else self._batons[-1]):
            self._jobs.release(self._batons.popleft())
        return leg

    def _awaited(self, future: "Future[list[Any]]", work: Work) -> list[Any]:
        work.progress(MINING, self._done, self.count)
        while not wait([future], timeout=1).done:
            work.progress(MINING, self._done, self.count)
        return future.result()


def _keys(scouted: Iterable[legs.Scouted]) -> list["array[int]"]:
    return [keys for keys, _ in scouted]
