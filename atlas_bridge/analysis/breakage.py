"""What stops working when tables and columns are dropped or renamed."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from atlas_bridge.analysis import walks
from atlas_bridge.analysis.copy_use import Needs
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.spread import Spread
from atlas_bridge.model.graph import ProcessKind
from atlas_bridge.model.proposal import Loss, Proposal, verb_of
from atlas_bridge.model.records import Statement
from atlas_bridge.model.retirement import DEFINING
from atlas_bridge.store import Store
from atlas_bridge.store.reading.derivations import StatementId, Version, Write

_ONCE = ("RENAME", "SWAP", "CLONE")  # they do not name columns, and do not run again
_WORDS = re.compile(r"\w+|\S")
_ALIKE = 0.8


class Dependent(NamedTuple):
    """A process, a logged query, or a statement of the proposed SQL itself."""

    role: str  # reads, writes, query, changes (a statement with no lineage) or proposed
    name: str  # of the process; the query's text; where the statement stands
    target: str | None  # what it makes
    users: tuple[str, ...]
    last: int | None
    sure: bool = True  # False where column lineage is missing


class Breakage(NamedTuple):
    loss: Loss
    dependents: list[Dependent]
    downstream: list[str]  # the datasets beyond the dependents' targets
    downstream_readers: list[str]  # who queries those, or the targets


class Breaks:
    """Judged by the graph as it is now. Queries count from `since` on."""

    def __init__(self, store: Store, proposal: Proposal, since: int | None) -> None:
        self._store, self._proposal, self._since = store, proposal, since
        self._spread = Spread(store)
        self._needs = Needs(store, self._spread, ())
        self._dropped = {loss.dataset for loss in proposal.losses if loss.column is None}
        self._gone = self._dropped | store.derivations.vanished()
        self._process = cache(store.catalogue.process)
        self._replaced = cache(self._find_replaced)
        self._former = store.former()

    def all(self) -> list[Breakage]:
        return [self._breakage(loss) for loss in self._proposal.losses]

    def _breakage(self, loss: Loss) -> Breakage:
        readers = [*self._readers(loss), *self._proposed(loss)]
        dependents = list(dict.fromkeys([*readers, *self._writers(loss), *self._changers(loss), *self._queries(loss)]))
        targets = {reader.target for reader in readers if reader.target}
        below = {at.dataset for at in walks.datasets(self._store.catalogue, targets, upstream=False)} - self._gone
        below.discard(loss.dataset)
        reads = (read for name in targets | below for read in self._needs.final_reads(name))
        users = {user for read in reads if self._is_recent(read.last) for user in read.users}
        return Breakage(loss, dependents, sorted(below), sorted(users))

    def _readers(self, loss: Loss) -> Iterator[Dependent]:
        writes = [(write, True) for write in self._spread.writes(loss.dataset)]
        if loss.column is not None:
            writes = [(write, True) for write, _ in writes if any(use.column == loss.column for use in write.uses)]
            writes += [(gap.write, False) for gap in self._spread.gaps(Subject(loss.dataset, loss.column))]
        seen = set()
        for write, sure in writes:
            if (write.process, write.target) not in seen and self._runs_again(write):
                seen.add((write.process, write.target))
                users = (write.user,) if write.user else ()
                yield Dependent("reads", write.name, write.target, users, write.started, sure)

    def _writers(self, loss: Loss) -> Iterator[Dependent]:
        """What builds a table anew does not need it to be there."""
        derivations = self._store.derivations
        for process in self._store.catalogue.processes_at(loss.dataset, writing=True):
            is_passing = process.kind is ProcessKind.LINK or process.operation in (*DEFINING, *_ONCE)
            if is_passing or self._gone.issuperset(process.inputs):
                continue
            started, _, user, _ = process.last_run or (None, None, None, None)
            last: dict[StatementId, int | None] = {one.id: one.last for one in derivations.statements(process.key)}
            replaced = self._replaced(process.key, loss.dataset, loss.new_name)
            filling = [
                time
                for id_, time in (last or {process.key: started}).items()
                if id_ not in replaced
                and loss.column in {None, *(made for _, made in derivations.columns_of(id_, loss.dataset) if made)}
            ]
            if filling:
                time = max(filter(None, filling), default=started)
                yield Dependent("writes", process.name, loss.dataset, (user,) if user else (), time)

    def _changers(self, loss: Loss) -> Iterator[Dependent]:
        """A statement of the SQL that does the same to the same table is taken for the new version."""
        renewed = {
            step.verb
            for step in self._proposal.steps
            if {loss.dataset, loss.new_name}
            & {*(name for name, _ in step.changes), *(one.outputs[0] for one in step.statements)}
        }
        for one in self._store.activity.changing(loss.dataset, loss.column, since=self._since):
            if verb_of(one.text) not in renewed:
                yield Dependent("changes", one.text, None, tuple(one.users), one.last)

    def _queries(self, loss: Loss) -> Iterator[Dependent]:
        blind = self._needs.blind_readers(loss.dataset)
        for read in sorted(self._needs.final_reads(loss.dataset), key=lambda read: (-(read.last or 0), read.text)):
            sure = loss.column is None or loss.column in read.columns
            if (sure or read in blind) and self._is_recent(read.last):
                yield Dependent("query", read.text, None, read.users, read.last, sure)

    def _proposed(self, loss: Loss) -> Iterator[Dependent]:
        """Statements that use it after it is gone, and views of it, wherever they stand."""
        later: set[str] = set()
        for position, step in reversed(list(enumerate(self._proposal.steps))):
            views = {s.outputs[0] for s in step.statements if s.operation == "VIEW"}
            lasting = views - later - self._dropped
            later |= views
            columns = step.reads.get(loss.dataset)
            reads = columns is not None and (loss.column is None or loss.column in columns)
            writes = (loss.dataset, loss.column or "") in step.changes or any(
                loss.dataset in one.outputs and (loss.column is None or loss.column in {edge[3] for edge in one.edges})
                for one in step.statements
            )
            if (reads and lasting) or ((reads or writes) and position > loss.position):
                outputs = [output for one in step.statements for output in one.outputs if reads]
                yield Dependent("proposed", step.where, outputs[0] if outputs else None, (), None)

    def _runs_again(self, write: Write) -> bool:
        if write.target in self._gone or write.operation in _ONCE:
            return False
        if write.kind == ProcessKind.LINK:  # a table's own files matter only if something else needs them
            others = [other for other in self._spread.writes(write.target) if other.target not in self._gone]
            return any(other.target not in self._inputs(write.process) for other in others)
        return write.statement not in self._replaced(write.process, write.target)

    def _find_replaced(self, key: str, target: str, renamed: str | None = None) -> set[StatementId]:
        """The statements of a process of which the SQL holds the new version: the same work on the same tables.

        Several jobs can make one process. A new statement stands for the likest, and for those that no longer run.
        """
        process = self._process(key)
        if process is None or process.kind is not ProcessKind.QUERY:
            return set()
        if not (old := self._store.derivations.statements(key)):
            return set()
        if process.operation in DEFINING and target in self._proposal.rebuilt:
            return {one.id for one in old}
        needed, shapes = self._inputs(key) - self._dropped, set()
        running = [one for one in old if self._is_recent(one.last)] or old
        for new in (new for step in self._proposal.steps for new in step.statements):
            if new.operation == process.operation and new.outputs[0] in (target, renamed) and needed <= set(new.inputs):
                shapes |= self._versions(new, running)
        return {one.id for one in old if shapes and (one.shape in shapes or not self._is_recent(one.last))}

    def _versions(self, new: Statement, running: list[Version]) -> set[str]:
        """The shape of the likest, and those much like it that had stopped before it began."""
        own = max(running, key=lambda one: (one.shape == new.shape, _likeness(one.text, new.text or "")))
        began = (self._former.first_run(own.id) if running[1:] else None) or 0
        earlier = (one for one in running if (one.last or 0) < began and _likeness(one.text, own.text) >= _ALIKE)
        return {own.shape, *(one.shape for one in earlier)}

    def _inputs(self, key: str) -> set[str]:
        process = self._process(key)
        return set(process.inputs if process else ())

    def _is_recent(self, time: int | None) -> bool:
        return self._since is None or time is None or time >= self._since


def _likeness(one: str, other: str) -> float:
    """From 0 to 1."""
    return SequenceMatcher(None, _WORDS.findall(one.lower()), _WORDS.findall(other.lower())).ratio()
