"""The long form of the trials in tests/proof: kills, a bad Atlas, a bad S3 and a full disk, on several workloads.

It uses the Atlas at ATLAS_TEST_URL, where each round leaves about 100 entities, or else the tests' double. It needs
the dev extra, and minio on the PATH. It exits with 1 if a store or Atlas ends up unlike that of an undisturbed run.
"""

import argparse
import itertools
import os
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.fixtures.atlas import Atlas, running_double
from tests.fixtures.s3 import running_minio
from tests.proof import trials
from tests.proof.installation import own_keys, rigged

TRIALS = ("kills", "atlas", "s3", "disk")


def rounds(trial, tally, options):
    """Each round's trouble and its settings."""
    if trial == "kills":
        while sum(count for key, count in tally.items() if key[1] == "working") < options.kills:
            yield trials.kills, {"tries": 4}
    elif trial == "atlas":
        yield trials.bad_atlas, {"patience": options.patience}
    elif trial == "s3":
        yield trials.bad_s3, {}
    else:
        yield from ((trials.full_disk, {"mount": mount}) for mount in (True, False))


def show(trial, tally):
    for key, count in sorted(tally.items(), key=str):
        print(f"  {trial:<6}{count:>5}  {key if isinstance(key, str) else ', '.join(key)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4], help="one workload each")
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=TRIALS)
    parser.add_argument("--kills", type=int, default=50, help="for each seed, the least that must land in the work")
    parser.add_argument("--patience", type=float, default=3, help="atlas.timeout while Atlas stalls, in seconds")
    options = parser.parse_args()
    totals, failures = {trial: Counter() for trial in options.trials}, 0
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.enter_context(own_keys())
        login = os.environ.get("ATLAS_TEST_USER", "admin"), os.environ.get("ATLAS_TEST_PASSWORD", "admin")
        url = os.environ.get("ATLAS_TEST_URL")
        atlas = stack.enter_context(closing(Atlas(url, *login)) if url else running_double())
        rig = stack.enter_context(rigged(atlas, stack.enter_context(running_minio(folder / "minio")), folder))
        for seed in options.seeds:
            reference = trials.undisturbed(rig, seed)
            assert reference.runs == reference.true_runs, f"seed {seed}: the undisturbed run is wrong"
            for trial in options.trials:
                tally, numbers = Counter(), itertools.count(1)
                try:
                    for trouble, settings in rounds(trial, tally, options):
                        tally += trials.hold(rig, reference, trouble, next(numbers), **settings)
                        tally["rounds that ended equal"] += 1
                except AssertionError as error:
                    failures += 1
                    print(f"FAILED {trial}: {error}", flush=True)
                totals[trial] += tally
            print(f"seed {seed} is done", flush=True)
    for trial, tally in totals.items():
        show(trial, tally)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
