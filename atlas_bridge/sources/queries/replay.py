"""Replaying rows in log order, each once, into batches of merged records. It needs no store, so it runs anywhere."""

import re
from collections import Counter
from collections.abc import Collection, Container, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

from atlas_bridge.model.graph import Dataset
from atlas_bridge.model.identifiers import spell_reported
from atlas_bridge.model.names import DEFAULT_SCHEMAS, Connection, TableNamer
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.records import (
    Checkpoint,
    Connected,
    Described,
    Failed,
    Passed,
    Ran,
    Record,
    Saved,
    Withdrawn,
    record_key,
)
from atlas_bridge.model.reports import SourceReport
from atlas_bridge.sources.queries.entries import Entry, stored_name
from atlas_bridge.sources.queries.hints import Hints
from atlas_bridge.sources.queries.merging import Merger
from atlas_bridge.sources.queries.selection import Selection
from atlas_bridge.sources.queries.staging import FAILED, KEY, OBJECT, STARTED, UNKNOWN, Row, Stretch, entry_of
from atlas_bridge.sources.queries.translation import Told, Translator
from atlas_bridge.sources.schemas.declared import Declared
from atlas_bridge.sql.catalog import Catalog, Learned
from atlas_bridge.sql.effects import StatementType
from atlas_bridge.sql.facts import Step
from atlas_bridge.sql.session import Replayer
from atlas_bridge.sql.session.registry import Registry
from atlas_bridge.sql.text.digits import Keyed

BATCH_RECORDS = 50_000
_CACHED = 4096


class Terms(NamedTuple):
    """All that a replay depends on, beside its rows. There is no credential in it."""

    dialect: str
    connection: str
    connections: Mapping[str, Connection]
    catalog: Catalog
    sessions: Mapping[str, str]  # as they were saved
    views: Sequence[Declared]
    patterns: Sequence[re.Pattern[str]]
    selection: Selection
    rewritten: Collection[str]  # objects whose old records must be replayed beside the new
    refresh: bool
    keep_literals: bool
    keep_noise: bool
    assume_column_names: bool
    has_passed: bool  # an earlier run has left records out that may have changed a session or a table

    @property
    def salt(self) -> int:
        """It turns a record's key into that of its `Passed`."""
        return record_key(f"{self.selection.digest()} {self.keep_noise}")

    def seen(self, checkpoint: Checkpoint, keys: list[int]) -> set[int]:
        """Which of these records were taken in before, or replayed and left out under the same filters."""
        found = checkpoint.seen(keys)
        if self.has_passed:
            salt = self.salt
            found |= {key ^ salt for key in checkpoint.seen([key ^ salt for key in keys if key not in found])}
        return found


class Baton(NamedTuple):
    """What a replay has between two batches. With it, another goes on as this one would."""

    registry: Registry
    learned: Learned
    told: Told
    hints: Hints


