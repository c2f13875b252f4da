"""Commands in processes of their own, and servers that keep them waiting."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import yaml
from click.testing import CliRunner

from atlas_bridge import Bridge
from atlas_bridge.cli import main
from atlas_bridge.store import Store
from tests.atlas_double.loopback import LoopbackServer, Reply
from tests.logs import line, runs, write

STORE = Path(".atlas-bridge")
LOG = {"connection": "wh", "location": "logs"}
_PATIENCE = 120  # only so that a failure ends


def configure(sources, **more):
    connections = {name: {"dialect": "snowflake"} for name in ("wh", "other")}
    write("atlas-bridge.yml", yaml.safe_dump({"connections": connections, "sources": sources} | more, sort_keys=False))


def arrive(path, target="b", session="1"):
    """A log file that appears whole."""
    Path(path).parent.mkdir(exist_ok=True)
    Path(write("arriving", line(f"insert into {target} (x) select x from a", session))).rename(path)


def cli(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def counts():
    return runs(Bridge().export()) if Store.exists(STORE) else {}


def recorded(name):
    if not Store.exists(STORE):
        return []
    with Store.open(STORE, "read") as store:
        return [run for run in store.own_runs.all() if run.task == name]


def states(name):
    return [run.state for run in recorded(name)]


def until(condition):
    deadline = time.monotonic() + _PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def log_in(monkeypatch, atlas, url=None):
    for name, value in {"URL": url or atlas.url, "USER": atlas.user, "PASSWORD": atlas.password}.items():
        monkeypatch.setenv(f"ATLAS_{name}", value)


class Running:
    def __init__(self, process, log):
        self.process, self._log = process, log

    def events(self, event=None, **fields):
        lines = self._log.read_text().split("\n")[:-1]
        wanted = fields | ({"event": event} if event else {})
        return [one for one in map(json.loads, lines) if wanted.items() <= one.items()]

    def wait_for(self, event, **fields):
        return until(lambda: self.events(event, **fields))[0]

    def stop(self):
        self.process.terminate()
        return self.process.wait(_PATIENCE)


@contextmanager
def running(*arguments, prelude=""):
    """`run` with JSON logs. `prelude` is code that its process runs first."""
    log = Path(f"log-{os.urandom(4).hex()}")
    code = f"{prelude}\nfrom atlas_bridge.cli import main\nmain()"
    command = [sys.executable, "-c", code, "run", "--log-format", "json", *arguments]
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            yield Running(process, log)
        finally:
            process.kill()


class Hanging(LoopbackServer):
    """Answers nothing until it is opened, and then as `behind` does."""

    def __init__(self, behind=None):
        self.asked, self.opened, self._behind = threading.Event(), threading.Event(), behind

    def __exit__(self, *details):
        self.opened.set()
        super().__exit__(*details)

    def answer(self, request):
        self.asked.set()
        self.opened.wait()
        return self._behind.answer(request) if self._behind else Reply(403)

    def source(self, **more):
        return {"connection": "wh", "location": "s3://logs/", "aws": {"endpoint": self.url}} | more
