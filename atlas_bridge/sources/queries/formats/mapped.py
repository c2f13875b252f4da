"""Records in which each thing that we want has a key of its own. Users can say which."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, ClassVar

from atlas_bridge.model.graph import Outcome
from atlas_bridge.model.problems import Problem
from atlas_bridge.sources.queries.entries import FIELDS, Entry, Reading
from atlas_bridge.sources.queries.formats.base import Row, RowFormat
from atlas_bridge.sources.queries.formats.outcomes import UNFINISHED, names_an_error, outcome_of
from atlas_bridge.sources.times import parse_time
from atlas_bridge.sources.unwrap import dig

Record = Mapping[str, Any]

MILLISECONDS = {"s": 1000.0, "ms": 1.0, "us": 0.001}
_DETAILS = ("time", "user", "duration", "outcome", "id")
_NO_DETAILS = Entry("", 0, "")[6:]
_new = tuple.__new__  # twice as quick as a named tuple's constructor
_LONGEST_DURATION = 10**12
_MAX_KEYS_SHOWN = 40
_SHOWABLE_KEY = re.compile(r"[\w.$#@()/ -]{1,64}")
_SHOWABLE_VALUE = re.compile(r"[0-9][0-9/.:, +TEAPM-]{0,34}[A-Z]{0,5}|[a-zA-Z_]{1,20}")


class Mapped(RowFormat):
    """Any export, and the base of the formats that only differ from it in their keys and their noise."""

    name = "mapped"
    joins_files = False
    keys: ClassVar[dict[str, str]] = {
        "sql": "query_text",
        "database": "database_name",
        "schema": "schema_name",
        "session": "session_id",
        "time": "start_time",
        "user": "user_name",
        "outcome": "execution_status",
    }  # also "end", from which a duration follows

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        options = reading.options
        self._chosen = {field: key.strip().lower() for field, key in options.keys.items()}
        self._keys = {**self.keys, **self._chosen}
        self._get = {field: _getter(self._keys.get(field)) for field in (*FIELDS, "end")}
        self.sql = self._get["sql"]
        self._context = self._get["database"], self._get["schema"], self._get["session"]
        details = [self._keys[field] for field in _DETAILS if field in self._keys]
        self._details = {*details, *(key.replace(" ", "_") for key in details)}
        self._nested = any("." in key for key in details)
        self._unit = MILLISECONDS[options.duration_unit if "duration" in self._chosen else "ms"]

    def recognises(self, row: Record) -> bool:
        return (self.named or self.distinguishes(row)) and (self._has("sql", row) or self._in_column(row))

    def distinguishes(self, row: Record) -> bool:
        """Whether the record has what sets this format apart from others that have their SQL under the same key."""
        return True

    def read(self, name: str, rows: Iterator[Row]) -> Iterator[Entry]:
        unseen = {field: key for field, key in self._chosen.items() if field != "outcome" or not names_an_error(key)}
        first = None
        for line, row in rows:
            if unseen:
                first = first or row
                unseen = {field: key for field, key in unseen.items() if not self._has(field, row)}
            if entry := self.entry(name, line, row):
                yield entry
        if unseen and first:
            wanted = " or ".join(f"{self.reading.options.keys[field]} (for {field})" for field in unseen)
            message = f"No record has the key {wanted}. The file has: {list_keys(first)}."
            self.reading.problems.add(Problem("unknown-key", message, name))

    def entry(self, name: str, line: int, row: Record) -> Entry | None:
        """None for a record that is left out or skipped, which is counted."""
        get = self._get
        sql = self.sql(row)
        if not isinstance(sql, str) or not sql or sql.isspace():
            if isinstance(sql, str) or (sql is None and self._has("sql", row)):
                return self.leave_out("records with empty SQL")
            key = self.reading.options.keys.get("sql", self._keys["sql"].upper())
            return self.skip("no-sql", f"This record has no text under {key}, so it was skipped.", name, line)
        sql = sql.rstrip("\0")  # as Oracle ends it
        database, schema, session = self._context
        start = name, line, sql, as_text(database(row)), as_text(schema(row)), as_text(session(row))
        if not self._nested and self._details.isdisjoint(row):
            return _new(Entry, start + _NO_DETAILS)
        outcome = self._outcome(get["outcome"](row), name, line)
        if outcome is None:
            return None
        started = self._time(get["time"](row), name, line)
        duration = self._duration(row, started, name, line)
        return _new(Entry, (*start, as_text(get["id"](row)), started, duration, as_text(get["user"](row)), outcome))

    def leave_out(self, reason: str) -> Entry | None:
        self.reading.left_out[reason] += 1
        return None

    def skip(self, code: str, message: str, name: str, line: int) -> Entry | None:
        self._warn(code, message, name, line)
        return None

    def _warn(self, code: str, message: str, name: str, line: int) -> None:
        self.reading.problems.add(Problem(code, message, f"{name}:{line}"))

    def _has(self, field: str, row: Record) -> bool:
        key = self._keys[field]
        return key in row or key.replace(" ", "_") in row or self._get[field](row) is not None

    def _in_column(self, row: Record) -> bool:
        """For a header, whose values are not known yet: a nested key may lie in a column of JSON."""
        key = self._keys["sql"]
        return row.get(key.replace(" ", "_").partition(".")[0], False) is None

    def _outcome(self, value: object, name: str, line: int) -> Outcome | None:
        word = "" if value is None else (as_text(value) or str(value).strip())[:40].lower().replace(" ", "_")
        if word in UNFINISHED:
            self.leave_out("statements that had not finished")
            return None
        outcome = outcome_of(self._keys["outcome"], word)
        if outcome is None:
            message = (
                f"It is not clear whether the outcome{_shown(value)} is success, so the statement was skipped. "
                "Export it as success or failed."
            )
            self._warn("bad-outcome", message, name, line)
        return outcome

    def _time(self, value: object, name: str, line: int) -> int | None:
        if value is None or value == "":
            return None
        time = parse_time(value, self.reading.options.timezone)
        if time is None:
            message = (
                f"The time{_shown(value)} is unreadable or ambiguous, so the statement has none. Export times like "
                "2026-03-02T04:15:07Z, or set the timezone that its abbreviation stands for."
            )
            self._warn("bad-time", message, name, line)
        return time

    def _duration(self, row: Record, started: int | None, name: str, line: int) -> int | None:
        value = self._get["duration"](row)
        if value is None or value == "":
            ended = parse_time(self._get["end"](row), self.reading.options.timezone)
            return ended - started if started and ended and ended >= started else None
        try:
            if 0 <= (duration := float(value) * self._unit) < _LONGEST_DURATION:
                return round(duration)
        except (TypeError, ValueError, OverflowError):
            pass
        message = f"The duration{_shown(value)} is not a plain number, so the statement has none. Write it like 1234.5."
        self._warn("bad-duration", message, name, line)
        return None


def as_text(value: object) -> str | None:
    """A name or an id. A whole number is the same whether it came as text, an integer, a decimal or a float."""
    if isinstance(value, str):
        return value.strip() or None
    if value is None:
        return None
    if isinstance(value, int):
        return str(value)
    if isinstance(value, dict | list):
        return None
    return re.sub(r"\.0*$", "", str(value))


def is_true(value: object) -> bool:
    return value is not None and str(value).lower() in ("true", "t", "1", "yes")


def list_keys(record: Record) -> str:
    """For a message. What does not look like a key may be data, and is not shown."""
    keys = [key for key in _paths(record, 3) if _SHOWABLE_KEY.fullmatch(key)]
    return ", ".join(keys[:_MAX_KEYS_SHOWN]) + (", ..." if len(keys) > _MAX_KEYS_SHOWN else "") or "no keys"


def _paths(record: Record, depth: int) -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, dict) and value and depth:
            yield from (f"{key}.{inner}" for inner in _paths(value, depth - 1))
        else:
            yield key


def _getter(key: str | None) -> Callable[[Record], Any]:
    if key is None:
        return lambda _: None
    if " " in key:  # a header's blanks have become underscores
        return lambda row: dig(row, key) or row.get(key.replace(" ", "_"))
    return partial(dig, path=key) if "." in key else lambda row: row.get(key)


def _shown(value: object) -> str:
    """A column that was mapped by mistake can hold anything, so only what looks harmless is quoted."""
    return f" {value}" if _SHOWABLE_VALUE.fullmatch(str(value)) else ""
