"""Where a log is read and parsed. The replay that decides is always this process's own."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Protocol

from atlas_bridge.sources.queries.feeds import Feed, Intake
from atlas_bridge.sources.queries.selection import Selection
from atlas_bridge.sources.queries.staging import Staged, Staging
from atlas_bridge.sql.session.scout import Scouts
from atlas_bridge.sql.session.workers import Workers


class Engine(Protocol):
    def staged(self, feed: Feed, intake: Intake, selection: Selection) -> AbstractContextManager[Staged]:
        """Read all that is new."""

    def scouts(self) -> Scouts | None:
        """To parse ahead of the replay of what is staged."""


class LocalEngine:
    def __init__(self, workers: int = 1) -> None:
        self._workers = workers

    @contextmanager
    def staged(self, feed: Feed, intake: Intake, selection: Selection) -> Iterator[Staged]:
        with closing(Staging(intake.connection)) as staging:
            staging.add(selection.taken(feed.entries(intake), intake.reading.left_out))
            yield staging

    def scouts(self) -> Scouts | None:
        return Workers(self._workers) if self._workers > 1 else None
