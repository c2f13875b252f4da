"""The short way for most of a log: a statement that only reads, in a session that has nothing to remember."""

from typing import Any

from atlas_bridge.sql.catalog import Replayed
from atlas_bridge.sql.facts import Step
from atlas_bridge.sql.session import limits
from atlas_bridge.sql.session.naming import is_temporary
from atlas_bridge.sql.session.scope import Scope
from atlas_bridge.sql.session.statement import Statement

_Key = tuple[str, str | None, str | None]  # the text's key, and the record's database and schema


class Recall:
    """There a statement's result depends only on what the log's DDL has said of the tables that it names."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._tables = scope.catalog.tables
        self._steps: dict[_Key, tuple[Step, tuple[tuple[str, Replayed | None], ...]]] = {}
        self._bytes = 0

    def find(self, key: _Key) -> Step | None:
        found = self._steps.get(key)
        if found is None:
            return None
        for name, replayed in found[1]:
            if self._tables.get(name) is not replayed:
                return None
        return found[0]

    def add(self, key: _Key, statement: Statement) -> None:
        """Right after the statement ran."""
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
            self._steps, self._bytes = {}, 0
        self._steps[key] = statement.step, tuple([(name, self._tables.get(name)) for name in names])
