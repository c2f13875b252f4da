from collections import Counter
from contextlib import closing
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_bridge.model.graph import Outcome
from atlas_bridge.model.records import record_key
from atlas_bridge.sources.queries import staging
from atlas_bridge.sources.queries.entries import Entry

entries = st.builds(
    Entry,
    object=st.sampled_from(["a", "a", "b"]),
    line=st.just(1),
    sql=st.sampled_from(["select 1", "select 'é'", "x" * 40]),
    session=st.sampled_from([None, "s"]),
    id=st.sampled_from([None, None, "q1", "q2"]),
    started=st.none() | st.integers(1, 9),
    outcome=st.sampled_from(Outcome),
)


def staged(given):
    with closing(staging.Staging("wh")) as stage:
        stage.add(given)
        return [(row[staging.KEY], staging.entry_of(row)) for stretch in stage.stretches() for row in stretch.rows]


def plainly(given):
    failed = {entry.id for entry in given if entry.id and entry.outcome is Outcome.FAILED}
    rows, counts, time, current = [], Counter(), 0, None
    for entry in given:
        time, current = entry.started or (time if entry.object == current else 0), entry.object
        key = record_key(staging.identity(entry, "wh"))
        earlier = 0 if entry.id else counts[entry.object, key]
        counts[entry.object, key] += 1
        entry = entry._replace(outcome=Outcome.FAILED) if entry.id in failed else entry
        rows.append((time, record_key(f"{key}+{earlier}") if earlier else key, entry))
    return [row[1:] for row in sorted(rows, key=lambda row: row[0])]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(entries, max_size=60), st.integers(1, 20), st.integers(1, 5), st.integers(1, 7), st.integers(30, 500))
def test_the_sizes_of_runs_and_blocks_change_nothing(given, run, block, chunk, characters):
    sizes = {"_RUN_ROWS": run, "_BLOCK_ROWS": block, "_CHUNK_ROWS": chunk, "_CHARACTERS": characters}
    with mock.patch.multiple(staging, **sizes, _BLOCK_CHARACTERS=characters // 2):
        assert staged(given) == plainly(given)


def test_stored_keys_stay_as_they_are():
    assert [key for key, _ in staged([Entry("a", 1, "select 1")] * 2 + [Entry("a", 2, "select 1", id="q")])] == [
        -1493417879960633507,
        748829627238110674,
        -531374410126312929,
    ]
