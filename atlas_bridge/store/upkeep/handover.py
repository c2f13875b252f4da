"""A record is stored once, for one of the sources that read it. Before that one is forgotten, the others get their due.

The caller holds the transaction.
"""

import sqlite3
from collections import defaultdict
from typing import NamedTuple

from atlas_bridge.store import merge

_POLLED = "history"  # the object that all who poll one connection share
_OWN_OBJECTS = "SELECT id FROM object WHERE source = :source"
_OWN_RUNS = "SELECT key FROM run JOIN statement ON id = run.statement WHERE source = :source"
_OTHER_READER = "SELECT min(source) FROM also_seen WHERE also_seen.key = {}.key AND source != :source"


class Feed(NamedTuple):
    location: str
    connection: str | None  # of a query log

    def holds(self, stored: str) -> bool:
        """Whether reading the feed reads an object."""
        file, _, connection = stored.rpartition("@") if self.connection else (stored, "", None)
        if connection != self.connection:
            return False
        if file == _POLLED:
            return self.location.startswith(("athena", "redshift:"))
        return file == self.location or file.startswith(f"{self.location.rstrip('/')}/")


def feeds(db: sqlite3.Connection) -> dict[int, set[Feed]]:
    """What each source of files or of query history has read."""
    found = defaultdict(set)
    for source, scope in db.execute("SELECT source, scope FROM source_scope ORDER BY source"):
        kind, _, rest = scope.partition(":")
        if kind == "reader":
            found[source].add(Feed(*rest.rsplit("@", 1)))
        elif kind == "files":
            found[source].add(Feed(rest, None))
    for source, name in db.execute("SELECT id, name FROM source WHERE id IN (SELECT source FROM object)"):
        found.setdefault(source, {Feed(name, None)})
    return dict(found)


def hand_over(db: sqlite3.Connection, source: int) -> list[str]:
    """Give other sources what they have read too, and delete the runs that none has. Returns those that got some."""
    others = feeds(db)
    own = others.pop(source, set())
    values = {"source": source}
    _leave_polled_history(db, source, own, others)
    # The runs of jobs are not kept by file, so only a source that reads all the files can take those.
    twin = next((other for other, read in others.items() if own and all(_covers(read, feed) for feed in own)), None)
    heirs = {*_hand_over_files(db, source, others), *_hand_over_records(db, source)}
    db.execute(
        f"UPDATE attempt SET source = coalesce(({_OTHER_READER.format('attempt')}), :twin, source) "
        "WHERE source = :source",
        values | {"twin": twin},
    )
    heirs |= _hand_over_runs(db, source, twin)
    if twin:
        for table in ("dataset_source", "emptied"):
            db.execute(f"UPDATE OR IGNORE {table} SET source = ? WHERE source = ?", (twin, source))
        db.execute(
            """INSERT INTO history_by_day SELECT ?, query, day, user, outcome, runs FROM history_by_day WHERE source = ?
               ON CONFLICT (source, query, day, user, outcome) DO UPDATE SET runs = runs + excluded.runs""",
            (twin, source),
        )
        db.execute("DELETE FROM history_by_day WHERE source = ?", (source,))
        db.execute(
            "UPDATE source SET clock = (SELECT max(clock) FROM source WHERE id IN (?1, ?2)) WHERE id = ?1",
            (twin, source),
        )
    for heir in heirs:
        _hand_over_definitions(db, source, heir)
    return [name for id_, name in db.execute("SELECT id, name FROM source ORDER BY name") if id_ in heirs]


def _covers(read: set[Feed], feed: Feed) -> bool:
    stored = f"{feed.location}@{feed.connection}" if feed.connection else feed.location
    return feed in read or any(one.holds(stored) for one in read)


def _leave_polled_history(db: sqlite3.Connection, source: int, own: set[Feed], others: dict[int, set[Feed]]) -> None:
    """Two that poll different workgroups share an object, and no record. Only a statement tells whose a record is."""
    for feed in own:
        stored = f"{_POLLED}@{feed.connection}"
        sharing = [read for read in others.values() if any(one.holds(stored) for one in read)]
        if feed.holds(stored) and sharing and not any(feed in read for read in sharing):
            for table in ("history", "seen"):
                db.execute(
                    f"""DELETE FROM {table} WHERE key IN ({_OWN_RUNS}) AND ({_OTHER_READER.format(table)}) IS NULL
                        AND object = (SELECT id FROM object WHERE name = :stored)""",
                    {"source": source, "stored": stored},
                )


def _hand_over_files(db: sqlite3.Connection, source: int, others: dict[int, set[Feed]]) -> set[int]:
    heirs = set()
    for id_, stored in db.execute("SELECT id, name FROM object WHERE source = ?", (source,)).fetchall():
        if heir := next((other for other, read in others.items() if any(one.holds(stored) for one in read)), None):
            db.execute("UPDATE object SET source = ? WHERE id = ?", (heir, id_))
            heirs.add(heir)
    return heirs


