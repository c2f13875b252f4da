"""Where a miner's entries come from: the files that are new since the last run, or a warehouse's own history."""

import json
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, field
from itertools import islice
from typing import Protocol

from atlas_bridge.model import clock
from atlas_bridge.model.graph import digest
from atlas_bridge.model.records import Checkpoint
from atlas_bridge.model.reports import Progress
from atlas_bridge.sources.locations import Files
from atlas_bridge.sources.locations.listing import in_order, no_files, unreadable
from atlas_bridge.sources.queries.entries import Entry, Reading, stored_name
from atlas_bridge.sources.queries.reader import LogReader, passed_over
from atlas_bridge.sources.queries.tallies import Due, Note, Tally, read_due

POLLED = "history"  # the object that polled entries belong to
_SAMPLED_FILES = 5
_RECENT_FILES = 200  # whose content is known under another name
_PROGRESS_ENTRIES = 1000


@dataclass
class Intake:
    """What a feed is told, and what it has to say once its entries are read."""

    reading: Reading
    checkpoint: Checkpoint
    progress: Progress
    connection: str
    refresh: bool
    selection: str  # a digest of the filters
    objects_read: int = 0
    objects_unchanged: int = 0
    newly_barren: bool = False  # an object gave only problems, and had not done so before
    notes: dict[str, str] = field(default_factory=dict)  # by object, to be stored when all is mined
    reopened: set[str] = field(default_factory=set)  # objects whose earlier results go, as they are read differently
    rewritten: set[str] = field(default_factory=set)  # objects whose old records must be replayed beside the new

    def stored_name(self, name: str) -> str:
        return stored_name(name, self.connection)


class Feed(Protocol):
    name: str

    def entries(self, intake: Intake) -> Iterator[Entry]: ...

    def sample(self, reading: Reading) -> Iterator[Entry]:
        """Some entries, new or not, to show that the feed works."""


class FileFeed:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.name = files.name

    def entries(self, intake: Intake) -> Iterator[Entry]:
        due = self.due(intake)
        yield from read_due(self._files, due, LogReader(intake.reading), intake.reading.problems, intake.progress)
        self.conclude(due.tallies, intake)

    def due(self, intake: Intake) -> Due:
        """The objects that are new, or changed, or were read under other settings."""
        intake.progress(f"Listing {self.name}", 0, None)
        listed = in_order(self._files)
        if not listed:
            intake.reading.problems.add(no_files(self._files))
        notes = intake.checkpoint.notes([intake.stored_name(item.name) for item in listed])
        options = digest(astuple(intake.reading.options))
        due = []
        for item in listed:
            note = notes.get(intake.stored_name(item.name))
            old = Note(*json.loads(note)) if note else None
            if intake.refresh or not old or not item.version or old[:3] != (item.version, options, intake.selection):
                due.append((item, old))
        intake.objects_unchanged = len(listed) - len(due)

        tallies = {item.name: Tally(item.version, old) for item, old in due}
        recent = json.loads(intake.reading.state.get("contents", "[]"))
        earlier = {(old.entries, old.checksum) for _, old in due if old} | set(map(tuple, recent))
        return Due([item for item, _ in due], tallies, earlier)

    def conclude(self, tallies: dict[str, Tally], intake: Intake) -> None:
        """Tell the intake what to make of the objects, now that they are read."""
        intake.objects_read = sum(tally.opened for tally in tallies.values())
        options = digest(astuple(intake.reading.options))
        recent = json.loads(intake.reading.state.get("contents", "[]"))
        state = intake.reading.state
        recent += [(tally.entries, tally.checksum) for tally in tallies.values() if tally.entries]
        state["contents"] = json.dumps(recent[-_RECENT_FILES:])
        was_barren = set(state.pop("barren", "").split())
        if barren := {digest(name) for name, tally in tallies.items() if tally.had_problems and not tally.entries}:
            state["barren"] = " ".join(sorted(barren))
        intake.newly_barren = not barren <= was_barren
        replay_all = intake.refresh and any(tally.rotated for tally in tallies.values())
        for name, tally in tallies.items():
            if not tally.opened or (tally.had_problems and not tally.entries):
                continue  # it says why again next run, and what it gave under other settings stays
            old, version = tally.old, tally.version
            rotated = tally.rotated and bool(old and old.options == options)
            # What was rotated away cannot be read again, so it stays. It may have come back under another name.
            if (old and not (tally.only_grew and old.selection == intake.selection)) or replay_all:
                intake.rewritten.add(name)
            if name in intake.reading.unfinished:
                version = None
            elif (intake.refresh and not rotated) or (old and old.options != options):
                intake.reopened.add(name)
            new = Note(version, options, intake.selection, tally.entries, tally.checksum, tally.last, rotated)
            intake.notes[name] = json.dumps(new)

    def sample(self, reading: Reading) -> Iterator[Entry]:
        listed = list(islice((item for item in self._files.list() if not passed_over(item.name)), _SAMPLED_FILES))
        if not listed:
            reading.problems.add(no_files(self._files))
        reader = LogReader(reading)
        for item in listed:
            try:
                with self._files.open(item.name) as stream:
                    yield from reader.read(item.name, stream)
            except OSError as error:
                reading.problems.add(unreadable(item, error))
        yield from reader.finish()


class PollingFeed:
    """Asks for all that started since the newest statement seen, less a window for those that show up late."""

    def __init__(self, name: str, poll: Callable[[Reading, int | None], Iterator[Entry]], look_back: int) -> None:
        self.name = name
        self._poll = poll
        self._look_back = look_back

    def entries(self, intake: Intake) -> Iterator[Entry]:
        state = intake.reading.state
        cursor = int(state.get("cursor", 0))
        since = None
        if intake.refresh:  # nothing is reopened: the warehouse may have forgotten what the store knows
            intake.rewritten.add(POLLED)
        elif cursor:
            since = min(cursor, int(state.get("oldest-running", cursor))) - self._look_back
        for count, entry in enumerate(self._poll(intake.reading, since)):
            if count % _PROGRESS_ENTRIES == 0:
                intake.progress(f"Polling {self.name}", count, None)
            cursor = max(cursor, entry.started or 0)
            yield entry._replace(object=POLLED)
        state["cursor"] = str(cursor)

    def sample(self, reading: Reading) -> Iterator[Entry]:
        return self._poll(reading, clock.now() - self._look_back)
