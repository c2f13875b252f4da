"""The child process that analyses statements. child.py starts it, and describes what they say to each other."""

import ctypes
import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from atlas_bridge.model.problems import Problem
from atlas_bridge.sql import limits
from atlas_bridge.sql.asking import Question, RemoteEnv, Restarted, Task
from atlas_bridge.sql.effects import Analysis, Env, StatementType
from atlas_bridge.sql.guard import Guard

_STACK_BYTES = 255 * 1024**2  # the most that Windows gives. Only what is used takes memory
_MAX_FRAMES = 100_000
_YOUNG_OBJECTS = 20_000  # enough for the trees of several statements, so that most are dead when first looked at
_PR_SET_PDEATHSIG = 1


class _Channel:
    def __init__(self) -> None:
        self._input, self._output = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # whatever else is printed must not be taken for a reply

    def receive(self) -> Any:
        try:
            return pickle.load(self._input)
        except (OSError, EOFError, pickle.UnpicklingError):
            os._exit(0)  # the parent is gone

    def exchange(self, message: object) -> Any:
        self._output.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        self._output.flush()
        return self.receive()


def main() -> None:
    gc.disable()  # nothing that is imported is garbage
    channel = _Channel()
    _confine()
    seconds = channel.receive()
    try:
        from atlas_bridge.sql.analyse import analyse
    except ImportError as error:
        channel.exchange(str(error))
        return
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
    gc.enable()
    sys.setrecursionlimit(_MAX_FRAMES)
    threading.stack_size(_STACK_BYTES)  # the main thread's stack cannot be chosen
    thread = threading.Thread(target=_serve, args=(channel, _Confined(analyse, seconds)))
    thread.start()
    thread.join()


def _confine() -> None:
    """Die with the parent, and take only so much memory. Elsewhere than on Linux, the time limit ends an orphan."""
    if sys.platform != "win32":
        import resource

        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
        for limit, size in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, limits.MAX_MEMORY)):
            with suppress(ValueError, OSError):  # a lower one is set already
                resource.setrlimit(limit, (size, size))
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


class _Confined(Guard):
    """The guard of a process that may die."""

    def __init__(self, analyse: Callable[[str, Env, bool], Analysis], seconds: float) -> None:
        super().__init__(seconds=seconds)
        self._analyse = analyse

    def in_child(self, sql: str, env: Env, brief: bool) -> Analysis:
        if sys.platform != "win32":
            # The signal ends the process. A handler would never run while compiled code does.
            signal.setitimer(signal.ITIMER_PROF, self._seconds)
        try:
            return self._analyse(sql, env, brief)
        except Exception as error:
            return Analysis(StatementType.OTHER, problems=(_problem(error),))


def _serve(channel: _Channel, guard: _Confined) -> None:
    remembered: dict[Question, object] = {}
    message = channel.exchange(None)
    while True:
        if isinstance(message, Task):
            env = RemoteEnv(channel.exchange, message, remembered)
            try:
                analysis = guard.in_child(message.sql, env, message.brief)
            except Restarted as restart:
                message = restart.task
            else:
                message = channel.exchange((env.assumed, analysis))
            continue
        from atlas_bridge.sql.session.scout import Scout

        briefing, errand = message
        if briefing:
            scout = Scout(pickle.loads(briefing), guard)
        message = channel.exchange(pickle.dumps(scout.explore(*pickle.loads(errand)), pickle.HIGHEST_PROTOCOL))


def _problem(error: Exception) -> Problem:
    if isinstance(error, RecursionError):
        return limits.TOO_DEEP
    if isinstance(error, MemoryError):
        return limits.OUT_OF_MEMORY
    *_, (frame, line) = traceback.walk_tb(error.__traceback__)
    fault = f"{type(error).__name__} in {Path(frame.f_code.co_filename).name}, line {line}"  # its text may quote SQL
    return Problem("internal-error", f"atlas-bridge failed on the statement ({fault}). Please report this.")
