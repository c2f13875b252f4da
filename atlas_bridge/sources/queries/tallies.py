"""Reading the objects that are due, and holding what each gives against what it gave before."""

import errno
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import Outcome
from atlas_bridge.model.problems import Problems
from atlas_bridge.model.reports import Progress
from atlas_bridge.sources.locations import Files, Listed
from atlas_bridge.sources.locations.listing import unreadable
from atlas_bridge.sources.locations.prefetch import prefetched
from atlas_bridge.sources.queries.entries import Entry
from atlas_bridge.sources.queries.reader import LogReader

_PROGRESS_ENTRIES = 1000
# Statements take effect in order, so a fault that passes is waited out. One that lasts must not hold up a log for ever.
_PASSING = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENFILE, errno.ETIMEDOUT, errno.ESTALE}


class Note(NamedTuple):
    """What is remembered of an object."""

    version: str | None
    options: str
    selection: str
    entries: int
    checksum: int
    last: tuple[int, int | None, str | None] = (0, None, None)  # the last entry's length, time and id
    rotated: bool = False  # it once gave records that it no longer holds


class Tally:
    """What an object gives in this run, held against what it gave before."""

    __slots__ = ("checksum", "entries", "first", "had_problems", "last", "old", "only_grew", "opened", "version")

    def __init__(self, version: str | None, old: Note | None) -> None:
        self.version, self.old = version, old
        self.entries = self.checksum = 0
        self.last: tuple[int, int | None, str | None] = (0, None, None)
        self.first: int | None = None  # the first entry's time
        self.opened = self.had_problems = False
        self.only_grew = not old or not old.entries

    @property
    def rotated(self) -> bool:
        """Whether later records have ever taken the place of those that it held. A file that was mended has not."""
        if not self.old or self.old.rotated:
            return bool(self.old)
        ended = self.old.last[1]
        if not self.entries:
            return bool(self.old.entries)
        return self.first is not None and ended is not None and self.first > ended

    def cut_short(self, entry: Entry) -> Entry | None:
        """The start of this next entry, marked as failed, if the last run caught it half written and took it so."""
        if not self.old or self.entries + 1 != self.old.entries:
            return None
        length, started, id_ = self.old.last
        start = entry.sql[:length]
        if length >= len(entry.sql) or started != entry.started or (id_ and id_ == entry.id):
            return None
        same = zlib.crc32(start.encode(errors="replace"), self.checksum) == self.old.checksum
        return entry._replace(sql=start, id=id_, outcome=Outcome.FAILED) if same else None

    def add(self, entry: Entry, earlier: set[tuple[int, int]]) -> None:
        if not self.entries:
            self.first = entry.started
        self.entries += 1
        self.last = len(entry.sql), entry.started, entry.id
        self.checksum = zlib.crc32(entry.sql.encode("utf-8", "replace"), self.checksum)
        if self.old and (self.entries, self.checksum) in earlier:
            self.only_grew = True


class Due(NamedTuple):
    items: list[Listed]
    tallies: dict[str, Tally]  # by name
    earlier: set[tuple[int, int]]  # the count and checksum of files read before, as rotation gives them other names


def read_due(files: Files, due: Due, reader: LogReader, problems: Problems, progress: Progress) -> Iterator[Entry]:
    """The entries, which are added to the tallies. A format may hold a file's entries back until all are read."""
    with closing(prefetched(files, due.items)) as items:
        for done, (item, opened) in enumerate(items):
            progress("Reading files", done, len(due.items))
            problems_before = len(problems)
            try:
                with opened() as stream:
                    for count, entry in enumerate(_tallied(reader.read(item.name, stream), due), 1):
                        if count % _PROGRESS_ENTRIES == 0:
                            progress("Reading files", done, len(due.items))
                        yield entry
            except OSError as error:
                if isinstance(error, ConnectionError) or error.errno in _PASSING:
                    raise BridgeError(
                        f"Cannot read {item.name}: {error.strerror or error}. Nothing was mined, as the other files "
                        "would give wrong lineage without it. The next run reads them all."
                    ) from None
                problems.add(unreadable(item, error))
                continue
            due.tallies[item.name].opened = True
            due.tallies[item.name].had_problems = len(problems) > problems_before
    yield from _tallied(reader.finish(), due)


def _tallied(entries: Iterable[Entry], due: Due) -> Iterator[Entry]:
    _, tallies, earlier = due
    for entry in entries:
        if entry.sql and (tally := tallies.get(entry.object)):  # one without only amends an earlier one
            if tally.old and (half := tally.cut_short(entry)):
                yield half
            tally.add(entry, earlier)
        yield entry
