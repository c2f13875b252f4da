"""AWS Transfer Family: its servers' logs, as JSON or in the older text, and its SFTP connectors' logs."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from atlas_bridge.model.graph import Outcome, Run
from atlas_bridge.model.records import Record
from atlas_bridge.sources.times import parse_time
from atlas_bridge.sources.transfers.logs.base import Movement, MovementReader, client_file, count, text
from atlas_bridge.sources.unwrap import Document, Row
from atlas_bridge.sources.unwrap.values import encodable

_TOOL = "AWS Transfer"
_JSON_KEYS = re.compile(r'"(?:activity-type|connector-id)"\s*:')
_OLD_RECORD = re.compile(r"^(?:(\S+)\.([0-9a-f]{16}) )?([A-Z_]{4,20})((?: [A-Z]\w+=.*)?)$", re.MULTILINE)
_OLD_PAIR = re.compile(r' ([A-Z]\w+)=(?:"([^"]*)"|(.*?))(?= [A-Z]\w+=|$)')
_OLD_KEYS = {"BytesIn": "bytes-in", "BytesOut": "bytes-out", "NewPath": "new-path"}
_SERVER = re.compile(r"arn:[\w-]+:transfer:([\w-]+):\d*:server/([\w-]+)")

Event = Mapping[str, Any]


class TransferFamily(MovementReader):
    description = "a log of AWS Transfer Family"

    @classmethod
    def recognises(cls, document: Document) -> bool:
        if _JSON_KEYS.search(document.head):
            return True
        return any(record[2] or " Path=/" in record[4] for record in _OLD_RECORD.finditer(document.head[:4096]))

    def read(self, document: Document) -> Iterator[Record]:
        rows = document.rows() if _JSON_KEYS.search(document.head) else self._old_rows(document)
        for line, row in rows or ():
            event = encodable(row)
            if "connector-id" in event:
                movement = self._connector(event, document.name, line)
            else:
                time = parse_time(document.delivered(line) or event.get("timestamp"))
                movement = self._server(event, time, document.name, line)
            if movement:
                yield from self.moved(movement)

    def _old_rows(self, document: Document) -> Iterator[Row]:
        for line, written in document.lines():
            if record := _OLD_RECORD.fullmatch(written.strip()):
                pairs = _OLD_PAIR.findall(record[4])
                event = {_OLD_KEYS.get(key, key.lower()): quoted or plain for key, quoted, plain in pairs}
                yield line, {"user": record[1], "session-id": record[2], "activity-type": record[3], **event}
            elif written.strip():
                self.skip(document.name, line, "is not a Transfer Family record")

    def _connector(self, event: Event, name: str, line: int) -> Movement | None:
        operation, status = event.get("operation"), event.get("status-code")
        if operation not in ("RETRIEVE", "SEND") or status not in ("COMPLETED", "FAILED"):
            self.leave_out("events that are not finished transfers")
            return None
        path, local = text(event.get("file-path")), text(event.get("local-directory-path"))
        if not path or (operation == "RETRIEVE" and not local):
            self.skip(name, line, "does not name both ends of its transfer")
            return None
        server = (text(event.get("url")) or f"sftp://{event['connector-id']}").rstrip("/")
        file = path.rpartition("/")[2]
        if local and operation == "RETRIEVE":
            source, target = f"{server}/{path.lstrip('/')}", _stored(f"{local.rstrip('/')}/{file}")
        else:
            source, target = _stored(path), f"{server}/{text(event.get('remote-directory-path')) or ''}/{file}"
        started, ended = (parse_time(event.get(key) or event.get("timestamp")) for key in ("start-time", "end-time"))
        outcome = Outcome.FAILED if status == "FAILED" else Outcome.SUCCEEDED
        id_ = f"{event.get('file-transfer-id') or event.get('transfer-id') or started}\0{path}"
        return Movement(_TOOL, id_, source, target, _run(started, ended, None, outcome), count(event.get("bytes")))

    def _server(self, event: Event, time: int | None, name: str, line: int) -> Movement | None:
        activity, session, path = event.get("activity-type"), str(event.get("session-id")), text(event.get("path"))
        failed = activity == "PARTIAL_CLOSE" or (activity == "ERROR" and event.get("operation") == "CLOSE")
        if (activity == "CLOSE" or failed) and ("bytes-in" in event or "bytes-out" in event):
            if path:
                return self._closed(event, session, path, time, Outcome.FAILED if failed else Outcome.SUCCEEDED)
            self.skip(name, line, "has no path")
            return None
        # Clients often upload under a passing name. The same id makes this replace that movement.
        # Another session's rename only tidies up, when jobs may have read the file under its first name.
        if activity == "RENAME" and (new := text(event.get("new-path"))) and f"file {session} {path}" in self.memory:
            return self._upload(event, new, *self.memory.pop(f"file {session} {path}"))
        if activity == "CONNECTED":
            self.remember(f"user {session}", text(event.get("user")))
        elif activity == "OPEN":
            self.remember(f"open {session} {path}", time)
        self.leave_out("events that are not finished transfers")
        return None

    def _closed(self, event: Event, session: str, path: str, time: int | None, outcome: Outcome) -> Movement:
        user = text(event.get("user")) or self.memory.get(f"user {session}")
        run = _run(self.memory.pop(f"open {session} {path}", None) or time, time, user, outcome)
        received, sent = count(event.get("bytes-in")), count(event.get("bytes-out"))
        id_ = f"{session}\0{path}\0{time}\0{received}\0{sent}"
        if received or "bytes-out" not in event:
            return self._upload(event, path, id_, list(run), received)
        return Movement(_TOOL, id_, _stored(path), client_file("download", user, path), run, sent)

    def _upload(self, event: Event, path: str, id_: str, run: list[Any], size: int | None) -> Movement:
        """From the file as the server shows it to where the server keeps it."""
        self.remember(f"file {event.get('session-id')} {path}", [id_, run, size])
        server = _SERVER.match(str(event.get("resource-arn")))
        host = f"{server[2]}.server.transfer.{server[1]}.amazonaws.com" if server else "aws-transfer"
        started, duration, user, outcome = run
        source = f"sftp://{host}/{path.lstrip('/')}"
        return Movement(_TOOL, id_, source, _stored(path), Run(started, duration, user, Outcome(outcome)), size)


def _stored(path: str) -> str:
    """A path starts with its bucket, or with an EFS file system's id."""
    path = path.lstrip("/")
    return f"{'efs' if re.match(r'fs-[0-9a-f]{8,17}/', path) else 's3'}://{path}"


def _run(started: int | None, ended: int | None, user: str | None, outcome: Outcome) -> Run:
    return Run(started, ended - started if started and ended and ended >= started else None, user, outcome)
