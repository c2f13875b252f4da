"""The hooks for existing code."""

import asyncio
import inspect
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from atlas_bridge import Bridge, BridgeError
from atlas_bridge.store import Store
from tests.sources.transfers.support import CSV, edges, processes

ENDS = {"inputs": ["s3://b/in/"], "outputs": ["s3://b/out/"]}


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """So that a slow machine does not look like a hanging Atlas."""
    monkeypatch.setattr("atlas_bridge.bridge.delivery.WAIT_SECONDS", 120)


def runs():
    return [(process.runs, process.failed_runs) for process in processes()]


def settle():
    for thread in threading.enumerate():
        if thread.name == "atlas-bridge":
            thread.join()


def test_a_job_is_one_process_over_its_dates_with_spelled_names_and_columns(caplog):
    Path("atlas-bridge.yml").write_text("connections: {pg: {dialect: postgres, database: shop}}")
    columns = {"Customer": "ID", "score": ["Age", "country"]}
    for day in ("2026-03-01", "2026-03-02"):
        with Bridge().job(f"score {day}", inputs="Customers@pg", columns=columns) as job:
            job.add(outputs=[f"s3://models/scores/dt={day}/a.csv"])
    (process,) = processes()
    assert (process.kind, process.name, process.runs, process.last_run.outcome) == (
        "declared",
        "score *",
        2,
        "succeeded",
    )
    assert (process.inputs, process.outputs) == (("shop.public.customers@pg",), ("s3://models/scores/",))
    computed = {('"Age"', "score", "transformation"), ("country", "score", "transformation")}
    assert edges(process) == {("id", "customer", "identity"), *computed}
    assert caplog.messages == []


def test_a_failed_run_raises_its_own_error_and_gives_no_edge():
    @Bridge().job("load", **ENDS)
    def load(divisor):
        """Loads."""
        return 6 // divisor

    with pytest.raises(ZeroDivisionError):
        load(0)
    assert processes() == []
    assert (load(2), load.__doc__, runs()) == (3, "Loads.", [(2, 1)])


@pytest.mark.parametrize(("code", "recorded"), [(0, [(1, 0)]), (3, [])])
def test_an_exit_is_a_failure_by_its_status(code, recorded):
    with pytest.raises(SystemExit), Bridge().job("load", **ENDS):
        sys.exit(code)
    assert runs() == recorded


def test_calls_at_the_same_time_keep_their_own_datasets():
    job, together = Bridge().job("load", inputs="s3://b/in/"), threading.Barrier(3)

    @job
    def in_thread(name):
        job.add(outputs=f"s3://b/{name}/")
        together.wait()

    @job
    async def in_task(name):
        job.add(outputs=f"s3://b/{name}/")
        await asyncio.sleep(0)
        return name

    async def tasks():
        return await asyncio.gather(*map(in_task, "xyz"))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(in_thread, "abc"))
    assert inspect.iscoroutinefunction(in_task)
    assert asyncio.run(tasks()) == ["x", "y", "z"]
    assert sorted(process.outputs for process in processes()) == [(f"s3://b/{name}/",) for name in "abcxyz"]


def test_generators_of_one_job_are_runs_of_their_own_to_their_end():
    job = Bridge().job("load", inputs="s3://b/in/")

    @job
    def rows(name):
        yield 1
        job.add(outputs=f"s3://b/{name}/")
        yield 1 // (name != "bad")

    @job
    async def async_rows():
        yield 1
        job.add(outputs="s3://b/async/")

    async def drain():
        return [row async for row in async_rows()]

    good, bad = rows("good"), rows("bad")
    assert [next(good), next(bad), next(good)] == [1, 1, 1]
    with suppress(ZeroDivisionError):
        next(bad)
    assert (list(good), asyncio.run(drain())) == ([], [1])
    assert sorted(process.outputs for process in processes()) == [("s3://b/async/",), ("s3://b/good/",)]


def test_a_relative_path_is_where_it_was_when_it_was_named(monkeypatch, tmp_path):
    (tmp_path / "work").mkdir()
    with Bridge().job("load", inputs=Path("a.csv")) as job:
        monkeypatch.chdir("work")
        job.add(outputs="./b.csv")
        monkeypatch.chdir("/")
    monkeypatch.chdir(tmp_path)
    assert [(*p.inputs, *p.outputs) for p in processes()] == [
        (f"file://{tmp_path}/a.csv", f"file://{tmp_path}/work/b.csv")
    ]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"inputs": ["s3://b/in/", "orders"]}, "`orders` is not a dataset's name"),
        ({"inputs": ["s3://b/in/", "ftp://u:hunter2@h/a"]}, "holds a password"),
        ({"inputs": ["s3://b/in/", None]}, "not NoneType"),
        ({"inputs": ["s3://b/in/", "s3://b/more/"], "columns": {"a": "b"}}, "DATASET#b"),
        ({"columns": {"a": "s3://b/other/#b"}}, "not among the job's inputs"),
        ({"columns": ["a"]}, "Write columns like"),
    ],
)
def test_a_mistake_is_left_out_and_logged_or_with_strict_raised(caplog, given, said):
    with pytest.raises(BridgeError, match=said), Bridge().job("load", **ENDS | given, strict=True):
        pass
    with Bridge().job("load", **ENDS | given):
        pass
    assert said in caplog.text
    assert "hunter2" not in caplog.text
    assert [(process.runs, process.edges) for process in processes()] == [(1, ())]


