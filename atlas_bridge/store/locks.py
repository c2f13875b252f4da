"""Who may write what. The system frees a lock when its process ends, so none is ever stale.

A command either has the whole store, or shares it and holds by name the parts that nobody else may change meanwhile.
"""

import json
import os
import re
import secrets
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from atlas_bridge.model import clock, program
from atlas_bridge.model.errors import BridgeError, StoreBusy
from atlas_bridge.model.graph import digest
from atlas_bridge.model.records import storable

Holder = dict[str, Any]  # what, program, pid, host, since
Waiting = Callable[[str], None]  # called again and again with what is waited for

_POLL_SECONDS = 0.05
_TURN_SECONDS = 60
_NAMED = 3  # holders in a message


class Locks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._whole, self._watch, self._turn = folder / "lock", folder / "lock-watcher", folder / "lock-turn"

    @contextmanager
    def whole(self, seconds: float) -> Iterator[None]:
        """While it waits for those who share the store, no more of them come in."""
        deadline = time.monotonic() + seconds
        with ExitStack() as stack:
            self._wait(lambda: self._take(stack, self._whole, "the whole store"), deadline)
            self._wait(self._sweep, deadline)
            yield

    @contextmanager
    def shared(self, seconds: float) -> Iterator[str]:
        """Gives a ticket, by which others can tell whether this holder is still there."""
        ticket = secrets.token_hex(8)

        def enter() -> list[Holder]:
            self._sweep()
            return _holders(self._whole) or self._take(stack, self._path(ticket), "")

        with ExitStack() as stack:
            self._wait(enter, time.monotonic() + seconds)
            yield ticket

    @contextmanager
    def part(self, name: str, seconds: float, waiting: Waiting | None = None) -> Iterator[None]:
        """For one who shares the store already."""
        path = self._path(digest(storable(name)))
        with ExitStack() as stack:
            self._wait(lambda: self._take(stack, path, storable(name)), time.monotonic() + seconds, waiting)
            yield

    @contextmanager
    def watching(self) -> Iterator[Callable[[Holder], None]]:
        """Be the store's only watcher, which keeps nobody else out. Gives a way to tell `watcher` more."""
        with ExitStack() as stack:
            try:
                self._wait(lambda: self._take(stack, self._watch, ""), time.monotonic() + 1)
            except StoreBusy:
                raise BridgeError(
                    f"The store {self._folder} has a watcher already: {_described(_holders(self._watch))}. "
                    "Stop that one, or choose another folder with --store."
                ) from None
            me = _read(self._watch)
            yield lambda more: _write(self._watch, me | more | {"told": clock.now()})

    def watcher(self) -> Holder | None:
        """With `alive` false, one that ended without saying so."""
        if holders := _holders(self._watch):
            return holders[0] | {"alive": True}
        left = _read(self._watch)
        return left | {"alive": False} if left else None

    def is_there(self, ticket: str) -> bool:
        return _is_held(self._path(ticket))

    def tickets(self) -> set[str]:
        return {path.name.removeprefix("lock-") for path in self._files() if _is_held(path)}

    def held(self) -> list[Holder]:
        """The whole store, or the parts of it, that are held now."""
        return [holder for path in (self._whole, *self._files()) for holder in _holders(path) if holder.get("what")]

    def _path(self, key: str) -> Path:
        return self._folder / f"lock-{key}"

    def _files(self) -> list[Path]:
        return sorted(path for path in self._folder.glob("lock-*") if re.fullmatch("lock-[0-9a-f]+", path.name))

    def _wait(self, attempt: Callable[[], list[Holder]], deadline: float, waiting: Waiting | None = None) -> None:
        """Attempts take turns, so that nobody deletes a lock's file while another is taking it."""
        while True:
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                with FileLock(self._turn, timeout=_TURN_SECONDS):
                    holders = attempt()
            except Timeout:
                holders = [{}]
            except OSError as error:
                raise BridgeError(
                    f"The store {self._folder} cannot be written: {error.strerror}. Choose another folder with --store."
                ) from error
            if not holders:
                return
            if time.monotonic() >= deadline:
                raise StoreBusy(
                    f"Another atlas-bridge is writing to the store {self._folder}: {_described(holders)}. "
                    "Try again when it ends."
                )
            if waiting:
                waiting(f"Waiting for {_described(holders)}")
            time.sleep(_POLL_SECONDS)

    def _take(self, stack: ExitStack, path: Path, what: str) -> list[Holder]:
        """Returns who is in the way."""
        lock = _lock(path)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return [_read(path)]
        stack.callback(lock.release)
        stack.callback(_remove, _note(path))
        now = clock.now()
        _write(
            path,
            {"what": what, "program": program.name, "pid": os.getpid(), "host": socket.gethostname(), "since": now},
        )
        return []

    def _sweep(self) -> list[Holder]:
        """Returns who shares the store, and deletes the files of those who have left."""
        holders = []
        for path in self._files():
            if _is_held(path):
                holders.append(_read(path))
            else:
                _remove(_note(path), path)
        return holders


def _lock(path: Path) -> BaseFileLock:
    return FileLock(path, thread_local=False)


def _is_held(path: Path) -> bool:
    if sys.platform != "win32":
        import fcntl

        try:  # those who only look need no right to write, and are not in each other's way
            with path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False
    try:
        with _lock(path).acquire(blocking=False):
            return False
    except OSError:
        return True


def _holders(path: Path) -> list[Holder]:
    return [_read(path)] if _is_held(path) else []


def _note(path: Path) -> Path:
    return path.with_suffix(".json")


def _read(path: Path) -> Holder:
    with suppress(OSError, ValueError):
        return dict(json.loads(_note(path).read_bytes()))
    return {}


def _write(path: Path, holder: Holder) -> None:
    """A full disk costs only the holder's name."""
    partial = path.with_suffix(".partial")
    try:
        partial.write_text(json.dumps(holder))
        partial.replace(_note(path))
    except OSError:
        _remove(partial)


def _remove(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


def _described(holders: list[Holder]) -> str:
    processes: dict[str, list[Holder]] = {}
    for holder in filter(None, holders):
        processes.setdefault(f"{holder['program']} (process {holder['pid']} on {holder['host']})", []).append(holder)
    texts = []
    for who, held in list(processes.items())[:_NAMED]:
        since = clock.spelled(min(one["since"] for one in held))
        parts = " and ".join(sorted(one["what"] for one in held if one["what"]))
        texts.append(f"{who}, {f'which holds {parts} ' if parts else ''}since {since}")
    if len(processes) > _NAMED:
        texts.append(f"and {len(processes) - _NAMED} more")
    return "; ".join(texts) or "a process that left no name"
