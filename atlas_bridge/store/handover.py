"""A log record is stored once, for the first source that read it. Before that one is forgotten, others get their due.

The caller holds the transaction.
"""

import sqlite3
from collections import Counter

_OWN_OBJECTS = "SELECT id FROM object WHERE source = :source"


def connections_read(db: sqlite3.Connection) -> dict[str, set[str]]:
    """Of each source of query history."""
    found: dict[str, set[str]] = {}
    for (scope,) in db.execute("SELECT DISTINCT scope FROM state WHERE scope GLOB 'reader:*'"):
        source, _, connection = scope.removeprefix("reader:").rpartition("@")
        found.setdefault(source, set()).add(connection)
    return found


def holds(location: str, name: str) -> bool:
    """Whether reading a location reads an object. S3 takes any text as a prefix."""
    return name == location or name.startswith(location if "://" in location else f"{location.rstrip('/')}/")


def hand_over(db: sqlite3.Connection, source: int, name: str) -> dict[str, int]:
    """Give other sources the files that lie in their locations too, and what came of them. Returns their counts."""
    read = connections_read(db)
    others = dict(
        db.execute(
            """SELECT name, id FROM source WHERE id != ? AND id NOT IN (SELECT source FROM declared_dataset)
               AND id NOT IN (SELECT source FROM dataset_source JOIN scan USING (dataset)
                              EXCEPT SELECT source FROM object) ORDER BY name""",
            (source,),
        )
    )
    given: Counter[str] = Counter()
    objects = db.execute("SELECT id, name FROM object WHERE source = ?", (source,)).fetchall()
    for id_, stored in objects:
        file, _, connection = stored.rpartition("@")
        if connection in read.get(name, ()):
            heirs = (other for other in others if connection in read.get(other, ()) and holds(other, file))
        else:  # the runs of jobs are not kept by file, so only a source that reads all of them can take them
            heirs = (other for other in others if other not in read and holds(other, name))
        if heir := next(heirs, None):
            db.execute("UPDATE object SET source = ? WHERE id = ?", (others[heir], id_))
            given[heir] += 1
    values = {"source": source, "heir": others[max(given, key=given.__getitem__)] if given else None}
    whole = bool(given) and given.total() == len(objects)
    if given:  # which file described a table is not known, and keeping it is the smaller fault
        for table in ("dataset_source", "emptied", *(("attempt", "history_by_day") if whole else ())):
            db.execute(f"UPDATE OR IGNORE {table} SET source = :heir WHERE source = :source", values)
    if whole:
        db.execute(
            "UPDATE source SET clock = (SELECT max(clock) FROM source WHERE id IN (:source, :heir)) WHERE id = :heir",
            values,
        )
    _hand_over_runs(db, source, values["heir"] if whole else None)
    return dict(given)


def read_again(db: sqlite3.Connection, source: int, name: str) -> list[str]:
    """Mark as unread the files that may repeat this source's records, and so gave nothing. Returns their sources."""
    read = connections_read(db)
    has_jobs = db.execute("SELECT 1 FROM attempt WHERE source = ?", (source,)).fetchone()
    has_records = db.execute(f"SELECT 1 FROM seen WHERE object IN ({_OWN_OBJECTS})", {"source": source}).fetchone()
    taken = dict(db.execute("SELECT object, count(*) FROM seen GROUP BY 1")) if has_records else {}
    again = set()
    for id_, stored, owner, entries in db.execute(
        """SELECT object.id, object.name, source.name, iif(json_valid(note), json_extract(note, '$[3]'), 0)
           FROM object JOIN source ON source.id = source WHERE source != ? AND note != ''""",
        (source,),
    ).fetchall():
        if owner in read:
            repeats = has_records and stored.rpartition("@")[2] in read.get(name, ()) and entries > taken.get(id_, 0)
        else:
            repeats = has_jobs
        if repeats:
            db.execute("UPDATE object SET note = '' WHERE id = ?", (id_,))
            again.add(owner)
    return sorted(again)


def _hand_over_runs(db: sqlite3.Connection, source: int, heir_of_all: int | None) -> None:
    """A run belongs to the source that has its log record, though another may have read the COMMIT."""
    values = {"source": source, "heir": heir_of_all}
    db.execute(f"DELETE FROM run WHERE (SELECT object FROM seen WHERE seen.key = run.key) IN ({_OWN_OBJECTS})", values)
    heirs = db.execute(
        """SELECT statement.id, coalesce(min(object.source), :heir) AS heir FROM statement
           JOIN run ON run.statement = statement.id LEFT JOIN seen USING (key) LEFT JOIN object ON object.id = object
           WHERE statement.source = :source GROUP BY 1 HAVING heir NOT NULL""",
        values,
    ).fetchall()
    for id_, heir in heirs:
        twin = db.execute(
            """SELECT twin.id FROM statement JOIN statement twin USING (process, digest)
               WHERE statement.id = ? AND twin.source = ?""",
            (id_, heir),
        ).fetchone()
        if twin:
            db.execute("UPDATE OR IGNORE run SET statement = ? WHERE statement = ?", (*twin, id_))
            db.execute("UPDATE statement SET lost_run = 1 WHERE id = ?", twin)
        else:
            db.execute("UPDATE statement SET source = ? WHERE id = ?", (heir, id_))
