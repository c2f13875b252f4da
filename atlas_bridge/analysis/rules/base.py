"""A rule, what it is judged by, and what comes of that."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from atlas_bridge.analysis.copies import Copy, Marks, Sensitivity, marks, trace, walk
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.name_patterns import Datasets
from atlas_bridge.analysis.spread import Spread
from atlas_bridge.store import Store
from atlas_bridge.store.reading.catalogue import Step


@dataclass(frozen=True)
class Rule:
    """As in the configuration."""

    name: str
    type: str
    where: Mapping[str, str]  # "file:line" of each key; "" is the rule itself
    description: str | None = None
    datasets: Sequence[str] = ()
    tag: str = ""
    allow: Sequence[str] = ()
    max: int = 0
    inputs: Sequence[str] = ()
    indirect: bool = False
    percent: float = 0
    of: str = "datasets"
    may_match_nothing: bool = False


class Violation(NamedTuple):
    dataset: str | None
    column: str | None
    message: str
    path: Sequence[str]
    facts: frozenset[Hashable]  # what it consists of. SQL that adds to these makes it a new one


class Finding(NamedTuple):
    summary: str
    violations: list[Violation]


@dataclass
class Scene:
    """One state of the store, with what several rules need of it."""

    store: Store
    sensitivity: Sensitivity
    tags: Sequence[str]  # that rules name
    lost: Collection[Subject] = ()  # columns that proposed SQL drops
    earlier: "Scene | None" = None  # before that SQL
    _traces: dict[str, dict[Subject, Copy]] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        return self.store.catalogue.names()

    @cached_property
    def vanished(self) -> set[str]:
        return self.store.derivations.vanished()

    @cached_property
    def _lost_before(self) -> set[tuple[str, str]]:
        return self.store.former().lost_columns()

    @cached_property
    def steps(self) -> list[Step]:
        return sorted(step for step in self.store.catalogue.all_steps() if step.near != step.far)

    @cached_property
    def spread(self) -> Spread:
        return Spread(self.store)

    @cached_property
    def marks(self) -> Marks:
        return marks(self.store, self.sensitivity, self.tags)

    def trace(self, tag: str) -> dict[Subject, Copy]:
        if tag not in self._traces:
            found = trace(self.store, self.spread, tag, self.marks.reasons[tag])
            origins = [at for at, copy in found.items() if copy.parent is None]
            # A marked copy that the SQL cuts off from its origin holds no more than it did.
            was = self.traced_earlier(tag)
            forms = {at: was[at].form for at in origins if at in was and was[at].form}
            self._traces[tag] = walk(self.spread, tag, origins, forms) if forms else found
        return self._traces[tag]

    def traced_earlier(self, tag: str) -> dict[Subject, Copy]:
        return self.earlier.trace(tag) if self.earlier and tag in self.earlier.marks.reasons else {}

    def exists(self, at: Subject) -> bool:
        return at.dataset not in self.vanished and at not in self.lost and at not in self._lost_before

    def chosen(self, patterns: Sequence[str]) -> set[str]:
        """The datasets that match, without those that were dropped."""
        wanted = Datasets(patterns)
        return {name for name in self.names if name not in self.vanished and name in wanted}
