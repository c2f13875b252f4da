"""Which statements are no longer true. It follows from log times alone, so the order of arrival cannot matter."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from atlas_bridge.model.clock import DAY
from atlas_bridge.model.graph import ProcessKind
from atlas_bridge.model.names import is_path
from atlas_bridge.model.retirement import STANDING, Limits, Reason

_NOT_REDEFINING = ("DROP", "TRUNCATE")


class Writing(NamedTuple):
    """A statement that was seen to run."""

    id: int
    source: int
    kind: str
    operation: str | None
    replaces: bool
    time: int | None  # of its last run
    position: int
    defines: bool  # a view
    current: bool  # a view's definition, read from the database's own catalogue
    outputs: list[str]


class Verdict(NamedTuple):
    reason: Reason
    since: int | None


@dataclass
class Evidence:
    limits: Limits
    clocks: Mapping[int, int]  # the newest time in each source
    emptied: Mapping[str, Mapping[str, int]]  # table -> operation -> when
    share_a_file: Callable[[int, int], bool]

    def verdicts(self, writings: Sequence[Writing]) -> dict[int, Verdict]:
        writers = defaultdict(list)
        for writing in writings:
            for output in writing.outputs:
                writers[output].append(writing)
        # A path that is overwritten may be one partition of its dataset.
        found = {name: dict(self._outdated(name, group)) for name, group in writers.items() if not is_path(name)}
        verdicts = {}
        for writing in writings:
            each = [verdict for output in writing.outputs if (verdict := found.get(output, {}).get(writing.id))]
            if each and len(each) == len(writing.outputs):
                verdicts[writing.id] = max(each, key=lambda verdict: verdict.since or 0)
            elif verdict := self._idle(writing):
                verdicts[writing.id] = verdict
        return verdicts

    def _outdated(self, table: str, writers: list[Writing]) -> Iterator[tuple[int, Verdict]]:
        emptied = self.emptied.get(table, {})
        if len(writers) == 1 and not emptied:
            return
        # Only the last from each source can decide, which keeps a table with thousands of statements cheap.
        ranked = sorted(writers, key=lambda one: (one.time or 0, one.position))
        builders = list({(one.source, one.kind, one.current): one for one in ranked if one.replaces}.values())
        at_once: dict[int | None, list[Writing]] = defaultdict(list)  # among these the file decides, so each counts
        for one in ranked:
            at_once[one.time] += [one] if one.replaces else []
        for old in writers:
            if old.defines:
                rival = next((new for new in reversed(at_once[old.time]) if self._follows(new, old)), None)
                verdict = self._redefined(old, [*builders, rival] if rival else builders, emptied, ranked[-1])
            else:
                verdict = self._replaced(old, builders, emptied, ranked[-1])
            if verdict:
                yield old.id, verdict

    def _redefined(
        self, old: Writing, builders: list[Writing], emptied: Mapping[str, int], last: Writing
    ) -> Verdict | None:
        if old.current:
            return None
        times = [new.time for new in builders if self._follows(new, old)]
        if old.time is not None:
            # A view that is only dropped keeps its lineage until it is pruned.
            times += [
                time
                for operation, time in emptied.items()
                if time > old.time and (operation not in _NOT_REDEFINING or (last.time or 0) >= time)
            ]
        return Verdict(Reason.REDEFINED, max(filter(None, times), default=None)) if times else None

    def _follows(self, new: Writing, old: Writing) -> bool:
        if new.current:  # the catalogue was read no sooner than its source's log was written
            return old.time is not None and old.time <= self.clocks.get(new.source, 0)
        if new.time == old.time:
            return new.position > old.position and self.share_a_file(new.id, old.id)
        return new.time is not None and old.time is not None and new.time > old.time

    def _replaced(
        self, old: Writing, builders: list[Writing], emptied: Mapping[str, int], last: Writing
    ) -> Verdict | None:
        if old.time is None:
            return None
        later = [new for new in builders if (new.time or 0) > old.time]
        times = [new.time or 0 for new in later]
        if (last.time or 0) > old.time:  # a table that nothing else filled still explains what was made from it
            times += [time for time in emptied.values() if time > old.time]
        # Logs that are mined file by file are a source each. There, the next build of a table tells the time.
        sources = {old.source, *(new.source for new in later if old.replaces and new.kind == old.kind)}
        now = max(self.clocks.get(source, 0) for source in sources)
        return Verdict(Reason.REPLACED, max(times)) if times and now - old.time >= self.limits.grace * DAY else None

    def _idle(self, writing: Writing) -> Verdict | None:
        stands = writing.kind == ProcessKind.QUERY and writing.operation in STANDING
        if self.limits.idle is None or writing.time is None or stands:
            return None
        due = writing.time + self.limits.idle * DAY
        return Verdict(Reason.IDLE, due) if self.clocks.get(writing.source, 0) > due else None
