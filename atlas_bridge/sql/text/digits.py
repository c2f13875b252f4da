"""Keying a record at a glance, when it differs from an earlier one only in the digits of its data.

With all digits made alike, two such records are the same bytes, so their holes are in the same places. A mask then
picks the digits that the key depends on. The result is always that of `split` and `cache_key`.
"""

import re
from typing import NamedTuple

from atlas_bridge.sql.text.keys import cache_key, pieces
from atlas_bridge.sql.text.lexer import padding
from atlas_bridge.sql.text.lists import WORTH_SHRINKING
from atlas_bridge.sql.text.splitting import split

Keyed = tuple[tuple[str, str], ...]  # the statements of a record, each with its cache key

_DIGITS = b"0123456789"
_OTHERS = bytes(set(range(256)) - set(_DIGITS))
_ALIKE = bytes.maketrans(_DIGITS, b"0" * 10)
_NOT_ZERO = 0x10  # a bit of a digit's code. It is all that matters of a number's first digit
_CODES = bytes.maketrans(_DIGITS, bytes([0, *(_NOT_ZERO | digit for digit in range(1, 10))]))
_RUNS = re.compile("[0-9]+")
_MAX_BYTES = 8 << 20
_ENTRY_BYTES = 300
_MAX_MET = 30_000


class _Layout(NamedTuple):
    mask: int
    trailing: int  # characters after the statement
    keys: dict[int, str]  # by the masked digits


class Keyer:
    def __init__(self, dialect: str) -> None:
        self._dialect = dialect
        self._padding = padding(dialect).match
        self._layouts: dict[bytes, _Layout] = {}
        self._met: set[int] = set()  # only what comes again is worth learning
        self._bytes = 0

    def keyed(self, sql: str) -> Keyed:
        start = 0 if sql[:1].isalpha() or not (before := self._padding(sql)) else before.end()
        body = sql[start:]
        if len(body) >= WORTH_SHRINKING or (start and (";" in sql[:start] or "\\" in sql[:start])):
            return plainly(sql, self._dialect)
        data = body.encode("utf-8", "surrogatepass")
        image = data.translate(_ALIKE)
        digits = 0
        if layout := self._layouts.get(image):
            mask, trailing, keys = layout
            digits = int.from_bytes(data.translate(_CODES, _OTHERS)) & mask
            if key := keys.get(digits):
                return (((sql[:-trailing] if trailing else sql).lstrip(), key),)
        statements = plainly(sql, self._dialect)
        if (mark := hash((image, digits))) not in self._met:
            if len(self._met) == _MAX_MET:
                self._met.clear()
            self._met.add(mark)
        elif len(statements) == 1 and body[:1].isalpha():
            self._learn(body, image, int.from_bytes(data.translate(_CODES, _OTHERS)), statements[0][1])
        return statements

    def _learn(self, body: str, image: bytes, digits: int, key: str) -> None:
        statement = body.rstrip().removesuffix(";").rstrip()
        if ";" in statement or key[0] == "\1":
            return
        if any(split(text, self._dialect) != [statement] for text in (body, f"\n{body}")):  # GO needs a line break
            return
        self._bytes += len(image) + len(key) + _ENTRY_BYTES
        if self._bytes > _MAX_BYTES:
            self._layouts, self._bytes = {}, 0
        mask, layout = self._mask(statement), self._layouts.get(image)
        if layout is None or mask & ~layout.mask:
            mask |= layout.mask if layout else 0
            layout = self._layouts[image] = _Layout(mask, len(body) - len(statement), {})
        layout.keys[digits & layout.mask] = key

    def _mask(self, statement: str) -> int:
        mask = bytearray()
        for text, matters in pieces(statement, self._dialect):
            has_numbers = text[0].isdigit() or "," in text  # a list may start with a string
            first = 0xFF if matters else _NOT_ZERO if has_numbers else 0
            for run in _RUNS.findall(text):
                mask.append(first)
                mask += (b"\xff" if matters else b"\0") * (len(run) - 1)
        return int.from_bytes(mask)


def plainly(sql: str, dialect: str) -> Keyed:
    return tuple([(statement, cache_key(statement, dialect)) for statement in split(sql, dialect)])
