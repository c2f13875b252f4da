"""The engine: sharing the objects out among tasks, and shuffling what they read into slices of the log."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.queries.cluster import slices
from atlas_bridge.sources.queries.cluster.application import Jobs, application, explained
from atlas_bridge.sources.queries.cluster.reading import NotAlone, Orders, Summary, read
from atlas_bridge.sources.queries.cluster.relay import Relay
from atlas_bridge.sources.queries.engine import Staged, StagedHere
from atlas_bridge.sources.queries.entries import Reading
from atlas_bridge.sources.queries.feeds import Feed, FileFeed, Intake
from atlas_bridge.sources.queries.keyset import KeySet
from atlas_bridge.sources.queries.reader import LogReader
from atlas_bridge.sources.queries.selection import Selection
from atlas_bridge.sources.queries.staging import Staging
from atlas_bridge.sources.queries.tallies import Due, Tally

_TASK_BYTES = 128 << 20
_ROUND_TRIP_BYTES = 100_000  # what opening an object costs


class SparkEngine:
    def __init__(self, aws: AwsSettings, *, keep_literals: bool) -> None:
        self._aws, self._keep_literals = aws, keep_literals

    @contextmanager
    def staged(self, feed: Feed, intake: Intake, selection: Selection) -> Iterator[Staged]:
        """With nothing new, Spark is not started."""
        if not isinstance(feed, FileFeed) or feed.name == "-":
            raise BridgeError("Executors cannot read standard input. Put the logs in S3, or leave --engine out.")
        LogReader(intake.reading)  # refuses wrong options
        due = feed.due(intake)
        with ExitStack() as stack:
            if not due.items:
                feed.conclude({}, intake)
                yield StagedHere(stack.enter_context(closing(Staging(intake.connection))))
                return
            jobs = stack.enter_context(application())
            orders = Orders(
                feed.name, self._aws, intake.connection, intake.reading, selection, self._keep_literals, alone=False
            )
            intake.progress("Reading files on Spark", 0, None)
            try:
                pieces, summaries = _read(jobs, orders, _shares(due, jobs.cores))
            except NotAlone:
                pieces, summaries = _read(jobs, orders, [due])
            feed.conclude(_as_one(summaries, intake.reading), intake)
            failures = stack.enter_context(closing(KeySet()))
            for summary in summaries:
                failures.add(summary.failed)
            staged = Relay(jobs, _sliced(jobs, pieces, summaries), failures, sum(one.entries for one in summaries))
            del summaries
            yield staged


def _shares(due: Due, cores: int) -> list[Due]:
    """Neighbours stay together and in order, so a task's number and its own positions order all entries."""
    weights = [item.size + _ROUND_TRIP_BYTES for item in due.items]
    limit = min(sum(weights) / (2 * cores), _TASK_BYTES)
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


def _read(jobs: Jobs, orders: Orders, shares: list[Due]) -> tuple[Any, list[Summary]]:
    """The RDD of what was read, which stays on the executors, and each task's summary. Raises what a task did."""
    with explained():
        numbered = jobs.context.parallelize(enumerate(shares), len(shares))
        pieces = jobs.kept(numbered.flatMap(partial(read, orders._replace(alone=len(shares) == 1))))
    summaries = jobs.run("read", pieces, _ends)
    for summary in summaries:
        if isinstance(summary, Exception):
            jobs.release(pieces)
            raise summary
    return pieces, summaries


def _ends(results: Iterable[object]) -> list[object]:
    return [result for result in results if not isinstance(result, bytes)]


def _as_one(summaries: list[Summary], reading: Reading) -> dict[str, Tally]:
    """Add what the readers met to the run's own reading. Several tasks all end with the same state."""
    tallies: dict[str, Tally] = {}
    for summary in summaries:
        theirs = summary.reading
        reading.problems.absorb(theirs.problems)
        reading.left_out.update(theirs.left_out)
        reading.dialects |= theirs.dialects
        reading.unfinished |= theirs.unfinished
        reading.state = theirs.state
        tallies |= summary.tallies
    return tallies


def _sliced(jobs: Jobs, pieces: Any, summaries: list[Summary]) -> Any:
    bounds = slices.bounds([mark for summary in summaries for mark in summary.marks], jobs.cores)
    with explained():
        cut = pieces.mapPartitionsWithIndex(partial(_cut, bounds, [summary.seal for summary in summaries]))
        return cut.partitionBy(len(bounds) + 1, int)


def _cut(
    bounds: list[slices.Place], seals: list[str], number: int, results: Iterable[object]
) -> Iterator[tuple[int, slices.Piece]]:
    def pieces() -> Iterator[slices.Piece]:
        for result in results:
            if isinstance(result, bytes):
                yield result
            elif not isinstance(result, Summary) or result.seal != seals[number]:
                raise BridgeError("Spark had to read some objects again, and they no longer gave the same log.")

    return slices.cut(pieces(), bounds)
