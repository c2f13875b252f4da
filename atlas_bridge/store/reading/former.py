"""Reading when tables held what: the times of their builds, and the columns that they have lost."""

import json
import re
import sqlite3
from bisect import bisect_right
from collections import defaultdict
from functools import cache, cached_property
from itertools import groupby, pairwise

from atlas_bridge.model.identifiers import unquote
from atlas_bridge.store.reading.derivations import StatementId

_TIMES = """
    SELECT statement.id, min(started), count(DISTINCT key), json_group_array(started) FILTER (WHERE replaces)
    FROM (SELECT key, started FROM history UNION ALL SELECT key, started FROM attempt)
    CROSS JOIN run USING (key) CROSS JOIN statement ON statement.id = run.statement
    WHERE started NOT NULL GROUP BY 1"""
_BUILDERS = """
    SELECT statement.id, last_started FROM any_end JOIN statement USING (process)
    WHERE output AND dataset = (SELECT id FROM dataset WHERE name = ?) AND replaces AND last_started NOT NULL"""
_VERSIONS = """
    SELECT name, source, time, version.columns, dataset.columns FROM schema_version version
    JOIN dataset ON dataset.id = dataset
    WHERE complete AND dataset IN (SELECT dataset FROM schema_version GROUP BY dataset HAVING count(*) > 1)
    ORDER BY 1, 3, 2"""
_LAST_USE = """
    SELECT max(coalesce(last_started, 0)) FROM statement WHERE source NOT NULL AND id IN (
        SELECT statement FROM dataset JOIN edge ON source_dataset = id WHERE name = ?1 AND source_column = ?2
        UNION SELECT statement FROM dataset JOIN edge ON target_dataset = id WHERE name = ?1 AND target_column = ?2)"""
_RENAMES = re.compile(r"\b(?:rename|change)\s+(?:column\s+)?(\S+)\s+(?:to\s+)?([^\s,;]+)", re.IGNORECASE)


class Former:
    """It remembers what it has read, so it serves one state of the store."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._clearings = cache(self._read_clearings)

    def cleared(self, table: str, after: int) -> int | None:
        """When a table was next rebuilt, emptied or dropped. Where history is rolled up, that may be put too late."""
        times = self._clearings(table)
        return next(iter(times[bisect_right(times, after) :]), None)

    def first_run(self, statement: StatementId) -> int | None:
        """None if the time of some run is not known."""
        runs, last = self._db.execute(
            "SELECT count(*), max(last_started) FROM run JOIN statement ON id = statement WHERE id = ?", (statement,)
        ).fetchone()
        first, timed, _ = (last, 1, []) if runs == 1 else self._times.get(statement, (None, 0, []))
        return first if timed == runs else None

    def lost_columns(self) -> set[tuple[str, str]]:
        """Dataset and column, where DDL took the column away and no lineage has touched it since."""
        removed: dict[tuple[str, str], int] = {}
        for name, time, before, after, current in self._changes:
            gone = ((name, column) for column in before if column not in after and column not in current)
            removed |= {place: max(time, removed.get(place, time)) for place in gone}
        return {at for at, time in removed.items() if (self._db.execute(_LAST_USE, at).fetchone()[0] or 0) <= time}

    def renamed_columns(self) -> dict[tuple[str, str], list[str]]:
        """The new names, by dataset and old name. The lists of columns show a change, and the DDL that it was this."""
        found = defaultdict(list)
        for name, _, before, after, _ in self._changes:
            for old, new in zip(before, after, strict=False):
                if old not in after and new not in before and (_plain(old), _plain(new)) in self._renames:
                    found[name, old].append(new)
        return dict(found)

    @cached_property
    def _changes(self) -> list[tuple[str, int, list[str], list[str], set[str]]]:
        """Dataset, time, its columns before and after that, and those of today."""
        return [
            (name, new[2], list(json.loads(old[3])), list(json.loads(new[3])), set(dict(json.loads(new[4]))))
            for name, versions in groupby(self._db.execute(_VERSIONS), lambda row: row[0])
            for old, new in pairwise(versions)
        ]

    @cached_property
    def _renames(self) -> set[tuple[str, str]]:
        texts = self._db.execute("SELECT text FROM query WHERE text LIKE '%alter%'")
        return {(_plain(old), _plain(new)) for (text,) in texts for old, new in _RENAMES.findall(text)}

    @cached_property
    def _times(self) -> dict[StatementId, tuple[int | None, int, list[int]]]:
        """By statement: its first run, how many have a time, and if it rebuilds its table, all those times."""
        return {id_: (first, runs, json.loads(times)) for id_, first, runs, times in self._db.execute(_TIMES)}

    def _read_clearings(self, table: str) -> list[int]:
        times = {time for (time,) in self._db.execute("SELECT time FROM emptied WHERE dataset = ?", (table,))}
        for id_, last in self._db.execute(_BUILDERS, (table,)).fetchall():
            times.update([last], self._times.get(id_, (None, 0, []))[2])
        return sorted(times)


def _plain(column: str) -> str:
    return unquote(column.strip("`[]")).lower()
