"""The trials. Each takes a site through the workload's waves under one kind of trouble, and returns what it did.

A step that was disturbed is often left unfinished, so that the next wave changes what was half stored or half sent.
"""

import random
import shutil
import subprocess
from collections import Counter
from contextlib import contextmanager
from itertools import cycle
from typing import NamedTuple

from tests.proof.holdings import differences, exported, in_atlas, in_store
from tests.proof.installation import Site
from tests.proof.workload import WAVES

STEPS = ("mine", "scan", "publish")
ATLAS_FAULTS = ("drop", 429, "500 after", "stall after", 500, "cut", 503, "stall")
S3_FAULTS = ("cut", 500, "cut", "drop", 503)
# A view's process; a delete, before its purge; a column's type; and purges, which fail while all else works.
_LAST_WRITES = ("mart.report as", "DELETE /", ', 2)"', "/admin/purge")
_DISK_BYTES = 8 << 20


class Reference(NamedTuple):
    """An undisturbed run."""

    seed: int
    counts: dict  # of moments, by wave and step
    holdings: dict
    runs: Counter
    true_runs: Counter


def undisturbed(rig, seed):
    with Site(rig, seed) as site:
        counts = {}
        for wave in range(WAVES):
            site.deliver(wave)
            counts |= {(wave, step): site.finish(step).counts for step in STEPS}
        runs = Counter()
        for process in exported(site)["processes"]:
            for ends in ((source, target) for source in process["inputs"] for target in process["outputs"]):
                runs[tuple(end.removeprefix("dw.").partition("@")[0] for end in ends)] += process["runs"]
        return Reference(seed, counts, _holdings(site), runs, +site.workload.runs)


def hold(rig, reference, trouble, round_=1, **options):
    """Raises AssertionError unless the site ends up like the reference. Returns the trouble's tally."""
    with Site(rig, reference.seed) as site:
        dice, tally = random.Random(f"{trouble.__name__} {reference.seed} {round_}"), Counter()
        site.batch = dice.randint(5, 15)
        disturb = site.enter_context(trouble(site, reference, dice, tally, **options))
        for wave in range(WAVES):
            site.deliver(wave)
            for step in STEPS:
                finished = disturb(wave, step)
                # No later scan can see what vanishes, and there is nothing to publish before the first run.
                if not finished and step != "publish" and (wave == 0 or dice.random() < 0.7):
                    site.finish(step)
        for step in STEPS:
            site.finish(step)
        sent = len(site.atlas.sent)
        last = site.finish("publish").output
        assert "nothing to send" in last, last
        assert "Warning" not in last, last
        assert all(request.endswith(b"\n") for request in site.atlas.sent[sent:]), "it still writes"
        found = [
            f"{name}: {line}"
            for name, held in _holdings(site).items()
            for line in differences(held, reference.holdings[name])
        ]
        assert not found, f"seed {reference.seed}, round {round_}, {len(found)} differences:\n" + "\n".join(found[:40])
        return tally


def _holdings(site):
    before = {"store": in_store(site), "Atlas": in_atlas(site)}
    site.finish("prune")
    return before | {"pruned store": in_store(site), "pruned Atlas": in_atlas(site)}


@contextmanager
def kills(site, reference, dice, tally, *, tries):
    """SIGKILL at or just after a random SQL statement, commit or request, or after a random share of the run's time."""

    def disturb(wave, step):
        counts, share = reference.counts[wave, step], 1.0
        for _ in range(tries):
            kind = dice.choice(["statement", "commit", "request", "start"])
            number, delay = 1 + int(dice.random() * share * counts[kind]), dice.choice([0, dice.random() / 500])
            if kind == "start":
                delay = dice.random() * share * counts["milliseconds"] / 1000
            ended = site.step(step, moment=[kind, number, delay])
            if ended.status != -9:
                assert ended.status == 0, ended.output
                return True
            tally[step, ended.stage, ended.inside] += 1
            if ended.stage == "finishing":
                break
            share *= 0.7  # some of the work is done
        return False

    yield disturb


@contextmanager
def bad_atlas(site, reference, dice, tally, *, patience):
    """Each fault in turn, mostly on writes. Then Atlas takes a write that the next wave undoes, and goes down."""
    coming = list(ATLAS_FAULTS)

    def disturb(wave, step):
        if step != "publish":
            return site.finish(step)
        last, outage = _LAST_WRITES[(wave + reference.seed - 1) % len(_LAST_WRITES)], dice.choice([429, 503, "drop"])
        down, stalls = False, 1

        def choose(method, path, body):
            nonlocal down, stalls
            if down:
                return outage
            if method != "GET" and last in f"{method} {path} {body.decode()}":
                down = last != "/admin/purge"
                return "drop" if down else 500
            if dice.random() > (0.15 if method == "GET" else 0.5):
                return None
            if str(coming[0]).startswith("stall") and (stalls := stalls - 1) < 0:
                return None  # they take long
            coming.append(coming.pop(0))
            return coming[-1]

        site.atlas.choose = choose
        ended = site.step(step, PATIENCE=str(patience))
        site.atlas.choose = None
        tally["failed runs"] += ended.status != 0
        return ended.status == 0

    yield disturb
    tally.update(site.atlas.faults)


@contextmanager
def bad_s3(site, reference, dice, tally):
    """Some requests fail once. One of the wave's objects breaks off in the middle however often it is asked for."""
    coming = cycle(S3_FAULTS)

    def disturb(wave, step):
        if step == "publish":
            return site.finish(step)
        folder = "logs/" if step == "mine" else "lake/"
        keys = [key for key, body in site.workload.waves[wave].items() if body and key.startswith(folder)]
        broken, seed, asked = dice.choice(keys), dice.random(), Counter()

        def choose(method, path, body):
            path = path.replace(site.bucket.name, "").replace("%3D", "=")
            asked[path] += 1
            if method == "GET" and path.endswith(broken):
                return "cut"
            own = random.Random(f"{seed} {path} {asked[path]}")  # requests come from several threads, in any order
            return next(coming) if own.random() < 0.3 else None

        site.s3.choose = choose
        ended = site.step(step)
        site.s3.choose = None
        assert ended.status or "unreadable-sample" in ended.output, f"a broken object went unreported:\n{ended.output}"
        tally["failed runs"] += 1
        site.step("publish")  # as a schedule would: whatever is wrong by now gets into Atlas
        return False

    yield disturb
    tally.update(site.s3.faults)


@contextmanager
def full_disk(site, reference, dice, tally, *, mount=True):
    """A small tmpfs that fills before a run or at a commit. Where none can be mounted, a limit on the size of files."""
    command = ["mount", "-t", "tmpfs", "-o", f"size={_DISK_BYTES}", "tmpfs", site.disk]
    mounted = mount and shutil.which("mount") and subprocess.run(command, capture_output=True).returncode == 0

    def disturb(wave, step):
        early = {"room": dice.choice([0, 20, 50, 300]) << 10}
        late = {"room": 0, "moment": ["commit", dice.randint(1, reference.counts[wave, step]["commit"]), 0]}
        for how in (early, late) if dice.random() < 0.5 else (late,):
            ended = site.step(step, **how)
            (site.disk / "ballast").unlink(missing_ok=True)
            if not ended.status:
                return True
            assert "free space" in ended.output or "No space left" in ended.output, ended.output
            tally["tmpfs" if mounted else "file size limit", step, ended.stage] += 1
        return False

    try:
        yield disturb
    finally:
        if mounted:
            subprocess.run(["umount", site.disk], check=True)
