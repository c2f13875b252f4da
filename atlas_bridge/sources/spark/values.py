"""What is known of a column, and of a node's rows, while a plan is being resolved."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from atlas_bridge.model.graph import EdgeKind
from atlas_bridge.model.problems import Problem
from atlas_bridge.sql.effects import compose

MAX_TEXT = 300


class Outer(NamedTuple):
    """Stands, in a subquery, for a column of the query around it."""

    attribute: str


class Use(NamedTuple):
    """A problem stands where a dataset would, so that it is reported only if it reaches what is written."""

    dataset: str | Outer | Problem
    column: str
    kind: EdgeKind


Uses = frozenset[Use]
NOTHING: Uses = frozenset()


class Value(NamedTuple):
    uses: Uses = NOTHING
    text: str = "?"  # how it is computed, without literals
    members: "tuple[Value, ...]" = ()  # of a struct that the plan built, or of those in an array

    def through(self, kind: EdgeKind) -> "Value":
        return Value(through(kind, self.uses), self.text, tuple(member.through(kind) for member in self.members))


class Rows(NamedTuple):
    values: tuple[Value, ...] = ()  # by position
    inputs: frozenset[str] = frozenset()
    indirect: Uses = NOTHING


Scope = Mapping[str, Value]  # by attribute


def through(kind: EdgeKind, uses: Uses) -> Uses:
    if kind is EdgeKind.IDENTITY:
        return uses
    return frozenset(Use(dataset, column, compose(kind, inner)) for dataset, column, inner in uses)


def uses_of(values: Iterable[Value], kind: EdgeKind = EdgeKind.IDENTITY) -> Uses:
    return through(kind, NOTHING.union(*(value.uses for value in values)))


def stored(datasets: Iterable[str], column: str) -> Value:
    return Value(frozenset(Use(dataset, column, EdgeKind.IDENTITY) for dataset in datasets), column)


def doubt(code: str, message: str) -> Uses:
    return frozenset({Use(Problem(code, message), "", EdgeKind.IDENTITY)})


def either(values: Iterable[Value]) -> Value:
    """A column that takes its value from any of these."""
    used = [value for value in values if value.uses]
    alike = len({len(value.members) for value in used}) == 1
    members = map(either, zip(*(value.members for value in used), strict=True)) if alike else ()
    texts = list(dict.fromkeys(value.text for value in used))
    if any("(" in text for text in texts):  # one branch's hash must not speak for the others
        texts = [cut(" | ".join(texts))]
    return Value(uses_of(used), texts[0] if texts else "?", tuple(members))


def cut(text: str) -> str:
    return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 3] + "..."


def joined(parts: Iterable[Rows], values: Iterable[Value] = (), indirect: Uses = NOTHING) -> Rows:
    parts = list(parts)
    inputs = frozenset[str]().union(*(part.inputs for part in parts))
    return Rows(tuple(values), inputs, indirect.union(*(part.indirect for part in parts)))
