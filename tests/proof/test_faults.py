"""The short form of the trials: one seed. benchmarks/proof.py runs many."""

import os

import pytest

from tests.proof import trials

SEED = int(os.environ.get("PROOF_SEED", "1"))


@pytest.fixture(scope="module")
def reference(rig):
    return trials.undisturbed(rig, SEED)


def test_the_undisturbed_run_has_the_true_lineage_and_run_counts(reference):
    assert reference.runs == reference.true_runs
    held = reference.holdings
    assert {"redefined", "replaced"} <= {word for line in held["store"] for word in line.split('"')}
    for gone in ("dw.mart.old_orders@WH", "s3://BUCKET/lake/vanishing/@primary"):
        assert any(line.endswith(f'"{gone}", "status", "ACTIVE"]') for line in held["Atlas"])
        assert any(line.endswith(f'"{gone}", "status", "DELETED"]') for line in held["pruned Atlas"])


def test_kills(rig, reference):
    tally = trials.hold(rig, reference, trials.kills, tries=2)
    assert {step for step, stage, _ in tally if stage == "working"} == set(trials.STEPS)
    assert {"transaction", "request"} <= {inside for _, _, inside in tally}


def test_a_bad_atlas(rig, reference):
    tally = trials.hold(rig, reference, trials.bad_atlas, patience=5 if os.environ.get("ATLAS_TEST_URL") else 1)
    assert {*map(str, trials.ATLAS_FAULTS), "failed runs"} <= set(+tally)


def test_s3_failing_in_the_middle_of_objects(rig, reference):
    tally = trials.hold(rig, reference, trials.bad_s3)
    assert {*map(str, trials.S3_FAULTS), "failed runs"} <= set(+tally)


def test_a_full_disk(rig, reference):
    tally = trials.hold(rig, reference, trials.full_disk)
    assert {step for _, step, stage in tally if stage == "working"} == set(trials.STEPS)
