"""An analysis, with all that can be worked out from it once."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from atlas_bridge.model.problems import Problem
from atlas_bridge.sql.effects import Analysis, Create, Effect, Place, Relation, Select, Write
from atlas_bridge.sql.facts import Change, Flow, Step
from atlas_bridge.sql.session.dated import Dates
from atlas_bridge.sql.session.folding import places_of, sources_of
from atlas_bridge.sql.session.naming import SHARED, TEMP, is_temporary
from atlas_bridge.sql.session.signs import Signs
from atlas_bridge.sql.session.state import Contents, Text

MAX_VARIANTS = 8  # analyses of one text, and foldings of one analysis
_BYTES_PER_SOURCE = 300

Answers = tuple[tuple[Callable[..., Any], tuple[Hashable, ...], object], ...]  # a method of Scope, arguments, result


class Folded(NamedTuple):
    contents: Contents
    flow: Flow | None
    problems: tuple[Problem, ...]


class Statement:
    """It is valid for as long as its questions get the same answers, in whichever process it was made."""

    __slots__ = (
        "analysis",
        "answers",
        "dates",
        "effects",
        "foldings",
        "inert",
        "signs",
        "size",
        "step",
        "temps",
        "text",
    )

    def __init__(
        self, analysis: Analysis, text: Text, signs: Signs, answers: Answers, dates: Dates | None = None
    ) -> None:
        self.dates = dates  # if it was made from one that has others
        self.analysis, self.effects = analysis, analysis.effects
        self.text, self.signs, self.answers = text, signs, answers
        relations = {i: effect.rows for i, effect in enumerate(self.effects) if isinstance(effect, Select | Write)}
        self.temps = {i: tuple(sorted(filter(is_temporary, places_of(rows)))) for i, rows in relations.items()}
        self.foldings: dict[Hashable, Folded] = {}
        reads_temps = any(self.temps.values())
        only_reads = all(isinstance(effect, Select) for effect in self.effects) and not reads_temps
        self.inert = only_reads and not signs.discards and signs.autocommit is None
        problems = tuple(map(_readable, analysis.problems))
        changes = tuple(sorted(set(_changes(self.effects))))
        self.step = Step(analysis.type, text.shape, text.sql, (), _reads(list(relations.values())), problems, changes)
        members = sum(len(r.indirect) + sum([1 + len(c.sources) for c in r.columns]) for r in relations.values())
        # Roughly the bytes that it holds, foldings included.
        self.size = 2000 + (1 + MAX_VARIANTS * reads_temps) * (2 * len(text.sql) + _BYTES_PER_SOURCE * members)

    def __getstate__(self) -> tuple[None, dict[str, object]]:
        """Foldings are quicker to make again than to send."""
        return None, {name: getattr(self, name) for name in self.__slots__} | {"foldings": {}}


def _reads(relations: list[Relation]) -> dict[Place, frozenset[str]]:
    columns: dict[Place, set[str]] = {place: set() for rows in relations for place in rows.inputs}
    for rows in relations:
        for source in sources_of(rows):
            if source.place in columns:
                columns[source.place].add(source.column)
    return {place: frozenset(names) for place, names in columns.items() if not is_temporary(place)}


def _changes(effects: tuple[Effect, ...]) -> Iterator[Change]:
    for effect in () if any(isinstance(one, Create) for one in effects) else effects:
        if isinstance(effect, Write) and isinstance(table := effect.target, str) and not is_temporary(table):
            rows = effect.rows
            if table not in rows.inputs:
                yield from (Change(table, use.column, True) for use in rows.indirect if use.place == table)
            if not rows.inputs:
                named = (column.name for column in rows.columns if not rows.assumed)
                yield from (Change(table, name, False) for name in ("", *named))


def _readable(problem: Problem) -> Problem:
    return replace(problem, message=problem.message.replace(TEMP, "").replace(SHARED, ""))
