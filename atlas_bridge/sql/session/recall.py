"""The short way for most of a log: a plain read or write, in a session that has nothing to remember."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from atlas_bridge.model.paths import Location
from atlas_bridge.sql.effects import Place, Select, Write
from atlas_bridge.sql.facts import Flow, Flowed, Step
from atlas_bridge.sql.session import dated, limits
from atlas_bridge.sql.session.naming import is_temporary
from atlas_bridge.sql.session.scope import Scope
from atlas_bridge.sql.session.statement import Statement

_Key = tuple[str, str | None, str | None]  # the text's key, and the record's database and schema


class Written(NamedTuple):
    """It holds only while none of the tables may yet turn out to be scaffolding."""

    step: Step  # without its facts
    flows: tuple[Flow, ...]
    places: frozenset[Place]
    dates: dated.Dates | None  # for one that stands for those with other dates


class Recall:
    """There a statement's result depends only on what the log's DDL has said of the tables that it names."""

    def __init__(self, scope: Scope, name: Callable[[Location], str] | None) -> None:
        """`name` tells which paths are one dataset. The flows of a dated load may then hold another day's path."""
        self._scope, self._name = scope, name
        self.reads: dict[_Key, Step] = {}
        self._writes: dict[_Key, Written] = {}
        self._users: defaultdict[str, set[_Key]] = defaultdict(set)  # by table
        self._bytes = 0
        scope.catalog.tables.on_change = self._forget

    def close(self) -> None:
        self._scope.catalog.tables.on_change = None
        self._clear()

    def write(self, key: _Key) -> Written | None:
        if (written := self._writes.get(key)) and not written.dates:
            return written
        general, stamps = dated.undated(key[0])
        written = self._writes.get((general, *key[1:])) if stamps else None
        if not (written and written.dates and self._name and dated.is_trusted(written.dates, stamps)):
            return None
        exchange = dated.exchanger(written.dates.stamps, stamps)
        for place in written.places:
            if isinstance(place, Location) and self._name(place) != self._name(place._replace(url=exchange(place.url))):
                return None
        text = exchange(written.step.text)
        flows = tuple([flow._replace(text=text) for flow in written.flows])
        return Written(written.step._replace(text=text), flows, written.places, None)

    def add(self, key: _Key, statement: Statement, step: Step) -> None:
        """Right after the statement ran alone, without a problem of its session's, and gave this step."""
        written = None if statement.inert else _written(statement, step)
        if not (statement.inert or written):
            return
        names: list[str] = []
        arguments: Any
        for ask, arguments, _ in statement.answers:
            if ask is Scope.table:
                names += self._scope.lasting(*arguments)
            elif ask is not Scope.variable:
                return
        if any(map(is_temporary, names)):
            return
        self._bytes += len(key[0]) + statement.size
        if self._bytes > limits.MAX_CACHE_BYTES // 4:
            self._clear()
        if written:
            key = (dated.undated(key[0])[0], *key[1:]) if written.dates else key
            self._writes[key] = written
        else:
            self.reads[key] = step
        for name in names:
            self._users[name].add(key)

    def _clear(self) -> None:
        self.reads, self._writes, self._users, self._bytes = {}, {}, defaultdict(set), 0

    def _forget(self, table: str) -> None:
        for key in self._users.pop(table, ()):
            self.reads.pop(key, None)
            self._writes.pop(key, None)


def _written(statement: Statement, step: Step) -> Written | None:
    """For a statement that moves rows between lasting tables, and does nothing else."""
    if statement.signs.discards or statement.signs.autocommit is not None or any(statement.temps.values()):
        return None
    for effect in statement.effects:
        if not isinstance(effect, Select | Write) or (isinstance(effect, Write) and is_temporary(effect.target)):
            return None
    flows = tuple([fact.flow for fact in step.facts if isinstance(fact, Flowed)])
    places = frozenset[Place]().union(step.reads, *(flow.rows.inputs | {flow.target} for flow in flows))
    if len(flows) != len(step.facts) or any(flow.text != step.text for flow in flows):
        return None
    # A path mostly has a date in it, so that very statement will hardly come again.
    is_lasting = statement.dates or all(isinstance(place, str) for place in places)
    return Written(step._replace(facts=()), flows, places, statement.dates) if is_lasting else None
