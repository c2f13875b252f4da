"""Stopping on SIGTERM: after the next committed batch, or where the work stands if that takes too long."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE_SECONDS = 10.0

_asked = threading.Event()
_fault: list[str] = []


class Stopped(BaseException):
    """Like KeyboardInterrupt, it passes every handler of errors. An open transaction is rolled back."""

    def __init__(self) -> None:
        self.fault = next(iter(_fault), None)


def check() -> None:
    """Called where stopping wastes no work."""
    if _asked.is_set():
        raise Stopped


def ask(fault: str | None = None) -> None:
    """From any thread. With a fault, the work stops at once and has failed."""
    if fault:
        _fault.append(fault)
        _asked.set()
    if fault or not _asked.is_set():
        _signal()


@contextmanager
def on_sigterm() -> Iterator[None]:
    timer = threading.Timer(PATIENCE_SECONDS, _signal)
    timer.daemon = True

    def handle(_number: int, _frame: object) -> None:
        check()  # a second one does not wait
        _asked.set()
        timer.start()

    before = signal.signal(signal.SIGTERM, handle)
    try:
        yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGTERM, before)
        _asked.clear()
        _fault.clear()


def _signal() -> None:
    if hasattr(signal, "pthread_kill"):  # only so does it interrupt what the main thread waits for
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
    else:
        signal.raise_signal(signal.SIGTERM)
