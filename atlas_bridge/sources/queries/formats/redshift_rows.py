"""One row of a Redshift system table, whichever of them it is from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from atlas_bridge.sources.times import parse_time
from atlas_bridge.sources.unwrap.values import encodable

STL, SYS, COMMAND = "stl", "sys", "command"  # the two families of query ids, and statements that have none
SQL_COLUMNS = ("querytxt", "query_text", "text")


class Head(NamedTuple):
    """All that is known of a statement but the pieces of its text."""

    started: int | None
    duration: int | None
    database: str | None
    user: str | None
    status: str | None  # as SYS_QUERY_HISTORY spells it
    text: str | None  # up to 4,000 characters


class Part(NamedTuple):
    """What one row says. That of a join has both a head and a piece."""

    family: str
    key: str  # shared by a statement's rows
    session: str | None
    transaction: str | None
    user_id: str | None
    head: Head | None
    sequence: int | None
    piece: str


def family_of(row: Mapping[str, Any]) -> str | None:
    has_piece = "sequence" in row and "text" in row
    if "query_id" in row:
        is_head = "status" in row and "start_time" in row and ("user_id" in row or "elapsed_time" in row)
        return SYS if has_piece or (is_head and "session_id" in row and "execution_status" not in row) else None
    if "query" in row:
        return STL if has_piece or ("starttime" in row and ("querytxt" in row or "aborted" in row)) else None
    return COMMAND if has_piece and "starttime" in row and "pid" in row else None


def user_of(row: Mapping[str, Any]) -> tuple[str, str] | None:
    """The id and name in a row of PG_USER."""
    user_id, name = _number(row, "usesysid"), _text(row, "usename")
    return (user_id, name) if user_id and name else None


def read_part(family: str, row: Mapping[str, Any], timezone: str) -> Part:
    """Raises ValueError, with the name of a column that cannot be read."""
    session = _number(row, "pid", "session_id")
    transaction = _number(row, "xid", "transaction_id")
    if family == COMMAND:
        key = f"{session}:{transaction}:{_text(row, 'starttime')}:{_text(row, 'endtime')}"
    elif query := _number(row, "query_id" if family == SYS else "query"):
        key = query.zfill(20)
    else:
        raise ValueError("the query id")
    sequence = _number(row, "sequence")
    # SYS_QUERY_TEXT has a start time too, but no database and no outcome.
    is_head = "starttime" in row or (family == SYS and any(name in row for name in ("status", "database_name")))
    return Part(
        family,
        key,
        session,
        transaction,
        _number(row, "userid", "user_id"),
        _head(row, timezone) if is_head else None,
        int(sequence) if sequence else None,
        "" if row.get("text") is None else str(row["text"]),
    )


def _head(row: Mapping[str, Any], timezone: str) -> Head:
    started, ended = _time(row, timezone, "starttime", "start_time"), _time(row, timezone, "endtime", "end_time")
    duration = max(ended - started, 0) if started and ended else None
    if microseconds := _number(row, "elapsed_time"):
        duration = int(microseconds) // 1000
    status = _text(row, "status")
    if aborted := _text(row, "aborted"):
        status = "success" if aborted.lower() in ("0", "0.0", "f", "false") else "failed"
    database = _text(row, "database", "database_name", "dbname")
    user = _text(row, "username", "usename", "user_name")
    text = row.get("querytxt") or row.get("query_text")
    return Head(started, duration, database, user, status and status.lower(), str(text).rstrip() if text else None)


def _time(row: Mapping[str, Any], timezone: str, *names: str) -> int | None:
    for name in names:
        if _text(row, name):
            if (time := parse_time(row[name], timezone)) is None:
                raise ValueError(f"the time in {name}")
            return time
    return None


def _text(row: Mapping[str, Any], *names: str) -> str | None:
    """Columns of type character(n) are padded with blanks."""
    for name in names:
        if row.get(name) is not None and (text := str(row[name]).strip()):
            return str(encodable(text))
    return None


def _number(row: Mapping[str, Any], *names: str) -> str | None:
    if (text := _text(row, *names)) is None:
        return None
    digits = text.removesuffix(".0")
    if not (digits.isascii() and digits.isdigit() and len(digits) <= 20):
        raise ValueError(next(name for name in names if name in row))
    return digits
