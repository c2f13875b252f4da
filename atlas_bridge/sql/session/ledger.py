"""Transactions: facts wait for COMMIT, and changes to what is known can be taken back."""

from typing import Any, Literal

from atlas_bridge.sql.effects import Place, Transaction
from atlas_bridge.sql.facts import Cleared, Fact, Flowed, Undone
from atlas_bridge.sql.saving import assign
from atlas_bridge.sql.session import limits
from atlas_bridge.sql.session.scope import Scope
from atlas_bridge.sql.session.state import Level, OpenTransaction, Recent, Session

Store = Literal["temp", "shared", "recent", "table", "procedure"]

DDL_COMMITS = frozenset({"mysql", "singlestore", "oracle", "snowflake"})
_ERRORS_ABORT = frozenset({"postgres", "redshift"})
_BEGIN_COMMITS = frozenset({"mysql", "singlestore"})
_BEGIN_NESTS = frozenset({"tsql", "fabric"})


def held_writes(session: Session) -> int:
    transaction = session.transaction
    if transaction is None or transaction.implicit:
        return 0
    return sum(isinstance(fact, Flowed) for level in transaction.levels for fact in level.facts)


class Ledger:
    """Every fact and every change of state passes through here."""

    def __init__(self, scope: Scope, recent: dict[str, Recent]) -> None:
        self.facts: list[Fact] = []  # released by the current record
        self._scope = scope
        self._stores: dict[str, dict[str, Any]] = {
            "shared": scope.shared,
            "recent": recent,
            "table": scope.catalog.tables,
            "procedure": scope.catalog.procedures,
        }

    def put(self, store: Store, key: str, value: object) -> None:
        """Set a key, or delete it when the value is None."""
        values = self._store(store)
        if transaction := self._scope.session.transaction:
            undo = transaction.levels[-1].undo
            if undo.setdefault((store, key), values.get(key)) is value:
                del undo[store, key]
        assign(values, key, value)

    def emit(self, fact: Fact) -> None:
        transaction = self._scope.session.transaction
        if transaction is None or transaction.implicit:
            self.facts.append(fact)
        if transaction:
            held = transaction.levels[-1].facts
            if len(held) >= limits.MAX_HELD and len(held) % limits.MAX_HELD == 0:
                held[:] = _without_repeats(held)
            held.append(fact)

    def retract(self, flowed: Flowed) -> None:
        """Take a flow back. One that has not left yet simply never does."""
        transaction = self._scope.session.transaction
        pending = transaction.levels[-1].facts if transaction and not transaction.implicit else self.facts
        if flowed in pending:
            pending.remove(flowed)
        elif isinstance(flowed.flow.target, str):
            self.emit(Undone(flowed.flow.target, flowed.ticket, flowed.flow))

    def apply(self, effect: Transaction) -> None:
        match effect.action:
            case "begin":
                self.begin()
            case "commit" if (transaction := self._scope.session.transaction) and transaction.nesting:
                transaction.nesting -= 1
            case "commit":
                self.commit()
            case "rollback":
                self._rollback(effect.savepoint)
            case "savepoint":
                self._savepoint(effect.savepoint)
            case "release" if index := self._level(effect.savepoint):
                self._merge(index, None)

    def begin(self) -> None:
        session, dialect = self._scope.session, self._scope.dialect
        if transaction := session.transaction:
            if not (transaction.aborted or transaction.implicit or dialect in _BEGIN_COMMITS):
                transaction.nesting += dialect in _BEGIN_NESTS
                return
            self.commit()
        session.transaction = OpenTransaction([Level(None, session.defaults)])

    def before_write(self) -> None:
        """Without autocommit a write opens a transaction, which clients mostly commit without a statement."""
        session = self._scope.session
        if session.transaction is None and (self._scope.dialect == "oracle" or not session.autocommit):
            session.transaction = OpenTransaction([Level(None, session.defaults)], implicit=True)

    def set_autocommit(self, on: bool) -> None:
        session = self._scope.session
        if on and not session.autocommit:
            self.commit()
        session.autocommit = on

    def commit(self) -> None:
        transaction = self._scope.session.transaction
        if transaction is None:
            return
        if transaction.aborted:
            self._undo(transaction, 0)
        elif not transaction.implicit:
            self.facts += (fact for level in transaction.levels for fact in level.facts)
        self._end()

    def fail(self, *, ending: bool) -> None:
        """A statement failed. `ending` says that it was the COMMIT."""
        if transaction := self._scope.session.transaction:
            if ending:
                self._rollback(None)
            elif self._scope.dialect in _ERRORS_ABORT:
                transaction.aborted = True

    def _rollback(self, savepoint: str | None) -> None:
        transaction = self._scope.session.transaction
        if transaction is None:
            return
        index = self._level(savepoint)
        self._undo(transaction, index)
        # T-SQL's ROLLBACK may name the transaction itself.
        if index or (savepoint and self._scope.dialect not in _BEGIN_NESTS):
            transaction.levels[index:] = [Level(savepoint if index else None, self._scope.session.defaults)]
            transaction.aborted = False
            self._scope.settle()
        else:
            self._end()

    def _savepoint(self, name: str | None) -> None:
        self.before_write()
        session = self._scope.session
        if transaction := session.transaction:
            transaction.levels.append(Level(name, session.defaults))
            if len(transaction.levels) > limits.MAX_NAMED:
                self._merge(1, 2)

    def _level(self, savepoint: str | None) -> int:
        """The index of the newest savepoint of this name, or 0."""
        transaction = self._scope.session.transaction
        levels = transaction.levels if transaction and savepoint else []
        return max((index for index, level in enumerate(levels) if level.savepoint == savepoint), default=0)

    def _merge(self, start: int, stop: int | None) -> None:
        transaction = self._scope.session.transaction
        assert transaction
        outer = transaction.levels[start - 1]
        for level in transaction.levels[start:stop]:
            outer.facts += level.facts
            for key, value in level.undo.items():
                outer.undo.setdefault(key, value)
        if len(outer.facts) > 2 * limits.MAX_HELD:
            outer.facts = _without_repeats(outer.facts)
        del transaction.levels[start:stop]

    def _undo(self, transaction: OpenTransaction, index: int) -> None:
        for level in reversed(transaction.levels[index:]):
            for (store, key), value in level.undo.items():
                assign(self._store(store), key, value)
            if transaction.implicit:
                self._take_back(level.facts)
        if self._scope.dialect in _ERRORS_ABORT:  # there, SET is part of the transaction
            self._scope.session.defaults = transaction.levels[index].defaults

    def _take_back(self, facts: list[Fact]) -> None:
        for fact in facts:
            if fact in self.facts:
                self.facts.remove(fact)
            elif isinstance(fact, Flowed) and isinstance(fact.flow.target, str):
                self.facts.append(Undone(fact.flow.target, fact.ticket, fact.flow))

    def _end(self) -> None:
        self._scope.session.transaction = None
        self._scope.settle()

    def _store(self, store: str) -> dict[str, Any]:
        return self._scope.session.temps if store == "temp" else self._stores[store]


def _without_repeats(facts: list[Fact]) -> list[Fact]:
    """The last of each kind, in order."""
    last: dict[Fact | tuple[Place, str, frozenset[Place]], Fact] = {}
    for fact in facts:
        key = (fact.flow.target, fact.flow.shape, fact.flow.rows.inputs) if isinstance(fact, Flowed) else fact
        key = Cleared(fact.table, fact.operation, ()) if isinstance(fact, Cleared) else key
        last.pop(key, None)
        last[key] = fact
    return list(last.values())
