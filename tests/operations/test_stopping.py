import pytest

from atlas_bridge import Bridge
from tests.logs import at, line, write
from tests.operations.running import LOG, Hanging, arrive, configure, counts, log_in, recorded, running, states, until

_SIGNAL_IN_A_BATCH = """
import os, signal
from atlas_bridge.sources.queries import replay
from atlas_bridge.store import writer
replay.BATCH_RECORDS, finish = 1, writer._Batch.finish
writer._Batch.finish = lambda self: (os.kill(os.getpid(), signal.{}), finish(self))
"""
_IMPATIENT = "import atlas_bridge.bridge.unattended.stopping as s; s.PATIENCE_SECONDS = 0.1"
STATEMENTS = 20_000


@pytest.mark.parametrize(("name", "status", "state"), [("SIGTERM", 143, "stopped"), ("SIGKILL", -9, "killed")])
def test_a_signal_during_a_batch_loses_and_doubles_nothing(name, status, state):
    configure({"log": LOG, "next": LOG | {"connection": "other"}})
    sql = "insert into b (x) select x from a"
    write("logs/1", *(line(sql, QUERY_ID=str(number), START_TIME=at(1)) for number in range(STATEMENTS)))
    with running(prelude=_SIGNAL_IN_A_BATCH.format(name)) as run:
        assert run.process.wait() == status
    assert (states("log"), states("next")) == ([state], [])
    stored = counts().get(("a", "b"), 0)
    assert 0 < stored < STATEMENTS if state == "stopped" else stored == 0
    assert Bridge().status()["ok"] == (state == "stopped")
    Bridge().run("log")
    assert (counts(), states("log")) == ({("a", "b"): STATEMENTS}, [state, "succeeded"])


def test_a_run_that_commits_nothing_is_stopped_where_it_is():
    with Hanging() as s3:
        configure({"hangs": s3.source()})
        with running("--metrics-file", "metrics.prom", prelude=_IMPATIENT) as run:
            until(s3.asked.is_set)
            assert run.stop() == 143
    assert [(one.state, one.error) for one in recorded("hangs")] == [("stopped", None)]
    with open("metrics.prom") as file:
        assert 'atlas_bridge_runs_total{kind="source",name="hangs",state="stopped"} 1.0\n' in file


def test_a_watcher_ends_its_runs_and_publishes_what_was_stored(fresh_atlas, monkeypatch):
    log_in(monkeypatch, fresh_atlas)
    with Hanging() as s3:
        configure({"hangs": s3.source(), "log": LOG})
        arrive("logs/1")
        prelude = "import atlas_bridge.bridge.unattended.watch as w; w.LAST_PUBLISH_SECONDS = w.GRACE_SECONDS = 100"
        with running("--watch", prelude=prelude) as watcher:
            until(s3.asked.is_set)
            watcher.wait_for("run_ended", name="log")
            assert watcher.stop() == 0
            assert watcher.events()[-1]["event"] == "watch_ended"
    assert states("hangs") == ["stopped"]
    assert fresh_atlas.arrows("rdbms_table", "dw.s.a@wh") == {("dw.s.a@wh", "dw.s.b@wh")}


def test_a_killed_watcher_leaves_no_run_behind_and_status_says_so():
    with Hanging() as s3:
        configure({"hangs": s3.source()})
        with running("--watch") as watcher:
            until(s3.asked.is_set)
            watcher.process.kill()
        s3.opened.set()
        until(lambda: states("hangs") != ["running"])
        assert "watcher was killed" in Bridge().status()["troubles"][0]
        with running("--watch") as watcher:
            watcher.wait_for("run_ended", name="hangs")
            assert watcher.stop() == 0
        assert "watcher" not in str(Bridge().status()["troubles"])
