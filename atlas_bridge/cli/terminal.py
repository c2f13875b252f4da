"""Printing. Results go to standard output; errors and progress go to standard error."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from atlas_bridge.model.reports import Progress

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LINE_SECONDS = 10


def say(text: str = "", colour: str | None = None, *, err: bool = False) -> None:
    """Names come from logs, so control characters in them are shown and not obeyed."""
    encoding = getattr(sys.stderr if err else sys.stdout, "encoding", None) or "utf-8"
    text = visible(text).encode(encoding, "backslashreplace").decode(encoding)
    _write(click.style(text, fg=colour) if colour else text, err=err)


def print_json(data: object) -> None:
    _write(json.dumps(data, indent=2))


def print_file(text: str) -> None:
    """A file's contents, in UTF-8 and with their own line ends, whatever the terminal's."""
    _write(text.encode(errors="backslashreplace"))


def can_draw() -> bool:
    return (getattr(sys.stdout, "encoding", None) or "").lower().startswith("utf")


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar on a terminal, and a line now and then elsewhere."""
    if not sys.stderr.isatty():
        yield _lines()
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn
    from rich.progress import Progress as Bar

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Bar(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:

        def show(stage: str, done: int, total: int | None) -> None:
            if not bar.tasks or bar.tasks[0].description != visible(stage):
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(visible(stage), total=total)
            bar.update(bar.task_ids[0], completed=done)

        yield show


def _lines() -> Progress:
    due = time.monotonic() + _LINE_SECONDS

    def show(stage: str, done: int, total: int | None) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _LINE_SECONDS
            say(f"{stage}: {done:,}" + (f" of {total:,}" if total else ""), err=True)

    return show


def _write(text: str | bytes, *, err: bool = False) -> None:
    """When the reader has gone, as with `| head`, the work goes on and its exit status stands."""
    try:
        click.echo(text, nl=isinstance(text, str), err=err, color=False if os.environ.get("NO_COLOR") else None)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())


def visible(text: str) -> str:
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
