"""A run that is stopped after any batch, while it reads a file again."""

from contextlib import ExitStack, suppress
from itertools import count
from unittest import mock

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from atlas_bridge import Bridge
from atlas_bridge.sources.queries import replay, staging
from tests.bridge.test_fast_paths import IN_PROCESS, logs
from tests.bridge.test_mining import stopping_after
from tests.logs import write

_STORES = count()


def graph(before, after, commits, **options):
    bridge, source = Bridge(store=f"store-{next(_STORES)}"), {"dialect": "snowflake", "connection": "wh"}
    with ExitStack() as stack:
        for patch in (IN_PROCESS, (replay, "BATCH_RECORDS", 1), (staging, "_CHUNK_ROWS", 5)):
            stack.enter_context(mock.patch.object(*patch))
        bridge.mine(write("log", *before), **source)
        write("log", *after)
        with stopping_after(commits), suppress(KeyboardInterrupt):
            bridge.mine("log", **source, **options)
        bridge.mine("log", **source, **options)
    return bridge.export()


@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(logs(), st.sampled_from(["grown", "rewritten", "refreshed"]), st.integers(1, 5))
def test_the_next_run_gives_the_graph_of_an_undisturbed_one(lines, change, commits):
    lines = [line for line in lines if "SET v" not in line]  # such a value may be a secret, and is not saved
    before = {"grown": lines[:3], "rewritten": lines[:8] + lines[12:20], "refreshed": lines}[change]
    refresh = change == "refreshed"
    assert graph(before, lines, commits, refresh=refresh) == graph(before, lines, 0, refresh=refresh)
