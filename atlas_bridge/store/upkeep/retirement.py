"""Setting aside the lineage that is no longer true, and bringing back what has run again."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from atlas_bridge.model import clock
from atlas_bridge.model.clock import DAY
from atlas_bridge.model.graph import ProcessKind
from atlas_bridge.model.retirement import DEFINING, Limits, Reason, Retired
from atlas_bridge.store import links, merge
from atlas_bridge.store.database import transaction
from atlas_bridge.store.upkeep.standing import standing
from atlas_bridge.store.upkeep.verdicts import Evidence, Verdict, Writing
from atlas_bridge.store.upkeep.void import void

_AMONG = "IN (SELECT value FROM json_each(?))"
_EDGE = "statement, source_dataset, source_column, target_dataset, target_column, kind, expression"
_OBSERVED = "source NOT NULL AND statement.id NOT IN (SELECT statement FROM declared_statement)"
# What a catalogue defines has one run, which no log record and no job stands behind.
_WRITINGS = f"""
    SELECT statement.id, source, kind, operation, replaces, last_started, last_position, process,
        CASE WHEN operation = 'VIEW' AND last_started IS NULL THEN EXISTS (
            SELECT 1 FROM run WHERE statement = statement.id
            AND run.key NOT IN (SELECT key FROM seen) AND run.key NOT IN (SELECT key FROM attempt)) ELSE 0 END
    FROM statement JOIN process ON process.id = process WHERE {_OBSERVED}"""
_FILES = "SELECT object FROM run JOIN seen USING (key) WHERE statement = ?"
_LOST_EDGES = """
    SELECT DISTINCT source.name, source_column, target.name, target_column FROM retired_edge old
    JOIN dataset source ON source.id = source_dataset JOIN dataset target ON target.id = target_dataset
    WHERE old.statement = :id AND NOT is_load AND NOT EXISTS (
        SELECT 1 FROM edge CROSS JOIN statement ON statement.id = edge.statement
        WHERE process = :process AND edge.target_dataset = old.target_dataset
        AND edge.target_column IS old.target_column AND edge.source_dataset = old.source_dataset
        AND edge.source_column = old.source_column)
    ORDER BY 3, 4, 1, 2"""


class Retirement:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def settle(self, limits: Limits) -> list[Retired]:
        """Bring the graph in line with the logs. Returns what this took out of it."""
        state = self._db.execute("SELECT settled, history_row, history_key FROM retirement").fetchone()
        if state == (json.dumps(limits), *_last_history(self._db)):
            return []
        with transaction(self._db):
            return list(self._explained(settle(self._db, limits)))

    def retire_definitions(self, rebuilt: Mapping[str, int]) -> None:
        """Retire, as of these times, what built these tables and views. It is for a copy of the store."""
        with transaction(self._db):
            rows = self._db.execute(
                f"""SELECT ?, min(value), statement.id FROM json_each(?) JOIN dataset ON dataset.name = key
                    JOIN process_dataset ON dataset = dataset.id AND output JOIN statement USING (process)
                    WHERE operation {_AMONG} AND retired IS NULL GROUP BY 3""",
                (Reason.REPLACED, json.dumps(rebuilt), json.dumps(DEFINING)),
            ).fetchall()
            self._db.executemany("UPDATE statement SET retired = ?, retired_at = ? WHERE id = ?", rows)
            _move_edges(self._db, [id_ for *_, id_ in rows], [])
            _move_ends(self._db)

    def retired(self) -> list[Retired]:
        """All that is out of the graph, by what it wrote."""
        ids = [id_ for (id_,) in self._db.execute("SELECT id FROM statement WHERE retired NOT NULL")]
        return sorted(self._explained(ids), key=lambda one: (one.outputs, one.last_run or 0, one.inputs, one.edges[:1]))

    def _explained(self, ids: Collection[int]) -> Iterator[Retired]:
        """A statement that was only reworded took nothing with it, and is left out."""
        db = self._db
        rows = db.execute(
            f"""SELECT statement.id, process, statement.name, source.name, retired, retired_at, last_started,
                    (SELECT count(*) FROM run WHERE statement = statement.id),
                    EXISTS (SELECT 1 FROM retired_end WHERE retired_end.process = statement.process)
                FROM statement JOIN source ON source.id = source WHERE statement.id {_AMONG}""",
            (json.dumps(list(ids)),),
        )
        for id_, process, name, source, reason, since, last_run, runs, whole in rows:
            edges = db.execute(_LOST_EDGES, {"id": id_, "process": process}).fetchall()
            if whole or edges:
                ends = db.execute(
                    "SELECT output, name FROM any_end JOIN dataset ON id = dataset WHERE process = ? ORDER BY name",
                    (process,),
                ).fetchall()
                inputs, outputs = ([name for output, name in ends if output == side] for side in (False, True))
                yield Retired(name, inputs, outputs, source, Reason(reason), since, last_run, runs, bool(whole), edges)


def settle(db: sqlite3.Connection, limits: Limits) -> list[int]:
    """Returns the statements that were live until now. The caller holds the transaction."""
    _mend_last_runs(db)
    _catch_up_on_drops(db)

    def share_a_file(*ids: int) -> bool:
        return db.execute(f"{_FILES} INTERSECT {_FILES}", ids).fetchone() is not None

    writings = _writings(db)
    vain = dict(void(db, writings))
    evidence = Evidence(limits, _clocks(db), _emptied(db), share_a_file)
    verdicts = evidence.verdicts([one for one in writings if one.id not in vain])
    for id_ in standing(db, verdicts):
        del verdicts[id_]
    verdicts |= _pruned(db) | vain
    rows = db.execute("SELECT id, retired, retired_at FROM statement WHERE retired NOT NULL")
    before = {id_: Verdict(Reason(reason), since) for id_, reason, since in rows}
    db.executemany(
        "UPDATE statement SET retired = ?, retired_at = ? WHERE id = ?",
        [
            (*verdicts.get(id_, (None, None)), id_)
            for id_ in before.keys() | verdicts.keys()
            if before.get(id_) != verdicts.get(id_)
        ],
    )
    leaving, returning = sorted(verdicts.keys() - before.keys()), sorted(before.keys() - verdicts.keys())
    _move_edges(db, leaving, returning)
    if _move_ends(db) or leaving or returning:
        links.derive(db)
        merge.sweep(db)
    db.execute(
        "UPDATE retirement SET settled = ?, history_row = ?, history_key = ?", (json.dumps(limits), *_last_history(db))
    )
    return leaving


def _last_history(db: sqlite3.Connection) -> tuple[int, int]:
    return db.execute("SELECT rowid, key FROM history ORDER BY rowid DESC LIMIT 1").fetchone() or (0, 0)


def _clocks(db: sqlite3.Connection) -> dict[int, int]:
    """Only new history is read. A time in the future is a fault of its record, and must not age all the others."""
    latest = clock.now() + DAY
    (read,) = db.execute(
        "SELECT max(history_row) FROM retirement JOIN history ON history.rowid = history_row AND key = history_key"
    ).fetchone()
    newest = db.execute(
        """SELECT max(started), source FROM (
               SELECT object, max(started) AS started FROM history NOT INDEXED
               WHERE rowid > ? AND started <= ? GROUP BY object)
           JOIN object ON id = object GROUP BY source""",
        (read or 0, latest),
    ).fetchall()
    db.executemany("UPDATE source SET clock = max(coalesce(clock, 0), ?) WHERE id = ?", newest)
    rows = db.execute(
        """SELECT id, max(clock) FROM (
               SELECT id, clock FROM source UNION ALL SELECT source, last_started FROM statement WHERE source NOT NULL)
           WHERE clock <= ? GROUP BY id""",
        (latest,),
    )
    return dict(rows)


def _writings(db: sqlite3.Connection) -> list[Writing]:
    outputs, views = defaultdict(list), set[int]()
    for process, name, kind in db.execute(
        "SELECT process, name, kind FROM any_end JOIN dataset ON id = dataset WHERE output"
    ):
        outputs[process].append(name)
        views.update([process] if kind == "view" else ())
    return [
        Writing(id_, source, kind, operation, replaces, started, position, defines, current, outputs[process])
        for id_, source, kind, operation, replaces, started, position, process, current in db.execute(_WRITINGS)
        for defines in [operation == "VIEW" and (replaces or process in views)]
    ]


def _emptied(db: sqlite3.Connection) -> dict[str, dict[str, int]]:
    """A table that was renamed took its rows along, and an external one finds its files again."""
    found: dict[str, dict[str, int]] = defaultdict(dict)
    for name, operation, when in db.execute(
        """SELECT dataset, operation, max(time) FROM emptied
           WHERE (operation NOT IN ('DROP', 'CREATE')
                  OR dataset NOT IN (SELECT name FROM dataset WHERE location NOT NULL))
           AND (operation != 'DROP' OR (dataset, time) NOT IN (
               SELECT dataset.name, last_started FROM statement JOIN any_end USING (process)
               JOIN dataset ON dataset.id = any_end.dataset
               WHERE statement.operation = 'RENAME' AND NOT output AND last_started NOT NULL))
           GROUP BY 1, 2"""
    ):
        found[name][operation] = when
    return found


def _pruned(db: sqlite3.Connection) -> dict[int, Verdict]:
    rows = db.execute(
        f"""SELECT statement.id, max(pruned) FROM dataset JOIN any_end ON dataset = dataset.id
            JOIN statement USING (process) WHERE pruned NOT NULL AND {_OBSERVED}
            AND coalesce(last_started <= pruned, last_position <= pruned_position) GROUP BY 1"""
    )
    return {id_: Verdict(Reason.PRUNED, since or None) for id_, since in rows}


def _mend_last_runs(db: sqlite3.Connection) -> None:
    """A run that failed after all, or was taken back, must not keep its statement young."""
    for table, comparison in (("history", "="), ("attempt", "!=")):
        doubted = f"lost_run AND (SELECT kind FROM process WHERE process.id = statement.process) {comparison} :query"
        values = {"query": ProcessKind.QUERY}
        if db.execute(f"SELECT 1 FROM statement WHERE {doubted}", values).fetchone():
            rows = db.execute(
                f"""SELECT max(started), duration, user, outcome, statement.id FROM {table}
                    CROSS JOIN run USING (key) CROSS JOIN statement ON statement.id = run.statement
                    WHERE {doubted} AND started NOT NULL GROUP BY statement.id""",
                values,
            ).fetchall()
            db.executemany(
                """UPDATE statement SET last_started = ?1, last_duration = ?2, last_user = ?3, last_outcome = ?4
                   WHERE id = ?5 AND last_started != ?1""",
                rows,
            )
    db.execute("UPDATE statement SET lost_run = 0 WHERE lost_run")


def _catch_up_on_drops(db: sqlite3.Connection) -> None:
    """A DROP may have come before the late file that first tells of its table."""
    db.execute(
        """UPDATE dataset SET dropped = 1, changed = time
           FROM (SELECT dataset AS table_name, max(time) AS time FROM emptied WHERE operation = 'DROP' GROUP BY 1)
           WHERE name = table_name
           AND coalesce(changed < time, NOT EXISTS (SELECT 1 FROM dataset_source WHERE dataset = id))"""
    )
    # One that was used afterwards was restored, or made anew by a statement that no log has.
    db.execute(
        """UPDATE dataset SET dropped = 0, changed = changed + 1 WHERE dropped AND (
               EXISTS (SELECT 1 FROM process_dataset JOIN statement USING (process)
                       WHERE dataset = dataset.id AND last_started > changed)
               OR EXISTS (SELECT 1 FROM retired_end JOIN statement USING (process)
                          WHERE dataset = dataset.id AND last_started > changed)
               OR (pruned IS NULL AND EXISTS (
                   SELECT 1 FROM history WHERE +started > changed AND outcome != 'failed' AND query IN (
                       SELECT query FROM query_read WHERE dataset = name AND column = ''
                       UNION ALL SELECT query FROM query_change WHERE dataset = name))))"""
    )


def _move_edges(db: sqlite3.Connection, leaving: list[int], returning: list[int]) -> None:
    ids = (json.dumps(leaving),)
    db.execute(f"INSERT INTO retired_edge SELECT {_EDGE}, 0 FROM edge WHERE NOT derived AND statement {_AMONG}", ids)
    db.execute(f"INSERT INTO retired_edge SELECT {_EDGE}, 1 FROM load WHERE statement {_AMONG}", ids)
    db.execute(f"DELETE FROM edge WHERE statement {_AMONG}", ids)
    db.execute(f"DELETE FROM load WHERE statement {_AMONG}", ids)
    ids = (json.dumps(returning),)
    db.execute(f"INSERT INTO edge SELECT {_EDGE}, 0 FROM retired_edge WHERE NOT is_load AND statement {_AMONG}", ids)
    db.execute(f"INSERT INTO load SELECT {_EDGE} FROM retired_edge WHERE is_load AND statement {_AMONG}", ids)
    db.execute(f"DELETE FROM retired_edge WHERE statement {_AMONG}", ids)


def _move_ends(db: sqlite3.Connection) -> bool:
    over = """SELECT process FROM statement old WHERE retired NOT NULL
              AND NOT EXISTS (SELECT 1 FROM statement WHERE process = old.process AND retired IS NULL)"""
    moved = 0
    for source, target, test in (
        ("process_dataset", "retired_end", "IN"),
        ("retired_end", "process_dataset", "NOT IN"),
    ):
        moved += db.execute(f"INSERT INTO {target} SELECT * FROM {source} WHERE process {test} ({over})").rowcount
        db.execute(f"DELETE FROM {source} WHERE process {test} ({over})")
    return moved > 0
