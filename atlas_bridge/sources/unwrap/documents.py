"""What is left of an object when its wrappers are off."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import BinaryIO

from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.sources.unwrap import text
from atlas_bridge.sources.unwrap.archives import files
from atlas_bridge.sources.unwrap.chunks import peek
from atlas_bridge.sources.unwrap.cloudwatch import Deliveries, Stamps, original_logs
from atlas_bridge.sources.unwrap.json_rows import json_rows
from atlas_bridge.sources.unwrap.limits import CHUNK, Unreadable
from atlas_bridge.sources.unwrap.parquet import parquet_rows
from atlas_bridge.sources.unwrap.separated import allow_bars, find_layout, separated_rows
from atlas_bridge.sources.unwrap.values import Row

_STARTS_AS_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:\{|\]\s*\Z))')
_GOES_ON_AS_JSON = re.compile(r'(?:.*\n){0,20}?[ \t]*\[?\{\s*"[^"\n]*"\s*:')
_FOREIGN = {
    b"Obj\x01": "Avro",
    b"ORC\x08": "ORC",
    b"ORC\x0a": "ORC",
    b"\xff\x06\x00\x00sNaPpY": "Snappy",
    b"\x04\x22\x4d\x18": "LZ4",
    b"7z\xbc\xaf": "7-Zip",
    b"\xd0\xcf\x11\xe0": "Excel",
}


class Document:
    """One text or one Parquet table. It can be read once, in one way."""

    def __init__(
        self,
        name: str,
        head: str,
        chunks: Iterator[str],
        problems: Problems,
        table: Iterator[Row] | None = None,
        delivered: Callable[[int], object] = lambda line: None,
    ) -> None:
        self.name = name  # the object's, or `archive!member`
        self.head = head  # the first 64 KiB or so
        self.structured = table is not None or _STARTS_AS_JSON.match(head) is not None
        self.delivered = delivered  # the time that a wrapper gave a line
        self._chunks = chunks
        self._problems = problems
        self._table = table

    def lines(self) -> Iterator[tuple[int, str]]:
        return text.lines(self._chunks)

    def require_whole(self) -> None:
        """Call it before saying that the format is unknown. It raises Unreadable if `head` is short from damage."""
        if len(self.head) < CHUNK and self._table is None:
            "".join(self._chunks)

    def starts_with_header(self, is_header: Callable[[list[str]], bool]) -> bool:
        return find_layout(self.head.lstrip().partition("\n")[0], is_header) is not None

    def rows(
        self,
        is_header: Callable[[list[str]], bool] | None = None,
        unescaped: Callable[[list[str]], str | None] = lambda names: None,
    ) -> Iterator[Row] | None:
        """None if it is neither JSON, Parquet nor values under a header.

        `is_header` helps to pass over a title. `unescaped` names the column whose values may hold bare separators.
        """
        if self._table is not None:
            return self._table
        if self.structured:
            return json_rows(self.name, self._chunks, self._problems)
        layout = find_layout(self.head, is_header) if is_header else None
        if not layout and _GOES_ON_AS_JSON.match(self.head):
            return json_rows(self.name, self._chunks, self._problems)
        layout = layout or find_layout(self.head)
        if layout and (column := unescaped(layout.names)):
            layout = allow_bars(layout, column, self.head)
        return separated_rows(self.name, self.lines(), layout, self._problems) if layout else None


def documents(
    name: str, stream: BinaryIO, problems: Problems, deliveries: Deliveries | None = None
) -> Iterator[Document]:
    """Those that are not empty. Each must be read before the next is asked for."""
    for member, content in files(name, stream):
        start, content = peek(content, 16, b"")
        if start.startswith(b"PAR1"):
            yield Document(member, "", iter(()), problems, parquet_rows(content))
        elif kind := next((kind for magic, kind in _FOREIGN.items() if start.startswith(magic)), None):
            message = f"{kind} files are not read. Export JSON, CSV or Parquet, plain or as gzip, bz2, zstd or zip."
            problems.add(Problem("unknown-format", message, member))
        else:
            head, chunks = _start(text.decoded(member, content, problems))
            logs = original_logs(member, head, chunks, problems, deliveries or Deliveries({}, Counter()))
            for original, stamps in [(chunks, Stamps())] if logs is None else logs:
                first, log = _start(original)
                if first.strip() or len(first) >= CHUNK:
                    yield Document(member, first, log, problems, delivered=stamps.at)
                else:
                    "".join(log)  # raises if it is empty only because it is cut off


def rows(
    name: str, stream: BinaryIO, problems: Problems, is_header: Callable[[list[str]], bool] | None = None
) -> Iterator[Row]:
    """The records of JSON, separated values or Parquet. Anything else raises Unreadable."""
    for document in documents(name, stream, problems):
        found = document.rows(is_header)
        if found is None:
            document.require_whole()
            raise Unreadable("unknown-format", "It is neither JSON, Parquet, nor CSV with a header line.")
        yield from found


def _start(chunks: Iterator[str]) -> tuple[str, Iterator[str]]:
    return peek(chunks, CHUNK, "")
