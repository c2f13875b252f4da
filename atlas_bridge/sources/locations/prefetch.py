"""Fetching the next small objects while one is being read, so that their round trips overlap."""

import io
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from typing import BinaryIO

from atlas_bridge.sources.locations.base import Files, Listed

Opener = Callable[[], AbstractContextManager[BinaryIO]]

_THREADS = 8
_AHEAD = 16  # objects
_LARGEST = 2 << 20  # bytes. A larger object is streamed when its turn comes


def prefetched(files: Files, items: Sequence[Listed]) -> Generator[tuple[Listed, Opener], None, None]:
    """Each item in turn, with what opens it. That raises as `Files.open` does."""
    pool = ThreadPoolExecutor(_THREADS, "atlas-bridge prefetch")
    coming: deque[tuple[Listed, Opener]] = deque()
    try:
        for item in items:
            if files.prefetch and len(items) > 1 and item.size <= _LARGEST:
                coming.append((item, partial(_open, files, item, pool.submit(_fetch, files, item))))
            else:
                coming.append((item, partial(files.open, item.name)))
            if len(coming) > _AHEAD:
                yield coming.popleft()
        yield from coming
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _fetch(files: Files, item: Listed) -> bytes:
    with files.open(item.name) as stream:
        return stream.read(_LARGEST + 1)


def _open(files: Files, item: Listed, fetching: "Future[bytes]") -> AbstractContextManager[BinaryIO]:
    data = fetching.result()
    return io.BytesIO(data) if len(data) <= _LARGEST else files.open(item.name)  # it grew since it was listed
