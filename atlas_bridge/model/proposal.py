"""What SQL that has not run yet would do. Names are graph names, and `where` is "file:line"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from atlas_bridge.model.problems import Problem
from atlas_bridge.model.records import Record, Statement


def verb_of(text: str) -> str:
    return "".join(text.lower().split(maxsplit=1)[:1])


class Loss(NamedTuple):
    """A table or a column that is no longer there under its name when the SQL has run."""

    dataset: str
    column: str | None
    where: str
    position: int  # of the statement, among all
    new_name: str | None = None


class Proposed(NamedTuple):
    """One statement."""

    where: str
    reads: Mapping[str, frozenset[str]]  # dataset -> columns
    statements: tuple[Statement, ...]  # its lineage
    verb: str  # its first word
    changes: frozenset[tuple[str, str]]  # dataset, and a column or "": what it writes or tests unseen by lineage


@dataclass
class Proposal:
    records: list[Record] = field(default_factory=list)
    steps: list[Proposed] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    rebuilt: dict[str, int] = field(default_factory=dict)  # tables and views that get a new definition, and when
    problems: list[Problem] = field(default_factory=list)  # an error if a statement's effect is not known
