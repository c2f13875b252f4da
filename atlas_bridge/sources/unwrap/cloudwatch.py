"""Logs that went through CloudWatch, as they were before it."""

import json
import re
import sqlite3
import zlib
from collections import Counter, OrderedDict, deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby

from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.records import record_key
from atlas_bridge.sources.unwrap.json_rows import json_rows
from atlas_bridge.sources.unwrap.limits import CHUNK, Unreadable
from atlas_bridge.sources.unwrap.text import lines
from atlas_bridge.sources.unwrap.values import Row, dig

_SUBSCRIPTION = re.compile(r'\s*\{(?:\s*"\w+"\s*:\s*(?:"[^"]*"|\[[^\]{]*\])\s*,){0,8}\s*"logEvents"\s*:\s*\[')
_EXPORT_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z ")
_EVENTS_HELD, _EVENTS_SAVED = 200_000, 10_000
_STATE = "cloudwatch:events"
_TWICE = "CloudWatch events that were delivered twice"


class Deliveries:
    """The latest events, each with the object that brought it. Firehose may bring one again, in any object."""

    def __init__(self, state: dict[str, str], left_out: Counter[str]) -> None:
        self._state = state
        self._left_out = left_out
        self._earlier: dict[int, int] = dict(json.loads(state.get(_STATE, "[]")))
        self._now: OrderedDict[int, int] = OrderedDict()

    def is_new(self, name: str, event: str) -> bool:
        """An object that an earlier run read keeps its events, as it is read again for a reason."""
        key, owner = record_key(event), zlib.crc32(name.encode(errors="replace"))
        if key in self._now or self._earlier.get(key, owner) != owner:
            self._left_out[_TWICE] += 1
            return False
        self._now[key] = owner
        if len(self._now) > _EVENTS_HELD:
            self._now.popitem(last=False)
        return True

    @property
    def met(self) -> bool:
        return bool(self._now or self._left_out[_TWICE])

    def save(self) -> None:
        if self._now:
            self._state[_STATE] = json.dumps(list((self._earlier | self._now).items())[-_EVENTS_SAVED:])


class Stamps:
    """When CloudWatch took each line, for logs that have no time of their own. Only the latest lines' are held."""

    def __init__(self) -> None:
        self._held: deque[tuple[int, object]] = deque(maxlen=CHUNK)
        self._line = 1

    def add(self, text: str, time: object) -> str:
        self._held.append((self._line, time))
        self._line += text.count("\n")
        return text

    def at(self, line: int) -> object:
        """Lines must be asked for in order."""
        while len(self._held) > 1 and self._held[1][0] <= line:
            self._held.popleft()
        return self._held[0][1] if self._held else None


def original_logs(
    name: str, head: str, chunks: Iterator[str], problems: Problems, deliveries: Deliveries
) -> Iterator[tuple[Iterator[str], Stamps]] | None:
    """The text of each run of events from one log group, or None if this did not come from CloudWatch."""
    if _EXPORT_TIME.match(head):
        return iter([(_exported(chunks, stamps := Stamps()), stamps)])
    if _SUBSCRIPTION.match(head):
        envelopes = (row for row in json_rows(name, chunks, problems) if row[1].get("messagetype") != "CONTROL_MESSAGE")
        groups = groupby(envelopes, key=lambda row: row[1].get("loggroup"))
        return ((_messages(name, group, problems, deliveries, stamps := Stamps()), stamps) for _, group in groups)
    return None


def _exported(chunks: Iterator[str], stamps: Stamps) -> Iterator[str]:
    """In order of time, which an export does not promise. The lines wait in a nameless temporary database."""
    ended: Unreadable | None = None

    def timed() -> Iterator[tuple[str, bytes]]:
        nonlocal ended
        time = ""
        try:
            for _, line in lines(chunks):
                if start := _EXPORT_TIME.match(line):
                    time, line = start[0], line[start.end() :]
                yield time, line.encode(errors="replace")
        except Unreadable as error:
            ended = error

    with closing(sqlite3.connect("")) as db:
        db.executescript("PRAGMA journal_mode = OFF; CREATE TABLE line (time TEXT, text BLOB)")
        db.executemany("INSERT INTO line VALUES (?, ?)", timed())
        if ended:  # the last event may lack lines, which a reader suspects only of one that comes last
            db.execute(
                """DELETE FROM line WHERE time = (SELECT time FROM line ORDER BY rowid DESC LIMIT 1)
                   AND time < (SELECT max(time) FROM line)"""
            )
        for time, text in db.execute("SELECT time, text FROM line ORDER BY time, rowid"):
            yield stamps.add(text.decode() + "\n", time.strip())
    if ended:
        raise ended


def _messages(
    name: str, envelopes: Iterable[Row], problems: Problems, deliveries: Deliveries, stamps: Stamps
) -> Iterator[str]:
    for line, envelope in envelopes:
        events = envelope.get("logevents")
        for event in events if isinstance(events, list) else [None]:
            if isinstance(message := dig(event, "message"), str):
                id_ = dig(event, "id")
                if not id_ or deliveries.is_new(name, f"{id_} {dig(event, 'timestamp')} {message}"):
                    yield stamps.add(message.replace("\r\n", "\n").removesuffix("\n") + "\n", dig(event, "timestamp"))
            else:
                why = "This is not a CloudWatch log event like the rest, so it was skipped. Give it a file of its own."
                problems.add(Problem("broken-record", why, f"{name}:{line}"))
