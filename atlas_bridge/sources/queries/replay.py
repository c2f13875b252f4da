"""Replaying staged entries, each once, into batches of records."""

import time
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache

from atlas_bridge.model.graph import Dataset, Outcome, Run
from atlas_bridge.model.identifiers import spell_dotted, spell_reported
from atlas_bridge.model.names import DEFAULT_SCHEMAS, TableNamer
from atlas_bridge.model.problems import Problem
from atlas_bridge.model.records import Connected, Described, Failed, Logged, Ran, Record, Saved, Withdrawn, record_key
from atlas_bridge.model.reports import SourceReport
from atlas_bridge.sources.base import BATCH_SECONDS
from atlas_bridge.sources.queries.entries import Entry
from atlas_bridge.sources.queries.feeds import Intake
from atlas_bridge.sources.queries.hints import Hints
from atlas_bridge.sources.queries.job import Job
from atlas_bridge.sources.queries.lookahead import Lookahead
from atlas_bridge.sources.queries.staging import Staged, Stretch
from atlas_bridge.sources.queries.translation import Translator, ticket
from atlas_bridge.sources.schemas.declared import Declared, declare
from atlas_bridge.sql.catalog import Catalog
from atlas_bridge.sql.facts import Step
from atlas_bridge.sql.session import Replayer
from atlas_bridge.sql.session.replayer import Keyed

BATCH_RECORDS = 100_000
_CACHED = 4096


