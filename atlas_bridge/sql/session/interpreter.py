"""Carries out the effects of statements, in order."""

from dataclasses import dataclass, field

from atlas_bridge.model.identifiers import split_spelled
from atlas_bridge.sql import effects
from atlas_bridge.sql.catalog import KnownTable, Stage
from atlas_bridge.sql.effects import Effect, Relation, StatementType
from atlas_bridge.sql.facts import Flowed, Step
from atlas_bridge.sql.saving import assign
from atlas_bridge.sql.session import limits
from atlas_bridge.sql.session.cache import Analyses
from atlas_bridge.sql.session.folding import flow_of, fold
from atlas_bridge.sql.session.ledger import DDL_COMMITS, Ledger
from atlas_bridge.sql.session.naming import TEMP, is_temporary, visible
from atlas_bridge.sql.session.registry import Registry
from atlas_bridge.sql.session.renames import Renames
from atlas_bridge.sql.session.routines import Routines
from atlas_bridge.sql.session.scaffolding import Scaffolding
from atlas_bridge.sql.session.scope import Scope
from atlas_bridge.sql.session.signs import Signs
from atlas_bridge.sql.session.state import Contents, Defaults, Text
from atlas_bridge.sql.session.statement import MAX_VARIANTS, Folded, Statement
from atlas_bridge.sql.session.tables import Tables
from atlas_bridge.sql.session.temps import Temps
from atlas_bridge.sql.text import redact

# Here a procedure's names are read in its own schema, not in its caller's.
_OWN_SCHEMA: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("snowflake", "mysql", "singlestore", "oracle"), ()),
    **dict.fromkeys(("tsql", "fabric"), ("dbo",)),  # which is searched next
}


@dataclass
class Trace:
    """What explain() shows and the graph leaves out. With one, a write that has no inputs is a flow too."""

    selects: list[Relation] = field(default_factory=list)
    read: set[str] = field(default_factory=set)  # temporary tables
    uncalled: dict[str, effects.Call] = field(default_factory=dict)


_EMPTY = Contents(steps=(Text("", ""),))


