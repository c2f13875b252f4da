"""Cutting the log, in its order, into slices that each hold about as much work."""

import marshal
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from atlas_bridge.sources.queries.staging import SQL, Row, Stretch, chunks
from atlas_bridge.sql.text.digits import Keyed

Texts = dict[bytes, tuple[str, Keyed | None]]  # by name
Piece = bytes  # some rows in log order, each with the name of its text in place of it, and `Texts`
Place = tuple[int, int]  # the time and position of a row

# Work is counted in rows whose statement is known.
MOST_WORK = 300_000  # of a slice, which its task holds in memory
LEAST_WORK = 20_000  # less is not worth two Spark jobs
_NEW_TEXT, _CHARACTERS_A_ROW = 40, 8
_MARKS = 1000  # of a task, beside those that new texts bring
_REMEMBERED = 20_000  # texts


class Mark(NamedTuple):
    place: Place
    work: int  # from here to its task's next mark


class Scale:
    """Weighs a task's rows, in log order."""

    def __init__(self, count: int) -> None:
        self.marks: list[Mark] = []
        self._step = min(count // _MARKS + 1, MOST_WORK // 100)
        self._met: set[bytes] = set()
        self._place: Place | None = None
        self._work = 0

    def add(self, rows: list[Row], texts: Texts) -> None:
        if len(self._met) > _REMEMBERED:
            self._met.clear()
        for row in rows:
            self._place = self._place or row[:2]
            self._work += 1
            if row[SQL] not in self._met:
                self._met.add(row[SQL])
                self._work += _NEW_TEXT + len(texts[row[SQL]][0]) // _CHARACTERS_A_ROW
            if self._work >= max(self._step, LEAST_WORK // 10 if len(self.marks) > 2 * _MARKS else 0):
                self._mark()
        self._mark()

    def _mark(self) -> None:
        if self._place:
            self.marks.append(Mark(self._place, self._work))
        self._place, self._work = None, 0


def bounds(marks: list[Mark], cores: int) -> list[Place]:
    """Where each slice but the first begins."""
    limit = min(max(sum(mark.work for mark in marks) // (4 * cores), LEAST_WORK), MOST_WORK)
    found, load = [], 0
    for place, work in sorted(marks):
        if load >= limit:
            found.append(place)
            load = 0
        load += work
    return found


def cut(pieces: Iterable[Piece], bounds: Sequence[Place]) -> Iterator[tuple[int, Piece]]:
    """One task's pieces by the number of their slice, which gets each text once."""
    current = 0
    sent: set[bytes] = set()
    for piece in pieces:
        rows, texts = marshal.loads(piece)
        for number, group in groupby(rows, lambda row: bisect_right(bounds, row[:2])):
            if number != current:
                current, sent = number, set()
            own = list(group)
            new = {row[SQL]: texts[row[SQL]] for row in own if row[SQL] not in sent}
            sent.update(new)
            yield number, marshal.dumps((own, new))


def stretches(pieces: Iterable[Piece]) -> Iterator[Stretch]:
    """A slice in log order, from all its pieces in any."""
    rows: list[Row] = []
    texts: Texts = {}
    for own, new in map(marshal.loads, pieces):
        rows += own
        texts |= new
    rows.sort()
    keyed = {sql: statements for sql, statements in texts.values() if statements is not None}
    for chunk in chunks([(*row[:SQL], texts[row[SQL]][0], *row[SQL + 1 :]) for row in rows]):
        yield Stretch(chunk, {row[SQL]: keyed[row[SQL]] for row in chunk if row[SQL] in keyed})
