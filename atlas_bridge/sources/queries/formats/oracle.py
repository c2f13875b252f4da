"""Exports of Oracle's cursor cache and of its audit trail."""

import marshal
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from itertools import groupby
from zlib import crc32

from atlas_bridge.sources.queries.entries import Entry, Reading
from atlas_bridge.sources.queries.formats.base import Row
from atlas_bridge.sources.queries.formats.mapped import Mapped, Record, as_text

_SHORT_TEXT = 1000  # bytes in V$SQL.SQL_TEXT
_PIECE = 64  # bytes in V$SQLTEXT.SQL_TEXT
_CUT_DDL = re.compile(r"(?=.{19,20}\Z)(?:create|alter|drop|truncate|rename)\s", re.IGNORECASE | re.DOTALL)
_OWN_USERS = frozenset(
    {"SYS", "AUDSYS", "DBSNMP", "SYSMAN", "XDB", "MDSYS", "CTXSYS", "WMSYS", "ORACLE_OCM", "GSMADMIN_INTERNAL"}
    | {"RDSADMIN"}
)


class _Oracle(Mapped):
    dialect = "oracle"

    def entry(self, name: str, line: int, row: Record) -> Entry | None:
        entry = super().entry(name, line, row)
        if entry and (entry.user or entry.schema) in _OWN_USERS and not self.reading.options.keep_noise:
            return self.leave_out("Oracle's own statements")
        return entry


class OracleCursors(_Oracle):
    """V$SQL. Its elapsed time is a sum over all runs, so it is no duration."""

    name = "oracle"
    keys = Mapped.keys | {"sql": "sql_fulltext", "schema": "parsing_schema_name", "time": "last_active_time"}

    def recognises(self, row: Record) -> bool:
        return super().recognises(_with_full_text(row))

    def distinguishes(self, row: Record) -> bool:
        return "parsing_schema_name" in row or ("sql_id" in row and self.reading.options.dialect in (None, "oracle"))

    def entry(self, name: str, line: int, row: Record) -> Entry | None:
        full = _with_full_text(row)
        size = len(str(self.sql(full)).encode(errors="replace"))
        if full is not row and size in (_SHORT_TEXT - 1, _SHORT_TEXT):  # an export may trim a last blank
            message = f"Oracle cut this statement at {_SHORT_TEXT:,} characters. Export SQL_FULLTEXT as well."
            return self.skip("cut-statement", message, name, line)
        if _CUT_DDL.match(str(self.sql(full))):
            message = "Oracle's cursor cache keeps only the first 20 characters of DDL. Mine the audit trail for it."
            return self.skip("cut-statement", message, name, line)
        entry = super().entry(name, line, {"last_active_time": row.get("first_load_time"), **full})
        if entry and not entry.id and (cursor := as_text(row.get("sql_id"))):
            return entry._replace(id=f"{cursor}:{as_text(row.get('child_number'))}:{entry.schema}:{entry.started}")
        return entry


class OraclePieces(OracleCursors):
    """V$SQLTEXT. The pieces come in any order, so they wait in a temporary database until all are read."""

    name = "oracle-sqltext"
    joins_files = True

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._db: sqlite3.Connection | None = None

    def recognises(self, row: Record) -> bool:
        return "piece" in row and "sql_text" in row and not row.keys().isdisjoint(("sql_id", "hash_value"))

    def read(self, name: str, rows: Iterator[Row]) -> Iterator[Entry]:
        if self._db is None:
            self._db = sqlite3.connect("")
            self._db.execute("CREATE TABLE piece (id TEXT, number INTEGER, fields BLOB, UNIQUE (id, number))")
        for line, row in rows:
            id_, details = as_text(row.get("sql_id") or row.get("hash_value")), {k: as_text(v) for k, v in row.items()}
            if not re.fullmatch(r"[0-9]{1,9}", number := details.get("piece") or ""):
                self.skip("broken-record", "This piece has no number, so it was skipped.", name, line)
                continue
            fields = marshal.dumps((name, line, str(row.get("sql_text") or ""), details))
            self._db.execute("INSERT OR IGNORE INTO piece VALUES (?, ?, ?)", (ascii(id_), int(number), fields))
        return iter(())

    def finish(self) -> Iterator[Entry]:
        if self._db is None:
            return
        with closing(self._db) as db:
            for _, group in groupby(db.execute("SELECT * FROM piece ORDER BY id, number"), key=lambda row: row[0]):
                pieces = {number: marshal.loads(fields) for _, number, fields in group}
                name, line, _, details = next(iter(pieces.values()))
                sql = b"".join(text.encode(errors="replace").ljust(_PIECE) for _, _, text, _ in pieces.values())
                if list(pieces) != list(range(len(pieces))):
                    self.skip("cut-statement", "A piece of this statement is missing. Export them all.", name, line)
                elif entry := self.entry(name, line, details | {"sql_fulltext": sql.decode().rstrip()}):
                    yield entry
        self._db = None


class OracleAudit(_Oracle):
    """UNIFIED_AUDIT_TRAIL, which has a row for each object that a statement touches."""

    name = "oracle-audit"
    keys = Mapped.keys | {
        "sql": "sql_text",
        "schema": "current_user",
        "session": "sessionid",
        "time": "event_timestamp",
        "user": "dbusername",
        "outcome": "return_code",
    }

    def distinguishes(self, row: Record) -> bool:
        return "dbusername" in row

    def entry(self, name: str, line: int, row: Record) -> Entry | None:
        if self.sql(row) is None:
            return self.leave_out("records with empty SQL")  # log-ons, for one
        if utc := row.get("event_timestamp_utc"):
            row = {**row, "event_timestamp": utc.replace(tzinfo=UTC) if isinstance(utc, datetime) else f"{utc} UTC"}
        entry = super().entry(name, line, row)
        if entry and not entry.id and entry.session and (statement := as_text(row.get("statement_id"))):
            # The statements in a PL/SQL block can share its id.
            entry = entry._replace(id=f"{entry.session}:{statement}:{crc32(entry.sql.encode(errors='replace'))}")
        return entry and entry._replace(schema=entry.schema or entry.user)


def _with_full_text(row: Record) -> Record:
    return {**row, "sql_fulltext": row["sql_text"]} if "sql_text" in row and not row.get("sql_fulltext") else row
