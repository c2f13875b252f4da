"""Mining one feed of query history: its entries are put in order, replayed, and handed on in batches of records."""

from collections.abc import Iterator
from itertools import islice

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.identifiers import spell_dotted
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.records import Finished, Record, Reopened, Saved, storable
from atlas_bridge.model.reports import SourceReport, counted
from atlas_bridge.sources.base import Work
from atlas_bridge.sources.queries.entries import Reading
from atlas_bridge.sources.queries.feeds import Intake
from atlas_bridge.sources.queries.job import Job
from atlas_bridge.sources.queries.replay import Terms
from atlas_bridge.sources.schemas.declared import Declared, declare
from atlas_bridge.sql.catalog import Catalog

_SAMPLE = 20


class QuerySource:
    def __init__(self, job: Job) -> None:
        self.name = job.feed.name
        self._job = job

    def batches(self, work: Work) -> Iterator[list[Record]]:
        return _mine(self._job, work)

    def check(self) -> str:
        job = self._job
        reading = Reading(job.options, Problems())
        entries = list(islice(job.feed.sample(reading), _SAMPLE))
        for group in reading.problems:
            if group.error or not entries:
                raise BridgeError(f"{group.samples[0].where}: {group.samples[0].message}")
        if not entries and not job.options.dialect:
            return f"{self.name} can be read, but has no statement yet."
        dialect = job.options.dialect or _implied_dialect(reading)
        tables = len({declared.table for declared in job.declared(dialect)})
        found = f"has {dialect} statements" if entries else "has no recent statement"
        known = f" The columns of {counted(tables, 'table')} are known." if tables else ""
        return f"{self.name} can be read, and {found}.{known}"


def _mine(job: Job, work: Work) -> Iterator[list[Record]]:
    checkpoint, report, problems, progress = work
    scope = storable(f"reader:{job.feed.name}@{job.connection}")
    saved = checkpoint.state(scope)
    reading = Reading(job.options, problems, dict(saved), left_out=report.left_out)
    intake = Intake(reading, checkpoint, progress, job.connection, job.refresh, job.selection.digest())
    # Read before the log when possible, so that a mistake in them costs no wait.
    declared = list(job.declared(job.options.dialect)) if job.options.dialect else None
    problems_before = len(problems)
    with job.engine.staged(job.feed, intake, job.selection) as staging:
        report.files_read, report.files_unchanged = intake.objects_read, intake.objects_unchanged
        dialect = job.options.dialect or (_implied_dialect(reading) if staging.count else None)
        if intake.reopened:
            sessions = f"sessions:{job.connection}"
            gone = dict.fromkeys(checkpoint.state(sessions))
            yield [Reopened([intake.stored_name(name) for name in intake.reopened]), Saved(sessions, gone)]
        if dialect:
            declared = list(job.declared(dialect)) if declared is None else declared
            yield from staging.batches(_terms(job, dialect, declared, intake), work)
    if reason := _why_nothing_was_read(report, intake, had_problems=len(problems) > problems_before):
        problems.add(Problem("nothing-read", reason, job.feed.name, error=True))
    finished = [Finished(intake.stored_name(name), note) for name, note in intake.notes.items()]
    yield [*finished, Saved(scope, dict.fromkeys(saved) | reading.state)]


def _terms(job: Job, dialect: str, declared: list[Declared], intake: Intake) -> Terms:
    catalog = Catalog(intake.checkpoint.state(f"catalog:{job.connection}"))
    declare(catalog, declared)
    for stage, url in job.stages.items():
        catalog.declare_stage(".".join(spell_dotted(stage.lstrip("@"), dialect)), url)
    return Terms(
        dialect=dialect,
        connection=job.connection,
        connections=dict(job.connections(dialect)),
        catalog=catalog,
        sessions=intake.checkpoint.state(f"sessions:{job.connection}"),
        views=[table for table in declared if table.definition],
        patterns=job.patterns,
        selection=job.selection,
        rewritten=intake.rewritten,
        refresh=job.refresh,
        keep_literals=job.keep_literals,
        keep_noise=job.options.keep_noise,
        assume_column_names=job.assume_column_names,
        has_passed=bool(intake.checkpoint.state(f"passed:{job.connection}")),
    )


def _why_nothing_was_read(report: SourceReport, intake: Intake, *, had_problems: bool) -> str | None:
    """Beside files that were mined before, a quiet hour or a stray file that was already reported is no failure."""
    if not report.files_read or report.statements or report.repeated or report.with_lineage or report.views:
        return None
    if report.files_unchanged:
        return "No statement could be read from the new files." if intake.newly_barren else None
    if had_problems:
        return "No statement could be read from any file."
    if intake.reading.unfinished:
        return None
    if report.left_out:
        return "Every record was left out. Check the filters and the location; --keep-noise takes the system's own."
    return "There is no statement in any file. Check the location, and that the export is not empty."


def _implied_dialect(reading: Reading) -> str:
    if len(reading.dialects) == 1:
        return next(iter(reading.dialects))
    if reading.dialects:
        found = " and ".join(sorted(reading.dialects))
        raise BridgeError(f"These are logs of {found}. Mine each system's logs by themselves, with its own connection.")
    raise BridgeError("The log does not say which SQL dialect it is in. Name it, as in --dialect snowflake.")
