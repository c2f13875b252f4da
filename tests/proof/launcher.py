"""Runs the real command line in forked processes, so that a trial's time goes into work and not into imports.

Each line on standard input is a job, and is answered with its exit status. A job may ask to be killed, or for its disk
to fill, at a moment of its work. Batches are small and pauses between retries short, so that a small workload has
many commits and retries.
"""

import http.client
import json
import os
import resource
import shutil
import signal
import sqlite3
import sys
import threading
import time
import traceback
from collections import Counter
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import botocore.endpoint

from atlas_bridge.atlas import client
from atlas_bridge.cli import main
from atlas_bridge.sources.queries import replay, staging
from atlas_bridge.sources.s3 import source as scanning

_PRELOADED = ("front", "wiring", "surroundings", "upkeep.naming_guard", "upkeep.removing")
_LARGEST_BALLAST = 8 << 20
_HASTE = 100  # pauses between retries are so many times shorter


class Moments:
    """Counts the SQL statements, commits and requests of the work, and keeps in a file where the process stands."""

    def __init__(self, path, moment, act):
        self._file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        self._moment, self._act = moment, act  # a kind of moment, its number, and the seconds after it
        self.counts, self._struck = Counter(), False
        self._began, self._stage, self._inside = None, "starting", "computing"
        self._note()

    def watch(self):
        connect, request = sqlite3.connect, http.client.HTTPConnection.getresponse

        def connected(path, *arguments, **more):
            db = connect(path, *arguments, **more)
            if path:
                db.set_trace_callback(self._statement)
            return db

        def requested(connection):
            before, self._inside = self._inside, "request"
            self._reach("request")
            try:
                return request(connection)
            finally:
                self._inside = "computing" if before == "request" else before
                self._note()

        sqlite3.connect, http.client.HTTPConnection.getresponse = connected, requested

    def seconds(self):
        return time.monotonic() - (self._began or time.monotonic())

    def _statement(self, sql):
        sql = sql.lstrip()
        if sql.startswith("BEGIN IMMEDIATE"):
            self._inside = "transaction"
        elif sql.startswith("CREATE TABLE source "):
            self._stage = "making the store"
        elif sql.startswith("INSERT INTO own_run") and not self._began:
            self._began, self._stage = time.monotonic(), "working"
            self._reach("start")
        elif sql.startswith("UPDATE own_run SET duration"):
            self._stage = "finishing"
        if sql.startswith("COMMIT"):
            self._reach("commit")
            self._inside = "computing"
            self._note()
        else:
            self._reach("statement")

    def _reach(self, kind):
        self._note()
        if self._stage == "starting":
            return
        self.counts[kind] += 1
        if self._moment and self._moment[:2] == [kind, self.counts[kind]]:
            if self._moment[2]:
                threading.Timer(self._moment[2], self._strike).start()
            else:
                self._strike()

    def _strike(self):
        self._struck = True  # the file keeps this place
        self._act()

    def _note(self):
        if not self._struck:
            os.pwrite(self._file, json.dumps([self._stage, self._inside]).ljust(60).encode(), 0)

    def close(self):
        self._note()
        os.pwrite(self._file, b"\n" + json.dumps(self.counts | Counter(start=1)).encode(), 60)


def _fill(disk, room):
    """Leave so many bytes on the trial's own small file system. If it has none, let no file grow by more."""
    if os.path.ismount(disk):
        free = min(shutil.disk_usage(disk).free, _LARGEST_BALLAST)
        with suppress(OSError):
            Path(disk, "ballast").write_bytes(bytes(max(0, free - room)))
    else:
        size = sum(log.stat().st_size for log in Path(disk).glob("*/store.db-wal"))
        resource.setrlimit(resource.RLIMIT_FSIZE, (max(size + room, 4096),) * 2)


def _work(job):
    os.chdir(job["folder"])
    os.environ.clear()
    os.environ.update(job["environment"])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(job["output"], os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 1)
    os.dup2(1, 2)
    if job["batch"]:
        replay.BATCH_RECORDS = staging._CHUNK_ROWS = job["batch"]
        scanning._BATCH = 2
    act = partial(_fill, *job["fill"]) if job["fill"] else partial(os.kill, os.getpid(), signal.SIGKILL)
    moments = Moments(job["moments"], job["moment"], act)
    moments.watch()
    if job["fill"] and not job["moment"]:
        act()
    try:
        main(job["arguments"], prog_name="atlas-bridge")
    except SystemExit as end:
        moments.counts["milliseconds"] = round(moments.seconds() * 1000)
        moments.close()
        return end.code


def serve():
    for name in _PRELOADED:
        import_module(f"atlas_bridge.bridge.{name}")
    for name in ("atlas_bridge.atlas.publisher", "pyarrow.parquet"):
        import_module(name)
    client.sleep = lambda seconds: time.sleep(seconds / _HASTE)
    botocore.endpoint.time = SimpleNamespace(sleep=client.sleep)
    for line in sys.stdin:
        if not (child := os.fork()):
            status = 70
            try:
                status = _work(json.loads(line))
            except BaseException:
                traceback.print_exc()
            finally:
                sys.stdout.flush()
                os._exit(status or 0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    serve()
