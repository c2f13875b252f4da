"""One ledger for one Atlas, however its servers are listed."""

import re
import sqlite3
from contextlib import suppress

from atlas_bridge.store.state import State


def ledger(db: sqlite3.Connection, atlas: str) -> State:
    """`atlas` is the servers' addresses with commas between, and may go on with a space and a topic.

    A ledger keeps the name of the server that it began with, and servers that were listed together share it.
    """
    addresses, space, topic = atlas.partition(" ")
    servers = sorted(re.split(r",(?=https?://)", addresses))
    members = State(db, "atlas-servers")
    known = members.load()
    names = sorted({known.get(server, server) for server in servers})
    # Servers that were used one at a time have a ledger each. The last one written is the truest.
    name = max(names, key=lambda name: _last_written(db, name)) if len(names) > 1 else names[0]
    if joined := {server: name for server in servers if known.get(server, server) != name}:
        with suppress(sqlite3.OperationalError):  # a reader may be unable to write; the next publisher will
            members.save(joined)
    return State(db, f"atlas:{name}{space}{topic}")


def _last_written(db: sqlite3.Connection, name: str) -> int:
    return db.execute("SELECT max(rowid) FROM state WHERE scope = ?", (f"atlas:{name}",)).fetchone()[0] or 0
