"""Running sources and tasks on their schedules, side by side, and publishing behind them."""

import math
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue

from atlas_bridge.bridge.findings import PUBLISH_FAILED, Findings
from atlas_bridge.bridge.report import Report
from atlas_bridge.bridge.unattended.errand import ALIVE, BUSY, ENDED, RESULT, Errand, Message, failure
from atlas_bridge.bridge.unattended.journal import Listener, explained
from atlas_bridge.bridge.unattended.timetable import PUBLISHER, Item, first_due, timetable
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.model.errors import BridgeError, StoreBusy
from atlas_bridge.store import Store
from atlas_bridge.store.locks import Holder, Locks
from atlas_bridge.store.own_runs import Standing

GRACE_SECONDS = 25.0  # Kubernetes allows 30 unless told otherwise
LAST_PUBLISH_SECONDS = 10.0
_TICK_SECONDS = 0.5
_BUSY_SECONDS = 5.0
_IDLE_PUBLISH_SECONDS = 900.0  # for what other commands left
_RETRY_SECONDS = 5.0, 300.0  # the first pause after publishing failed, and the longest
_STARTING, _START_SECONDS = 4, 2.0  # so many start within so long, or all that are due at midnight would at once


class Watcher:
    """It only starts processes and listens to them, so nothing that a run does can hold it up."""

    def __init__(self, workspace: Workspace, sources: Sequence[str], tell: Listener) -> None:
        settings = workspace.config.settings
        self._workspace, self._tell = workspace, tell
        self._publishes = workspace.atlas() is not None  # a mistake in its settings will not pass by itself
        if sources or not timetable(settings):
            workspace.source_names(sources)
        self._schedules = timetable(settings, sources)
        for kind, name in self._schedules:
            if kind == "source" and settings.sources[name].location == "-":
                raise BridgeError(f"The source {name} reads standard input, which cannot be watched. Name the others.")
        self._stalled_seconds = settings.watch.stalled_after.total_seconds()
        self._due: dict[Item, float] = {}
        self._running: dict[Item, Errand] = {}
        self._inbox: SimpleQueue[tuple[Errand, Message]] = SimpleQueue()
        self._pause = 0.0  # while publishing fails
        self._signals: list[float] = []

    @contextmanager
    def started(self) -> Iterator[Iterator[tuple[Item, Report]]]:
        """The report of each run as it ends, until SIGTERM or SIGINT."""
        with Locks(self._workspace.store).watching() as announce, self._noting_signals():
            try:
                self._plan()
                yield self._reports(announce)
            finally:
                for errand in self._running.values():
                    errand.kill()

    def _plan(self) -> None:
        folder, standings = self._workspace.store, {}
        if not Store.exists(folder):
            with suppress(StoreBusy), Store.open(folder, "share"):
                pass
        if Store.exists(folder):
            with Store.open(folder, "read") as store:
                standings = {item: store.own_runs.standing(*item) for item in self._schedules}
        now = time.time()
        self._due = {
            item: first_due(one, standings.get(item, Standing()), now) for item, one in self._schedules.items()
        }
        if self._publishes:  # with nothing stored yet, the first source brings it forward
            had_runs = any(standing.last for standing in standings.values())
            self._due[PUBLISHER] = now if had_runs or min(self._due.values()) > now else now + _IDLE_PUBLISH_SECONDS

    def _reports(self, announce: Callable[[Holder], None]) -> Iterator[tuple[Item, Report]]:
        self._tell("watch_started", {"names": [item.name for item in self._due]})
        announced: dict[Item, float] = {}
        before = time.time()
        while True:
            now = time.time()
            if now < before - 1:  # the clock was set back
                self._due = {item: min(due, self._after(item, now)) for item, due in self._due.items()}
            before = now
            yield from self._start_what_is_due(now)
            if self._signals and not self._running:
                break
            self._end_what_must_end()
            if self._due != announced:
                announced = dict(self._due)
                announce({"next": [[*item, due] for item, due in announced.items()]})
            with suppress(Empty):
                yield from self._heed(*self._inbox.get(timeout=_TICK_SECONDS))
        self._tell("watch_ended", {})

    def _after(self, item: Item, start: float) -> float:
        return start + _IDLE_PUBLISH_SECONDS if item == PUBLISHER else self._schedules[item].after(start)

    def _start_what_is_due(self, now: float) -> Iterator[tuple[Item, Report]]:
        for item, due in sorted(self._due.items(), key=lambda pair: pair[1]):
            last_publish = item == PUBLISHER and not self._pause and self._stopping_for() < LAST_PUBLISH_SECONDS
            if due > now or item in self._running or (self._signals and not last_publish):
                continue
            if sum(time.monotonic() < other.began + _START_SECONDS for other in self._running.values()) >= _STARTING:
                return
            self._due[item] = self._after(item, now)
            try:
                self._running[item] = Errand(self._workspace, item, lambda *posted: self._inbox.put(posted))
            except OSError as error:  # no memory or no process to spare, which may pass
                yield item, Report(self._failed(item, f"It could not be started. {explained(error)}"))

    def _stopping_for(self) -> float:
        if len(self._signals) > 1:  # a second one does not wait
            return math.inf
        return time.monotonic() - self._signals[0] if self._signals else 0

    def _end_what_must_end(self) -> None:
        now, stopping_for = time.monotonic(), self._stopping_for()
        for item, errand in self._running.items():
            if self._signals and (item != PUBLISHER or self._pause or stopping_for >= LAST_PUBLISH_SECONDS):
                errand.stop()
            elif now - errand.heard > self._stalled_seconds:
                errand.stop(
                    f"It made no progress for {self._stalled_seconds:g} s (`watch.stalled_after`), and was ended."
                )
            if stopping_for >= GRACE_SECONDS or (errand.asked and now - errand.asked >= GRACE_SECONDS):
                errand.kill()

    def _heed(self, errand: Errand, message: Message) -> Iterator[tuple[Item, Report]]:
        name, value = message
        errand.heard = time.monotonic()
        if name == RESULT:
            errand.result = value
        elif name == BUSY:
            errand.busy = value
        elif name == ENDED:
            del self._running[errand.item]
            if findings := self._ended(errand, value):
                yield errand.item, Report(findings)
        elif name != ALIVE:
            self._tell(name, value)

    def _ended(self, errand: Errand, status: int) -> Findings | None:
        item, findings, now = errand.item, errand.result, time.time()
        if errand.busy:
            self._due[item] = min(self._due[item], now + _BUSY_SECONDS)
            self._tell("run_put_off", item._asdict() | {"message": errand.busy})
            return None
        if findings is None and (errand.fault or (status and not self._signals)):
            how = f"was killed by signal {-status}, as when memory runs out" if status < 0 else f"ended with {status}"
            findings = self._failed(item, errand.fault or f"Its process {how}.")
        if item == PUBLISHER:
            failed = findings is None or any(group.code == PUBLISH_FAILED for group in findings.problems)
            self._pause = min(max(2 * self._pause, _RETRY_SECONDS[0]), _RETRY_SECONDS[1]) if failed else 0
            if failed:
                self._due[item] = now + self._pause
        elif item.kind == "source" and self._publishes and not self._pause:
            self._due[PUBLISHER] = min(self._due[PUBLISHER], now)
        return findings

    def _failed(self, item: Item, message: str) -> Findings:
        """A failure that the run could not tell of itself."""
        self._tell("run_lost", item._asdict() | {"error": message})
        findings = Findings()
        findings.problems.add(failure(item, message))
        return findings

    @contextmanager
    def _noting_signals(self) -> Iterator[None]:
        def note(_number: int, _frame: object) -> None:
            self._signals.append(time.monotonic())

        before = {number: signal.signal(number, note) for number in (signal.SIGTERM, signal.SIGINT)}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