class Replay:
    """Use it within `with replay.replayer`."""

    def __init__(self, terms: Terms, report: SourceReport, problems: Problems, baton: Baton | None = None) -> None:
        self._terms, self._report, self._problems = terms, report, problems
        dialect, own = terms.dialect, terms.connections[terms.connection]
        self._catalog = terms.catalog.knowing(baton.learned) if baton else terms.catalog
        self._translator = Translator(
            dialect,
            TableNamer(own, terms.connections.values()),
            terms.patterns,
            self._catalog,
            terms.selection,
            assume_column_names=terms.assume_column_names,
            keep_noise=terms.keep_noise,
            told=baton.told if baton else None,
        )
        self.replayer = Replayer(
            dialect,
            self._catalog,
            database=own.database,
            schema=own.schema or DEFAULT_SCHEMAS.get(dialect),
            keep_literals=terms.keep_literals,
            saved=terms.sessions,
            registry=baton.registry if baton else None,
            path_name=self._translator.name,
        )
        self.hints = baton.hints if baton else Hints(dialect)
        self.context = lru_cache(_CACHED)(self._spell_context)
        self._stored_name = lru_cache(_CACHED)(partial(stored_name, connection=terms.connection))
        self._salt, self._has_passed = terms.salt, False
        self._batch = Merger()
        # By the id of a recalled read. Its step is kept here too, so that the id stays its own.
        self._logs: dict[int, tuple[Step, list[Any]]] = {}
        self._taken: set[int] = set()  # keys that were replayed for this batch
        self._left_out: list[int] = []  # those of them that the checkpoint will not have

    @property
    def is_full(self) -> bool:
        return len(self._batch) + len(self._taken) >= BATCH_RECORDS

    def baton(self) -> Baton:
        return Baton(self.replayer.registry, self._catalog.learned, self._translator.told, self.hints)

    def to_remember(self) -> Collection[int]:
        """Keys of this batch of which the checkpoint cannot tell a later one that they were replayed in this run."""
        return self._taken if self._terms.rewritten else self._left_out

    def take(self, stretch: Stretch, seen: Container[int], remembered: Container[int]) -> None:
        """`seen` has the keys that the checkpoint does, and `remembered` those of earlier batches' `to_remember`."""
        rows, keyed = stretch
        taken, rewritten, logs, types = self._taken, self._terms.rewritten, self._logs, []
        replayer, context, stored = self.replayer, self.context, self._stored_name
        for row in rows:
            _, _, key, name, _, sql, database, schema, session, _, started, duration, user, outcome = row
            if name in rewritten:
                # A new record may follow its session's start within one tick of the clock, as after a rotation.
                replayer.rewind(session, started and started + (key not in seen))
            if key in seen or key in taken or key in remembered:
                self._take_again(row, key in seen, key in taken or key in remembered)
                continue
            taken.add(key)
            statements = (keyed and keyed.get(sql)) or replayer.keyed(sql)
            database, schema = context(database, schema)
            step = None if outcome == FAILED else replayer.recall(statements, session, database, schema, started)
            step, log = logs.get(id(step)) or self._take_slowly(row, statements, step)
            if log is not None:
                log += key, stored(name), started, duration, user, outcome
                types.append(step.type)
        self._report.statements += len(types)
        self._report.types.update({type_.value: count for type_, count in Counter(types).items()})

    def close_batch(self, *, last: bool = False) -> list[Record]:
        for view in self._terms.views if last else ():
            self._define(view)
        for problem in self.replayer.expire():
            self._problems.add(problem)
        if last:
            self._report.waiting = self.replayer.waiting()
        batch, self._batch, connection = self._batch, Merger(), self._terms.connection
        self._taken, self._left_out = set(), []
        self._logs.clear()
        return [
            Connected(connection, self._terms.dialect),
            *batch.merged(),
            Saved(f"sessions:{connection}", self.replayer.changes()),
            Saved(f"catalog:{connection}", self._catalog.changes()),
            *([Saved(f"passed:{connection}", {"any": "yes"})] if self._has_passed else ()),
        ]

    def _take_slowly(self, row: Row, statements: Keyed, recalled: Step | None) -> tuple[Step, list[Any] | None]:
        """The row's step, and the log that it goes into unless it is left out."""
        report, translator = self._report, self._translator
        step, records = (recalled, []) if recalled else self._replay(row, statements)
        query, log = translator.query(step), None
        if isinstance(query, str):
            report.left_out[query] += 1
            self._left_out.append(row[KEY])
            if step.type is not StatementType.SELECT:  # a second time, it would undo what came after it
                self._batch.add([Passed(row[KEY] ^ self._salt, self._stored_name(row[OBJECT]))])
                self._has_passed = True
        else:
            log = self._batch.log(query)
            report.failed += row[-1] == FAILED
        if records:
            self._batch.add(records)
            report.with_lineage += len({record.key for record in records if isinstance(record, Ran)})
        if (step.problems or translator.problems) and (records or log is not None):
            self._complain(entry_of(row), [*step.problems, *translator.problems])
            translator.problems.clear()
        elif recalled and log is not None:
            self._logs[id(step)] = step, log
        return step, log

    def _take_again(self, row: Row, seen: bool, replayed: bool) -> None:
        _, _, key, name, _, sql, *_, outcome = row
        self._report.repeated += 1
        if seen and outcome == FAILED:
            self._batch.add([Failed(key)])
        if not replayed and name in self._terms.rewritten:
            self._taken.add(key)
            records = self._replay(row, self.replayer.keyed(sql))[1]  # for its session's sake; its runs have one key
            if self._terms.refresh:  # what it gives now takes the place of what it gave
                written = ((one.key, one.statement.outputs[0]) for one in records if isinstance(one, Ran))
                self._batch.add(Withdrawn(*write) for write in dict.fromkeys(written))
            self._batch.add(records)

    def run(self, row: Row, statements: Keyed) -> Step:
        """Change the sessions and the catalog, but add nothing to the batch."""
        _, _, key, _, _, _, database, schema, session, _, started, duration, user, outcome = row
        database, schema = self.context(database, schema)
        return self.replayer.run(
            statements,
            session=session,
            database=database,
            schema=schema,
            time=started,
            ticket=(key, started, duration, user, outcome),
            failed=outcome == FAILED,
        )

    def _replay(self, row: Row, statements: Keyed) -> tuple[Step, list[Record]]:
        step = self.run(row, statements)
        return step, self._translator.records(step, row[STARTED]) if step.facts else []

    def _spell_context(self, database: str | None, schema: str | None) -> tuple[str | None, str | None]:
        database, schema = (spell_reported(name, self._terms.dialect) if name else None for name in (database, schema))
        return database, schema

    def _define(self, view: Declared) -> None:
        """A view's definition as the database has it now. It replaces the last one read, and is not workload."""
        key, sql = record_key(f"{self._terms.connection}\0view\0{view.table}"), view.definition or ""
        step, records = self._replay((0, 0, key, *Entry(view.table, 1, sql)[:-1], UNKNOWN), self.replayer.keyed(sql))
        name = self._translator.name(view.table)
        declared = Dataset(name, view.kind, view.columns, view.complete, view.ordered)  # the definition has no types
        self._batch.add([Withdrawn(key, name), *records])
        if view.columns and any(isinstance(record, Described) for record in records):
            self._batch.add([Described(declared)])
        self._report.views += any(isinstance(record, Ran) for record in records)
        for problem in (*step.problems, *self._translator.problems):
            self._problems.add(replace(problem, where=f"the definition of {view.table}"))
        self._translator.problems.clear()

    def _complain(self, entry: Entry, problems: list[Problem]) -> None:
        self.hints.notice(entry.sql, problems)
        for problem in problems:
            self._problems.add(replace(problem, where=f"{entry.object}:{entry.line}"))
