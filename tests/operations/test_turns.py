import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from atlas_bridge import Bridge, BridgeError
from atlas_bridge.atlas import publisher
from atlas_bridge.store import Store, database
from atlas_bridge.store.locks import Locks
from atlas_bridge.store.writer import Writer
from tests.logs import at, codes, column_edges, line, runs, write
from tests.operations.running import LOG, STORE, arrive, cli, configure, counts, log_in


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("atlas_bridge.store.store.LOCK_WAIT_SECONDS", 0)


def test_a_refusal_names_who_holds_what_and_readers_are_never_refused(impatient):
    configure({"log": LOG, "more": LOG | {"location": "more"}})
    arrive("logs/1")
    arrive("more/1", "c")
    with Store.open(STORE, "write", part="the source log"):
        assert f"process {os.getpid()}" in cli("run", "log", status=2).stdout
        cli("run", "more")
        assert "holds the source log since" in cli("forget", "more", "--yes", status=2).stderr
    with Store.open(STORE, "write"):
        assert "holds the whole store" in cli("run", status=2).stderr
        for reader in (["status"], ["export"], ["lineage", "c"], ["run", "--dry-run"]):
            cli(*reader)
    assert counts() == {("a", "c"): 1}


def test_those_who_share_cannot_starve_one_who_needs_the_whole_store():
    locks, inside = Locks(STORE), threading.Event()

    def whole():
        with locks.whole(120):
            inside.set()

    def is_kept_out():
        try:
            with locks.shared(0):
                return False
        except BridgeError:
            return True

    with ThreadPoolExecutor() as pool, locks.shared(0):
        waiting = pool.submit(whole)
        while not is_kept_out():
            assert not waiting.done()
        assert not inside.is_set()
    assert inside.is_set()


def test_locks_exclude_under_contention_and_leave_no_files():
    locks, inside = Locks(STORE), []

    def work(seed):
        chance = random.Random(seed)
        for _ in range(15):
            part = chance.choice(["whole", "a", "b", f"own {chance.random()}"])
            with locks.whole(120) if part == "whole" else locks.shared(120):
                if part == "whole":
                    visit(part, set(inside))
                else:
                    with locks.part(part, 120):
                        visit(part, {part, "whole"} & set(inside))

    def visit(part, in_the_way):
        assert not in_the_way
        inside.append(part)
        threading.Event().wait(0.002)
        inside.remove(part)

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(work, range(5)))
    with locks.whole(0):
        pass
    assert {path.name for path in STORE.iterdir()} <= {"lock", "lock-turn"}


def test_a_source_waits_for_its_connection_and_then_knows_what_the_other_learned(monkeypatch):
    configure({"ddl": LOG | {"location": "ddl"}, "log": LOG, "apart": LOG | {"connection": "other"}})
    write("ddl/1", line("create table a (x int, y int)", START_TIME=at(1)))
    write("logs/1", line("create table b as select * from a", START_TIME=at(2)))
    parsing, waiting = threading.Event(), threading.Event()

    def hold_on(stage, done, total):
        if stage == "Mining statements":
            parsing.set()
            assert waiting.wait(120)

    def notice(stage, done, total):
        if "holds the connection wh" in stage:
            waiting.set()

    with ThreadPoolExecutor() as pool:
        first = pool.submit(Bridge(progress=hold_on).run, "ddl")
        assert parsing.wait(120)
        assert Bridge().run("apart").exit_status() == 0
        assert Bridge(progress=notice).run("log").exit_status() == first.result().exit_status() == 0
    assert {"a.x > b.x", "a.y > b.y"} <= column_edges(Bridge().export())


def test_commands_that_start_together_on_no_store_count_each_statement_once():
    for number in range(20):
        write(f"logs/{number % 2}/{number}", line("insert into b (x) select x from a", QUERY_ID=str(number)))

    def mine(location):
        return Bridge().mine(location, dialect="snowflake", connection="wh").exit_status()

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(mine, ["logs", "logs/0", "logs/1"])) == [0, 0, 0]
    assert counts() == {("a", "b"): 20}


def test_while_another_publishes_a_command_stores_and_says_so(fresh_atlas, monkeypatch, impatient):
    log_in(monkeypatch, fresh_atlas)
    configure({"log": LOG})
    arrive("logs/1")
    with Store.open(STORE, "write", part="the publishing"):
        report = Bridge().run()
        assert "holds the publishing" in cli("publish", status=2).stderr
    assert (report.exit_status(), codes(report), counts()) == (0, {"publish-busy": 1}, {("a", "b"): 1})
    assert Bridge().publish().to_dict()["published"]["created"] > 0


def test_publishing_plans_from_one_state_while_a_source_commits(fresh_atlas, monkeypatch):
    log_in(monkeypatch, fresh_atlas)
    configure({"log": LOG})
    arrive("logs/1")
    Bridge(atlas=False).run()
    make_plan = publisher.make_plan

    def interrupted(graph, settings):
        processes = graph.processes

        def after_a_commit():
            arrive("logs/2", "c")
            Bridge(atlas=False).run()
            return processes()

        graph.processes = after_a_commit
        return make_plan(graph, settings)

    monkeypatch.setattr(publisher, "make_plan", interrupted)
    assert Bridge().publish().exit_status() == 0
    assert fresh_atlas.arrows("rdbms_table", "dw.s.a@wh") == {("dw.s.a@wh", "dw.s.b@wh")}
    assert len(counts()) == 2


def test_nothing_is_withdrawn_while_a_source_reads_its_files_again(fresh_atlas, monkeypatch):
    log_in(monkeypatch, fresh_atlas)
    configure({"log": LOG})
    arrive("logs/1")
    Bridge().run()
    commit, between = Writer.write, []

    def commit_and_publish(writer, batch):
        commit(writer, batch)
        between.append((runs(Bridge().export()), Bridge().publish().to_dict()["published"]["withdrawn"]))

    monkeypatch.setattr(Writer, "write", commit_and_publish)
    Bridge(atlas=False).run(refresh=True)
    assert between[0] == ({}, 0)
    assert between[-1] == ({("a", "b"): 1}, 0)


def test_the_log_shrinks_though_the_store_is_never_closed(monkeypatch):
    monkeypatch.setattr(database, "WAL_BYTES", 1 << 20)
    with Store.open(STORE, "share") as store:
        store.ledger("http://atlas").save({"large": "x" * (8 << 20)})
        assert (STORE / "store.db-wal").stat().st_size > 8 << 20
        store.ledger("http://atlas").save({"small": "x"})
        assert (STORE / "store.db-wal").stat().st_size <= 1 << 20
