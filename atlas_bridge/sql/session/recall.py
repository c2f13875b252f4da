"""The short way for most of a log: a plain read or write, in a session that has nothing to remember."""

from collections import defaultdict
from typing import Any, NamedTuple

from atlas_bridge.sql.effects import Place, Select, Write
from atlas_bridge.sql.facts import Flow, Flowed, Step
from atlas_bridge.sql.session import limits
from atlas_bridge.sql.session.naming import is_temporary
from atlas_bridge.sql.session.scope import Scope
from atlas_bridge.sql.session.statement import Statement

_Key = tuple[str, str | None, str | None]  # the text's key, and the record's database and schema


class Written(NamedTuple):
    """It holds only while none of the tables may yet turn out to be scaffolding."""

    step: Step  # without its facts
    flows: tuple[Flow, ...]
    tables: frozenset[Place]


class Recall:
    """There a statement's result depends only on what the log's DDL has said of the tables that it names."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.reads: dict[_Key, Step] = {}
        self.writes: dict[_Key, Written] = {}
        self._users: defaultdict[str, set[_Key]] = defaultdict(set)  # by table
        self._bytes = 0
        scope.catalog.tables.on_change = self._forget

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
            self.reads, self.writes, self._users, self._bytes = {}, {}, defaultdict(set), 0
        if written:
            self.writes[key] = written
        else:
            self.reads[key] = step
        for name in names:
            self._users[name].add(key)

    def _forget(self, table: str) -> None:
        for key in self._users.pop(table, ()):
            self.reads.pop(key, None)
            self.writes.pop(key, None)


def _written(statement: Statement, step: Step) -> Written | None:
    """For a statement that moves rows between lasting tables, and does nothing else."""
    if statement.signs.discards or statement.signs.autocommit is not None or any(statement.temps.values()):
        return None
    for effect in statement.effects:
        if not isinstance(effect, Select | Write) or (isinstance(effect, Write) and is_temporary(effect.target)):
            return None
    flows = tuple([fact.flow for fact in step.facts if isinstance(fact, Flowed)])
    tables = frozenset[Place]().union(*(flow.rows.inputs | {flow.target} for flow in flows))
    # Paths are dated, so such a statement will hardly come again.
    is_plain = len(flows) == len(step.facts) and all(isinstance(table, str) for table in tables)
    return Written(step._replace(facts=()), flows, tables) if is_plain else None
