"""Where one column's values go in one step, and where that is not known."""

import sys
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from atlas_bridge.analysis.carries import Carries, Carry
from atlas_bridge.analysis.forms import read
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.name_patterns import plain
from atlas_bridge.analysis.past import Past
from atlas_bridge.model.graph import ARROW_KINDS, ProcessKind
from atlas_bridge.model.names import is_path
from atlas_bridge.model.paths import covers, folders_above
from atlas_bridge.store import Store
from atlas_bridge.store.reading.derivations import Write


class Gap(NamedTuple):
    """A process reads a column's dataset, and what it does with the column is not known."""

    source: Subject
    write: Write
    reason: str


class Spread:
    """It remembers what it has read, so it serves one state of the store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.writes = cache(store.derivations.writes_from)
        self.text = lru_cache(256)(store.derivations.text)
        self._carries = cache(lambda dataset: Carries(dataset, self.writes(dataset), self.text))
        self._past = Past(store, self._carries, self.text)
        self._left_behind = cache(lambda source: list(self._past.onward(source)))
        self._dataset = lru_cache(4096)(store.catalogue.dataset)
        self._columns_of = lru_cache(4096)(store.derivations.columns_of)

    def onward(self, source: Subject) -> list[Carry]:
        """A subject with no column stands for a dataset's columns that are not known."""
        return [*self._carries(source.dataset).of(source.column), *self._left_behind(source)]

    def gaps(self, source: Subject) -> Iterator[Gap]:
        followed = {
            (carry.write.statement, carry.write.target) for carry in self._carries(source.dataset).of(source.column)
        }
        for write in self.writes(source.dataset):
            is_open = write.target != source.dataset and (write.statement, write.target) not in followed
            if is_open and (reason := self._doubt(source, write)):
                yield Gap(source, write, reason)
        if is_path(source.dataset):
            joined = {write.target for write in self.writes(source.dataset) if write.kind == ProcessKind.LINK}
            for path in sorted(set(self._overlapping(source.dataset)) - joined):
                reason = f"It reads {path}, which may hold files of {source.dataset}. A path pattern can join the two."
                yield from (Gap(source, write, reason) for write in self.writes(path) if write.target != source.dataset)

    def _overlapping(self, path: str) -> Iterator[str]:
        """Paths that are read and may hold these files, though too unsurely for the graph to join them."""
        read = self._read_paths
        for folder in folders_above(path):
            if read[(at := bisect_left(read, folder)) : at + 1] == [folder]:
                yield folder
        start = path.partition("*")[0]
        below = read[bisect_left(read, start) : bisect_left(read, start + chr(sys.maxunicode))]
        if inside := [name for name in below if covers(path, name)]:
            writers = self._store.catalogue.processes_at(path, writing=True)
            if any(one.kind is not ProcessKind.LINK or one.operation == "LOCATION" for one in writers):
                yield from inside

    @cached_property
    def _read_paths(self) -> list[str]:
        return self._store.derivations.read_paths()

    def _doubt(self, source: Subject, write: Write) -> str | None:
        if write.partial:
            return "The statement was understood only in part, so it has no column lineage."
        if source.column is None:
            return f"The columns of {source.dataset} are not known. {_advice(source.dataset)}"
        name, target = plain(source.column), self._dataset(write.target)
        edges = self._columns_of(write.statement, write.target)
        filled = {made for _, made in edges}
        unfilled = {plain(column) for column, _ in target.columns if column not in filled} if target else set()
        if target and target.complete and not unfilled:
            return None
        gives_values = any(use.made is not None and use.kind in ARROW_KINDS for use in write.uses)
        if write.kind == ProcessKind.QUERY and (text := read(self.text(write.statement) or "")).whole:
            known = self._dataset(source.dataset)
            if gives_values and known and known.complete:
                return None
            if is_path(source.dataset) and not gives_values:
                return f"It is not known which column of the files goes where. {_advice(source.dataset)}"
            if "*" in text.names or not (gives_values or text.chooses):
                return f"It takes all columns, and they were not known. {_advice(source.dataset)}"
            if name in text.uses and all(plain(column) != name or made is None for column, made in edges):
                return f"It names {source.column}, and that could not be followed. {_advice(source.dataset)}"
            return None
        if write.kind == ProcessKind.LINK and target and target.complete and gives_values:
            return None
        if not gives_values and not (write.kind == ProcessKind.SPARK and write.uses):
            return "The process has no column lineage from this dataset. Declare it, or have the job report it."
        if name in unfilled:
            return f"{write.target} has a column of the same name, and the process does not say what fills it."
        return None


def _advice(dataset: str) -> str:
    if is_path(dataset):
        return "Run `atlas-bridge scan` on its location."
    return "Give the tables' columns with --tables or a schema source, and mine again with --refresh."
