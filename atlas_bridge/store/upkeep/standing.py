"""Pipes, tasks, events and dynamic tables. They go on running, and the log may never show that."""

import json
import re
import sqlite3
from collections.abc import Collection

from atlas_bridge.store.reading.usage import LOG

_DEFINITION = re.compile(
    r"\s*(?:create|(?P<drop>drop))\b[^;(]{0,80}?\b(?:pipe|task|event|dynamic\s+(?:iceberg\s+)?table)\s+(?!table\b)"
    r"(?:if\s+(?:not\s+)?exists\s+)?(?P<name>[^\s;(]+)",
    re.IGNORECASE,
)
_CANDIDATES = """
    SELECT id, text FROM query WHERE (text LIKE 'create%' OR text LIKE 'drop%')
    AND (text LIKE '% pipe %' OR text LIKE '% task %' OR text LIKE '% event %' OR text LIKE '% dynamic %')"""
_LAST_RUN = f"SELECT max(started) FROM ({LOG.format('query = ?1')}) WHERE outcome != 'failed'"


def standing(db: sqlite3.Connection, statements: Collection[int]) -> set[int]:
    """Those of the statements that are in the latest definition of one that was not dropped."""
    latest: dict[str, tuple[int, str]] = {}
    for id_, text in db.execute(_CANDIDATES).fetchall() if statements else ():
        if (found := _DEFINITION.match(text)) and (time := db.execute(_LAST_RUN, (id_,)).fetchone()[0]):
            name = found["name"].rpartition(".")[2].strip('"`').lower()
            latest[name] = max(latest.get(name, (0, "")), (time, "" if found["drop"] else text))
    if not (definitions := "\0".join(text for _, text in latest.values() if text)):
        return set()
    rows = db.execute(
        "SELECT statement.id, text FROM json_each(?) JOIN statement ON statement.id = value WHERE text != ''",
        (json.dumps(list(statements)),),
    )
    return {id_ for id_, text in rows if text.rstrip("; \n") in definitions}
