"""The store's front: opening it, and the ways in and out."""

import math
import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Literal

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.store import database
from atlas_bridge.store.checks import Checks
from atlas_bridge.store.graph import Graph
from atlas_bridge.store.ledgers import ledger
from atlas_bridge.store.locks import Locks, Waiting
from atlas_bridge.store.own_runs import OwnRuns
from atlas_bridge.store.pulled import Pulled
from atlas_bridge.store.reading.activity import Activity
from atlas_bridge.store.reading.catalogue import Catalogue
from atlas_bridge.store.reading.derivations import Derivations
from atlas_bridge.store.reading.former import Former
from atlas_bridge.store.reading.inventory import Inventory
from atlas_bridge.store.reading.overview import Overview
from atlas_bridge.store.reading.usage import Usage
from atlas_bridge.store.schemas import Schemas
from atlas_bridge.store.state import State
from atlas_bridge.store.upkeep.forgetting import Forgetting
from atlas_bridge.store.upkeep.leaving import Departures
from atlas_bridge.store.upkeep.pruning import Pruning
from atlas_bridge.store.upkeep.renames import Renames
from atlas_bridge.store.upkeep.retirement import Retirement
from atlas_bridge.store.workload import Workload
from atlas_bridge.store.writer import Writer, notes

FILE_NAME = "store.db"
LOCK_WAIT_SECONDS = 10
REREADING = "the rereading of "  # and a source's name: a part that is held while its lineage is taken out and put back
_BATCH_WAIT_MILLISECONDS = 1_800_000  # for the transaction of another who shares the store


class Store:
    def __init__(
        self, db: sqlite3.Connection, shared: tuple[Locks, str] | None = None, is_there: Callable[[str], bool] = bool
    ) -> None:
        self._db = db
        self._locks = shared[0] if shared else None
        ticket = shared[1] if shared else None
        self.graph = Graph(db)
        self.catalogue = Catalogue(db)
        self.pulled = Pulled(db)
        self.own_runs = OwnRuns(db, ticket, is_there)
        self.retirement = Retirement(db)
        self.pruning = Pruning(db)
        self.forgetting = Forgetting(db)
        self.departures = Departures(db)
        self.renames = Renames(db)
        self.workload = Workload(db)
        self.checks = Checks(db)
        self.derivations = Derivations(db)
        self.usage = Usage(db)
        self.inventory = Inventory(db)
        self.activity = Activity(db)
        self.overview = Overview(db)
        self.schemas = Schemas(db)

    def former(self) -> Former:
        return Former(self._db)

    def writer(self, source: str) -> Writer:
        """The way in for one source's records, which is also its checkpoint."""
        return Writer(self._db, source)

    def notes(self, objects: Sequence[str]) -> Mapping[str, str]:
        """What sources have noted of the objects that they finished."""
        return notes(self._db, objects)

    def hold(self, part: str, waiting: Waiting | None = None) -> AbstractContextManager[None]:
        """Keep others who share the store from a part of it. With `waiting`, wait for as long as it takes."""
        if self._locks is None:
            return nullcontext()
        return self._locks.part(part, math.inf if waiting else LOCK_WAIT_SECONDS, waiting)

    @contextmanager
    def still(self) -> Iterator[bool]:
        """One state of the graph. Gives whether it is whole: if not, what it lacks may be about to come back."""
        before = self._is_being_reread()
        with self.graph.snapshot():
            yield not (before or self._is_being_reread())

    def _is_being_reread(self) -> bool:
        return any(holder["what"].startswith(REREADING) for holder in (self._locks.held() if self._locks else ()))

    def ledger(self, atlas: str) -> State:
        """The publisher's notes on what one Atlas has accepted."""
        return ledger(self._db, atlas)

    @staticmethod
    def exists(folder: Path) -> bool:
        return os.path.exists(folder / FILE_NAME)

    @staticmethod
    def size(folder: Path) -> int:
        total = 0
        for name in (FILE_NAME, f"{FILE_NAME}-wal"):
            with suppress(OSError):
                total += (folder / name).stat().st_size
        return total

    @staticmethod
    def require(folder: Path) -> None:
        if not Store.exists(folder):
            raise BridgeError(
                f"There is no store in {folder}. Fill one with `atlas-bridge mine`, or name yours with --store."
            )

    @staticmethod
    @contextmanager
    def open(
        folder: Path, mode: Literal["read", "write", "share", "scratch"], *, part: str | None = None
    ) -> Iterator["Store"]:
        """Open the store in a folder.

        "write" keeps out all other writers. "share" keeps out only those, and its user holds the parts that it changes.
        "write" with a `part` shares the store and holds that part. "scratch" works on a copy, and keeps nothing.
        """
        path = folder / FILE_NAME
        if mode == "read":
            Store.require(folder)
        try:
            with ExitStack() as stack:
                locks, shared, there = Locks(folder), None, set()
                if mode == "share" or (mode == "write" and part):
                    shared = locks, stack.enter_context(locks.shared(LOCK_WAIT_SECONDS))
                    stack.enter_context(locks.part(part, LOCK_WAIT_SECONDS) if part else nullcontext())
                elif mode == "write":
                    stack.enter_context(locks.whole(LOCK_WAIT_SECONDS))
                else:
                    there = locks.tickets()  # a run that ends after the snapshot was not killed
                connect = database.connect_to_copy if mode == "scratch" else database.connect
                with locks.part("the store's format", math.inf) if shared else nullcontext():
                    db = stack.enter_context(closing(connect(path)))
                if shared:
                    db.execute(f"PRAGMA busy_timeout = {_BATCH_WAIT_MILLISECONDS}")
                if mode == "read":
                    db.execute("BEGIN")  # one snapshot, whatever a writer does meanwhile
                yield Store(db, shared, lambda ticket: ticket in there or locks.is_there(ticket))
        except sqlite3.DatabaseError as error:
            raise BridgeError(f"The store {path} cannot be used: {error}. {_remedy(error)}") from error


def _remedy(error: sqlite3.DatabaseError) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
        return "Restore it from a backup, or move it away and mine the logs again."
    return "Check its permissions, and the free space there and in TMPDIR. What was committed before is kept."
