"""The store's front: opening it, and the ways in and out."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from atlas_bridge.model.errors import BridgeError, StoreBusy
from atlas_bridge.store import database
from atlas_bridge.store.catalogue import Catalogue
from atlas_bridge.store.checks import Checks
from atlas_bridge.store.derivations import Derivations
from atlas_bridge.store.forgetting import Forgetting
from atlas_bridge.store.graph import Graph
from atlas_bridge.store.leaving import Departures
from atlas_bridge.store.ledgers import ledger
from atlas_bridge.store.own_runs import OwnRuns
from atlas_bridge.store.pruning import Pruning
from atlas_bridge.store.pulled import Pulled
from atlas_bridge.store.retirement import Retirement
from atlas_bridge.store.schemas import Schemas
from atlas_bridge.store.state import State
from atlas_bridge.store.usage import Usage
from atlas_bridge.store.workload import Workload
from atlas_bridge.store.writer import Writer

FILE_NAME = "store.db"
LOCK_WAIT_SECONDS = 10


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.graph = Graph(db)
        self.catalogue = Catalogue(db)
        self.pulled = Pulled(db)
        self.own_runs = OwnRuns(db)
        self.retirement = Retirement(db)
        self.pruning = Pruning(db)
        self.forgetting = Forgetting(db)
        self.departures = Departures(db)
        self.workload = Workload(db)
        self.checks = Checks(db)
        self.derivations = Derivations(db)
        self.usage = Usage(db)
        self.schemas = Schemas(db)

    def writer(self, source: str) -> Writer:
        """The way in for one source's records, which is also its checkpoint."""
        return Writer(self._db, source)

    def ledger(self, atlas: str) -> State:
        """The publisher's notes on what one Atlas has accepted."""
        return ledger(self._db, atlas)

    @staticmethod
    def exists(folder: Path) -> bool:
        return os.path.exists(folder / FILE_NAME)

    @staticmethod
    def require(folder: Path) -> None:
        if not Store.exists(folder):
            raise BridgeError(
                f"There is no store in {folder}. Fill one with `atlas-bridge mine`, or name yours with --store."
            )

    @staticmethod
    @contextmanager
    def open(folder: Path, mode: Literal["read", "write", "scratch"], *, part: str | None = None) -> Iterator["Store"]:
        """Open the store in a folder. One writer at a time; "scratch" works on a copy, and keeps nothing."""
        path = folder / FILE_NAME
        if mode == "read":
            Store.require(folder)
        try:
            with ExitStack() as stack:
                if mode == "write":
                    stack.enter_context(_lock(folder))
                connect = database.connect_to_copy if mode == "scratch" else database.connect
                db = stack.enter_context(closing(connect(path)))
                if mode == "read":
                    db.execute("BEGIN")  # one snapshot, whatever a writer does meanwhile
                yield Store(db)
        except sqlite3.DatabaseError as error:
            raise BridgeError(f"The store {path} cannot be used: {error}. {_remedy(error)}") from error


@contextmanager
def _lock(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / "lock", timeout=LOCK_WAIT_SECONDS)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise StoreBusy(f"Another atlas-bridge is writing to the store {folder}. Try again when it ends.") from None
    except OSError as error:
        raise BridgeError(
            f"The store {folder} cannot be written: {error.strerror}. Choose another folder with --store."
        ) from error
    try:
        yield
    finally:
        lock.release()


def _remedy(error: sqlite3.DatabaseError) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
        return "Restore it from a backup, or move it away and mine the logs again."
    return "Check its permissions, and the free space there and in TMPDIR. What was committed before is kept."
