import json
import time
from pathlib import Path

import pytest

from atlas_bridge import Bridge
from atlas_bridge.store import Store, own_runs
from atlas_bridge.store.writer import Writer
from tests.fixtures.programs import free_port
from tests.logs import line, write
from tests.operations.running import LOG, STORE, arrive, cli, configure, log_in, recorded, states

SPOOL = Path(__file__).parents[1] / "stored" / "project" / "spool"


def test_without_a_store_it_says_so():
    assert "There is no store" in cli("status", status=2).stderr
    assert not STORE.exists()


def test_each_source_has_its_own_last_run_backlog_and_problems():
    configure({"log": LOG, "gone": LOG | {"location": "gone"}, "publish": {"type": "spark", "location": "spool"}})
    write("logs/1", line("insert into b (x) select x from a"), "{broken\n")
    arrive("logs/2")
    spooled = next(SPOOL.iterdir()).read_text()
    write("spool/1.jsonl", spooled)
    cli("run", status=1)
    write("logs/2", line("select 1"), line("select 2"))
    arrive("logs/3")
    write("logs/_SUCCESS")
    write("spool/2.jsonl", spooled)

    status = json.loads(cli("status", "--json", status=1).stdout)
    log, gone, spool = status["sources"]
    assert [source["backlog"]["files"] for source in status["sources"]] == [2, None, 1]
    assert [source["last_run"]["state"] for source in status["sources"]] == ["succeeded", "failed", "succeeded"]
    assert [group["code"] for group in log["last_run"]["problems"]] == ["broken-record"]
    assert (log["last_run"]["figures"]["files_read"], gone["failures"], status["atlas"]) == (2, 1, None)
    assert "broken-record" not in str(spool)
    shown = cli("status", status=1).stdout
    assert [part for part in ("2 files to read", "logs/1:2", "gone: Cannot read") if part not in shown] == []

    arrive("gone/1")
    cli("run")
    assert [source["backlog"]["files"] for source in Bridge().status()["sources"]] == [0, 0, 0]
    Path("atlas-bridge.yml").unlink()
    assert "gone  (no schedule)" in cli("status").stdout


def test_what_waits_for_atlas_is_known_while_it_is_down(fresh_atlas, monkeypatch):
    monkeypatch.setattr("atlas_bridge.atlas.client.sleep", lambda seconds: None)
    log_in(monkeypatch, fresh_atlas, f"http://127.0.0.1:{free_port()}")
    configure({"log": LOG})
    arrive("logs/1")
    cli("run", "--metrics-file", "m.prom", status=1)
    down = Bridge().status()
    assert (down["ok"], down["sources"][0]["failures"], down["atlas"]["failures"]) == (False, 0, 1)
    assert f"\natlas_bridge_atlas_waiting_entities {down['atlas']['to_send']}.0\n" in Path("m.prom").read_text()
    log_in(monkeypatch, fresh_atlas)
    assert Bridge().publish().to_dict()["published"]["created"] == down["atlas"]["to_send"]
    assert "Waiting   nothing" in cli("status", "--metrics-file", "m.prom").stdout
    assert "\natlas_bridge_ok 1.0\n" in Path("m.prom").read_text()


def test_only_a_schedule_that_was_written_down_is_overdue(monkeypatch):
    configure({"log": LOG, "hourly": LOG | {"every": "1h"}, "weekly": LOG | {"cron": "@weekly"}})
    arrive("logs/1")
    cli("run")
    later = time.time() + 3 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    status = Bridge().status()
    assert ([source["overdue"] for source in status["sources"]], status["ok"]) == ([False, True, False], False)


def test_a_location_given_by_hand_is_a_trouble_only_if_it_once_worked():
    mine = ("mine", "logs", "--dialect", "snowflake", "--connection", "wh")
    cli(*mine, status=2)
    cli("status")
    arrive("logs/1")
    cli(*mine)
    cli(*mine, "--dry-run")
    Path("logs").rename("moved")
    cli(*mine, status=2)
    assert "logs: Cannot read" in cli("status", status=1).stdout
    assert states(str(Path("logs").absolute())) == ["failed", "succeeded", "failed"]


def test_the_record_is_bounded_but_keeps_the_last_success_and_the_totals(monkeypatch):
    monkeypatch.setattr(own_runs, "KEPT", 3)
    configure({"log": LOG})
    arrive("logs/1")
    cli("run")
    Path("logs").rename("moved")
    for number in range(8):
        cli("run", status=2)
        cli("ingest", f"day-{number}", status=2)
    assert states("log") == ["succeeded", "failed", "failed", "failed"]
    with Store.open(STORE, "read") as store:
        assert len(list(store.own_runs.all())) == 4 + 3
        assert store.own_runs.totals("source", "log") == {"succeeded": 1, "failed": 8}
    assert len(list(STORE.iterdir())) < 10


def test_no_secret_is_in_the_record_the_logs_or_the_metrics(monkeypatch):
    monkeypatch.setattr("atlas_bridge.atlas.client.sleep", lambda seconds: None)
    port = free_port()
    configure(
        {"log": LOG, "poll": {"type": "redshift", "connection": "red"}},
        connections={"wh": {"dialect": "snowflake"}, "red": {"dsn": f"postgresql://u:hunter2@127.0.0.1:{port}/d"}},
        atlas={"url": f"http://127.0.0.1:{port}", "user": "u", "password": "hunter2"},
    )
    write("logs/1", line("insert into b select 'hunter2' from from"), '{"hunter2\n', line("select 1"))
    logged = cli("run", "--log-format", "json", "--metrics-file", "m.prom", status=1)
    events = [json.loads(text) for text in logged.stderr.splitlines()]
    assert {(one["name"], one["state"]) for one in events if one["event"] == "run_ended"} == {
        ("log", "succeeded"),
        ("poll", "failed"),
        ("publish", "failed"),
    }
    assert (logged.stdout, events[-1]["status"]) == ("", 1)

    def crash(*_):
        raise ValueError("hunter2")

    monkeypatch.setattr(Writer, "write", crash)
    with pytest.raises(ValueError, match="hunter2"):
        Bridge().run("log")
    assert "ValueError at test_status.py" in recorded("log")[-1].error
    files = b"".join(path.read_bytes() for path in (*STORE.iterdir(), Path("m.prom")))
    assert b"hunter2" not in files + (logged.output + cli("status", "--json", status=1).output).encode()


def test_a_command_that_cannot_run_logs_that_as_json_too():
    event = json.loads(cli("run", "--log-format", "json", status=2).stderr)
    assert (event["event"], event["level"]) == ("error", "error")
