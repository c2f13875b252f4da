"""On the driver: what the tasks read, put together as if one reader had read it."""

import marshal
import sqlite3
from collections.abc import Iterable, Iterator

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.queries.cluster.task import Piece, Result, Summary
from atlas_bridge.sources.queries.entries import Entry, Reading
from atlas_bridge.sources.queries.staging import Chunk, Staging, Stretch
from atlas_bridge.sources.queries.tallies import Tally
from atlas_bridge.sql.session.replayer import Keyed

_HELD_BYTES = 32 << 20  # of texts


class Gathering:
    """A `Staged`. Like a staging, it waits in nameless temporary databases."""

    def __init__(self, connection: str) -> None:
        self._staging = Staging(connection)
        self._db = sqlite3.connect("")
        self._db.executescript("PRAGMA journal_mode = OFF; CREATE TABLE text (name TEXT PRIMARY KEY, data BLOB)")
        self._summaries: dict[int, Summary] = {}
        self.count = 0

    def close(self) -> None:
        self._staging.close()
        self._db.close()

    def take(self, results: Iterable[Result]) -> None:
        """In any order. Raises what a task did."""
        seals: dict[int, str] = {}
        for (task, _), (seal, result) in results:
            if isinstance(result, Exception):
                raise result
            if seals.setdefault(task, seal) != seal:
                raise BridgeError("Spark read some objects twice, and got different logs. Nothing is lost: mine again.")
            if isinstance(result, Piece):
                self._staging.take(result.blocks, result.failed)
                self._db.executemany("INSERT OR IGNORE INTO text VALUES (?, ?)", result.texts)
            else:
                self._summaries[task] = result
                self.count += result.entries

    def report(self, reading: Reading) -> dict[str, Tally]:
        """Add what the readers met to the run's own reading. Several tasks all end with the same state."""
        tallies: dict[str, Tally] = {}
        for _, (_, theirs, counted) in sorted(self._summaries.items()):
            reading.problems.absorb(theirs.problems)
            reading.left_out.update(theirs.left_out)
            reading.dialects |= theirs.dialects
            reading.unfinished |= theirs.unfinished
            reading.state = theirs.state
            tallies |= counted
        return tallies

    def stretches(self) -> Iterator[Stretch]:
        texts: dict[str, tuple[str, Keyed | None]] = {}
        size, new = 0, tuple.__new__
        for named, _ in self._staging.stretches():
            rows: Chunk = []
            keyed: dict[str, Keyed] = {}
            for key, entry in named:
                if entry.sql not in texts:
                    if size > _HELD_BYTES:
                        yield Stretch(rows, keyed)
                        rows, keyed, texts, size = [], {}, {}, 0
                    (data,) = self._db.execute("SELECT data FROM text WHERE name = ?", (entry.sql,)).fetchone()
                    texts[entry.sql] = marshal.loads(data)
                    size += len(data) + 300
                sql, statements = texts[entry.sql]
                if statements is not None:
                    keyed[sql] = statements
                rows.append((key, new(Entry, (*entry[:2], sql, *entry[3:]))))
            yield Stretch(rows, keyed)
