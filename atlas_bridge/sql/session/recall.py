"""The short way for most of a log: a statement that only reads, in a session that has nothing to remember."""

from collections import defaultdict
from typing import Any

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
        self.steps: dict[_Key, Step] = {}
        self._readers: defaultdict[str, set[_Key]] = defaultdict(set)  # by table
        self._bytes = 0
        scope.catalog.tables.on_change = self._forget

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
            self.steps.clear()
            self._readers.clear()
            self._bytes = 0
        self.steps[key] = statement.step
        for name in names:
            self._readers[name].add(key)

    def _forget(self, table: str) -> None:
        for key in self._readers.pop(table, ()):
            self.steps.pop(key, None)
