"""Analyses of statements that were seen before. One is valid while its questions still get the same answers."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple, TypeVar

from atlas_bridge.model.paths import Location
from atlas_bridge.sql.effects import Create, Parts, Place, Table
from atlas_bridge.sql.guard import Guard
from atlas_bridge.sql.session import dated, limits
from atlas_bridge.sql.session.naming import is_temporary, without_run_names
from atlas_bridge.sql.session.scope import Scope
from atlas_bridge.sql.session.signs import read_signs
from atlas_bridge.sql.session.state import Defaults, Text
from atlas_bridge.sql.session.statement import MAX_VARIANTS, Statement
from atlas_bridge.sql.spelling import as_listed, respelled
from atlas_bridge.sql.text import cache_key, redact, shape

T = TypeVar("T")
_Key = tuple[str, Defaults]
Found = tuple[_Key, Statement]
_MAX_MODELS = 2_000


class _Model(NamedTuple):
    """A statement that stands for those that differ from it only in their dates."""

    statement: Statement
    dates: dated.Dates

    def redated(self, stamps: dated.Stamps) -> Statement:
        old, exchange = self.statement, dated.exchanger(self.dates.stamps, stamps)
        analysis = old.analysis._replace(effects=tuple([dated.redated(effect, exchange) for effect in old.effects]))
        text = Text(old.text.shape, exchange(old.text.sql))
        return Statement(analysis, text, old.signs, old.answers, self.dates._replace(stamps=stamps))


class Analyses:
    """A cache with the least recently used texts first to go."""

    def __init__(self, guard: Guard, scope: Scope, *, brief: bool) -> None:
        self._guard, self._scope, self._brief = guard, scope, brief
        self._entries: OrderedDict[_Key, list[Statement]] = OrderedDict()
        self._models: dict[_Key, _Model] = {}
        self._bytes = 0
        self.made: list[Found] | None = None  # if a list, it collects what had to be parsed

    def get(self, sql: str, text_key: str | None = None) -> Statement:
        scope = self._scope
        key = (text_key or cache_key(sql, scope.dialect), scope.defaults)
        for statement in self._entries.get(key, ()):
            if self._holds(statement):
                self._entries.move_to_end(key)
                return statement
        general, stamps = dated.undated(key[0])
        model = self._models.get((general, key[1])) if stamps else None
        if model and not self._holds(model.statement):
            model = None
        if model and dated.is_trusted(model.dates, stamps):
            return model.redated(stamps)  # not kept, as its dates will hardly come again
        statement = self._analyse(sql)
        if stamps:
            self._learn((general, key[1]), model, statement, stamps)
        if self.made is not None:
            self.made.append((key, statement))
        self._keep(key, statement)
        return statement

    def receive(self, found: Iterable[Found]) -> None:
        """Take what another process has parsed."""
        for key, statement in found:
            general, stamps = dated.undated(key[0])
            if stamps:
                self._learn((general, key[1]), self._models.get((general, key[1])), statement, stamps)
            self._keep(key, statement)

    def _keep(self, key: _Key, statement: Statement) -> None:
        if _size(key, statement) > limits.MAX_CACHE_BYTES // 16:
            return
        variants = self._entries.setdefault(key, [])
        self._entries.move_to_end(key)
        variants.insert(0, statement)
        self._bytes += _size(key, statement) - (_size(key, variants.pop()) if len(variants) > MAX_VARIANTS else 0)
        while len(self._entries) > limits.MAX_CACHE_ENTRIES or self._bytes > limits.MAX_CACHE_BYTES:
            key, variants = self._entries.popitem(last=False)
            self._bytes -= sum(_size(key, variant) for variant in variants)

    def _holds(self, statement: Statement) -> bool:
        scope = self._scope
        reported = len(scope.problems)
        for ask, arguments, answer in statement.answers:
            if ask(scope, *arguments) != answer:
                del scope.problems[reported:]
                return False
        return True

    def _learn(self, key: _Key, model: _Model | None, parsed: Statement, stamps: dated.Stamps) -> None:
        trusted: frozenset[int] = frozenset()
        if model:
            guess = model.redated(stamps)
            if all(getattr(guess, part) == getattr(parsed, part) for part in ("analysis", "text", "signs", "answers")):
                trusted = model.dates.trusted | dated.differing(model.dates.stamps, stamps)
        if len(self._models) >= _MAX_MODELS:
            del self._models[next(iter(self._models))]
        self._models[key] = _Model(parsed, dated.Dates(stamps, trusted))

    def _analyse(self, sql: str) -> Statement:
        dialect = self._scope.dialect
        recorder = _Recorder(self._scope, sql)
        analysis = self._guard.analyse(sql, recorder, self._brief)
        if recorder.listed:
            analysis = analysis._replace(effects=tuple(as_listed(e, recorder.listed) for e in analysis.effects))
        redacted = redact(sql, dialect)
        tables = (answer.name for answer in recorder.answers.values() if isinstance(answer, Table))
        text = Text(shape(without_run_names(redacted, filter(is_temporary, tables)), dialect), redacted)
        fills_temp = any(isinstance(effect, Create) and is_temporary(effect.table) for effect in analysis.effects)
        answers = tuple((question[0], question[1:], answer) for question, answer in recorder.answers.items())
        return Statement(analysis, text, read_signs(sql, redacted, dialect, fills_temp=fills_temp), answers)


def _size(key: _Key, statement: Statement) -> int:
    return len(key[0]) + statement.size


class _Recorder:
    """An `Env` that notes what it was asked."""

    def __init__(self, scope: Scope, sql: str) -> None:
        self.dialect = scope.dialect
        self.answers: dict[tuple[Any, ...], Any] = {}
        self.listed: dict[Place, dict[str, str]] = {}
        self._scope, self._sql = scope, sql

    def table(self, parts: Parts) -> Table:
        table = self._ask(Scope.table, parts)
        if table.exact or table.columns is None:
            return table
        columns = respelled(table.columns, self._sql, self.dialect)
        if columns != table.columns:
            self.listed[table.name] = {new.name: old.name for new, old in zip(columns, table.columns, strict=True)}
        return table._replace(columns=columns)

    def new_table(self, parts: Parts, temporary: bool = False) -> Table:
        return self._ask(Scope.new_table, parts, temporary)

    def stage(self, parts: Parts) -> Location:
        return self._ask(Scope.stage, parts)

    def variable(self, name: str) -> str | None:
        return self._ask(Scope.variable, name)

    def _ask(self, ask: Callable[..., T], *arguments: Hashable) -> T:
        answer = self.answers[ask, *arguments] = ask(self._scope, *arguments)
        return answer
