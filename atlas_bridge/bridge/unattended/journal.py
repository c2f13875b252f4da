"""Recording each run of a source or a task in the store, and telling a listener of it."""

import sqlite3
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from atlas_bridge.bridge.unattended.stopping import Stopped
from atlas_bridge.model import clock
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import Outcome
from atlas_bridge.model.problems import Problems
from atlas_bridge.store import Store
from atlas_bridge.store.own_runs import Kind, OwnRun

Listener = Callable[[str, Mapping[str, Any]], None]  # an event's name, and its fields as plain data

PUBLISH = "publish"
_LONGEST = 2000  # characters of a message


def no_listener(event: str, fields: Mapping[str, Any]) -> None:
    """The library is silent unless it is given another."""


@dataclass
class Entry:
    """Filled in by the run. Its problems are its own alone."""

    problems: Problems = field(default_factory=Problems)
    figures: dict[str, Any] = field(default_factory=dict)


@contextmanager
def recorded(
    store: Store, kind: Kind, name: str, problems: Problems, tell: Listener, since: float | None = None
) -> Iterator[Entry]:
    """The entry's problems are added to `problems` at the end."""
    entry, began = Entry(), since or time.monotonic()
    started = clock.now() - int((time.monotonic() - began) * 1000)
    run = OwnRun(store.own_runs.begin(kind, name, started), name, started, None, Outcome.UNKNOWN, None, {}, (), kind)
    who = {"kind": kind, "name": name, "run": run.id}

    def end(outcome: Outcome, error: str | None) -> None:
        problems.absorb(entry.problems)
        groups, duration = _capped(entry.problems), round((time.monotonic() - began) * 1000)
        error = error and error[:_LONGEST]
        ended = run._replace(duration=duration, outcome=outcome, error=error, figures=entry.figures, problems=groups)
        for group in groups:
            tell("problem", who | group)
        tell(
            "run_ended",
            who | {"state": ended.state, "seconds": duration / 1000, "error": error, "figures": ended.figures},
        )
        store.own_runs.end(ended)

    try:
        tell("run_started", who)
        yield entry
    except BaseException as error:
        fault = explained(error)
        with suppress(sqlite3.Error):  # on a full disk, the first fault is the one to report
            end(Outcome.FAILED if fault else Outcome.UNKNOWN, fault)
        raise
    errors = [group for group in entry.problems if group.error]
    end(Outcome.FAILED if errors else Outcome.SUCCEEDED, errors[0].samples[0].message if errors else None)


@contextmanager
def by_hand(folder: Path, task: str, *, dry_run: bool) -> Iterator[Entry]:
    """Record a task that a command runs. A store is not made for that alone, in case the task cannot start."""
    if not dry_run and Store.exists(folder):
        with Store.open(folder, "share") as store, recorded(store, "task", task, Problems(), no_listener) as entry:
            yield entry
        return
    first, began = Entry(), time.monotonic()
    yield first
    if not dry_run and Store.exists(folder):
        with (
            Store.open(folder, "share") as store,
            recorded(store, "task", task, Problems(), no_listener, began) as entry,
        ):
            entry.problems, entry.figures = first.problems, first.figures


def explained(error: BaseException) -> str | None:
    """Nothing for a stop that was asked for. Another library's message could hold anything, so it is left out."""
    if isinstance(error, Stopped):
        return error.fault
    if isinstance(error, KeyboardInterrupt):
        return None
    if isinstance(error, BridgeError):
        return str(error)
    if isinstance(error, sqlite3.OperationalError):
        return f"The store cannot be used: {error}."
    if isinstance(error, OSError) and error.strerror:
        return f"It failed: {error.strerror}."
    place = "".join(
        f" at {Path(at.filename).name}:{at.lineno}" for at in traceback.extract_tb(error.__traceback__)[-1:]
    )
    return f"It failed with {type(error).__name__}{place}. Running it by hand shows more."


def _capped(problems: Problems) -> list[dict[str, Any]]:
    groups = problems.to_list()
    for group in groups:
        group["samples"] = [{key: text and text[:_LONGEST] for key, text in one.items()} for one in group["samples"]]
    return groups
