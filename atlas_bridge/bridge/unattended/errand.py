"""One run for the watcher, in a process of its own: its faults, its waiting and its memory are nobody else's.

The watcher sends the workspace and the item, and the end of that input says stop. So no run outlives its watcher.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from typing import IO, Any

from atlas_bridge.bridge.findings import PUBLISH_FAILED, SOURCE_FAILED, TASK_FAILED, Findings
from atlas_bridge.bridge.unattended import stopping
from atlas_bridge.bridge.unattended.journal import explained, recorded
from atlas_bridge.bridge.unattended.tasks import TASKS, Runner
from atlas_bridge.bridge.unattended.timetable import PUBLISHER, Item
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.model.errors import StoreBusy
from atlas_bridge.model.problems import Problem
from atlas_bridge.model.program import introduce
from atlas_bridge.store import Store

Message = tuple[str, Any]  # an event of the journal, or one of these:
ALIVE, BUSY, RESULT, ENDED = "alive", "busy", "result", "ended"

_BOOTSTRAP = "import sys; sys.path[:] = sys.argv[1:]; from atlas_bridge.bridge.unattended.errand import main; main()"
_ORPHAN_SECONDS = 30
_YOUNG_OBJECTS = 500_000  # as on the command line


class Errand:
    """The watcher's end. `post` is called from another thread with each message, and last of all with ENDED."""

    def __init__(self, workspace: Workspace, item: Item, post: Callable[["Errand", Message], None]) -> None:
        self.item = item
        self.began = self.heard = time.monotonic()
        self.result: Findings | None = None
        self.busy: str | None = None
        self.fault: str | None = None
        self.asked: float | None = None  # when it was told to stop
        self._process = subprocess.Popen(
            [sys.executable, "-c", _BOOTSTRAP, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is the watcher's to handle
        )
        self._told = threading.Event()
        order = pickle.dumps((workspace, item))
        threading.Thread(target=self._send, args=(order,), daemon=True).start()
        threading.Thread(target=self._listen, args=(post,), daemon=True).start()

    def stop(self, fault: str | None = None) -> None:
        if self.asked is None:
            self.asked, self.fault = time.monotonic(), fault
            self._told.set()

    def kill(self) -> None:
        self._process.kill()

    def _send(self, order: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            pipe.write(order)
            pipe.flush()
            self._told.wait()
            pipe.write((self.fault or "").encode())

    def _listen(self, post: Callable[["Errand", Message], None]) -> None:
        assert self._process.stdout
        try:
            with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as pipe:
                while True:
                    post(self, pickle.load(pipe))
        finally:
            status = self._process.wait()
            self._told.set()
            post(self, (ENDED, status))


def failure(item: Item, message: str) -> Problem:
    code = PUBLISH_FAILED if item == PUBLISHER else SOURCE_FAILED if item.kind == "source" else TASK_FAILED
    return Problem(code, message, item.name, error=True)


def main() -> None:
    gc.set_threshold(_YOUNG_OBJECTS)
    orders, answers = open(os.dup(0), "rb"), _Answers(open(os.dup(1), "wb"))  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever a library prints
    introduce("run --watch")
    workspace, item = pickle.load(orders)
    workspace.progress, workspace.tell = answers.progress, answers.send
    findings = Findings()
    with stopping.on_sigterm():
        try:
            threading.Thread(target=_obey, args=(orders,), daemon=True).start()
            findings = _run(workspace, item, findings)
            answers.send(RESULT, findings)
        except StoreBusy as error:
            answers.send(BUSY, str(error))
        except (Exception, stopping.Stopped) as error:
            if fault := explained(error):
                findings.problems.add(failure(item, fault))
                answers.send(RESULT, findings)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os._exit(0)  # all is committed and closed, and a thread that hangs must not keep the process


def _run(workspace: Workspace, item: Item, findings: Findings) -> Findings:
    if item == PUBLISHER:
        findings.atlas = workspace.required_atlas().url
        return workspace.publish(dry_run=False, confirm_withdrawals=False)
    if item.kind == "source":
        atlas = workspace.atlas()
        findings.atlas = atlas.url if atlas else None
        with workspace.adding(False, findings, publish=False) as (store, _):
            workspace.add("source", item.name, partial(workspace.source, item.name), store, findings)
        return findings
    runner: Runner = resolve_name(TASKS[item.name].runner)
    with (
        Store.open(workspace.store, "share") as store,
        recorded(store, "task", item.name, findings.problems, workspace.tell) as entry,
    ):
        entry.figures = dict(runner(workspace, entry.problems))
    return findings


def _obey(orders: IO[bytes]) -> None:
    stopping.ask(orders.read().decode() or None)
    time.sleep(_ORPHAN_SECONDS)
    os._exit(1)


class _Answers:
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._turn = threading.Lock()
        self._due = 0.0

    def send(self, name: str, value: Mapping[str, Any] | Findings | str | None) -> None:
        with self._turn, suppress(OSError):
            self._pipe.write(pickle.dumps((name, value)))
            self._pipe.flush()

    def progress(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + 0.5
            self.send(ALIVE, stage)
