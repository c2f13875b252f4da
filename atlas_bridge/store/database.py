"""Opening the database file, and bringing it to the current format."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from atlas_bridge.model.errors import BridgeError

APPLICATION_ID = 0x41744272  # "AtBr", in the file's header
WAL_BYTES = 32 << 20  # the log shrinks to this after a large batch, though the store is never closed by all


def connect(path: Path) -> sqlite3.Connection:
    """Open the database, creating or migrating it as needed."""
    db = sqlite3.connect(path, timeout=60, isolation_level=None)
    try:
        _check(db, path)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute(f"PRAGMA journal_size_limit = {WAL_BYTES}")
        _prepare(db)
    except BaseException:
        db.close()
        raise
    return db


def connect_to_copy(path: Path) -> sqlite3.Connection:
    """Open a copy that vanishes when it is closed. The file need not exist."""
    db = sqlite3.connect("", isolation_level=None)
    if path.exists():
        with closing(sqlite3.connect(path, timeout=60)) as original:
            _check(original, path)
            original.backup(db)
    _prepare(db)
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


@contextmanager
def snapshot(db: sqlite3.Connection) -> Iterator[None]:
    """Several reads of one state, whatever others commit meanwhile. Keep it short: the log cannot shrink under it."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN")
    with db:
        db.execute("SELECT count(*) FROM sqlite_master").fetchall()
        yield


def migrations() -> list[str]:
    """The scripts that make each format from the one before. Format N is the first N of them."""
    folder = files("atlas_bridge.store") / "migrations"
    scripts = sorted((entry for entry in folder.iterdir() if entry.name.endswith(".sql")), key=lambda entry: entry.name)
    return [script.read_text(encoding="utf-8") for script in scripts]


def _check(db: sqlite3.Connection, path: Path) -> None:
    application, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if version > len(migrations()):
        raise BridgeError(
            f"The store {path.parent} was written by a newer atlas-bridge (format {version}; this one reads up to "
            f"{len(migrations())}). Upgrade atlas-bridge, or choose another folder with --store. Nothing was changed."
        )
    if tables and application != APPLICATION_ID:
        raise BridgeError(f"{path} is another program's database. Choose another folder with --store.")


def _prepare(db: sqlite3.Connection) -> None:
    db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA cache_size = -65536")
    for number, script in enumerate(migrations(), 1):
        if _version(db) >= number:
            continue
        try:
            db.executescript(
                f"BEGIN IMMEDIATE; {script}; PRAGMA application_id = {APPLICATION_ID}; "
                f"PRAGMA user_version = {number}; COMMIT"
            )
        except sqlite3.OperationalError:
            db.rollback()
            if _version(db) < number:  # otherwise another process was first
                raise


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
