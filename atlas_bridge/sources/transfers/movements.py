"""From copied files to lineage: one run for each pair of datasets, however many files it took."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import PurePosixPath

from atlas_bridge.model import clock
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import Outcome, Run
from atlas_bridge.model.naming import Naming
from atlas_bridge.model.paths import Location, PathForm
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.sources.sampling import Read, Sample, sample
from atlas_bridge.sources.transfers.notes import Note
from atlas_bridge.sources.unwrap import passed_over

Known = Callable[[str, str], bool]  # whether the graph has a movement from one dataset to another


def is_marker(url: str) -> bool:
    """Among logs a manifest is one. Here, shipping_manifest.csv is more likely a table."""
    return passed_over(url) and not url.lower().endswith(("manifest.csv", "manifest.json"))


def sampled(url: str, size: int, read: Read, problems: Problems) -> Sample | None:
    try:
        return sample(url, size, read, problems.add)
    except BridgeError as error:
        problems.add(Problem("columns-not-carried", f"{error} The copy is recorded without its columns.", url))
        return None


def same_dataset(name: str) -> Problem:
    return Problem("same-dataset", "Both ends belong to this one dataset, so there is no lineage to record.", name)


class Movements:
    """Its arguments are URLs of files."""

    def __init__(self, naming: Naming, known: Known, problems: Problems, user: str | None) -> None:
        self._naming, self._known, self._problems, self._user = naming, cache(known), problems, user
        self._notes: dict[tuple[str, str, Outcome], Note] = {}
        self._checksums: dict[str, list[str]] = {}

    def copied(self, source: str, target: str, started: int, size: int, checksum: str, read: Read) -> None:
        if note := self._note(source, target, Outcome.SUCCEEDED, started):
            checksums = self._checksums.setdefault(note.id, [])
            checksums.append(checksum)
            note.details |= {"files": len(checksums), "bytes": int(note.details.get("bytes", 0)) + size}
            note.add_sample(self._sample(source, target, size, read))

    def failed(self, source: str, target: str, started: int) -> None:
        self._note(source, target, Outcome.FAILED, started)

    def lacks(self, source: str, target: str) -> bool:
        """Whether this copy would be new lineage."""
        pair = self._pair(source, target)
        return pair is not None and pair[0] != pair[1] and not self._known(*pair)

    def found(self, source: str, target: str, size: int, modified: int, read: Read) -> None:
        """A file that is there already. Its copy may have been made by hand, or by a run that was killed."""
        pair = self._pair(source, target)
        if pair and (*pair, Outcome.UNKNOWN) not in self._notes and self.lacks(source, target):
            note = Note(inputs=pair[:1], outputs=pair[1:], run=Run(modified * 1000), if_new=True)
            note.add_sample(self._sample(source, target, size, read))
            self._notes[(*pair, Outcome.UNKNOWN)] = note

    def notes(self) -> list[Note]:
        for note in self._notes.values():
            if checksums := self._checksums.get(note.id):
                listed = "".join(f"{checksum.partition(':')[2]}\n" for checksum in sorted(checksums))
                combined = f"sha256-list:{hashlib.sha256(listed.encode()).hexdigest()}"
                note.details["checksum"] = checksums[0] if len(checksums) == 1 else combined
        copied = {key[:2] for key in self._notes if key[2] is Outcome.SUCCEEDED}
        return [note for key, note in self._notes.items() if not (note.if_new and key[:2] in copied)]

    def _note(self, source: str, target: str, outcome: Outcome, started: int) -> Note | None:
        pair = self._pair(source, target)
        if pair is None:
            return None
        if pair[0] == pair[1]:
            self._problems.add(same_dataset(pair[0]))
            return None
        run = Run(started, 0, self._user, outcome)
        first = Note(inputs=pair[:1], outputs=pair[1:], run=run, details={"tool": "atlas-bridge"})
        note = self._notes.setdefault((*pair, outcome), first)
        note.run = note.run._replace(duration=(note.run.duration or 0) + max(clock.now() - started, 0))
        return note

    def _sample(self, source: str, target: str, size: int, read: Read) -> Sample | None:
        """Only its name may tell that a text is a table, and the copy may have lost its extension."""
        found = sampled(target, size, read, self._problems)
        if found is None and PurePosixPath(source).suffix != PurePosixPath(target).suffix:
            return sampled(source, size, read, self._problems)
        return found

    def _pair(self, source: str, target: str) -> tuple[str, str] | None:
        if is_marker(source):
            return None
        return self._naming.path(Location(source, PathForm.FILE)), self._naming.path(Location(target, PathForm.FILE))
