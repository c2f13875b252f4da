"""What the logs hold against a dataset: failed, late and slow runs, changed columns, and lost rows."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from atlas_bridge.analysis.name_patterns import plain
from atlas_bridge.analysis.recent import Window
from atlas_bridge.model.clock import DAY, HOUR, iso
from atlas_bridge.model.graph import DatasetKind, Outcome
from atlas_bridge.model.names import is_path
from atlas_bridge.model.reports import counted
from atlas_bridge.store import Store
from atlas_bridge.store.reading.overview import Label
from atlas_bridge.store.reading.usage import ProcessRun

FAILING = REMOVED = 100
EMPTIED, LATE, BREAKING_CHANGE, STRAY_FAILURE, RECOVERED, SLOW, OTHER_CHANGE = 80, 70, 60, 50, 20, 15, 10

_GAPS = 30  # so many of the last intervals make a process's rhythm
_TARGET = re.compile(
    r"""(?:insert\s+(?:into|overwrite)(?:\s+table)?|merge\s+into|delete\s+from|^\s*update|^\s*copy(?:\s+into)?
        |^\s*create\s+(?:\w+\s+){0,4}?(?:table|view)(?:\s+if\s+not\s+exists)?)\s+([\w$."`]+)""",
    re.IGNORECASE | re.VERBOSE,
)


class Sign(NamedTuple):
    weight: int
    text: str


class Evidence(NamedTuple):
    signs: defaultdict[str, list[Sign]]  # by dataset, the gravest first
    written: dict[str, int]  # when each was last written


def gather(store: Store, columns: Mapping[str, Collection[str | None]], recent: Window) -> Evidence:
    """`columns` has those that matter of each dataset; None among them stands for all."""
    labels = store.overview.labels(store.overview.writing(columns))
    runs = {key: list(own) for key, own in groupby(store.usage.runs(labels), lambda run: run.process)}
    found = Evidence(defaultdict(list), {})
    writers = defaultdict(set)
    for key, own in runs.items():
        for run in own:
            for name in labels[key].outputs if run.outcome != Outcome.FAILED else ():
                writers[name].add(run.user)
                if run.started is not None:
                    found.written[name] = max(run.started, found.written.get(name, run.started))

    conditions = store.overview.conditions(columns)
    for key, own in runs.items():
        for name in filter(conditions.__contains__, labels[key].outputs):
            found.signs[name] += _failures(labels[key].name, own, recent)
            if conditions[name].kind is not DatasetKind.VIEW:  # it needs no run to be up to date
                found.signs[name] += _delays(labels[key].name, own, recent, found.written.get(name))
    for name, sign in (
        *_failed_jobs(store, labels, recent, found.written),
        *_failed_statements(store, columns, recent, found.written, writers),
        *_changes(store, columns, recent),
    ):
        found.signs[name].append(sign)
    emptied = store.overview.emptied(columns)
    for name, condition in conditions.items():
        if condition.removed:
            when = f" at {iso(condition.removed_at)}" if condition.removed_at else ""
            found.signs[name].append(Sign(REMOVED, f"it was {'found gone' if is_path(name) else 'dropped'}{when}"))
        elif name in emptied and name in found.written and emptied[name][1] > found.written[name]:
            operation, time = emptied[name]
            found.signs[name].append(Sign(EMPTIED, f"{operation} emptied it at {iso(time)}, after its last load"))
    for signs in found.signs.values():
        signs.sort(key=lambda sign: (-sign.weight, sign.text))
    return found


def _failures(process: str, runs: Sequence[ProcessRun], recent: Window) -> Iterator[Sign]:
    failed = [run for run in runs if run.outcome == Outcome.FAILED and recent.holds(run.started)]
    if not failed:
        return
    times = _times(sum(run.runs for run in failed), failed[-1].started)
    if runs[-1].outcome == Outcome.FAILED:
        yield Sign(FAILING, f"{process} failed {times}, and has not succeeded since")
    else:
        yield Sign(RECOVERED, f"{process} failed {times}, but has succeeded since")


def _delays(process: str, runs: Sequence[ProcessRun], recent: Window, written: int | None) -> Iterator[Sign]:
    starts = sorted({run.started for run in runs if run.started is not None})
    if len(starts) < 3 or recent.period is None:
        return
    gaps = sorted(later - earlier for earlier, later in pairwise(starts[-_GAPS - 1 :]))
    usual = gaps[-2] if len(gaps) >= 20 else gaps[-1]  # weekends are usual; one outage is not
    silence = recent.period.last - starts[-1]
    replaced = not recent.holds(starts[-1]) and written is not None and written > starts[-1]
    if silence > max(1.25 * usual, HOUR) and not replaced:
        yield Sign(LATE, f"{process} is late: no run for {_span(silence)}, where {_span(usual)} is the usual most")
    *earlier, last = [run.duration for run in runs if run.outcome != Outcome.FAILED] or [None]
    durations = [duration for duration in earlier[-_GAPS:] if duration is not None]
    if last and len(durations) >= 3 and recent.holds(starts[-1]) and last > 3 * median(durations) + 10_000:
        yield Sign(SLOW, f"{process} last took {_span(last)}, and usually {_span(median(durations))}")


def _failed_jobs(
    store: Store, labels: Mapping[str, Label], recent: Window, written: Mapping[str, int]
) -> Iterator[tuple[str, Sign]]:
    """A job that fails early has not named all its inputs and outputs, and so is not the process that it was."""
    outputs_of: defaultdict[tuple[str, str | None], set[str]] = defaultdict(set)
    for label in labels.values():
        outputs_of[label.kind, label.job].update(label.outputs if label.job else ())
    failed = defaultdict(list)
    for run in store.activity.job_runs(since=recent.since):
        if run.outcome == Outcome.FAILED and run.process not in labels:
            for name in run.outputs or outputs_of[run.kind, run.job]:
                failed[name, run.job or run.kind.value].append(run.started)
    for (name, job), starts in failed.items():
        if (starts[-1] or 0) >= written.get(name, 0):
            yield name, Sign(FAILING, f"{job} failed {_times(len(starts), starts[-1])}, and has not succeeded since")
        else:
            yield name, Sign(RECOVERED, f"{job} failed {_times(len(starts), starts[-1])}, but has succeeded since")


def _failed_statements(
    store: Store,
    datasets: Collection[str],
    recent: Window,
    written: Mapping[str, int],
    writers: Mapping[str, Collection[str | None]],
) -> Iterator[tuple[str, Sign]]:
    """A load that was edited and has failed ever since is known only by the target in its text.

    The log's default schema is not kept, so a short name counts only for a user who has written that table before.
    """
    endings = defaultdict(list)
    for name in datasets:
        parts = [] if is_path(name) else plain(name.rpartition("@")[0]).split(".")
        for start in range(len(parts)):
            endings[".".join(parts[start:])].append((name, start == 0))
    failed = defaultdict(list)
    for failure in store.activity.stray_failures(since=recent.since):
        target = _TARGET.search(failure.text)
        for name, whole in endings.get(plain(target[1]), ()) if target else ():
            if (whole or failure.user in writers.get(name, ())) and (failure.started or 0) >= written.get(name, 0):
                failed[name].append(failure)
    for name, failures in failed.items():
        times = _times(sum(failure.runs for failure in failures), failures[-1].started)
        yield name, Sign(STRAY_FAILURE, f"a new statement that names it as its target failed {times}")


def _changes(store: Store, columns: Mapping[str, Collection[str | None]], recent: Window) -> Iterator[tuple[str, Sign]]:
    for name, own in groupby(store.schemas.changes(columns, since=recent.since), lambda change: change.dataset):
        changes = list(own)
        breaking = [
            change
            for change in changes
            if change.change == "removed" or (change.change == "retyped" and {None, change.column} & {*columns[name]})
        ]
        shown = list(dict.fromkeys(f"{change.column} {change.change}" for change in (*breaking, *changes)))
        more = f" and {len(shown) - 5} more" if len(shown) > 5 else ""
        text = f"its columns changed at {iso((breaking or changes)[-1].time)} ({', '.join(shown[:5])}{more})"
        yield name, Sign(BREAKING_CHANGE if breaking else OTHER_CHANGE, text)


def _times(number: int, last: int | None) -> str:
    if last is None:
        return counted(number, "time")
    return f"at {iso(last)}" if number == 1 else f"{number:,} times, last at {iso(last)}"


def _span(milliseconds: float) -> str:
    for unit, size in (("day", DAY), ("hour", HOUR), ("minute", 60_000)):
        if milliseconds >= 2 * size:
            return counted(round(milliseconds / size), unit)
    return counted(round(milliseconds / 1000), "second")
