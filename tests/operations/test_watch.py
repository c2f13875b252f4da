import os
import signal
from contextlib import ExitStack

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from atlas_bridge import Bridge
from atlas_bridge.store import Store
from atlas_bridge.store.locks import Locks
from tests.operations.running import (
    LOG,
    STORE,
    Hanging,
    arrive,
    cli,
    configure,
    counts,
    log_in,
    recorded,
    running,
    states,
    until,
)

OFTEN = LOG | {"every": "1s"}


def test_no_source_waits_for_one_that_hangs_or_fails_nor_for_atlas(fresh_atlas, monkeypatch):
    with Hanging() as s3, Hanging(fresh_atlas.double) as atlas:
        log_in(monkeypatch, fresh_atlas, atlas.url)
        configure({"hangs": s3.source(), "gone": LOG | {"location": "gone"}, "log": OFTEN})  # all of one connection
        arrive("logs/1")
        with running("--watch") as watcher:
            until(lambda: s3.asked.is_set() and atlas.asked.is_set())
            arrive("logs/2", "c")
            until(lambda: len(counts()) == 2)
            watcher.wait_for("run_ended", name="gone", state="failed", level="error")
            assert (states("hangs"), states("publish")) == (["running"], ["running"])

            monkeypatch.setattr("atlas_bridge.bridge.unattended.backlog.LISTING_SECONDS", 0.2)
            status = Bridge().status()
            assert status["watcher"]["pid"] == watcher.process.pid
            assert {"the source hangs", "the publishing"} <= {lock["what"] for lock in status["locks"]}
            assert "took more than" in status["sources"][0]["backlog"]["error"]
            assert all(source["next_run"] for source in status["sources"])
            assert status["atlas"]["to_send"] > 0

            atlas.opened.set()
            s3.opened.set()
            until(lambda: Bridge().status()["atlas"]["to_send"] == 0)
            assert watcher.stop() == 0
    assert fresh_atlas.arrows("rdbms_table", "dw.s.a@wh") == {("dw.s.a@wh", f"dw.s.{t}@wh") for t in "bc"}


def test_publishing_is_tried_again_by_itself_after_an_outage(fresh_atlas, monkeypatch):
    log_in(monkeypatch, fresh_atlas)
    monkeypatch.setenv("ATLAS_USER", "late")
    configure({"log": LOG}, pull={"cron": "0 0 29 2 *"})
    arrive("logs/1")
    with running(
        "--watch", prelude="import atlas_bridge.bridge.unattended.watch as w; w._RETRY_SECONDS = 0.1, 0.1"
    ) as watcher:
        watcher.wait_for("run_ended", name="publish", state="failed")
        fresh_atlas.double.add_user("late", fresh_atlas.password)
        assert watcher.wait_for("run_ended", name="publish", state="succeeded")["figures"]["created"] > 0
        assert watcher.stop() == 0
    assert (states("log"), states("pull")) == (["succeeded"], [])


def test_a_task_runs_on_its_schedule_without_any_source_and_by_hand(fresh_atlas, monkeypatch):
    log_in(monkeypatch, fresh_atlas)
    configure({}, pull={"every": "1s"})
    cli("pull")
    assert states("pull") == ["succeeded"]
    with running("--watch") as watcher:
        assert "entities" in watcher.wait_for("run_ended", kind="task", name="pull", state="succeeded")["figures"]
        assert watcher.stop() == 0


def test_a_stalled_run_is_ended_and_has_failed():
    with Hanging() as s3:
        configure({"hangs": s3.source()}, watch={"stalled_after": "1s"})
        # Its clock starts when the request has arrived, however slowly the process starts.
        prelude = (
            "import os, atlas_bridge.bridge.unattended.watch as w; end = w.Watcher._end_what_must_end\n"
            "w.Watcher._end_what_must_end = lambda self: os.path.exists('go') and end(self)"
        )
        with running("--watch", prelude=prelude) as watcher:
            until(s3.asked.is_set)
            os.mkdir("go")
            assert "no progress" in watcher.wait_for("run_ended", state="failed")["error"]
            assert watcher.stop() == 0
    assert "stalled_after" in recorded("hangs")[0].error


def test_a_run_that_is_killed_is_reported_and_runs_again():
    with Hanging() as s3:
        configure({"hangs": s3.source(every="1s")})
        with running("--watch") as watcher:
            until(s3.asked.is_set)
            os.kill(Locks(STORE).held()[0]["pid"], signal.SIGKILL)
            assert "signal 9" in watcher.wait_for("run_lost", name="hangs")["error"]
            until(lambda: states("hangs") == ["killed", "running"])
            s3.opened.set()
            assert watcher.stop() == 0


def test_an_idle_watcher_keeps_out_only_another_watcher_and_serves_metrics(monkeypatch):
    monkeypatch.setattr("atlas_bridge.store.store.LOCK_WAIT_SECONDS", 0)
    configure({"log": LOG})
    arrive("logs/1")
    cli("run")
    with running("--watch", "--metrics", "0") as watcher:
        url = watcher.wait_for("metrics_served")["url"]
        until(lambda: Bridge().status()["sources"][0]["next_run"])
        assert f"process {watcher.process.pid}" in cli("run", "--watch", status=2).stderr
        with Store.open(STORE, "write"):
            families = text_string_to_metric_families(requests.get(url, timeout=60).text)
        found = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
        assert watcher.stop() == 0
    assert url.startswith("http://127.0.0.1:")
    assert found["atlas_bridge_ok",] == found["atlas_bridge_runs_total", "source", "log", "succeeded"] == 1
    (run,) = recorded("log")  # the schedule went on from the run by hand
    assert found["atlas_bridge_next_run_timestamp_seconds", "source", "log"] == pytest.approx(
        run.started / 1000 + 900, abs=1
    )
    assert Bridge().status()["watcher"] is None


def test_a_run_is_put_off_while_a_command_has_the_whole_store():
    configure({"log": LOG})
    arrive("logs/1")
    with ExitStack() as stack:
        stack.enter_context(Store.open(STORE, "write"))
        with running("--watch") as watcher:
            assert f"process {os.getpid()}" in watcher.wait_for("run_put_off", name="log")["message"]
            stack.close()
            watcher.wait_for("run_ended", state="succeeded")
            assert watcher.stop() == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--metrics", "9464"], "needs --watch"),
        (["--watch", "log", "--metrics", "http://x"], "HOST:PORT"),
        (["--watch", "log", "--metrics", "99999"], "HOST:PORT"),
        (["--watch", "log", "--metrics-file", "no/folder"], "cannot be written"),
        (["--watch"], "standard input"),
        (["--watch", "logs"], "Did you mean `log`"),
    ],
)
def test_what_cannot_be_watched_is_refused_at_once(arguments, message):
    configure({"log": LOG, "piped": LOG | {"location": "-"}})
    assert message in cli("run", *arguments, status=2).stderr
    assert Locks(STORE).watcher() is None


def test_a_port_in_use_is_named():
    configure({"log": LOG})
    with Hanging() as other:
        port = other.url.rpartition(":")[2]
        assert "another port" in cli("run", "--watch", "--metrics", port, status=2).stderr
