"""The engine: sharing the objects out among tasks, and fetching what they read."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import Any

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.queries.cluster import task
from atlas_bridge.sources.queries.cluster.application import application, explained
from atlas_bridge.sources.queries.cluster.gathering import Gathering
from atlas_bridge.sources.queries.cluster.scouts import SparkScouts
from atlas_bridge.sources.queries.feeds import Feed, FileFeed, Intake
from atlas_bridge.sources.queries.reader import LogReader
from atlas_bridge.sources.queries.selection import Selection
from atlas_bridge.sources.queries.staging import Staged
from atlas_bridge.sources.queries.tallies import Due
from atlas_bridge.sql.session.scout import Scouts

_TASK_BYTES = 128 << 20
_FETCH_BYTES = 8 << 20  # of stored logs, which may be compressed twentyfold, for one trip to the driver
_ROUND_TRIP_BYTES = 100_000  # what opening an object costs


class SparkEngine:
    def __init__(self, aws: AwsSettings, *, keep_literals: bool) -> None:
        self._aws, self._keep_literals = aws, keep_literals
        self._context: Any = None

    @contextmanager
    def staged(self, feed: Feed, intake: Intake, selection: Selection) -> Iterator[Staged]:
        """With nothing new, Spark is not started."""
        if not isinstance(feed, FileFeed) or feed.name == "-":
            raise BridgeError("Executors cannot read standard input. Put the logs in S3, or leave --engine out.")
        LogReader(intake.reading)  # refuses wrong options
        due = feed.due(intake)
        orders = task.Orders(
            feed.name, self._aws, intake.connection, intake.reading, selection, self._keep_literals, alone=False
        )
        with ExitStack() as stack:
            self._context = stack.enter_context(application()) if due.items else None
            for shares in (self._shares(due), [due]):
                gathering = stack.enter_context(closing(Gathering(intake.connection)))
                with suppress(task.NotAlone), explained():
                    gathering.take(self._read(orders._replace(alone=len(shares) == 1), shares, intake))
                    break
            feed.conclude(gathering.report(intake.reading), intake)
            yield gathering

    def scouts(self) -> Scouts | None:
        return SparkScouts(self._context) if self._context else None

    def _shares(self, due: Due) -> list[Due]:
        """Neighbours stay together and in order, so a task's number and its own positions order all entries."""
        if not due.items:
            return []
        weights = [item.size + _ROUND_TRIP_BYTES for item in due.items]
        limit = min(sum(weights) / (2 * self._context.defaultParallelism), _TASK_BYTES)
        shares: list[Due] = []
        load = limit
        for item, weight in zip(due.items, weights, strict=True):
            if load >= limit:
                shares.append(Due([], {}, set()))
                load = 0
            shares[-1].items.append(item)
            shares[-1].tallies[item.name] = due.tallies[item.name]
            load += weight
        # Only an object that was read before is held against the earlier ones.
        return [
            share._replace(earlier=due.earlier) if any(tally.old for tally in share.tallies.values()) else share
            for share in shares
        ]

    def _read(self, orders: task.Orders, shares: list[Due], intake: Intake) -> Iterator[task.Result]:
        """The shuffle runs all tasks at once, and cuts their results to a size that the driver can hold."""
        if not shares:
            return
        intake.progress("Reading files on Spark", 0, None)
        self._context.setJobDescription("atlas-bridge: read")
        trips = 1 + sum(item.size for share in shares for item in share.items) // _FETCH_BYTES
        results = self._context.parallelize(enumerate(shares), len(shares)).flatMap(partial(_run, orders))
        for result in results.partitionBy(trips).toLocalIterator(prefetchPartitions=True):
            intake.progress("Reading files on Spark", 0, None)
            yield result


def _run(orders: task.Orders, share: tuple[int, Due]) -> Iterator[task.Result]:
    return task.read(orders, *share)
