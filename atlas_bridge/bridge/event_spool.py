"""The folder in which the OpenLineage transport leaves events, and the child process that takes them in.

Two file locks keep the children to two for a folder, however many tasks write to it: one works, and one waits for its
turn. The one that waits has not listed the folder yet, so it will see every event that was written before.
"""

import fcntl
import json
import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from atlas_bridge.model.errors import BridgeError, StoreBusy

_WAITING, _WORKING, _BATCH, _OUTCOME = ".waiting", ".working", ".events", ".outcome"
_TRIES = 20


class EventSpool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add(self, event: str) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        name = f"{time.time_ns()}-{uuid.uuid4().hex}.json"
        with self._open(f".{name}") as file:
            file.write(event.encode() + b"\n")
        (self.folder / f".{name}").rename(self.folder / name)

    def events(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]*-" + "[0-9a-f]" * 32 + ".json"))

    def start(self, options: Mapping[str, str | None], seconds: float) -> None:
        """Have the events published by a child that outlives the caller, but not its deadline."""
        with self._open(_WAITING) as turn:
            for _ in range(_TRIES):
                if _lock(turn, fcntl.LOCK_EX):
                    break
                if not _lock(turn, fcntl.LOCK_SH):
                    return
                fcntl.flock(turn, fcntl.LOCK_UN)  # it was only somebody's look at whether a child waits
                time.sleep(0.001)
            arguments = json.dumps([str(self.folder), turn.fileno(), options, seconds])
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                pass_fds=[turn.fileno()],  # and with it the lock
                start_new_session=True,
            )
        threading.Thread(target=child.wait, name="atlas-bridge", daemon=True).start()
        assert child.stdin
        with child.stdin:
            child.stdin.write(arguments.encode())

    def busy(self) -> bool:
        for name in (_WAITING, _WORKING):
            with self._open(name) as file:
                if not _lock(file, fcntl.LOCK_SH):
                    return True
        return False

    def outcome(self) -> tuple[bool, list[str]]:
        """Whether the last child did all its work, and what it had to say."""
        try:
            done, messages = json.loads((self.folder / _OUTCOME).read_bytes())
        except (OSError, ValueError):
            return False, []
        return done, messages

    def work(self, turn: int, options: dict[str, Any], seconds: float) -> None:
        with self._open(_WORKING) as working:
            fcntl.flock(working, fcntl.LOCK_EX)
            os.close(turn)
            if not (events := self.events()):
                return
            self._tell(False, [f"Publishing did not end within {seconds:g} s."])
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, seconds)  # the store survives a kill at any moment
            try:
                self._ingest(events, options)
            except BridgeError as error:
                self._tell(False, [str(error)])
            except Exception as error:
                self._tell(False, [f"Publishing failed ({type(error).__name__}). `atlas-bridge ingest` shows where."])

    def _ingest(self, events: list[Path], options: dict[str, Any]) -> None:
        """As one file of a fixed name, or the store would remember a file for every event."""
        from atlas_bridge.bridge.front import Bridge

        batch = self.folder / _BATCH
        with self._open(_BATCH) as file:
            file.truncate(0)
            file.writelines(event.read_bytes() for event in events)
        try:
            while True:
                try:
                    report = Bridge(**options).ingest(batch, refresh=True)
                    if all(group["code"] != "publish-busy" for group in report.to_dict()["problems"]):
                        break
                except StoreBusy:
                    continue  # it has waited, and the deadline ends this
        finally:
            batch.unlink()
        for event in events:
            event.unlink()
        groups = report.to_dict()["problems"]
        messages = [f"{group['code']}: {sample['message']}" for group in groups for sample in group["samples"]]
        self._tell(not report.exit_status(), messages)

    def _tell(self, done: bool, messages: list[str]) -> None:
        (self.folder / _OUTCOME).write_text(json.dumps([done, messages]))

    def _open(self, name: str) -> IO[bytes]:
        """For this user alone: events hold SQL with its literals."""
        return open(self.folder / name, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600))


def _lock(file: IO[bytes], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


if __name__ == "__main__":
    _folder, *_arguments = json.load(sys.stdin)
    EventSpool(Path(_folder)).work(*_arguments)
