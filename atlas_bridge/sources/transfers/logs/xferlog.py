"""The xferlog of ProFTPD, vsftpd and their kin."""

import re
from collections import Counter
from collections.abc import Iterator

from atlas_bridge.model.graph import Outcome, Run
from atlas_bridge.model.paths import UNKNOWN_SERVER
from atlas_bridge.model.problems import Problem
from atlas_bridge.model.records import Record
from atlas_bridge.sources.times import parse_time
from atlas_bridge.sources.transfers.logs.base import Movement, MovementReader, client_file
from atlas_bridge.sources.unwrap import Document

_RECORD = re.compile(
    r"\w{3} (?P<day>[A-Z][a-z]{2} +\d\d?) (?P<clock>\d\d:\d\d:\d\d) (?P<year>\d{4}) "
    r"(?P<seconds>\d{1,9}) \S+ (?P<bytes>\d{1,18}) (?P<path>.+) [ab] [_CUT]+ (?P<direction>[iod]) (?P<access>[agr]) "
    r"(?P<user>\S+) \S+ [01] \S+(?: (?P<completion>[ci]))?"
)


class Xferlog(MovementReader):
    description = "an xferlog"

    @classmethod
    def recognises(cls, document: Document) -> bool:
        return any(_RECORD.fullmatch(line.strip()) for line in document.head.splitlines()[:20])

    def read(self, document: Document) -> Iterator[Record]:
        second: Counter[str] = Counter()  # the records of one second, as the same file can be fetched twice in it
        clock, told = None, False
        for line, written in document.lines():
            record = _RECORD.fullmatch(written.strip())
            ended = record and self._time(record)
            if not (record and ended):
                if written.strip():
                    self.skip(document.name, line, "is not an xferlog record")
                continue
            if record["direction"] == "d":
                self.leave_out("deletions")
                continue
            second, clock = (second if ended == clock else Counter()), ended
            second[record[0]] += 1
            url = self._url(record["path"])
            if url.startswith(UNKNOWN_SERVER) and not told:
                told = True
                message = (
                    f"An xferlog does not name its server, so its files are under {UNKNOWN_SERVER}. Say where a "
                    "folder is, as in --folder /srv/ftp=ftp://files.example.com/, and read it again with --refresh."
                )
                self.context.work.problems.add(Problem("unmapped-folder", message, f"{document.name}:{line}"))
            yield from self.moved(_movement(record, url, ended, second[record[0]]))

    def _time(self, record: re.Match[str]) -> int | None:
        return parse_time(" ".join(record.group("day", "year", "clock")), self.context.timezone)

    def _url(self, path: str) -> str:
        path = "/" + path.lstrip("/")
        for folder, url in sorted(self.context.folders.items(), key=lambda item: -len(item[0])):
            if path.startswith(folder := folder.rstrip("/") + "/"):
                return f"{url.rstrip('/')}/{path.removeprefix(folder)}"
        return UNKNOWN_SERVER + path


def _movement(record: re.Match[str], url: str, ended: int, occurrence: int) -> Movement:
    user = "anonymous" if record["access"] == "a" else record["user"]  # whose field holds the password that was typed
    duration = int(record["seconds"]) * 1000
    run = Run(ended - duration, duration, user, Outcome.FAILED if record["completion"] == "i" else Outcome.SUCCEEDED)
    upload = record["direction"] == "i"
    client = client_file("upload" if upload else "download", user, record["path"])
    source, target = (client, url) if upload else (url, client)
    return Movement("FTP", f"{record[0]}\0{occurrence}", source, target, run, int(record["bytes"]))
