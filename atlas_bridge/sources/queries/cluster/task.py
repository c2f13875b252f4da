"""On an executor: reading some objects into sorted rows, with one text for all statements that are alike."""

import marshal
from collections.abc import Iterator
from contextlib import closing
from hashlib import blake2b
from typing import NamedTuple

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import digest
from atlas_bridge.model.problems import Problems
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.locations import files_at
from atlas_bridge.sources.queries.entries import Entry, Reading
from atlas_bridge.sources.queries.reader import LogReader
from atlas_bridge.sources.queries.selection import Selection
from atlas_bridge.sources.queries.staging import Block, Staging
from atlas_bridge.sources.queries.tallies import Due, Tally, read_due
from atlas_bridge.sql.session.replayer import keyed

_POSITION_BITS = 40  # for the entries of one task
_REMEMBERED = 1_000_000  # texts that were sent


class Orders(NamedTuple):
    """What every task of a run is told. There is no credential in it."""

    location: str
    aws: AwsSettings
    connection: str
    reading: Reading
    selection: Selection
    keep_literals: bool
    alone: bool  # there is no other task


class Piece(NamedTuple):
    """Some rows. In place of its text, each has the name of one that its task sent."""

    blocks: list[Block]
    failed: list[int]
    texts: list[tuple[str, bytes]]  # a name, and the text with its keyed statements


class Summary(NamedTuple):
    entries: int
    reading: Reading
    tallies: dict[str, Tally]


class NotAlone(Exception):
    """These objects can only be read together with all others."""


Result = tuple[tuple[int, int], tuple[str, Piece | Summary | NotAlone | BridgeError]]


def read(orders: Orders, number: int, due: Due) -> Iterator[Result]:
    """Under the task's number and their own. Each has a digest of what was read, since Spark may try a task twice."""
    given = orders.reading
    reading = Reading(given.options, Problems(), dict(given.state))
    with closing(Staging(orders.connection, number << _POSITION_BITS)) as staging:
        try:
            staging.add(orders.selection.taken(_entries(orders, due, reading), reading.left_out))
        except (NotAlone, BridgeError) as error:
            yield (number, 0), ("", error)
            return
        seal = digest(staging.count, [(tally.entries, tally.checksum) for tally in due.tallies.values()])
        yield (number, 0), (seal, Summary(staging.count, reading, due.tallies))
        implied = min(reading.dialects) if len(reading.dialects) == 1 else None
        texts = _Texts(reading.options.dialect or implied, orders.keep_literals)
        for count, (blocks, failed) in enumerate(staging.export(texts.name), 1):
            yield (number, count), (seal, Piece(blocks, failed, texts.new))
            texts.new = []


def _entries(orders: Orders, due: Due, reading: Reading) -> Iterator[Entry]:
    reader = LogReader(reading)

    def check(*_: object) -> None:
        if reader.joins_files and not orders.alone:
            raise NotAlone

    yield from read_due(files_at(orders.location, orders.aws), due, reader, reading.problems, check)
    check()


class _Texts:
    def __init__(self, dialect: str | None, keep_literals: bool) -> None:
        self._dialect, self._keep_literals = dialect, keep_literals
        self._sent: set[str] = set()
        self.new: list[tuple[str, bytes]] = []

    def name(self, sql: str) -> str:
        """The same for statements with the same keys, whose analyses and redacted texts are equal."""
        statements = keyed(sql, self._dialect) if self._dialect else None
        likeness = sql if statements is None or self._keep_literals else [key for _, key in statements]
        name = blake2b(repr(likeness).encode(), digest_size=16).hexdigest()
        if name not in self._sent:
            if len(self._sent) == _REMEMBERED:
                self._sent.clear()
            self._sent.add(name)
            self.new.append((name, marshal.dumps((sql, statements))))
        return name
