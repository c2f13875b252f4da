"""The front of the package: log records in, facts out."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, Self

from atlas_bridge.model.graph import digest
from atlas_bridge.model.paths import Location
from atlas_bridge.model.problems import Problem
from atlas_bridge.sql.catalog import Catalog, Replayed
from atlas_bridge.sql.effects import Place, StatementType
from atlas_bridge.sql.facts import Flowed, Step, Ticket
from atlas_bridge.sql.guard import Guard
from atlas_bridge.sql.saving import assign
from atlas_bridge.sql.session.cache import Analyses
from atlas_bridge.sql.session.interpreter import Interpreter, Trace
from atlas_bridge.sql.session.ledger import held_writes
from atlas_bridge.sql.session.recall import Recall
from atlas_bridge.sql.session.registry import ANONYMOUS, Registry
from atlas_bridge.sql.session.scope import Scope
from atlas_bridge.sql.session.state import Defaults, Session, Temp
from atlas_bridge.sql.text.digits import Keyed, Keyer

_TELLING = (  # least first
    StatementType.OTHER,
    StatementType.SELECT,
    StatementType.DDL,
    StatementType.DML,
    StatementType.UNLOAD,
    StatementType.COPY,
)


class News(NamedTuple):
    """What a scout is told before a stretch of the log."""

    tables: Mapping[str, Replayed | None]  # that changed; None for one that is forgotten
    sessions: Mapping[str, Session]


class Replayer:
    """Replays one log, record by record.

    `database` and `schema` are spelled, and apply where nothing else says. With `path_name`, a flow may hold
    another path of the same name than its statement had.
    """

    def __init__(
        self,
        dialect: str,
        catalog: Catalog,
        *,
        database: str | None = None,
        schema: str | None = None,
        keep_literals: bool = False,
        saved: Mapping[str, str] = {},
        registry: Registry | None = None,
        guard: Guard | None = None,
        trace: Trace | None = None,
        path_name: Callable[[Location], str] | None = None,
    ) -> None:
        self.registry = registry or Registry(saved)
        fallback = Defaults(database, (schema,) if schema else ())
        self.scope = Scope(dialect, catalog, self.registry.shared, fallback, stages_as_written=trace is not None)
        self._guard = guard or Guard()
        self.analyses = Analyses(self._guard, self.scope, brief=trace is None)  # only a trace shows a read's columns
        self._interpreter = Interpreter(self.scope, self.analyses, self.registry, keep_literals, trace)
        self._recall = Recall(self.scope, path_name)
        self._trace = trace
        self.keyed = Keyer(dialect).keyed

    def __enter__(self) -> Self:
        self._guard.__enter__()
        return self

    def __exit__(self, *error: object) -> None:
        self._guard.__exit__(*error)
        self._recall.close()

    def recall(
        self, statements: Keyed, session: str | None, database: str | None, schema: str | None, time: int | None
    ) -> Step | None:
        """What `run` would give for a read that did not fail, if that is known without running it."""
        if len(statements) != 1 or (session or ANONYMOUS) in self.registry.sessions:
            return None
        step = self._recall.reads.get((statements[0][1], database, schema))
        if step and time is not None:
            self.registry.tick(time)
        return step

    def run(
        self,
        statements: Keyed,
        *,
        session: str | None,
        database: str | None,
        schema: str | None,
        time: int | None,
        ticket: Ticket,
        failed: bool = False,
    ) -> Step:
        """Replay a statement or a script. `database` and `schema` are the record's own, and `time` is in ms."""
        scope, key = self.scope, session or ANONYMOUS
        state = self.registry.open(key, time)
        is_plain = len(statements) == 1 and not failed and key not in self.registry.sessions
        if is_plain and (recalled := self._recall_write(statements[0][1], database, schema, ticket)):
            return recalled
        scope.enter(key, state, Defaults(database, (schema,) if schema else ()), time, ticket)
        steps = [self._interpreter.run(sql, text_key, failed=failed) for sql, text_key in statements]
        is_plain = is_plain and not (state.has_state() or scope.problems or self._trace)
        if key == ANONYMOUS:
            self._interpreter.ledger.commit()
            if self._trace:
                self._call_uncalled(self._trace)
            state.defaults, state.overruled, state.autocommit = Defaults(), None, True
        self.registry.close(key, state, time)
        last = self._interpreter.last
        step = self._finish(steps, failed)
        if is_plain and last and steps[0] is last.step:
            self._recall.add((statements[0][1], database, schema), last, step)
        return step

    def news(self, sessions: Iterable[str | None], told: dict[str, Replayed]) -> News:
        """For a scout that was told of these tables before. `told` is brought up to date."""
        tables, open_ = self.scope.catalog.tables, self.registry.sessions
        changed: dict[str, Replayed | None] = dict.fromkeys(told.keys() - tables.keys())
        changed |= {name: table for name, table in tables.items() if told.get(name) is not table}
        for name, table in changed.items():
            assign(told, name, table)
        return News(
            changed, {key: open_[key] for key in {session or ANONYMOUS for session in sessions} if key in open_}
        )

    def hear(self, news: News) -> None:
        for name, table in news.tables.items():
            assign(self.scope.catalog.tables, name, table)
        self.registry.sessions.reset(news.sessions)

    def rewind(self, session: str | None, time: int | None) -> None:
        """Say that a log is replayed again, so that a session does not start in the state that it ended in."""
        self.registry.rewind(session or ANONYMOUS, time)

    def waiting(self) -> int:
        """How many writes are held in open transactions."""
        return sum(map(held_writes, self.registry.sessions.values()))

    def expire(self) -> list[Problem]:
        """Drop the sessions that are idle in log time, and report the transactions lost since the last call."""
        return self.registry.expire()

    def changes(self) -> dict[str, str | None]:
        """JSON texts by key, changed since the last call. None deletes. They come back as `saved`."""
        return self.registry.changes()

    def temps(self) -> dict[str, Temp]:
        """The temporary tables that the last record's session can see."""
        return self.scope.shared | self.scope.session.temps

    def _recall_write(self, key: str, database: str | None, schema: str | None, ticket: Ticket) -> Step | None:
        written = self._recall.write((key, database, schema))
        if written is None or not self.registry.recent.keys().isdisjoint(written.places):
            return None
        type_, shape, text, _, reads, problems, changes = written.step
        return Step(
            type_, shape, text, tuple([Flowed(flow, ticket) for flow in written.flows]), reads, problems, changes
        )

    def _call_uncalled(self, trace: Trace) -> None:
        while trace.uncalled:
            self._interpreter.call(trace.uncalled.popitem()[1])
            self._interpreter.ledger.commit()

    def _finish(self, steps: list[Step], failed: bool) -> Step:
        interpreter = self._interpreter
        facts, nested, problems = interpreter.ledger.facts, interpreter.nested, self.scope.problems
        step = steps[0] if len(steps) == 1 and not nested else _combine(steps, nested)
        if not (facts or nested or (problems and not failed)):
            return step
        interpreter.ledger.facts, interpreter.nested = [], []
        every_problem = tuple(dict.fromkeys((*step.problems, *problems))) if not failed else ()
        return Step(step.type, step.shape, step.text, tuple(facts), step.reads, every_problem, step.changes)


def _combine(steps: list[Step], nested: list[Step]) -> Step:
    reads: dict[Place, frozenset[str]] = {}
    for step in steps + nested:
        for place, columns in step.reads.items():
            reads[place] = reads.get(place, frozenset()) | columns
    return Step(
        type=max((step.type for step in steps + nested), key=_TELLING.index, default=StatementType.OTHER),
        shape=steps[0].shape if len(steps) == 1 else digest(*(step.shape for step in steps)),
        text=";\n".join(step.text for step in steps),
        facts=(),
        reads=reads,
        problems=tuple(dict.fromkeys(problem for step in steps + nested for problem in step.problems)),
        changes=tuple(sorted({change for step in steps + nested for change in step.changes})),
    )
