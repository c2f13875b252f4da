"""JSON objects from text: one to a line, run together, pretty-printed, in arrays, or in an envelope."""

import json
import re
from collections.abc import Iterator
from typing import Any

from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.sources.unwrap.limits import CHUNK, MAX_RECORD, Unreadable, record_too_large
from atlas_bridge.sources.unwrap.values import Row

_ENVELOPES = frozenset({"records", "queryexecutions", "results", "items", "rows", "data", "queries"})
_OPENS_ENVELOPE = re.compile(rf'\{{\s*"(?:{"|".join(sorted(_ENVELOPES - {"results"}))})"\s*:\s*\[(?=\s*\{{)', re.I)
_BETWEEN = re.compile(r"[\s,\[\]\ufeff\x1e]*")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_NEXT_RECORD = re.compile(r'\n|(?<=\})(?=\{")')
_NEXT_ITEM = re.compile(r'\n|(?<=\})(?=,? ?\{")')
_LONGEST_TOKEN = 16  # an error this near the end may only mean that more is to come
_decode = json.JSONDecoder(strict=False).raw_decode
_scan = vars(json.JSONDecoder(strict=False))["scan_once"]  # the same, less a call. It may raise StopIteration


def json_rows(name: str, chunks: Iterator[str], problems: Problems) -> Iterator[Row]:
    for line, value in _Scanner(name, chunks, problems).objects():
        row = {key.lower(): item for key, item in value.items()}
        if len(row) > 1 and _ENVELOPES.isdisjoint(row):
            yield line, row
        else:
            yield from ((line, inner) for inner in _opened(row, 2))


def _opened(row: dict[str, Any], depth: int) -> Iterator[dict[str, Any]]:
    """The records in an envelope. What has text of its own, beyond a token or an id, is a record itself."""
    if depth and not any(isinstance(value, str) and " " in value for value in row.values()):
        for key, value in row.items():
            named = key in _ENVELOPES or len(row) == 1
            if named and isinstance(value, list) and all(isinstance(item, dict) for item in value):
                for item in value:
                    yield from _opened({key.lower(): inner for key, inner in item.items()}, depth - 1)
                return
    yield row


class _Scanner:
    """Holds a window of the text, which grows only as far as one record needs."""

    def __init__(self, name: str, chunks: Iterator[str], problems: Problems) -> None:
        self._name = name
        self._chunks = chunks
        self._problems = problems
        self._text = ""
        self._position = 0
        self._line = 1
        self._indent = ""  # of the last record that started a line
        self._ended: Unreadable | None = None

    def objects(self) -> Iterator[tuple[int, dict[str, Any]]]:
        self._extend()
        in_array = self._text.lstrip().startswith("[")
        while self._skip(_BETWEEN):
            if envelope := _OPENS_ENVELOPE.match(self._text, self._position):
                self._move(envelope.end())
                yield from self._items()
            elif (value := self._object(in_array)) is not None:
                yield value
                yield from self._whole_lines()

    def _whole_lines(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """The short way, for as long as each line in the window is one object."""
        text, position, line = self._text, self._position, self._line
        try:
            while text.startswith('\n{"', position):
                value, end = _scan(text, position + 1)
                if text.find("\n", position + 1) != end:
                    break
                position, line = end, line + 1
                yield line, value
        except (ValueError, RecursionError, StopIteration):
            pass  # the long way finds out why
        self._position, self._line = position, line

    def _items(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """One at a time, so that the size of the envelope does not matter."""
        while self._skip(_BETWEEN_ITEMS):
            if self._text[self._position] == "]":
                self._text, self._position = '{"":0' + self._text[self._position + 1 :], 0
                self._object(True)  # the envelope's other keys
                return
            if (value := self._object(True)) is not None:
                yield value

    def _object(self, in_array: bool) -> tuple[int, dict[str, Any]] | None:
        line, why = self._line, "it does not start with {"
        while self._text[self._position] == "{":
            try:
                value, end = _decode(self._text, self._position)
            except json.JSONDecodeError as error:
                open_ended = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
                if open_ended and self._extend():
                    continue
                why = error.msg.lower().removesuffix(" at").removesuffix(" starting")
            except (ValueError, RecursionError):
                why = "it is nested too deeply, or has a number of thousands of digits"
            else:
                self._move(end)
                return line, value
            break
        message = f"This is not a JSON object ({why}), so it was skipped. Mend or remove it."
        self._problems.add(Problem("broken-record", message, f"{self._name}:{line}"))
        self._pass_broken(in_array)
        return None

    def _pass_broken(self, in_array: bool) -> None:
        following = _NEXT_ITEM if in_array else _NEXT_RECORD
        if self._text.startswith("{\n", self._position):  # pretty-printed: the next record stands as far in
            following = re.compile(rf"\n(?={self._indent}\{{)|(?<=\n{self._indent}\}})")
        while not (found := following.search(self._text, self._position + 1)):
            if not self._extend():
                self._move(len(self._text))
                return
        self._move(found.start())

    def _skip(self, between: re.Pattern[str]) -> bool:
        """Go to where the next record starts, if there is one."""
        passed = ""
        while True:
            gap = between.match(self._text, self._position)
            assert gap
            passed = passed[-100:] + gap[0]
            self._move(gap.end())
            if self._position < len(self._text):
                if "\n" in passed:
                    self._indent = re.escape(passed.rpartition("\n")[2])
                return True
            if not self._extend():
                return False

    def _move(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _extend(self) -> bool:
        """Drop what is read and at least double the rest, so that a long record is parsed only a few times."""
        pieces = [self._text[self._position :]]
        kept = size = len(pieces[0])
        if kept > MAX_RECORD:
            raise record_too_large(self._line)
        try:
            while size <= min(max(2 * kept, CHUNK), MAX_RECORD) and (chunk := next(self._chunks, None)) is not None:
                pieces.append(chunk)
                size += len(chunk)
        except Unreadable as error:
            self._ended = error
        if size == kept and self._ended:
            raise self._ended
        self._text, self._position = "".join(pieces), 0
        return size > kept
