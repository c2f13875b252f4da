"""Redshift's user activity log, which has each statement as it was sent, before it ran."""

import re
from collections.abc import Iterator
from itertools import chain

from atlas_bridge.sources.queries.entries import Entry
from atlas_bridge.sources.queries.formats.base import Line, TextFormat
from atlas_bridge.sources.queries.formats.redshift_text import NOISE, is_noise
from atlas_bridge.sources.queries.formats.server_records import MAX_SESSIONS, checksum, read_time, records

_HEADER = re.compile(
    r"'(?P<time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z) UTC \[ db=(?P<database>.{0,256}?) user=(?P<user>.{0,256}?) "
    r"pid=(?P<pid>\d+) userid=(?P<user_id>\d+) xid=(?P<xid>\d+) \]' LOG: ?(?P<sql>.*)"
)
# The planner's rewrite of a statement, which is logged too.
_REWRITE = re.compile(r"\bvolt_tt_[0-9a-f]{8,}")
_OTHER_AUDIT_LOG = re.compile(r"_(?:connection|user)log_\d{4}-")
_CONNECTION_RECORD = re.compile(r"[a-z_ ]{4,60}\|[A-Z][a-z]{2}, \d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d:\d+\|")


class RedshiftActivity(TextFormat):
    name = "redshift-activity"
    joins_files = False
    dialect = "redshift"

    def recognises(self, name: str, head: str) -> bool:
        return _is_other_log(name, head) or any(map(_HEADER.match, head.splitlines()))

    def read(self, name: str, lines: Iterator[Line]) -> Iterator[Entry]:
        reading = self.reading
        first = next(lines, (1, ""))
        if _is_other_log(name, first[1]):
            reading.left_out["Redshift's connection and user logs"] += 1
            return
        reading.dialects.add("redshift")
        latest: dict[str, tuple[tuple[str, int], int]] = {}  # by process
        for line, header, rest in records(name, chain([first], lines), _HEADER.match, reading):
            sql = "\n".join([header["sql"], *rest]).strip()
            pid, user = header["pid"], header["user"]
            if not sql:
                continue
            if not reading.options.keep_noise and (
                is_noise(user, header["user_id"], sql) or ("volt_tt_" in sql and _REWRITE.search(sql))
            ):
                reading.left_out[NOISE] += 1
                continue
            started = read_time(header["time"], reading, name, line)
            mark, time = (header["xid"], checksum(sql.rstrip("; \n"))), started or 0
            if latest.pop(pid, None) in ((mark, time), (mark, time - 1000)):  # the clock may tick between the two
                reading.left_out["logged twice, as JDBC statements are"] += 1
                continue
            latest[pid] = mark, time
            if len(latest) > MAX_SESSIONS:
                del latest[next(iter(latest))]
            yield Entry(name, line, sql, database=header["database"], session=pid, started=started, user=user)


def _is_other_log(name: str, start: str) -> bool:
    """CloudWatch keeps no file names."""
    return bool(_OTHER_AUDIT_LOG.search(name) or _CONNECTION_RECORD.match(start))
