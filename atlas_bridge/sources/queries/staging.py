"""Putting a run's entries in log order, each with the key by which it counts once.

They wait in a temporary database, so that memory does not follow the size of the input. SQLite gives it no name
in the file system, and it is gone when the process ends, however it ends. Entries are sorted a run at a time and
stored in blocks, which are merged on the way out.
"""

import json
import marshal
import sqlite3
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from atlas_bridge.model.graph import Outcome
from atlas_bridge.model.records import record_key
from atlas_bridge.sources.queries.entries import Entry
from atlas_bridge.sources.unwrap.values import encodable
from atlas_bridge.sql.session.replayer import Keyed

Chunk = list[tuple[int, Entry]]
Block = tuple[int, int, bytes]  # the time and position of its first row, and its rows
_Row = tuple[Any, ...]  # time, position, content, and the entry's fields

_RUN_ROWS = 20_000
_BLOCK_ROWS = 100
_CHUNK_ROWS = 2000
_CHARACTERS = 16 << 20  # of a run or a chunk
_BLOCK_CHARACTERS = 1 << 16
_SQL = 5  # its place in a row
_OUTCOMES = list(Outcome)


class Stretch(NamedTuple):
    rows: Chunk
    keyed: dict[str, Keyed]  # by text, as far as they are worked out


class Staged(Protocol):
    count: int

    def stretches(self) -> Iterator[Stretch]:
        """(key, entry) by time, and by position where that is equal or unknown."""


