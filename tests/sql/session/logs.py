"""A log to replay in tests, and a small graph that takes its facts."""

from atlas_bridge.model.graph import Column
from atlas_bridge.sql.catalog import Catalog
from atlas_bridge.sql.facts import Defined, Dropped, Flowed, Undone
from atlas_bridge.sql.guard import Guard
from atlas_bridge.sql.session import Replayer

HOUR = 60 * 60 * 1000


class Log:
    def __init__(self, dialect="postgres", tables=None, **options):
        self.dialect, self.declared, self.options = dialect, tables or {}, options
        self.saved_catalog, self.saved_sessions = {}, {}
        self.facts, self.problems, self.lines = [], [], 0
        self._start()

    def run(self, *statements, session="s", database=None, schema=None, time=None, failed=False):
        """Replay each statement as its own record, and give the last step."""
        for sql in statements:
            self.lines += 1
            step = self.replayer.run(
                self.replayer.keyed(sql),
                session=session,
                database=database,
                schema=schema,
                time=time,
                ticket=(self.lines,),
                failed=failed,
            )
            self.facts += step.facts
            self.problems += (problem.code for problem in step.problems)
        return step

    def save(self):
        self.problems += (problem.code for problem in self.replayer.expire())
        for saved, owner in ((self.saved_catalog, self.catalog), (self.saved_sessions, self.replayer)):
            for key, text in owner.changes().items():
                if text is None:
                    del saved[key]
                else:
                    saved[key] = text
        return self.saved_sessions

    def restart(self):
        self.save()
        self.close()
        self._start()

    def close(self):
        self.replayer.__exit__(None, None, None)

    @property
    def flows(self):
        flows = []
        for fact in self.facts:
            if isinstance(fact, Flowed):
                flows.append(fact)
            elif isinstance(fact, Undone):
                flows.remove(Flowed(fact.flow, fact.ticket))
        return flows

    @property
    def edges(self):
        return sorted(
            f"{source} -> {flow.target}" for flow in (f.flow for f in self.flows) for source in flow.rows.inputs
        )

    @property
    def tables(self):
        """Each table that DDL left a trace of, and whether it is still there."""
        tables = {}
        for fact in self.facts:
            if isinstance(fact, Dropped) and fact.scaffolding:
                tables.pop(fact.table, None)
            elif isinstance(fact, Defined | Dropped):
                tables[fact.table] = isinstance(fact, Defined)
        return tables

    def _start(self):
        self.catalog = Catalog(self.saved_catalog)
        for table, columns in self.declared.items():
            self.catalog.declare(table, [Column(name) for name in columns])
        self.replayer = Replayer(
            self.dialect, self.catalog, saved=self.saved_sessions, guard=Guard(eager=False), **self.options
        )
