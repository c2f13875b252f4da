"""Whether anything needs a copy: who reads it for its own sake, and what is made from it."""

from collections import defaultdict
from collections.abc import Collection
from enum import IntEnum
from functools import cache

from atlas_bridge.analysis.forms import read
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.spread import Spread
from atlas_bridge.model.graph import FREELY_NAMED, DatasetKind, ProcessKind
from atlas_bridge.model.names import is_path
from atlas_bridge.store import Store
from atlas_bridge.store.reading.derivations import Read


class Need(IntEnum):
    """The greatest first."""

    READ = 0
    UNKNOWN = 1  # no log would show its readers
    INTERMEDIATE = 2
    NEVER_READ = 3
    GONE = 4

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


class Needs:
    def __init__(self, store: Store, spread: Spread, datasets: Collection[str]) -> None:
        self._store, self._spread = store, spread
        self.kinds = store.catalogue.kinds()
        self._vanished = store.derivations.vanished()
        self._lost = store.former().lost_columns()
        self._logged = store.derivations.connections_read()
        self._ours = set(store.graph.names())
        self.final_reads = cache(self._find_final_reads)
        self._dataset = cache(store.catalogue.dataset)
        # A table and its location, or a file and its folder, are the same data under two names.
        self._same: dict[str, set[str]] = defaultdict(set)
        for dataset in datasets:
            for write in spread.writes(dataset):
                if write.kind == ProcessKind.LINK:
                    self._same[dataset].add(write.target)
                    self._same[write.target].update([dataset] if write.operation == "LOCATION" else ())

    def of(self, at: Subject) -> Need:
        """With no column, the need for any part of the dataset."""
        if at.dataset in self._vanished or at in self._lost:
            return Need.GONE
        seen, waiting, needs = {at.dataset}, [at.dataset], [self._own(at)]
        while waiting:
            for other in self._same[waiting.pop()] - seen:
                seen.add(other)
                waiting.append(other)
                known = self._dataset(other)
                has_it = known is not None and any(column.name == at.column for column in known.columns)
                needs.append(self._own(Subject(other, at.column if has_it else None)))
        return min(needs)

    def feeds(self, at: Subject) -> list[str]:
        """The datasets that it helps to make, be it only by choosing their rows."""
        writes = [write for write in self._spread.writes(at.dataset) if write.kind != ProcessKind.LINK]
        if at.column is not None:
            used = [write for write in writes if any(use.column == at.column for use in write.uses)]
            others = [carry.write for carry in self._spread.onward(at)] + [gap.write for gap in self._spread.gaps(at)]
            writes = used + [write for write in others if write.kind != ProcessKind.LINK and not write.is_past]
        return sorted({write.target for write in writes} - {at.dataset})

    def views_of(self, at: Subject) -> set[str]:
        """The views that would break without it, at any distance."""
        found: set[str] = set()
        waiting = [at]
        while waiting:
            near = waiting.pop()
            for write in self._spread.writes(near.dataset):
                uses = near.column is None or any(use.column == near.column for use in write.uses)
                if (
                    uses
                    and write.operation == "VIEW"
                    and write.target not in found
                    and write.target not in self._vanished
                ):
                    found.add(write.target)
                    waiting.append(Subject(write.target))
        return found

    def blind_readers(self, dataset: str) -> list[Read]:
        """Statements that may read any column, as theirs were not known."""
        return [one for one in self.final_reads(dataset) if self._is_blind(one, dataset)]

    def _own(self, at: Subject) -> Need:
        if at.dataset in self._vanished:
            return Need.GONE
        reads = self.final_reads(at.dataset)
        if any(at.column is None or at.column in one.columns for one in reads) or self.blind_readers(at.dataset):
            return Need.READ
        if any(self.final_reads(view) for view in self.views_of(at)):
            return Need.READ
        kind = self.kinds.get(at.dataset, DatasetKind.OTHER)
        is_seen = is_path(at.dataset) or at.dataset.rpartition("@")[2] in self._logged
        if kind in FREELY_NAMED or kind is DatasetKind.TOPIC or at.dataset not in self._ours or not is_seen:
            return Need.UNKNOWN
        return Need.INTERMEDIATE if self.feeds(at) else Need.NEVER_READ

    def _is_blind(self, one: Read, dataset: str) -> bool:
        if "*" not in read(one.text).names:
            return False
        known = self._dataset(dataset)
        return not (known and known.complete and one.columns)

    def _find_final_reads(self, dataset: str) -> list[Read]:
        """Those that made no lineage, not even by way of a temporary table."""
        reads = [one for one in self._store.derivations.reads(dataset) if not one.writes]
        texts = [self._spread.text(write.statement) or "" for write in self._spread.writes(dataset)] if reads else []
        return [one for one in reads if one.type == "select" or not any(f"{one.text};" in text for text in texts)]
