"""Values that went by a way which is gone: what was made from a table outlasts its rebuilding or pruning."""

import math
from collections.abc import Callable, Iterator
from functools import cache

from atlas_bridge.analysis.carries import Carries, Carry
from atlas_bridge.analysis.forms import Form
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.model.clock import iso_day
from atlas_bridge.model.graph import ProcessKind
from atlas_bridge.model.names import is_path
from atlas_bridge.model.retirement import STANDING
from atlas_bridge.store import Store
from atlas_bridge.store.reading.derivations import StatementId, Write

_SHOWN_STEPS = 20


class Past:
    def __init__(
        self, store: Store, live: Callable[[str], Carries], text_of: Callable[[StatementId], str | None]
    ) -> None:
        self._former = store.former()
        self._live = live
        self._retired = cache(lambda name: Carries(name, store.derivations.writes_from(name, retired=True), text_of))
        self._read_by_retired = store.derivations.read_by_retired()
        self._renamed = self._former.renamed_columns()

    def onward(self, source: Subject) -> Iterator[Carry]:
        """Where the values still are, or are under a new name. Each write tells the columns that they went through."""
        yield from self._renames(source)
        if source.dataset not in self._read_by_retired:
            return
        waiting: list[tuple[Carry, float]] = [
            (one, math.inf) for one in self._retired(source.dataset).of(source.column)
        ]
        longest: dict[tuple[Subject, Form], int] = {}
        while waiting:
            carry, until = waiting.pop()
            target, form, write = carry
            end = self._end(write, until)
            if end is None:
                yield carry._replace(write=write._replace(is_past=True))
            elif end > longest.get((target, form), -1):
                longest[target, form] = end
                step = f"{target} (until {iso_day(end)})"
                via = (*(one for one in write.via if not one.startswith(f"{target} (")), step)[-_SHOWN_STEPS:]
                for far, made, later in self._every_carry(target):
                    if self._ran_by(later, end):
                        waiting.append((Carry(far, max(form, made), later._replace(via=via)), end))

    def _every_carry(self, at: Subject) -> list[Carry]:
        return [*self._live(at.dataset).of(at.column), *self._retired(at.dataset).of(at.column), *self._renames(at)]

    def _renames(self, at: Subject) -> Iterator[Carry]:
        for new in self._renamed.get((at.dataset, at.column or ""), ()):
            write = Write("", "", ProcessKind.LINK, "RENAME COLUMN", "RENAME", False, None, None, None, at.dataset, [])
            yield Carry(Subject(at.dataset, new), Form.VERBATIM, write._replace(is_past=True))

    def _ran_by(self, write: Write, time: int) -> bool:
        """What has no time may have."""
        return _holds_nothing(write) or (self._former.first_run(write.statement) or 0) <= time

    def _end(self, write: Write, until: float) -> int | None:
        """When a write's target lost what its source held `until` some time. None if it has that still."""
        if _holds_nothing(write):
            end = min(until, write.retired_at or math.inf)
            return 0 if end == math.inf else int(end)
        if is_path(write.target):  # an overwritten path may be one part of its dataset
            return None
        return self._former.cleared(write.target, int(min(until, write.started or 0)))


def _holds_nothing(write: Write) -> bool:
    """Its target only shows what the source holds. So is lineage taken to, of which no run is known."""
    if write.kind == ProcessKind.QUERY:
        return write.operation in STANDING
    return write.kind in (ProcessKind.LINK, ProcessKind.PULLED) or write.started is None