class Staging:
    def __init__(self, connection: str, first_position: int = 0) -> None:
        self._connection = connection
        self._position = first_position
        self._db = sqlite3.connect("")
        self._db.executescript(
            """PRAGMA journal_mode = OFF;
               CREATE TABLE block (time INTEGER, position INTEGER, rows BLOB);
               CREATE TABLE nameless (object INTEGER, content INTEGER, position INTEGER);
               CREATE TABLE repeat (position INTEGER PRIMARY KEY, occurrence INTEGER);
               CREATE TABLE failed (content INTEGER PRIMARY KEY)"""
        )
        self._objects: dict[str, int] = {}
        self.count = 0

    def close(self) -> None:
        self._db.close()

    def add(self, entries: Iterable[Entry]) -> None:
        rows: list[_Row] = []
        nameless: list[int | None] = []  # the contents of the current object's last entries that have no id
        current, time, size, first = "", 0, 0, self._position
        codes = {outcome: code for code, outcome in enumerate(_OUTCOMES)}
        for entry in entries:
            if entry.object != current or len(rows) == _RUN_ROWS or size > _CHARACTERS:
                self._count(current, nameless)
                if entry.object != current:
                    current, time = entry.object, 0
                if len(rows) == _RUN_ROWS or size > _CHARACTERS:
                    self._store(rows)
                    size = 0
            _, _, sql, database, schema, session, id_, started, _, user, outcome = entry
            content = record_key(identity(entry, self._connection))
            is_plain = sql.isascii() and f"{database}{schema}{session}{id_}{user}".isascii()
            fields = entry[1:-1] if is_plain else map(encodable, entry[1:-1])
            time = started or time  # an entry with no time stays behind the one before it
            rows.append((time, self._position, content, current, *fields, codes[outcome]))
            nameless.append(None if id_ else content)
            if id_ and outcome is Outcome.FAILED:
                self._db.execute("INSERT OR IGNORE INTO failed VALUES (?)", (content,))
            self._position += 1
            size += len(sql)
        self._count(current, nameless)
        self._store(rows)
        self.count += self._position - first

    def stretches(self) -> Iterator[Stretch]:
        return (Stretch(self._keyed(rows), {}) for rows in self._in_order())

    def export(self, exchange: Callable[[str], str]) -> Iterator[tuple[list[Block], list[int]]]:
        """For another staging to `take`: the rows with their texts exchanged, and the keys of those that failed."""
        for rows in self._in_order():
            repeats = dict(self._among("repeat", "position", (row[1] for row in rows)))
            keys = [repeated_key(row[2], repeats[row[1]]) if row[1] in repeats else row[2] for row in rows]
            failed = [content for (content,) in self._among("failed", "content", keys)]
            rows = [
                (*row[:2], key, *row[3:_SQL], exchange(row[_SQL]), *row[_SQL + 1 :])
                for key, row in zip(keys, rows, strict=True)
            ]
            yield list(_blocks(rows)), failed

    def take(self, blocks: list[Block], failed: list[int]) -> None:
        """Exports may come in any order. Their positions must differ, and the count is the caller's to keep."""
        self._db.executemany("INSERT INTO block VALUES (?, ?, ?)", blocks)
        self._db.executemany("INSERT OR IGNORE INTO failed VALUES (?)", zip(failed))

    def _in_order(self) -> Iterator[list[_Row]]:
        self._db.execute(
            """INSERT INTO repeat SELECT * FROM (
                   SELECT position, row_number() OVER (PARTITION BY object, content ORDER BY position) - 1 AS occurrence
                   FROM nameless WHERE content IN (SELECT content FROM nameless GROUP BY 1 HAVING count(*) > 1)
               ) WHERE occurrence"""
        )
        for merged in self._merged():
            yield from _cut(merged, _CHUNK_ROWS, _CHARACTERS)

    def _count(self, object_: str, contents: list[int | None]) -> None:
        if any(contents):
            self._db.execute(
                "INSERT INTO nameless SELECT ?, value, ? + key FROM json_each(?) WHERE value NOT NULL",
                (
                    self._objects.setdefault(object_, len(self._objects)),
                    self._position - len(contents),
                    json.dumps(contents),
                ),
            )
        contents.clear()

    def _store(self, rows: list[_Row]) -> None:
        rows.sort()
        self._db.executemany("INSERT INTO block VALUES (?, ?, ?)", _blocks(rows))
        rows.clear()

    def _merged(self) -> Iterator[list[_Row]]:
        """What stands before the next block's first row is final. At most a block of each run is held back."""
        self._db.execute("CREATE INDEX in_order ON block (time, position)")
        held: list[_Row] = []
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

    def _keyed(self, rows: list[_Row]) -> Chunk:
        repeats = dict(self._among("repeat", "position", (row[1] for row in rows)))
        failed = {content for (content,) in self._among("failed", "content", (row[2] for row in rows))}
        new = tuple.__new__
        return [
            (
                repeated_key(row[2], repeats[row[1]]) if row[1] in repeats else row[2],
                new(Entry, (*row[3:-1], Outcome.FAILED if row[2] in failed else _OUTCOMES[row[-1]])),
            )
            for row in rows
        ]

    def _among(self, table: str, column: str, values: Iterable[int]) -> Iterable[Any]:
        if not self._db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone():
            return ()
        query = f"SELECT {table}.* FROM json_each(?) CROSS JOIN {table} ON {column} = value"
        return self._db.execute(query, (json.dumps(list(values)),))


def identity(entry: Entry, connection: str) -> str:
    """What tells a record from all others, but for repeats in one object. Keys are stored: never change it."""
    if entry.id:
        return f"{connection}\0id\0{entry.id}"
    who = entry.session or f"{entry.user}\0{entry.database}\0{entry.schema}"
    return f"{connection}\0{entry.object if entry.started is None else entry.started}\0{who}\0{entry.sql}"


def repeated_key(content: int, occurrence: int) -> int:
    """The key of a record that has no id and is like so many earlier ones in its object."""
    return record_key(f"{content}+{occurrence}")


def _blocks(rows: list[_Row]) -> Iterator[Block]:
    for block in _cut(rows, _BLOCK_ROWS, _BLOCK_CHARACTERS):
        yield block[0][0], block[0][1], marshal.dumps(block)


def _cut(rows: list[_Row], count: int, characters: int) -> Iterator[list[_Row]]:
    for start in range(0, len(rows), count):
        piece = rows[start : start + count]
        if len(piece) > 1 and sum([len(row[_SQL]) for row in piece]) > characters:
            yield from _cut(piece, (len(piece) + 1) // 2, characters)
        else:
            yield piece
