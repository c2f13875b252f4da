"""What the readers of servers' own logs share: records of several lines, their ids, and files in order of time."""

import marshal
import re
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, NamedTuple

from atlas_bridge.model.problems import Problem
from atlas_bridge.sources.queries.entries import Reading
from atlas_bridge.sources.queries.formats.base import Line
from atlas_bridge.sources.times import parse_time
from atlas_bridge.sources.unwrap.limits import MAX_RECORD

_BATCH_BYTES = 1 << 20
MAX_SESSIONS = 10_000  # followed at once; the one longest silent is forgotten
_ROTATED = re.compile(r"\.(\d{1,3})(?:\.[a-z][a-z0-9]{1,3})?$")  # logrotate's, where a higher number is older


def records(
    name: str, lines: Iterator[Line], starts: Callable[[str], re.Match[str] | None], reading: Reading
) -> Iterator[tuple[int, re.Match[str], list[str]]]:
    """The number and match of each line that starts a record, with the lines that go on from it."""
    start, size, strays = 0, 0, 0
    match, rest = None, list[str]()
    for number, line in lines:
        if following := starts(line):
            if match:
                yield start, match, rest
            start, match, rest, size = number, following, [], len(line)
        elif match:
            rest.append(line)
            size += len(line) + 1
        elif not start and line.strip():
            strays += 1
        if match and size > MAX_RECORD:
            reading.problems.add(
                Problem("too-large", f"A record of over {MAX_RECORD >> 20} MiB is skipped.", f"{name}:{start}")
            )
            match, rest = None, []
    if match:
        yield start, match, rest
    if strays and start:
        reading.left_out["lines before a log's first record"] += strays
    elif strays:
        message = "No line here starts a record of this format. Check --format and, for PostgreSQL, the line prefix."
        reading.problems.add(Problem("no-records", message, name))


def checksum(text: str, earlier: int = 0) -> int:
    return zlib.crc32(text.encode(errors="replace"), earlier)


def read_time(text: str, reading: Reading, name: str, line: int) -> int | None:
    time = parse_time(text, reading.options.timezone)
    if time is None:
        message = f"Cannot read the time {text[:40]!r}. If its zone has several meanings, name the server's time zone."
        reading.problems.add(Problem("bad-time", message, f"{name}:{line}"))
    return time


class _File(NamedTuple):
    name: str
    first: int | None
    last: int | None
    offset: int
    end: int


class Spool:
    """Holds files' records on disk until all are read, to give them back oldest file first.

    Sessions span files, and names do not tell their order: `log.1` is older than `log`, and Firehose's end at random.
    The temporary file has no name, and is gone when the process ends.
    """

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._files: list[_File] = []

    def add(self, name: str, items: Iterable[tuple[Any, ...]]) -> None:
        """Each item starts with its time, or with None."""
        file = self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        offset, first, last = file.tell(), None, None
        batch, size = [], 0
        try:
            for item in items:
                first, last = first or item[0], item[0] or last
                batch.append(data := marshal.dumps(item))
                size += len(data)
                if size > _BATCH_BYTES:
                    _write(file, batch)
                    batch, size = [], 0
        finally:  # an archive that is cut off gives what it holds
            _write(file, batch)
            self._files.append(_File(name, first, last, offset, file.tell()))

    def files(self) -> Iterator[tuple[str, Iterator[tuple[Any, ...]]]]:
        if self._file is None:
            return
        ordered, latest = [], 0
        for file in sorted(self._files, key=_rotations, reverse=True):
            ordered.append((file.first or latest, file.last or latest, file))
            latest = file.last or latest
        with self._file as stream:
            for _, _, file in sorted(ordered, key=lambda item: item[:2]):
                yield file.name, _items(stream, file)
        self._file, self._files = None, []


def _rotations(file: _File) -> int:
    return int(match[1]) if (match := _ROTATED.search(file.name)) else 0


def _write(stream: IO[bytes], batch: list[bytes]) -> None:
    data = marshal.dumps(batch)
    stream.write(len(data).to_bytes(8) + data)


def _items(stream: IO[bytes], file: _File) -> Iterator[tuple[Any, ...]]:
    stream.seek(file.offset)
    while stream.tell() < file.end:
        yield from map(marshal.loads, marshal.loads(stream.read(int.from_bytes(stream.read(8)))))
