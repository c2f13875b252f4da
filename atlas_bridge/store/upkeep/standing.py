"""Pipes, tasks, events and dynamic tables. They go on running, and the log may never show that."""

import json
import re
import sqlite3
from collections.abc import Mapping

from atlas_bridge.model.retirement import Reason
from atlas_bridge.store.reading.usage import LOG
from atlas_bridge.store.upkeep.verdicts import Verdict

_CREATE = r"\s*create\s+(?:or\s+\w+\s+)?(?:transient\s+|definer\s*=\s*\S+\s+)?"
_DYNAMIC_TABLE = re.compile(rf"{_CREATE}dynamic\s", re.IGNORECASE)
_DEFINITION = re.compile(
    rf"(?:{_CREATE}|\s*(?P<drop>drop)\s+)(?:pipe|task|event)\s+(?!table\b)"
    r"(?:if\s+(?:not\s+)?exists\s+)?(?P<name>[^\s;(]+)",
    re.IGNORECASE,
)
_CANDIDATES = """
    SELECT id, text FROM query WHERE (text LIKE 'create%' OR text LIKE 'drop%')
    AND (text LIKE '%pipe%' OR text LIKE '%task%' OR text LIKE '%event%')"""
_LAST_RUN = f"SELECT max(started) FROM ({LOG.format('query = ?1')}) WHERE outcome != 'failed'"


def standing(db: sqlite3.Connection, verdicts: Mapping[int, Verdict]) -> set[int]:
    """Those of the statements that only seem to have stopped. A dynamic table can be replaced like any other."""
    stopped = [id_ for id_, verdict in verdicts.items() if verdict.reason in (Reason.IDLE, Reason.REPLACED)]
    if not stopped:
        return set()
    query = "SELECT statement.id, text FROM json_each(?) JOIN statement ON statement.id = value WHERE text != ''"
    definitions = _definitions(db)
    return {
        id_
        for id_, text in db.execute(query, (json.dumps(stopped),))
        if text.rstrip("; \n") in definitions or (verdicts[id_].reason is Reason.IDLE and _DYNAMIC_TABLE.match(text))
    }


def _definitions(db: sqlite3.Connection) -> str:
    """The latest of each that was not dropped, as one text."""
    latest: dict[str, tuple[int, str]] = {}
    for id_, text in db.execute(_CANDIDATES).fetchall():
        if (found := _DEFINITION.match(text)) and (time := db.execute(_LAST_RUN, (id_,)).fetchone()[0]):
            name = found["name"].rpartition(".")[2].strip('"`').lower()
            latest[name] = max(latest.get(name, (0, "")), (time, "" if found["drop"] else text))
    return "\0".join(text for _, text in latest.values())
