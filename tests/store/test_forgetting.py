import json
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from atlas_bridge import Bridge, BridgeError
from atlas_bridge.model.graph import Outcome, ProcessKind, Run
from atlas_bridge.model.records import Logged, Query, Ran, Saved, Statement
from atlas_bridge.store import Store, database
from tests.logs import codes, runs, short, write
from tests.store.test_retirement import graph, mine, on, random_files

A, B = "insert into t (x) select x from a", "insert into t (x) select x from b"
SOURCES = """\
connections: {wh: {dialect: snowflake}}
sources:
  first: {connection: wh, location: logs}
  second: {connection: wh, location: logs/deep}
"""
UNOWNED = {"connection", "naming", "retirement", "own_run", "own_total"}


@pytest.fixture
def bridge():
    return Bridge(store="store")


def names():
    return {short(dataset["name"]) for dataset in graph()["datasets"]}


def filled_tables():
    with closing(sqlite3.connect("store/store.db")) as db:
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name for name in tables if db.execute(f"SELECT 1 FROM {name}").fetchone()}


def event(run, source):
    body = {
        "eventType": "COMPLETE",
        "eventTime": "2025-03-01T10:00:00Z",
        "producer": "https://example.com/producer",
        "run": {"runId": f"00000000-0000-0000-0000-00000000000{run}"},
        "job": {"namespace": "etl", "name": "load"},
        "inputs": [{"namespace": "s3://lake", "name": f"{source}/"}],
        "outputs": [{"namespace": "s3://lake", "name": "clean/"}],
    }
    return json.dumps(body) + "\n"


def fill_with_logs(bridge):
    waiting = on(9, f"begin; {B}")
    mine("1", on(1, A), on(2, "truncate table t"), on(3, "create view v as select * from t"), on(400, B), waiting)


def fill_with_events(bridge):
    write("logs/1", event(1, "raw"), event(2, "raw").replace("COMPLETE", "START"))
    bridge.ingest("logs")


def fill_with_a_declaration(bridge):
    write("logs", "datasets: [{name: 's3://lake/raw/', description: Raw}]\nprocesses:\n")
    with open("logs", "a") as file:
        file.write("- {name: load, inputs: ['s3://lake/raw/'], outputs: ['s3://lake/clean/']}\n")
    bridge.publish("logs")


@pytest.mark.parametrize("fill", [fill_with_logs, fill_with_events, fill_with_a_declaration])
def test_nothing_is_left_of_the_only_source_and_reading_it_again_restores_all(bridge, fill):
    fill(bridge)
    before, tables = graph(), filled_tables()
    assert before["processes"]

    assert bridge.forget("logs", confirm=True).exit_status() == 0

    assert filled_tables() <= UNOWNED
    fill(bridge)
    assert (graph(), filled_tables()) == (before, tables)


def test_what_another_source_has_stays_with_its_own_runs(bridge):
    mine("1", on(1, A), on(2, B), on(3, "create table own (x int)"))
    mine("1", on(4, A), folder="other")
    forgotten = bridge.forget("logs", confirm=True).to_dict()["forgotten"]
    assert (runs(graph()), names()) == ({("a", "t"): 1}, {"a", "t"})
    assert (set(map(short, forgotten["datasets"])), set(map(short, forgotten["stayed"]))) == ({"b", "own"}, {"a", "t"})


def test_what_only_it_had_retired_or_dropped_is_back(bridge):
    mine("1", on(1, "create view v as select x from a"), on(2, "create table kept (x int)"), folder="other")
    mine("1", on(3, "create or replace view v as select x from b"), on(4, "drop table kept"))
    bridge.forget("logs", confirm=True)
    assert (set(runs(graph())), names()) == ({("a", "v")}, {"a", "v", "kept"})


@pytest.mark.parametrize(
    ("forgotten", "left"), [("first", {("b", "t"): 1}), ("second", {("a", "t"): 1, ("b", "t"): 1})]
)
def test_files_that_two_configured_sources_hold_stay(forgotten, left):
    write("atlas-bridge.yml", SOURCES)
    write("logs/1", on(1, A))
    write("logs/deep/2", on(2, B))
    bridge = Bridge(store="store")
    bridge.run()

    assert codes(bridge.forget(forgotten, confirm=True)) == {"still-configured": 1}

    assert runs(graph()) == left
    bridge.run()
    assert runs(graph()) == {("a", "t"): 1, ("b", "t"): 1}