class Interpreter:
    def __init__(
        self, scope: Scope, analyses: Analyses, registry: Registry, keep_literals: bool, trace: Trace | None
    ) -> None:
        self._scope, self._analyses, self._keep_literals, self._trace = scope, analyses, keep_literals, trace
        self.ledger = Ledger(scope, registry.recent)
        self.nested: list[Step] = []  # of the statements that the current record's blocks and calls ran
        self._temps = Temps(scope, self.ledger)
        self._tables = Tables(scope, self.ledger, registry, keep_constants=trace is not None)
        self._scaffolding = Scaffolding(scope, self._temps, self._tables, trace.selects if trace else [])
        self._renames = Renames(scope, self._temps, self._tables, self._scaffolding)
        self._routines = Routines(scope, self.ledger)
        self._calls: list[str | None] = []
        self.last: Statement | None = None

    def run(self, sql: str, key: str | None = None, *, failed: bool = False) -> Step:
        """Run one statement. Its facts go to the ledger, and the problems of running it to the scope."""
        statement = self.last = self._analyses.get(sql, key)
        step, text = statement.step, statement.text
        if self._keep_literals:
            text = Text(text.shape, redact(sql, self._scope.dialect, keep_literals=True))
            step = step._replace(text=text.sql)
        if failed:
            self.ledger.fail(ending=statement.effects[:1] == (effects.Transaction("commit"),))
            return step._replace(reads={}, problems=(), changes=())
        if self._scope.session.transaction and self._commits(statement):
            self.ledger.commit()
        if not statement.inert or self._trace:
            self._carry_out(statement, text)
        return step

    def call(self, effect: effects.Call) -> None:
        scope, name = self._scope, self._routines.name(effect)
        procedure = self._routines.find(effect)
        if self._trace:
            self._trace.uncalled.pop(name, None)
        if procedure is None or name in self._calls:  # a second round of a recursion adds no lineage
            return
        outer, home = scope.home, procedure.home
        if home and scope.dialect in _OWN_SCHEMA:
            path = tuple(dict.fromkeys((home[-1], *_OWN_SCHEMA[scope.dialect])))
            scope.move_home(Defaults(home[-2] if len(home) > 1 else None, path))
        self._run_nested(procedure.statements, name)
        scope.move_home(outer)

    def _commits(self, statement: Statement) -> bool:
        dialect = self._scope.dialect
        if statement.signs.truncates:
            return dialect == "redshift" or (dialect in DDL_COMMITS and dialect != "snowflake")
        if statement.signs.drops_only_temporary:
            return False
        if dialect not in DDL_COMMITS or statement.step.type is not StatementType.DDL:
            return False
        tables = [effect.table for effect in statement.effects if isinstance(effect, effects.Create | effects.Drop)]
        return not (dialect == "mysql" and tables and all(table.startswith(TEMP) for table in tables))

    def _carry_out(self, statement: Statement, text: Text) -> None:
        signs = statement.signs
        if statement.step.type in (StatementType.DML, StatementType.COPY):
            self.ledger.before_write()
        elif signs.discards:
            self._temps.discard()
        elif signs.autocommit is not None:
            self.ledger.set_autocommit(signs.autocommit)
        # A statement reads its tables as they were before it, though it may replace one of them.
        folded = {
            index: self._fold(statement, index, effect, text)
            for index, effect in enumerate(statement.effects)
            if isinstance(effect, effects.Select | effects.Write)
        }
        skipped: set[effects.Place] = set()
        for index, effect in enumerate(statement.effects):
            match effect:
                case effects.Write() if effect.target not in skipped:
                    self._write(effect, folded[index], text, signs)
                case effects.Select() if self._trace:
                    self._trace.selects.append(folded[index].contents.rows)
                case effects.Create() if effect.if_absent and self._surely_exists(effect.table):
                    skipped.add(effect.table)
                case effects.Create():
                    writes = (other for other in statement.effects if isinstance(other, effects.Write))
                    self._create(effect, signs, filled=any(write.target == effect.table for write in writes))
                case effects.Drop() if signs.drops_only_temporary and not is_temporary(effect.table):
                    pass
                case effects.Drop() | effects.Empty() | effects.Reshape() | effects.Relocate():
                    self._alter(effect, text)
                case effects.Rename() | effects.Swap():
                    self._rename(effect, text)
                case _:
                    self._control(effect, signs)

    def _fold(self, statement: Statement, index: int, effect: effects.Select | effects.Write, text: Text) -> Folded:
        """The effect's rows without temporary tables. The same question gets the very same answer."""
        target = effect.target if isinstance(effect, effects.Write) else None
        tables = {name: self._temps.contents(name) for name in statement.temps[index]}
        if self._trace:
            self._trace.read.update(name for name in tables if name != target)
        key = (index, text, *tables.values())
        folded = statement.foldings.get(key)
        if folded is None:
            own = Contents(effect.rows, (text,), isinstance(effect, effects.Write) and effect.partial)
            contents, problems = fold(own, tables) if tables else (own, ())
            flow = None
            if isinstance(effect, effects.Write) and not is_temporary(effect.target):
                flow = flow_of(effect.operation, effect.target, contents, effect.replaces)
            if len(statement.foldings) >= MAX_VARIANTS * len(statement.effects):
                statement.foldings.clear()
            folded = statement.foldings[key] = Folded(contents, flow, problems)
        self._scope.problems += folded.problems
        return folded

    def _write(self, effect: effects.Write, folded: Folded, text: Text, signs: Signs) -> None:
        # A stored routine's numbers are all 0, so there a LIMIT says nothing.
        only_columns = signs.never_true or (signs.limit_zero and not any(self._calls))
        if is_temporary(effect.target) and not only_columns:
            own = Contents(effect.rows, (text,), effect.partial)
            self._temps.write(effect.target, effect, own, folded.contents, overwrites=signs.updates_every_row)
        elif folded.flow:
            self._tables.flow(Flowed(folded.flow, self._scope.ticket))

    def _surely_exists(self, name: str) -> bool:
        """The catalog cannot tell: it may describe a later day than the log's."""
        return bool(self._scope.temp(name) or self._tables.built(name))

    def _create(self, effect: effects.Create, signs: Signs, *, filled: bool) -> None:
        if not is_temporary(effect.table):
            self._tables.create(effect)
            if not (filled or effect.if_absent or self._trace):  # whatever had this name before is gone
                self._tables.flow(Flowed(flow_of("CREATE", effect.table, _EMPTY, True), self._scope.ticket))
            return
        self._temps.create(effect, signs.on_commit, filled=filled)
        if signs.defines_for_all:
            table = KnownTable(effect.kind, effect.columns, temporary=True, on_commit=signs.on_commit)
            self._tables.record(self._scope.qualified(split_spelled(visible(effect.table)))[0], table)
        if self._trace:
            self._trace.read.discard(effect.table)

    def _alter(self, effect: effects.Drop | effects.Empty | effects.Reshape | effects.Relocate, text: Text) -> None:
        name, temps, tables = effect.table, self._temps, self._tables
        match effect, is_temporary(name):
            case effects.Drop(), True:
                temps.put(name, None)
                if tables.known(visible(name)).temporary:
                    tables.record(visible(name), None)
            case effects.Drop(), False:
                self._scaffolding.drop(name)
            case effects.Empty(), True:
                temps.empty(name)
            case effects.Empty(), False:
                tables.unsettle(name)
                tables.flow(Flowed(flow_of("TRUNCATE", name, Contents(steps=(text,)), True), self._scope.ticket))
            case effects.Reshape() as reshape, True:
                temps.reshape(reshape)
            case effects.Reshape() as reshape, False:
                tables.reshape(reshape)
            case effects.Relocate(location=location), False:
                tables.define(name, tables.known(name)._replace(location=location))

    def _rename(self, effect: effects.Rename | effects.Swap, text: Text) -> None:
        if isinstance(effect, effects.Swap):
            self._renames.swap(effect.first, effect.second, text)
            if self._trace:
                self._trace.read.update((effect.first, effect.second))
            return
        new = self._renames.new_name(effect.old, effect.new)
        self._renames.rename(effect.old, new, text)
        if self._trace and (effect.old in self._trace.read or not is_temporary(effect.old)):
            self._trace.read.add(new)

    def _control(self, effect: Effect, signs: Signs) -> None:
        scope = self._scope
        match effect:
            case effects.Transaction():
                self.ledger.apply(effect)
                if effect.action == "commit":
                    self._temps.after_commit()
            case effects.Use():
                scope.use(effect)
            case effects.SetVariable():
                self._routines.set_variable(effect)
            case effects.CreateStage():
                scope.catalog.stages[scope.qualified(effect.name)[0]] = Stage(effect.location)
            case effects.Script():
                self._run_nested(effect.statements, None)
            case effects.Call():
                self.call(effect)
            case effects.Routine():
                name = self._routines.define(effect, packaged=signs.defines_package)
                if self._trace:
                    call = effects.Call(split_spelled(name), effect.prepared)
                    assign(self._trace.uncalled, name, None if effect.statements is None else call)

    def _run_nested(self, statements: tuple[str, ...], name: str | None) -> None:
        if len(self._calls) >= limits.MAX_CALL_DEPTH:
            self._scope.report("too-deep", f"Blocks and calls are followed only {limits.MAX_CALL_DEPTH} deep.")
            return
        self._calls.append(name)
        for sql in statements:
            if len(self.nested) >= limits.MAX_NESTED_STATEMENTS:
                message = f"The blocks and calls of one record run only {limits.MAX_NESTED_STATEMENTS} statements."
                self._scope.report("too-large", message)
                break
            self.nested.append(self.run(sql))
        self._calls.pop()
