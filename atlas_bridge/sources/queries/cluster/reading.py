"""On an executor: reading some objects into sorted rows, with one text for all statements that are alike."""

import marshal
from array import array
from collections.abc import Iterator
from contextlib import closing
from hashlib import blake2b
from typing import NamedTuple

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import digest
from atlas_bridge.model.problems import Problems
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.locations import files_at
from atlas_bridge.sources.queries.cluster.slices import Mark, Piece, Scale, Texts
from atlas_bridge.sources.queries.entries import Entry, Reading
from atlas_bridge.sources.queries.reader import LogReader
from atlas_bridge.sources.queries.selection import Selection
from atlas_bridge.sources.queries.staging import SQL, Staging
from atlas_bridge.sources.queries.tallies import Due, Tally, read_due
from atlas_bridge.sql.text.digits import Keyer

_POSITION_BITS = 40  # for the entries of one task


class Orders(NamedTuple):
    """What every task of a run is told. There is no credential in it."""

    location: str
    aws: AwsSettings
    connection: str
    reading: Reading
    selection: Selection
    keep_literals: bool
    alone: bool  # there is no other task


class Summary(NamedTuple):
    """All that the driver is told of a task's reading."""

    seal: str  # a digest of what was read, since Spark may try a task twice
    entries: int
    reading: Reading
    tallies: dict[str, Tally]
    failed: "array[int]"
    marks: list[Mark]


class NotAlone(Exception):
    """These objects can only be read together with all others."""


def read(orders: Orders, share: tuple[int, Due]) -> Iterator[Piece | Summary | NotAlone | BridgeError]:
    """The pieces in log order and then their summary, or else a fault."""
    number, due = share
    reading = Reading(orders.reading.options, Problems(), dict(orders.reading.state))
    with closing(Staging(orders.connection, number << _POSITION_BITS)) as staging:
        try:
            staging.add(orders.selection.taken(_entries(orders, due, reading), reading.left_out))
        except (NotAlone, BridgeError) as error:
            yield error
            return
        dialect = reading.options.dialect or (min(reading.dialects) if len(reading.dialects) == 1 else None)
        keyer, scale = Keyer(dialect) if dialect else None, Scale(staging.count)
        for rows, _ in staging.stretches():
            texts: Texts = {}
            named = [(*row[:SQL], _name(row[SQL], keyer, texts, orders), *row[SQL + 1 :]) for row in rows]
            scale.add(named, texts)
            yield marshal.dumps((named, texts))
        seal = digest(staging.count, [(tally.entries, tally.checksum) for tally in due.tallies.values()])
        yield Summary(seal, staging.count, reading, due.tallies, array("q", staging.failures), scale.marks)


def _entries(orders: Orders, due: Due, reading: Reading) -> Iterator[Entry]:
    reader = LogReader(reading)

    def check(*_: object) -> None:
        if reader.joins_files and not orders.alone:
            raise NotAlone

    yield from read_due(files_at(orders.location, orders.aws), due, reader, reading.problems, check)
    check()


def _name(sql: str, keyer: Keyer | None, texts: Texts, orders: Orders) -> bytes:
    """The same for statements with the same keys, whose analyses and redacted texts are equal."""
    statements = keyer.keyed(sql) if keyer else None
    likeness = sql if statements is None or orders.keep_literals else [key for _, key in statements]
    name = blake2b(marshal.dumps(likeness, 2), digest_size=16).digest()  # that version writes no references
    texts.setdefault(name, (sql, statements))
    return name