@pytest.mark.parametrize("order", [("logs", "copy"), ("copy", "logs")])
def test_runs_of_jobs_that_another_source_has_too_stay(bridge, order):
    write("logs/1", event(1, "raw"), event(2, "own"))
    write("copy/1", event(1, "raw"))
    for folder in order:
        bridge.ingest(folder)
    bridge.forget("logs", confirm=True)
    assert runs(graph()) == {("s3://lake/raw/", "s3://lake/clean/"): 1}
    bridge.forget("copy", confirm=True)
    assert filled_tables() <= UNOWNED


def test_events_in_a_folder_that_a_configured_source_reads_too_stay():
    write("atlas-bridge.yml", "sources: {events: {type: openlineage, location: logs}}")
    write("logs/1", event(1, "raw"))
    bridge = Bridge(store="store")
    bridge.ingest("logs")
    bridge.run()
    before = runs(graph())
    assert bridge.forget("logs", confirm=True).to_dict()["forgotten"]["heirs"] == ["events"]
    assert runs(graph()) == before != {}


@pytest.mark.parametrize(("forgotten", "left"), [("a", "b"), ("b", "a")])
def test_two_sources_that_poll_one_connection_are_told_apart(bridge, forgotten, left):
    with Store.open(Path("store"), "write") as store:
        for key, name in enumerate("ab"):
            run = Run(1_700_000_000_000 + key, outcome=Outcome.SUCCEEDED)
            statement = Statement(ProcessKind.QUERY, (f"dw.s.{name}@wh",), ("dw.s.t@wh",), (), "INSERT t")
            logged = Logged(Query("dml", name, name, {}), [key, "history@wh", *run])
            store.writer(name).write([Ran(statement, key, run), logged, Saved(f"reader:athena:{name}@wh", {"k": "v"})])
    bridge.forget(forgotten, confirm=True)
    assert runs(graph()) == {(left, "t"): 1}


@pytest.mark.parametrize("seed", range(8))
def test_forgetting_gives_the_lineage_of_never_having_mined_though_the_logs_overlap(bridge, seed):
    chance = random.Random(seed)
    files = random_files(chance)
    folders = {"logs": files["0"] + files["1"] + files["2"], "other": files["2"] + files["3"] + files["4"]}
    for folder in chance.sample(list(folders), 2):
        mine("1", *folders[folder], folder=folder)
    shutil.copytree("other", "alone")
    mine("1", *folders["other"], folder="alone", store="expected")

    bridge.forget("logs", confirm=True)

    assert runs(graph()) == runs(graph("expected"))


def test_a_store_of_the_first_format_knows_which_state_is_whose(bridge):
    write("atlas-bridge.yml", SOURCES)
    write("logs/1", on(1, A), on(2, "create table t (x int)"))
    Bridge(store="new").run("first")
    Path("store").mkdir()
    with closing(sqlite3.connect("store/store.db", isolation_level=None)) as db:
        db.executescript(database.migrations()[0])
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        db.executescript(f"PRAGMA application_id = {database.APPLICATION_ID}; PRAGMA user_version = 1")
        db.execute("ATTACH 'new/store.db' AS new")
        for table in tables:
            columns = ", ".join(f'"{row[1]}"' for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT INTO main.{table} SELECT {columns} FROM new.{table}")

    bridge.forget("first", confirm=True)

    assert filled_tables() <= UNOWNED


@pytest.mark.parametrize("given", ["logs", "./logs/", Path("logs"), "other/../logs"], ids=str)
def test_a_mined_location_is_named_as_it_was_given_even_once_it_is_deleted(bridge, given):
    mine("1", on(1, A))
    shutil.rmtree("logs")
    assert bridge.forget(given, confirm=True).to_dict()["source"] == str(Path("logs").absolute())


@pytest.mark.parametrize("given", ["", "log", "logs/1", "%"])
def test_an_unknown_source_is_answered_with_the_known_ones(bridge, given):
    mine("1", on(1, A))
    with pytest.raises(BridgeError, match=r"no source .* It has: /.*logs"):
        bridge.forget(given, confirm=True)
