"""What sources that run side by side must take turns at: the state that one run leaves for the next.

A source holds a state from when it first reads it until its run ends. Sources fetch their input before they read a
state that others use too, so waiting for the network seldom keeps anyone else waiting.
"""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from atlas_bridge.bridge.unattended import stopping
from atlas_bridge.model.records import Record, Reopened
from atlas_bridge.model.reports import Progress
from atlas_bridge.store.store import REREADING, Store


class Turns:
    """A source's checkpoint and writer. Its turns end with `stack`."""

    def __init__(self, store: Store, source: str, stack: ExitStack, progress: Progress) -> None:
        self._store = store
        self._source = source
        self._writer = store.writer(source)
        self._stack = stack
        self._progress = progress
        self._held: set[str] = set()
        self._replays = False

    def notes(self, objects: Sequence[str]) -> Mapping[str, str]:
        return self._writer.notes(objects)

    def seen(self, keys: Sequence[int]) -> set[int]:
        return self._writer.seen(keys)

    def attempted(self, keys: Sequence[int]) -> set[int]:
        return self._writer.attempted(keys)

    def state(self, scope: str) -> Mapping[str, str]:
        """States that are read in no fixed order share one name, so that no two sources wait for each other."""
        kind, _, name = scope.partition(":")
        self._replays |= kind == "reader"
        if kind in ("sessions", "catalog", "passed"):
            if self._replays:  # the others only look up columns
                self._hold(f"the connection {name}")
        elif kind in ("openlineage", "transfers"):
            self._hold("the open runs of events and transfer logs")
        else:
            self._hold(f"the {kind} of {name}")
        return self._writer.state(scope)

    def write(self, batch: list[Record]) -> None:
        if batch and isinstance(batch[0], Reopened):  # lineage is missing until the run ends, and must stay in Atlas
            self._hold(REREADING + self._source)
        self._writer.write(batch)

    def _hold(self, name: str) -> None:
        if name not in self._held:
            self._stack.enter_context(self._store.hold(name, self._waiting))
            self._held.add(name)

    def _waiting(self, stage: str) -> None:
        stopping.check()
        self._progress(stage, 0, None)