def _hand_over_records(db: sqlite3.Connection, source: int) -> set[int]:
    """Which of its own files another source found them in is not known, so they get an object that stands for all."""
    values = {"source": source}
    rows = db.execute(
        f"""SELECT DISTINCT id, name FROM also_seen JOIN seen USING (key) JOIN source ON id = also_seen.source
            WHERE object IN ({_OWN_OBJECTS}) AND id != :source ORDER BY id""",
        values,
    ).fetchall()
    for heir, name in rows:
        object_, _ = merge.row_id(db, "object", {"name": f"repeated in {name}"}, source=heir)
        for table in ("seen", "history"):
            db.execute(
                f"""UPDATE {table} SET object = :object WHERE object IN ({_OWN_OBJECTS})
                    AND key IN (SELECT key FROM also_seen WHERE source = :heir)""",
                values | {"object": object_, "heir": heir},
            )
    return {heir for heir, _ in rows}


def _hand_over_runs(db: sqlite3.Connection, source: int, twin: int | None) -> set[int]:
    """A run belongs to the source that has its record, though another may have read the COMMIT."""
    values = {"source": source, "twin": twin}
    db.execute(f"DELETE FROM run WHERE (SELECT object FROM seen WHERE seen.key = run.key) IN ({_OWN_OBJECTS})", values)
    db.execute(
        f"""CREATE TEMP TABLE inherited AS SELECT * FROM (
                SELECT run.statement, key, coalesce(
                    (SELECT source FROM seen JOIN object ON id = object WHERE seen.key = run.key),
                    ({_OTHER_READER.format("run")}), :twin) AS heir
                FROM statement JOIN run ON run.statement = statement.id WHERE source = :source)
            WHERE heir NOT NULL""",
        values,
    )
    db.execute("CREATE INDEX temp.inherited_by_statement ON inherited (statement, heir)")
    pairs = db.execute("SELECT DISTINCT statement, heir FROM inherited").fetchall()
    for id_, heir in pairs:
        db.execute(
            "INSERT OR IGNORE INTO run SELECT ?, key FROM inherited WHERE statement = ? AND heir = ?",
            (_statement_of(db, heir, like=id_), id_, heir),
        )
    db.execute("DROP TABLE inherited")
    return {heir for _, heir in pairs}


def _statement_of(db: sqlite3.Connection, heir: int, *, like: int) -> int:
    """The heir's own, or a copy. When it last ran is worked out anew, from the runs that it has by then."""
    last = "last_position, last_started, last_duration, last_user, last_outcome"
    kept = f"process, digest, name, operation, text, shape, replaces, partial, retired, retired_at, {last}"
    values = {"heir": heir, "like": like}
    made = db.execute(
        f"INSERT OR IGNORE INTO statement (source, {kept}) SELECT :heir, {kept} FROM statement WHERE id = :like", values
    ).rowcount
    (values["id"],) = db.execute(
        """SELECT own.id FROM statement JOIN statement own USING (process, digest)
           WHERE statement.id = :like AND own.source = :heir""",
        values,
    ).fetchone()
    db.execute("UPDATE statement SET lost_run = 1 WHERE id = :id", values)
    edge = "source_dataset, source_column, target_dataset, target_column, kind, expression"
    for table, more in (("edge", ", derived"), ("load", ""), ("retired_edge", ", is_load")) if made else ():
        db.execute(f"INSERT INTO {table} SELECT :id, {edge}{more} FROM {table} WHERE statement = :like", values)
    return values["id"]


def _hand_over_definitions(db: sqlite3.Connection, source: int, heir: int) -> None:
    """Which record defined or emptied a table is known only by its time. Without one, keeping is the smaller fault."""
    values = {"source": source, "heir": heir}
    times = """SELECT started FROM history JOIN object ON id = object WHERE source = :heir
               UNION ALL SELECT started FROM attempt WHERE source = :heir"""
    db.execute(
        f"""INSERT OR IGNORE INTO dataset_source SELECT dataset, :heir FROM dataset_source JOIN dataset ON id = dataset
            WHERE source = :source AND (changed IS NULL OR changed IN ({times})
                OR changed < (SELECT max(rolled_up_before) FROM object WHERE source = :heir))""",
        values,
    )
    db.execute(
        f"""INSERT INTO emptied SELECT dataset, :heir, operation, time FROM emptied
            WHERE source = :source AND time IN ({times})
            ON CONFLICT (dataset, source, operation) DO UPDATE SET time = max(time, excluded.time)""",
        values,
    )
