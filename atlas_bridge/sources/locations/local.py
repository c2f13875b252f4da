"""Files on this machine, and standard input."""

import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.locations.base import Listed


class LocalFiles:
    prefetch = False

    def __init__(self, location: str) -> None:
        self.name = os.path.abspath(os.path.expanduser(location))

    def list(self) -> Iterator[Listed]:
        if not os.path.exists(self.name):
            raise BridgeError(f"Cannot read {self.name}: there is no such file or folder.")
        if not os.path.isdir(self.name):
            yield _listed(self.name)
            return
        for folder, folders, names in os.walk(self.name, onerror=_refuse):
            folders[:] = [name for name in folders if not name.startswith(".")]
            paths = (os.path.join(folder, name) for name in names if not name.startswith("."))
            yield from (_listed(path) for path in paths if os.path.isfile(path) or not os.path.exists(path))

    def open(self, name: str) -> AbstractContextManager[BinaryIO]:
        return Path(name).open("rb")


class StandardInput:
    name = "-"
    prefetch = False

    def list(self) -> Iterator[Listed]:
        yield Listed(self.name, None)

    def open(self, name: str) -> AbstractContextManager[BinaryIO]:
        return nullcontext(sys.stdin.buffer)


def _listed(path: str) -> Listed:
    try:
        status = os.stat(path)
    except OSError:
        return Listed(path, None)  # opening it will say why
    return Listed(path, f"{status.st_size}:{status.st_mtime_ns}" if S_ISREG(status.st_mode) else None, status.st_size)


def _refuse(error: OSError) -> None:
    raise BridgeError(f"Cannot list {error.filename}: {error.strerror}. Give this user the right to read it.")
