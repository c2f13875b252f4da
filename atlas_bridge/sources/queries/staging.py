"""Putting a run's entries in log order, each with the key by which it counts once.

They wait in a temporary database, so that memory does not follow the size of the input. SQLite gives it no name
in the file system, and it is gone when the process ends, however it ends. Entries are sorted a run at a time and
stored in blocks, which are merged on the way out.
"""

import json
import marshal
import sqlite3
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from atlas_bridge.model.graph import Outcome
from atlas_bridge.model.records import record_key
from atlas_bridge.sources.queries.entries import Entry
from atlas_bridge.sources.queries.keyset import KeySet
from atlas_bridge.sources.unwrap.values import encodable
from atlas_bridge.sql.text.digits import Keyed

Row = tuple[Any, ...]  # time, position, key, and an entry's fields. It is plain, outcome and all, to be stored quickly
KEY, OBJECT, SQL, STARTED = 2, 3, 5, 10  # their places in a row
FAILED, UNKNOWN = Outcome.FAILED.value, Outcome.UNKNOWN.value

_RUN_ROWS = 10_000
_BLOCK_ROWS = 100
_CHUNK_ROWS = 500
_CHARACTERS = 16 << 20  # of a run or a chunk
_BLOCK_CHARACTERS = 1 << 16
_WORDS = {outcome: outcome.value for outcome in Outcome}


class Stretch(NamedTuple):
    rows: list[Row]
    keyed: dict[str, Keyed]  # by text, as far as they are worked out


def entry_of(row: Row) -> Entry:
    return Entry._make((*row[3:-1], Outcome(row[-1])))


class Staging:
    def __init__(self, connection: str, first_position: int = 0) -> None:
        self._connection = connection
        self._position = first_position
        self._db = sqlite3.connect("")
        self._db.executescript(
            """PRAGMA page_size = 65536;
               PRAGMA journal_mode = OFF;
               CREATE TABLE block (time INTEGER, position INTEGER, rows BLOB);
               CREATE TABLE nameless (object INTEGER, content INTEGER, position INTEGER);
               CREATE TABLE repeat (position INTEGER PRIMARY KEY, occurrence INTEGER)"""
        )
        self._objects: dict[str, int] = {}
        self._has_repeats = False
        self.failures = KeySet()  # of statements that some record says have failed
        self.count = 0

    def close(self) -> None:
        self._db.close()
        self.failures.close()

    def add(self, entries: Iterable[Entry]) -> None:
        rows: list[Row] = []
        nameless: list[int | None] = []  # the contents of the current object's last entries that have no id
        current, time, size, first = "", 0, 0, self._position
        connection, position = self._connection, first
        for entry in entries:
            name, line, sql, database, schema, session, id_, started, duration, user, outcome = entry
            if name != current or len(rows) == _RUN_ROWS or size > _CHARACTERS:
                self._count(current, nameless, position)
                if name != current:
                    current, time = name, 0
                if len(rows) == _RUN_ROWS or size > _CHARACTERS:
                    self._store(rows)
                    size = 0
            content, word = record_key(identity(entry, connection)), _WORDS[outcome]
            time = started or time  # an entry with no time stays behind the one before it
            row = (
                time,
                position,
                content,
                current,
                line,
                sql,
                database,
                schema,
                session,
                id_,
                started,
                duration,
                user,
                word,
            )
            is_plain = sql.isascii() and f"{database}{schema}{session}{id_}{user}".isascii()
            rows.append(row if is_plain else (*row[:SQL], *map(encodable, row[SQL:])))
            nameless.append(None if id_ else content)
            if id_ and word == FAILED:
                self.failures.add([content])
            position += 1
            size += len(sql)
        self._count(current, nameless, position)
        self._store(rows)
        self._position = position
        self.count += position - first

    def stretches(self) -> Iterator[Stretch]:
        """By time, and by position where that is equal or unknown."""
        for rows in self._in_order():
            if self._has_repeats:
                query = "SELECT key, occurrence FROM json_each(?) CROSS JOIN repeat ON position = value"
                for index, occurrence in self._db.execute(query, (json.dumps([row[1] for row in rows]),)):
                    row = rows[index]
                    rows[index] = (*row[:KEY], repeated_key(row[KEY], occurrence), *row[KEY + 1 :])
            yield Stretch(as_failed(rows, self.failures.among(row[KEY] for row in rows)), {})

    def _in_order(self) -> Iterator[list[Row]]:
        repeats = self._db.execute(
            """INSERT INTO repeat SELECT * FROM (
                   SELECT position, row_number() OVER (PARTITION BY object, content ORDER BY position) - 1 AS occurrence
                   FROM nameless WHERE content IN (SELECT content FROM nameless GROUP BY 1 HAVING count(*) > 1)
               ) WHERE occurrence"""
        )
        self._has_repeats = repeats.rowcount > 0
        for merged in self._merged():
            yield from chunks(merged)

    def _count(self, object_: str, contents: list[int | None], end: int) -> None:
        if any(contents):
            self._db.execute(
                "INSERT INTO nameless SELECT ?, value, ? + key FROM json_each(?) WHERE value NOT NULL",
                (
                    self._objects.setdefault(object_, len(self._objects)),
                    end - len(contents),
                    json.dumps(contents),
                ),
            )
        contents.clear()

    def _store(self, rows: list[Row]) -> None:
        rows.sort()
        self._db.executemany("INSERT INTO block VALUES (?, ?, ?)", _blocks(rows))
        rows.clear()

    def _merged(self) -> Iterator[list[Row]]:
        """What stands before the next block's first row is final. At most a block of each run is held back."""
        self._db.execute("CREATE INDEX in_order ON block (time, position)")
        held: list[Row] = []
        kept = size = 0
        for time, position, data in self._db.execute("SELECT * FROM block ORDER BY time, position"):
            if len(held) >= kept + max(kept, _CHUNK_ROWS) or size > _CHARACTERS:
                held.sort()
                end = bisect_left(held, (time, position))
                yield held[:end]
                del held[:end]
                kept, size = len(held), 0
            held += marshal.loads(data)
            size += len(data)
        yield sorted(held)


