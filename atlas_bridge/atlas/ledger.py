"""Our notes on what one Atlas has accepted."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from atlas_bridge.atlas.client import Json
from atlas_bridge.atlas.entities import Key
from atlas_bridge.store.state import State

_SERVER = "server"
_DRIFTED = "drifted"
_UNANSWERED = "unanswered"
_dumps = json.JSONEncoder(check_circular=False).encode


class Note(NamedTuple):
    digest: str  # of the entity as we wanted it; empty when Atlas must be asked again
    guid: str  # never used in a write, as it outlives a delete. It shows that an entity was replaced
    wrote: Json  # our values of the attributes that others may write too
    ends: int  # how many inputs and outputs we gave it


class Ledger:
    def __init__(self, state: State, *, dry_run: bool) -> None:
        self._state = state
        self._dry_run = dry_run
        saved = state.load()
        self._server = saved.pop(_SERVER, None)
        self.drifted = saved.pop(_DRIFTED, None) is not None  # there was a sign of it, and no reconciling since
        self.notes = _notes(saved)  # the latest last

    def accepted(self, key: Key) -> str:
        """The digest of the entity as Atlas has it, or nothing."""
        return note.digest if (note := self.notes.get(key)) else ""

    def meet(self, server: str) -> bool:
        """Whether another Atlas has taken the place of the one that the notes are about. All are doubted then."""
        replaced = server != self._server and bool(self._server and self.notes)
        if server != self._server:
            self.doubt(self.notes)
            self._save({_SERVER: server})
        return replaced

    def note_drift(self, drifted: bool) -> None:
        if drifted != self.drifted:
            self.drifted = drifted
            self._save({_DRIFTED: "yes" if drifted else None})

    def former(self) -> dict[Key, Note]:
        """The last notes on what was withdrawn or renamed, by which it is known when a restore brings it back."""
        return _notes(self._state.beside("former").load())

    def expect(self, notes: Mapping[Key, Note]) -> None:
        """Before a write, since Atlas may carry it out although no answer reaches us."""
        self._state.beside(_UNANSWERED).save({" ".join(key): _dumps(note) for key, note in notes.items()})

    def unanswered(self) -> dict[Key, Note]:
        return _notes(self._state.beside(_UNANSWERED).load())

    def answered(self, keys: Collection[Key]) -> None:
        if keys and not self._dry_run:
            self._state.beside(_UNANSWERED).save(dict.fromkeys(map(" ".join, keys)))

    def doubt(self, keys: Iterable[Key]) -> None:
        self.record({key: self.notes[key]._replace(digest="") for key in keys if self.accepted(key)})

    def record(self, notes: Mapping[Key, Note | None]) -> None:
        """Commit the notes as one. None forgets an entity."""
        former = {" ".join(key): _dumps(self.notes[key]) for key in notes if not notes[key] and key in self.notes}
        if former and not self._dry_run:
            self._state.beside("former").save(former)
        for key, note in notes.items():
            self.notes.pop(key, None)
            if note:
                self.notes[key] = note
        self._save({" ".join(key): _dumps(note) if note else None for key, note in notes.items()})

    def _save(self, changes: Mapping[str, str | None]) -> None:
        if changes and not self._dry_run:
            self._state.save(changes)


def noted(state: State, key: Key) -> Note | None:
    """One note, without the cost of loading all."""
    saved = state.get(" ".join(key))
    return Note(*json.loads(saved)) if saved else None


def _notes(saved: Mapping[str, str]) -> dict[Key, Note]:
    return {Key(*key.split(" ", 1)): Note(*json.loads(value)) for key, value in saved.items()}
