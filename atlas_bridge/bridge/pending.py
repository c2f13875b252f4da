"""Runs that wait in the store's folder. Leaving one there takes no lock, so a busy store delays and loses nothing."""

import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import ProcessKind
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.store import Store

if TYPE_CHECKING:
    from atlas_bridge.sources.transfers.notes import Note

_FOLDER = "pending"


def leave(store: Path, notes: list["Note"]) -> None:
    if not notes:
        return
    final = store / _FOLDER / f"{time.time_ns()}-{notes[0].id}.jsonl"
    partial = final.with_suffix(".partial")
    text = "".join(note.model_dump_json() + "\n" for note in notes)
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(text, encoding="utf-8")
        partial.replace(final)
    except OSError as error:
        message = f"The store {store} cannot be written: {error.strerror}. Choose another folder with --store."
        raise BridgeError(message) from error


def waiting(store: Path) -> list[Path]:
    return sorted((store / _FOLDER).glob("*.jsonl"))


def take_in(folder: Path, store: Store, problems: Problems, *, dry_run: bool) -> None:
    """A stop between storing and deleting doubles nothing, as a run replaces the one with its key."""
    if waiting(folder):
        with store.hold("the waiting runs", lambda _: None):
            _take_in(folder, store, problems, dry_run)


def _take_in(folder: Path, store: Store, problems: Problems, dry_run: bool) -> None:
    from atlas_bridge.sources.transfers.notes import Note

    for path in waiting(folder):
        try:
            write(store, [Note.model_validate_json(line) for line in path.read_bytes().splitlines()])
        except (OSError, ValueError, OverflowError):
            problems.add(Problem("unreadable-run", "This waiting run cannot be read. Delete the file.", str(path)))
            continue
        if not dry_run:
            with suppress(OSError):  # it may be another account's
                path.unlink()


def write(store: Store, notes: list["Note"]) -> None:
    """The notes of one transfer, or of one job."""
    new = [note for note in notes if not (note.if_new and has_movement(store, note.inputs[0], note.outputs[0]))]
    if new:
        store.writer("job" if new[0].job else "transfer").write(record for note in new for record in note.records())


def has_movement(store: Store, source: str, target: str) -> bool:
    writers = store.graph.processes_at(target, writing=True)
    return any(process.kind is ProcessKind.MOVEMENT and process.inputs == (source,) for process in writers)