def as_failed(rows: list[Row], keys: set[int]) -> list[Row]:
    return [(*row[:-1], FAILED) if row[KEY] in keys else row for row in rows] if keys else rows


def chunks(rows: list[Row]) -> Iterator[list[Row]]:
    """As many as are replayed at a time."""
    return _cut(rows, _CHUNK_ROWS, _CHARACTERS)


def identity(entry: Entry, connection: str) -> str:
    """What tells a record from all others, but for repeats in one object. Keys are stored: never change it."""
    if entry.id:
        return f"{connection}\0id\0{entry.id}"
    who = entry.session or f"{entry.user}\0{entry.database}\0{entry.schema}"
    return f"{connection}\0{entry.object if entry.started is None else entry.started}\0{who}\0{entry.sql}"


def repeated_key(content: int, occurrence: int) -> int:
    """The key of a record that has no id and is like so many earlier ones in its object."""
    return record_key(f"{content}+{occurrence}")


def _blocks(rows: list[Row]) -> Iterator[tuple[int, int, bytes]]:
    """Each after the time and position of its first row."""
    for block in _cut(rows, _BLOCK_ROWS, _BLOCK_CHARACTERS):
        yield block[0][0], block[0][1], marshal.dumps(block)


def _cut(rows: list[Row], count: int, characters: int) -> Iterator[list[Row]]:
    for start in range(0, len(rows), count):
        piece = rows[start : start + count]
        if len(piece) > 1 and sum([len(row[SQL]) for row in piece]) > characters:
            yield from _cut(piece, (len(piece) + 1) // 2, characters)
        else:
            yield piece