class Replay:
    def __init__(self, job: Job, dialect: str, declared: list[Declared], intake: Intake, report: SourceReport) -> None:
        self._job = job
        self._dialect = dialect
        self._intake = intake
        self._report = report
        self._problems = intake.reading.problems
        self._views = [table for table in declared if table.definition]
        self._catalog = _catalog(intake.checkpoint.state(f"catalog:{job.connection}"), declared, job.stages, dialect)
        connections = job.connections(dialect)
        own = connections[job.connection]
        self._translator = Translator(
            dialect,
            TableNamer(own, connections.values()),
            job.patterns,
            self._catalog,
            job.selection,
            assume_column_names=job.assume_column_names,
            keep_noise=job.options.keep_noise,
        )
        self._replayer = Replayer(
            dialect,
            self._catalog,
            database=own.database,
            schema=own.schema or DEFAULT_SCHEMAS.get(dialect),
            keep_literals=job.keep_literals,
            saved=intake.checkpoint.state(f"sessions:{job.connection}"),
        )
        self._hints = Hints(dialect)
        self._context = lru_cache(_CACHED)(self._spell_context)
        self._stored_name = lru_cache(_CACHED)(intake.stored_name)
        self._batch: list[Record] = [Connected(job.connection, dialect)]
        self._taken: set[int] = set()  # keys in this batch, which the checkpoint does not have yet

    def batches(self, staging: Staged) -> Iterator[list[Record]]:
        done, due = 0, time.monotonic() + BATCH_SECONDS
        with self._replayer, closing(self._stretches(staging)) as stretches:
            for stretch in stretches:
                self._intake.progress("Mining statements", done, staging.count)
                self._take_all(stretch)
                done += len(stretch.rows)
                if len(self._batch) >= BATCH_RECORDS or time.monotonic() > due:
                    yield self._close_batch()
                    due = time.monotonic() + BATCH_SECONDS
            for view in self._views:
                self._define(view)
            yield self._close_batch()
            self._report.waiting = self._replayer.waiting()
        self._hints.conclude(self._report, self._problems)

    def _stretches(self, staging: Staged) -> Generator[Stretch, None, None]:
        if (scouts := self._job.engine.scouts()) is None:
            yield from staging.stretches()
            return
        with closing(scouts):
            lookahead = Lookahead(scouts, self._replayer, self._context, self._intake.checkpoint)
            yield from lookahead.stretches(staging.stretches())

    def _take_all(self, stretch: Stretch) -> None:
        rows, keyed = stretch
        seen = self._intake.checkpoint.seen([key for key, _ in rows])
        report, batch, taken, rewritten = self._report, self._batch, self._taken, self._intake.rewritten
        replayer, translator, types = self._replayer, self._translator, []
        new = tuple.__new__  # twice as quick as a named tuple's constructor
        for key, entry in rows:
            name, _, sql, database, schema, session, _, started, _, _, outcome = entry
            if name in rewritten:
                # A new record may follow its session's start within one tick of the clock, as after a rotation.
                replayer.rewind(session, started and started + (key not in seen))
            if key in seen or key in taken:
                self._take_again(key, entry, key in seen)
                continue
            taken.add(key)
            statements = keyed.get(sql) or keyed.setdefault(sql, replayer.keyed(sql))
            failed = outcome is Outcome.FAILED
            step = None if failed else replayer.recall(statements, session, *self._context(database, schema), started)
            records: Sequence[Record] = ()
            if step is None:
                step, records = self._replay(key, entry, statements)
                batch += records
            query = translator.query(step)
            if isinstance(query, str):
                report.left_out[query] += 1
                if not records:
                    continue
            else:
                batch.append(new(Logged, (query, key, new(Run, entry[-4:]), self._stored_name(name))))
                types.append(step.type)
                report.failed += failed
            if records:
                report.with_lineage += len({record.key for record in records if isinstance(record, Ran)})
            if step.problems or translator.problems:
                self._complain(entry, [*step.problems, *translator.problems])
                translator.problems.clear()
        report.statements += len(types)
        report.types.update({type_.value: count for type_, count in Counter(types).items()})

    def _take_again(self, key: int, entry: Entry, seen: bool) -> None:
        self._report.repeated += 1
        if seen and entry.outcome is Outcome.FAILED:
            self._batch.append(Failed(key))
        if seen and entry.object in self._intake.rewritten:
            records = self._replay(key, entry)[1]  # for its session's sake; its runs have the same key
            if self._intake.refresh:  # what it gives now takes the place of what it gave
                written = ((one.key, one.statement.outputs[0]) for one in records if isinstance(one, Ran))
                self._batch += [Withdrawn(*write) for write in dict.fromkeys(written)]
            self._batch += records

    def _replay(self, key: int, entry: Entry, statements: Keyed | None = None) -> tuple[Step, list[Record]]:
        database, schema = self._context(entry.database, entry.schema)
        step = self._replayer.run(
            statements or self._replayer.keyed(entry.sql),
            session=entry.session,
            database=database,
            schema=schema,
            time=entry.started,
            ticket=ticket(key, entry),
            failed=entry.outcome is Outcome.FAILED,
        )
        return step, self._translator.records(step, entry.started) if step.facts else []

    def _spell_context(self, database: str | None, schema: str | None) -> tuple[str | None, str | None]:
        database, schema = (spell_reported(name, self._dialect) if name else None for name in (database, schema))
        return database, schema

    def _define(self, view: Declared) -> None:
        """A view's definition as the database has it now. It replaces the last one read, and is not workload."""
        key = record_key(f"{self._job.connection}\0view\0{view.table}")
        step, records = self._replay(key, Entry(view.table, 1, view.definition or ""))
        name = self._translator.name(view.table)
        declared = Dataset(name, view.kind, view.columns, view.complete, view.ordered)  # the definition has no types
        self._batch += [Withdrawn(key, name), *records]
        if view.columns and any(isinstance(record, Described) for record in records):
            self._batch.append(Described(declared))
        self._report.views += any(isinstance(record, Ran) for record in records)
        for problem in (*step.problems, *self._translator.problems):
            self._problems.add(replace(problem, where=f"the definition of {view.table}"))
        self._translator.problems.clear()

    def _complain(self, entry: Entry, problems: list[Problem]) -> None:
        self._hints.notice(entry.sql, problems)
        for problem in problems:
            self._problems.add(replace(problem, where=f"{entry.object}:{entry.line}"))

    def _close_batch(self) -> list[Record]:
        for problem in self._replayer.expire():
            self._problems.add(problem)
        batch, self._batch = self._batch, []
        self._taken.clear()
        batch.append(Saved(f"sessions:{self._job.connection}", self._replayer.changes()))
        batch.append(Saved(f"catalog:{self._job.connection}", self._catalog.changes()))
        return batch


def _catalog(saved: Mapping[str, str], declared: list[Declared], stages: Mapping[str, str], dialect: str) -> Catalog:
    catalog = Catalog(saved)
    declare(catalog, declared)
    for stage, url in stages.items():
        catalog.declare_stage(".".join(spell_dotted(stage.lstrip("@"), dialect)), url)
    return catalog
