"""Where a log is read, parsed and replayed. This process is one such place, and cluster/ has the other."""

import time
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Protocol

from atlas_bridge.model.records import Record
from atlas_bridge.sources.base import BATCH_SECONDS, Work
from atlas_bridge.sources.queries.feeds import Feed, Intake
from atlas_bridge.sources.queries.keyset import KeySet
from atlas_bridge.sources.queries.lookahead import Lookahead
from atlas_bridge.sources.queries.replay import Replay, Terms
from atlas_bridge.sources.queries.selection import Selection
from atlas_bridge.sources.queries.staging import KEY, Staging, Stretch
from atlas_bridge.sql.session.workers import Workers

MINING = "Mining statements"


class Staged(Protocol):
    """Entries that are read, and wait to be replayed."""

    @property
    def count(self) -> int: ...

    def batches(self, terms: Terms, work: Work) -> Iterator[list[Record]]: ...


class Engine(Protocol):
    def staged(self, feed: Feed, intake: Intake, selection: Selection) -> AbstractContextManager[Staged]:
        """Read all that is new."""


class LocalEngine:
    def __init__(self, workers: int = 1) -> None:
        self._workers = workers

    @contextmanager
    def staged(self, feed: Feed, intake: Intake, selection: Selection) -> Iterator[Staged]:
        with closing(Staging(intake.connection)) as staging:
            staging.add(selection.taken(feed.entries(intake), intake.reading.left_out))
            yield StagedHere(staging, self._workers)


class StagedHere:
    def __init__(self, staging: Staging, workers: int = 1) -> None:
        self._staging, self._workers = staging, workers
        self.count = staging.count

    def batches(self, terms: Terms, work: Work) -> Iterator[list[Record]]:
        replay = Replay(terms, work.report, work.problems)
        done, due = 0, time.monotonic() + BATCH_SECONDS
        with replay.replayer, closing(self._stretches(replay, work)) as stretches, closing(KeySet()) as remembered:
            for stretch in stretches:
                work.progress(MINING, done, self.count)
                keys = [row[KEY] for row in stretch.rows]
                replay.take(stretch, terms.seen(work.checkpoint, keys), remembered.among(keys))
                done += len(stretch.rows)
                if replay.is_full or time.monotonic() > due:
                    remembered.add(replay.to_remember())
                    yield replay.close_batch()
                    due = time.monotonic() + BATCH_SECONDS
            yield replay.close_batch(last=True)
        replay.hints.conclude(work.report, work.problems)

    def _stretches(self, replay: Replay, work: Work) -> Generator[Stretch, None, None]:
        if self._workers == 1:
            yield from self._staging.stretches()
            return
        with closing(Workers(self._workers)) as scouts:
            lookahead = Lookahead(scouts, replay.replayer, replay.context, work.checkpoint)
            yield from lookahead.stretches(self._staging.stretches())
