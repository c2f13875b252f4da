"""Redshift's system tables over a database connection. Their rows are read as unloaded ones are."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from atlas_bridge.model.problems import Problem
from atlas_bridge.sources.postgres import MARK, connect
from atlas_bridge.sources.queries.entries import Entry, Reading
from atlas_bridge.sources.queries.formats.base import Row
from atlas_bridge.sources.queries.formats.redshift_history import RedshiftHistory
from atlas_bridge.sources.queries.polling.running import note_running
from atlas_bridge.sources.times import parse_time

# A statement and its pieces come in one result, so that none ends between the two. Its start comes with the first.
_SYS = """
    SELECT h.user_id, h.query_id, h.transaction_id, h.session_id, h.database_name, h.status, h.start_time, h.end_time,
           h.elapsed_time, CASE WHEN COALESCE(t.sequence, 0) = 0 THEN h.query_text END AS query_text, t.sequence, t.text
    FROM sys_query_history h LEFT JOIN sys_query_text t ON t.query_id = h.query_id
    WHERE h.start_time >= %(since)s AND COALESCE(h.query_text, '') NOT LIKE %(ours)s
    ORDER BY h.query_id, t.sequence"""
_NOT_OURS = "xid NOT IN (SELECT xid FROM stl_utilitytext WHERE sequence = 0 AND text LIKE %(ours)s)"
_STL_QUERIES = f"""
    SELECT q.userid, q.query, q.xid, q.pid, q.database, q.starttime, q.endtime, q.aborted,
           CASE WHEN COALESCE(t.sequence, 0) = 0 THEN q.querytxt END AS querytxt, t.sequence, t.text
    FROM stl_query q LEFT JOIN stl_querytext t ON t.query = q.query
    WHERE q.starttime >= %(since)s AND q.{_NOT_OURS}
    ORDER BY q.query, t.sequence"""
# These rows name no database. Their session does, whether it has ended or not.
_STL_COMMANDS = f"""
    SELECT c.userid, c.xid, c.pid, c.starttime, c.endtime, c.sequence, c.text, s.db_name AS database_name
    FROM (SELECT userid, xid, pid, starttime, endtime, sequence, text FROM stl_ddltext UNION ALL
          SELECT userid, xid, pid, starttime, endtime, sequence, text FROM stl_utilitytext) c
    LEFT JOIN (SELECT process, db_name, starttime, endtime FROM stl_sessions UNION ALL
               SELECT process, db_name, starttime, '9999-01-01'::timestamp FROM stv_sessions) s
           ON s.process = c.pid AND c.starttime BETWEEN s.starttime AND s.endtime
    WHERE c.starttime >= %(since)s AND c.{_NOT_OURS}"""
_STL_RUNNING = "SELECT MIN(starttime) AS started FROM stv_recents WHERE status = 'Running' AND query NOT LIKE %(ours)s"
_HISTORY = {"sys": {"sys_query_history": _SYS}, "stl": {"stl_query": _STL_QUERIES, "stl_ddltext": _STL_COMMANDS}}
# By itself: Redshift does not join what is on its leader node with the system tables.
_USERS = "SELECT usesysid, usename, usename = current_user AS is_own FROM pg_user"


def entries(dsn: str, reading: Reading, *, since: int | None, views: Literal["sys", "stl"]) -> Iterator[Entry]:
    """The statements that started at `since` or later and have ended. Nothing comes unless all could be read."""
    history = RedshiftHistory(reading)
    values = {"since": datetime(1970, 1, 1) + timedelta(milliseconds=since or 0), "ours": f"{MARK}%"}
    seen: set[int] = set()
    with connect(dsn) as database:
        users = database.run(_USERS)
        yield from history.read("pg_user", enumerate(users, 1))
        # STL has a statement only once it ends. One that ends during the poll must be in one of the two results.
        running = parse_time(database.run(_STL_RUNNING, values)[0]["started"]) if views == "stl" else None
        for table, query in _HISTORY[views].items():
            yield from history.read(table, _rows(database.stream(query, values), seen))
    yield from history.finish()
    note_running(reading, running, history.oldest_running)
    if since is None and seen <= {user["usesysid"] for user in users if user["is_own"]}:
        message = (
            "Redshift shows no statements of other users. If there are any, run "
            "ALTER USER <the dsn's user> SYSLOG ACCESS UNRESTRICTED, and mine again with --refresh."
        )
        reading.problems.add(Problem("redshift-own-statements", message))


def _rows(rows: Iterable[dict[str, Any]], user_ids: set[int]) -> Iterator[Row]:
    """Times are in UTC, whatever the source's `timezone`."""
    for number, row in enumerate(rows, 1):
        user_ids.add(row.get("user_id") or row.get("userid") or 0)
        times = {key: value.replace(tzinfo=UTC) for key, value in row.items() if isinstance(value, datetime)}
        yield number, row | times
