"""One installation under trial: a folder, a store, a bucket and a connection of its own, and proxies to go through."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from tests.fixtures.s3 import ACCESS_KEY, SECRET_KEY, Bucket
from tests.proof.proxy import FaultyProxy
from tests.proof.workload import Workload

_CONFIG = """
store: {store}
atlas:
  timeout: ${{PATIENCE:-300}}
  batch_size: 8
retirement: {{grace_days: 1}}
connections:
  {connection}: {{dialect: snowflake}}
"""
_AWS = {
    "AWS_ACCESS_KEY_ID": ACCESS_KEY,
    "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}


class Ended(NamedTuple):
    status: int  # -9 if it was killed
    output: str
    stage: str  # where it last stood
    inside: str
    counts: dict  # of each kind of moment, unless it was killed


class Rig(NamedTuple):
    atlas: object  # tests.fixtures.atlas.Atlas
    s3: str
    launcher: subprocess.Popen
    folder: Path


def own_keys():
    """Keeps the trial itself away from the developer's AWS account."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
    return mock.patch.dict(os.environ, others | _AWS, clear=True)


@contextmanager
def rigged(atlas, s3, folder):
    command = [sys.executable, "-P", str(Path(__file__).with_name("launcher.py"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as launcher:
        yield Rig(atlas, s3, launcher, folder)


class Site(ExitStack):
    def __init__(self, rig, seed):
        super().__init__()
        self.rig, self.connection, self.bucket = rig, rig.atlas.unique("wh"), Bucket(rig.s3)
        self.folder = rig.folder / self.connection
        self.disk = self.folder / "disk"  # all that the product writes
        self.store = self.disk / "store"
        self.disk.mkdir(parents=True)
        (self.folder / "atlas-bridge.yml").write_text(_CONFIG.format(store=self.store, connection=self.connection))
        self.workload = Workload(seed, self.bucket.name)
        self.atlas = self.enter_context(FaultyProxy(rig.atlas.url))
        self.s3 = self.enter_context(FaultyProxy(rig.s3))
        self.batch = None
        self.environment = {
            "PATH": os.environ["PATH"],
            "TMPDIR": str(self.disk),
            "AWS_ENDPOINT_URL": self.s3.url,
            **_AWS,
            "ATLAS_USER": rig.atlas.user,
            "ATLAS_PASSWORD": rig.atlas.password,
        }

    def deliver(self, wave):
        for key, body in self.workload.waves[wave].items():
            if body is None:
                self.bucket.client.delete_object(Bucket=self.bucket.name, Key=key)
            else:
                self.bucket.put(key, body)

    def step(self, name, **how):
        arguments = {
            "mine": ["mine", self.bucket.url("logs/"), "--connection", self.connection],
            "scan": ["scan", self.bucket.url("lake/")],
            "publish": ["publish", "--atlas", self.atlas.url],
            "prune": ["prune", "--yes", "--atlas", self.atlas.url],
        }
        return self.run(*arguments[name], **how)

    def finish(self, name):
        ended = self.step(name)
        assert ended.status == 0, ended.output
        return ended

    def run(self, *arguments, moment=None, room=None, **environment):
        """At the `moment` it is killed. With `room`, its disk fills instead: then, or before it starts."""
        output, moments, launcher = self.folder / "output", self.folder / "moments", self.rig.launcher
        job = {"arguments": arguments, "folder": self.folder, "environment": self.environment | environment}
        job |= {"output": output, "moments": moments, "moment": moment, "batch": self.batch}
        job["fill"] = None if room is None else [self.disk, room]
        print(json.dumps(job, default=str), file=launcher.stdin, flush=True)
        status = int(launcher.stdout.readline())
        self.atlas.settle()
        place, *counts = map(json.loads, moments.read_text().splitlines())
        ended = Ended(status, output.read_text(), *place, counts[0] if counts else {})
        assert status in (0, 1, 2, -9), ended.output
        assert "Traceback" not in ended.output, ended.output
        return ended