@pytest.mark.parametrize("text", ["atlas: [", "store: atlas-bridge.yml/store", "atlas: {url: nowhere}"])
def test_a_bad_configuration_breaks_only_a_strict_job(caplog, text):
    Path("atlas-bridge.yml").write_text(text)
    assert Bridge().job("load", **ENDS)(lambda: 7)() == 7
    Bridge().moved("s3://b/a.csv", "s3://c/")
    assert caplog.text.count("not-recorded") == 2
    with pytest.raises(BridgeError):
        Bridge().job("load", **ENDS, strict=True)(lambda: 7)()


def test_strict_does_not_hide_the_jobs_own_error():
    with pytest.raises(KeyError), Bridge(atlas="nowhere").job("load", **ENDS, strict=True):
        raise KeyError


def test_a_locked_store_holds_up_no_job_and_loses_no_run(monkeypatch, caplog):
    monkeypatch.setattr("atlas_bridge.bridge.delivery.WAIT_SECONDS", 0.01)
    with Store.open(Path(".atlas-bridge"), "write"):
        for _ in range(3):
            Bridge().job("load", **ENDS)(lambda: None)()
        assert (processes(), caplog.text.count("run-waiting")) == ([], 3)
    settle()
    assert runs() == [(3, 0)]


def test_a_hanging_atlas_holds_up_no_job_and_publish_catches_up(monkeypatch, caplog, fresh_atlas):
    monkeypatch.setattr("atlas_bridge.bridge.delivery.WAIT_SECONDS", 0.01)
    monkeypatch.setattr("atlas_bridge.atlas.client.sleep", lambda seconds: None)
    monkeypatch.setenv("ATLAS_USER", fresh_atlas.user)
    monkeypatch.setenv("ATLAS_PASSWORD", fresh_atlas.password)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        bridge = Bridge(atlas=f"http://127.0.0.1:{silent.getsockname()[1]}")
        bridge.moved("ftp://h/a.csv", "ftp://h/b.csv")
        with silent.accept()[0]:
            bridge.moved("ftp://h/b.csv", "ftp://h/c.csv")
            assert caplog.text.count("run-waiting") == 2
    settle()
    Bridge(atlas=fresh_atlas.url).publish()
    arrows = {("ftp://h/a.csv", "ftp://h/b.csv"), ("ftp://h/b.csv", "ftp://h/c.csv")}
    assert fresh_atlas.arrows("bridge_ftp_path", "ftp://h/a.csv") == arrows


def test_a_damaged_waiting_run_is_reported_and_stops_no_other(caplog):
    Path(".atlas-bridge/pending").mkdir(parents=True)
    Path(".atlas-bridge/pending/0.jsonl").write_text("{")
    Bridge().moved("s3://b/a.csv", "s3://c/")
    assert ("unreadable-run" in caplog.text, runs()) == (True, [(1, 0)])


def test_a_finished_movement_takes_size_and_columns_from_its_local_end(tmp_path):
    Path("rates_2026-03-01.csv").write_bytes(CSV)
    Bridge().moved("sftp://ann@h:22/out/rates_2026-03-01.csv", ".", checksum="md5:1", seconds=1.5, user="ann")
    (process,) = processes()
    assert (process.inputs, process.outputs) == (("sftp://h/out/rates_*.csv",), (f"file://{tmp_path}/rates_*.csv",))
    assert (process.details, process.last_run[1:]) == (
        {"bytes": len(CSV), "checksum": "md5:1"},
        (1500, "ann", "succeeded"),
    )
    assert len(process.edges) == 3


@pytest.mark.parametrize(
    ("target", "told", "message"),
    [
        ("dw.raw.orders@wh", {}, "not a file's address"),
        ("ann@host:/in/", {}, "not a file's address"),
        ("s3://b/in/", {"seconds": -1}, "0 or more"),
        ("s3://b/in/", {"size": "3 MB"}, "must be numbers"),
    ],
)
def test_a_movement_that_cannot_be_meant_is_not_recorded(target, told, message):
    with pytest.raises(BridgeError, match=message):
        Bridge().moved("s3://b/out/a.csv", target, strict=True, **told)
