"""How reliable and how quick the processes in the logs are, and our own runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean, median, quantiles
from typing import NamedTuple

from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.question import Question
from atlas_bridge.analysis.recent import RECENT_DAYS, Window, window
from atlas_bridge.analysis.subjects import one_line, percent
from atlas_bridge.model.clock import DAY, iso, iso_day
from atlas_bridge.model.graph import Outcome, ProcessKind
from atlas_bridge.model.reports import counted
from atlas_bridge.store import Store

_FIGURES = ("runs", "succeeded", "failed", "success_percent", "mean_s", "median_s", "p95_s", "max_s")
_LAST = ("last_run", "last_outcome", "last_error")


class _Run(NamedTuple):
    started: int | None
    duration: int | None
    outcome: str
    runs: int = 1
    error: str | None = None


class _Job(NamedTuple):
    name: str
    kind: str
    outputs: tuple[str, ...]
    history: list[_Run]  # oldest first

    def total(self, outcome: str) -> int:
        return sum(run.runs for run in self.history if run.outcome == outcome)

    def rank(self) -> tuple[object, ...]:
        failed = self.total(Outcome.FAILED)
        return -failed / max(1, failed + self.total(Outcome.SUCCEEDED)), -failed, self.name, self.outputs


def answer(question: Question) -> Answer:
    store, days = question.store, question.days or RECENT_DAYS
    recent = window(store, days)
    mined = sorted([*_statements(store, recent), *_jobs(store, recent)], key=_Job.rank)
    own, since = _own(store, days)
    rows = [(job.name, job.kind, list(job.outputs), *_figures(job)) for job in mined]
    own_rows = [(job.name, job.kind, *_figures(job)) for job in own]
    tables = (
        Table("processes", "Processes in the logs", ("process", "kind", "outputs", *_FIGURES, *_LAST), rows),
        Table("own_runs", "Runs of atlas-bridge", ("task", "kind", *_FIGURES, *_LAST), own_rows),
    )
    failing = [job for job in mined if job.total(Outcome.FAILED)]
    summary = f"Of {counted(len(mined), 'process')} that ran {recent.span}, {len(failing):,} had failures"
    if failing:
        worst = max(failing, key=lambda job: job.total(Outcome.FAILED))
        runs = sum(run.runs for run in worst.history)
        summary += (
            f". {one_line(worst.name, 60)} had the most: {worst.total(Outcome.FAILED):,} in {counted(runs, 'run')}"
        )
    summary += f". Of atlas-bridge's own runs, {sum(job.total(Outcome.FAILED) for job in own):,} failed."
    said = [recent.note, "A run whose outcome is not logged is in no rate. Rolled-up runs have no duration."]
    if since is not None:
        said.append(f"Own runs count from {iso_day(since)}.")
    return Answer(summary, tables, tuple(said))


def _figures(job: _Job) -> tuple[Cell, ...]:
    succeeded, failed, last = job.total(Outcome.SUCCEEDED), job.total(Outcome.FAILED), job.history[-1]
    counts = sum(run.runs for run in job.history), succeeded, failed, percent(succeeded, succeeded + failed)
    seconds = [run.duration / 1000 for run in job.history if run.duration is not None]
    times: Sequence[float | None] = [None] * 4
    if seconds:
        high = quantiles(seconds, n=20, method="inclusive")[-1] if len(seconds) > 1 else seconds[0]
        times = [round(value, 2) for value in (fmean(seconds), median(seconds), high, max(seconds))]
    error = next((run.error for run in reversed(job.history) if run.error), None)
    return *counts, *times, iso(last.started), last.outcome, error


def _statements(store: Store, recent: Window) -> Iterator[_Job]:
    labels = store.overview.labels()
    for key, runs in groupby(store.usage.runs(since=recent.since), lambda run: run.process):
        if (label := labels[key]).kind is ProcessKind.QUERY:
            history = [_Run(run.started, run.duration, run.outcome, run.runs) for run in runs]
            yield _Job(label.name, label.kind.value, label.outputs, history)
    strays: dict[int, _Job] = {}
    for failure in store.activity.stray_failures(since=recent.since):
        job = strays.setdefault(failure.query, _Job(one_line(failure.text), ProcessKind.QUERY.value, (), []))
        job.history.append(_Run(failure.started, failure.duration, Outcome.FAILED.value, failure.runs))
    yield from strays.values()


def _jobs(store: Store, recent: Window) -> Iterator[_Job]:
    """By name and outputs, since a run that fails early names fewer inputs, and perhaps no outputs."""
    runs = [run for run in store.activity.job_runs() if run.kind is not ProcessKind.QUERY]
    outputs = defaultdict(set)
    for run in runs:
        outputs[run.kind, run.job].update([run.outputs] if run.outputs else [])
    older = store.activity.counted_job_runs()
    # Old successes have lost their times. Unless they all count, the failures among them must not.
    horizon: dict[str, int] = {}
    for run in reversed(runs):
        if run.process in older and run.outcome != Outcome.FAILED and recent.since is not None:
            horizon[run.process] = run.started or 0
    found: dict[tuple[str, str, tuple[str, ...]], list[_Run]] = {}
    for run in runs:
        if not recent.holds(run.started) or (run.started or 0) < horizon.get(run.process, 0):
            continue
        known = outputs[run.kind, run.job]
        written = next(iter(known)) if len(known) == 1 else run.outputs
        history = found.setdefault((run.job or run.kind.value, run.kind.value, written), [])
        if recent.since is None and run.process in older:
            history.insert(0, _Run(None, None, Outcome.SUCCEEDED.value, older.pop(run.process)))
        history.append(_Run(run.started, run.duration, run.outcome, error=run.error))
    return (_Job(*key, history) for key, history in found.items())


def _own(store: Store, days: int) -> tuple[list[_Job], int | None]:
    """Counted back from the last of them."""
    runs = [run for run in store.own_runs.all() if run.state != "running"]
    if not runs:
        return [], None
    since = max((runs[-1].started // DAY - days + 1) * DAY, runs[0].started)
    found = defaultdict(list)
    for run in runs:
        if run.started >= since:
            found[run.task, run.kind].append(_Run(run.started, run.duration, run.outcome, error=run.error))
    return sorted((_Job(*key, (), history) for key, history in found.items()), key=_Job.rank), since
