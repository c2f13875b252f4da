"""The parent's end of the process that analyses statements. worker.py is the other end.

They exchange pickles over the child's standard input and output. First the time limit goes in, and what went wrong in
starting comes out, if anything did. Then come statements (see asking.py). A scout is sent pickles instead, and sends
one back (see session/scout.py).
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sql.asking import Answerer
from atlas_bridge.sql.effects import Analysis, Env

# Not multiprocessing, whose children import the user's main script again.
_BOOTSTRAP = "import sys; sys.path[:] = sys.argv[1:]; from atlas_bridge.sql.worker import main; main()"
_START_SECONDS = 120.0
_PATIENCE = 4  # the child times its own work. By the clock it gets this many times as long, in case it does none
_TICK_SECONDS = 0.25


class Died(Exception):
    def __init__(self, *, timed_out: bool) -> None:
        self.timed_out = timed_out


class _Watchdog:
    """Kills a process that is waited for too long. It counts ticks, so a machine that sleeps uses up no time."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.ticks: Iterator[int] | None = None  # those left, while the process is waited for
        self.has_killed = False
        threading.Thread(target=self._watch, args=(process,), name="atlas-bridge watchdog", daemon=True).start()

    def _watch(self, process: "subprocess.Popen[bytes]") -> None:
        while process.returncode is None:
            time.sleep(_TICK_SECONDS)
            if (ticks := self.ticks) is not None and next(ticks, None) is None:
                self.has_killed = True
                process.kill()
                return


class Child:
    def __init__(self, seconds: float) -> None:
        self._patience = seconds * _PATIENCE
        command = [sys.executable or "", "-c", _BOOTSTRAP, *map(str, sys.path)]
        try:
            # Its errors may quote SQL. In a session of its own it misses Ctrl-C, which is the parent's to handle.
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            raise _cannot_start(error.strerror or "no reason given") from error
        if sys.platform == "linux":
            _widen(self._process)
        self._finalizer = weakref.finalize(self, _end, self._process, os.getpid())
        self._watchdog = _Watchdog(self._process)
        self._answerer = Answerer()
        try:
            failure = self._exchange(seconds, _START_SECONDS)
        except Died:
            failure = f"it ended with status {self._process.returncode}"
        if failure:
            self.close()
            raise _cannot_start(failure)

    def close(self) -> None:
        self._finalizer()

    def kill(self) -> None:
        """From any thread. The one that is waiting for the child then gets `Died`."""
        self._process.kill()

    def explore(self, briefing: bytes | None, errand: bytes) -> bytes:
        """Raises `Died`."""
        found: bytes = self._exchange((briefing, errand), self._patience)
        return found

    def analyse(self, sql: str, env: Env, brief: bool) -> Analysis:
        """Raises `Died`."""
        return self._answerer.analyse(partial(self._exchange, seconds=self._patience), sql, env, brief)

    def _exchange(self, message: object, seconds: float) -> Any:
        process = self._process
        assert process.stdin
        assert process.stdout
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        self._watchdog.ticks = iter(range(int(seconds / _TICK_SECONDS) + 1))
        try:
            process.stdin.write(data)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            is_spent = sys.platform != "win32" and process.returncode == -signal.SIGPROF
            raise Died(timed_out=is_spent or self._watchdog.has_killed) from None
        finally:
            self._watchdog.ticks = None


def _widen(process: "subprocess.Popen[bytes]") -> None:
    """With room in its pipes for a whole stretch, a scout need not wait for a parent that is busy."""
    import fcntl

    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)


def _end(process: "subprocess.Popen[bytes]", owner: int) -> None:
    if os.getpid() == owner:  # a fork of the parent leaves the child alone
        process.kill()
        with suppress(OSError), process:
            pass  # leaving closes the pipes
        process.wait()


def _cannot_start(reason: str) -> BridgeError:
    return BridgeError(
        f"Cannot start {sys.executable} to parse SQL in: {reason}. Check that it can import atlas_bridge."
    )
