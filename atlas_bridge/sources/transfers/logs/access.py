"""S3 copies in server access logs. Each is two records with one request id, often in two buckets' logs."""

import re
from collections.abc import Iterator
from urllib.parse import unquote, unquote_plus

from atlas_bridge.model.clock import DAY
from atlas_bridge.model.graph import Outcome, Run
from atlas_bridge.model.problems import Problem
from atlas_bridge.model.records import Record
from atlas_bridge.sources.times import parse_time
from atlas_bridge.sources.transfers.logs.base import S3_COPY, Movement, MovementReader, count, movement_key
from atlas_bridge.sources.unwrap import Document

WAIT_MS = 3 * DAY  # for the other record, in log time
_RECORD = re.compile(
    r"\S+ (?P<bucket>\S+) \[(?P<time>\d\d/\w{3}/\d{4}:\d\d:\d\d:\d\d) \+0000\] \S+ (?P<user>\S+) (?P<id>\S+) "
    r'(?P<operation>[A-Z0-9_.]+) (?P<key>\S+) (?:-|"(?P<uri>.*?)") (?P<status>\d{3}|-) (?P<error>\S+) \S+ (?P<size>\S+)'
    r"(?: (?P<duration>\S+))?"
)
_ENDS = {
    "REST.COPY.OBJECT_GET": "source",
    "REST.COPY.PART_GET": "source",
    "REST.COPY.OBJECT": "target",
    "REST.COPY.PART": "target",
}


class AccessLog(MovementReader):
    description = "an S3 server access log"
    _newest = 0

    @classmethod
    def recognises(cls, document: Document) -> bool:
        return any(_RECORD.match(line.strip()) for line in document.head.splitlines()[:20])

    def read(self, document: Document) -> Iterator[Record]:
        for line, written in document.lines():
            record = _RECORD.match(written.strip())
            started = record and parse_time(record["time"])
            if not (record and started):
                if written.strip():
                    self.skip(document.name, line, "is not an access log record")
                continue
            self._newest = max(self._newest, started)
            if end := _ENDS.get(record["operation"]):
                yield from self._half(record, end, started, f"{document.name}:{line}")
            else:
                self.leave_out("requests that are not copies")

    def finish(self) -> None:
        """A record that was delivered again, after its copy was counted, waits for nothing."""
        keys = {movement_key(S3_COPY, half["id"]): request for request, half in self.memory.items()}
        for key in self.context.work.checkpoint.attempted(list(keys)):
            del self.memory[keys[key]]
        for request, half in list(self.memory.items()):
            expired = half["started"] < self._newest - WAIT_MS
            if expired or not half.get("told"):
                lacking = "target" if "source" in half else "source"
                fate = "never came" if expired else "has not come yet"
                message = f"The record of this copy's {lacking} {fate}. Ingest the access logs of both buckets."
                self.context.work.problems.add(Problem("unpaired-copy", message, half["where"]))
                half["told"] = True
            if expired:
                del self.memory[request]

    def _half(self, record: re.Match[str], end: str, started: int, where: str) -> Iterator[Record]:
        request, uri = record["id"], record["uri"] or ""
        copy = {"id": request, "started": started, "where": where, **self.memory.pop(request, {})}
        copy[end] = f"s3://{record['bucket']}/{_key(record['key'])}"
        copy["failed"] = copy.get("failed") or record["error"] != "-" or not record["status"].startswith("2")
        if end == "target":
            upload = re.search(r"[?&]uploadId=([^&\s]+)", uri)  # the rest of the URI can hold a signature
            copy["id"] = unquote(upload[1]) if upload else request
            copy |= {"started": started, "user": None if record["user"] == "-" else record["user"]}
            copy |= {} if upload else {"bytes": count(record["size"]), "duration": count(record["duration"])}
        paired = "source" in copy and "target" in copy
        if copy["failed"] and (copy["id"] != request or (end == "target" and not paired)):
            self.leave_out("refused requests")
        elif paired:
            outcome = Outcome.FAILED if copy["failed"] else Outcome.SUCCEEDED
            run = Run(copy["started"], copy.get("duration"), copy["user"], outcome)
            yield from self.moved(Movement(S3_COPY, copy["id"], copy["source"], copy["target"], run, copy.get("bytes")))
        else:
            self.remember(request, copy)


def _key(written: str) -> str:
    """S3 encodes the key of a REST request once more than the client did."""
    key = unquote_plus(written)
    return unquote(key) if re.search("%25[0-9A-F]{2}", written) else key
