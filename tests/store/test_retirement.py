import random
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest

from atlas_bridge import Bridge
from atlas_bridge.model.retirement import Limits
from atlas_bridge.store import Store
from tests.logs import column_edges, line, runs, short, write

REFRESH = "create or replace table t as select x from full_copy"
MERGE = "merge into t using delta on t.x = delta.x when not matched then insert (x) values (delta.x)"


def on(day, sql, minute=0):
    """In a session of its own."""
    time = f"{date(2025, 1, 1) + timedelta(day)}T10:{minute:02}:00Z"
    return line(sql, f"{day}-{minute}", START_TIME=time)


def mine(name, *lines, folder="logs", store="store"):
    write(f"{folder}/{name}", *lines)
    return Bridge(store=store).mine(folder, dialect="snowflake", connection="wh").to_dict()


def graph(store="store"):
    return Bridge(store=store).export()


def configure(**settings):
    Path("atlas-bridge.yml").write_text(f"retirement: {settings}")


def reasons():
    retired = Bridge(store="store").prune(dry_run=True).to_dict()["retired_lineage"]
    return {short(one["inputs"][0]): one["reason"] for one in retired}


def test_a_redefined_view_loses_its_old_process_at_once():
    mine("1", on(1, "create view v as select x from a"))
    report = mine("2", on(1, "create or replace view v as select x from b", minute=1))
    assert (runs(graph()), reasons()) == ({("b", "v"): 1}, {"a": "redefined"})
    assert report["retired"] == {"statements": 1, "processes": 1, "column_edges": 1}


def test_a_view_redefined_on_the_same_tables_loses_only_its_old_column_edges():
    mine("1", on(1, "create view v as select id, x as n from a"))
    mine("2", on(2, "create or replace view v as select id, y as n from a"))
    assert column_edges(graph()) == {"a.id > v.id", "a.y > v.n"}


def test_a_late_file_revives_nothing_but_a_later_run_does():
    old = "create or replace view v as select x from a"
    mine("2", on(2, old), on(5, "create or replace view v as select x from b"))
    mine("1", on(1, old))
    assert runs(graph()) == {("b", "v"): 1}
    mine("3", on(6, old))
    assert runs(graph()) == {("a", "v"): 3}


def test_without_times_a_view_is_redefined_only_further_down_the_same_file():
    mine("1", line("create view v as select x from a"), line("create or replace view v as select x from b"))
    mine("2", line("create or replace view v as select x from c", "2"))
    assert set(runs(graph())) == {("b", "v"), ("c", "v")}


@pytest.mark.parametrize("undone", ["failed", "rolled back"])
def test_a_definition_that_did_not_take_effect_retires_nothing(undone):
    new = "create or replace view v as select x from b"
    statements = [new] if undone == "failed" else ["begin", new, "rollback"]
    status = "FAIL" if undone == "failed" else "SUCCESS"
    lines = [
        line(sql, START_TIME=f"2025-02-01T10:0{n}:00Z", EXECUTION_STATUS=status) for n, sql in enumerate(statements)
    ]
    write("logs/1", on(1, "create view v as select x from a"), *lines)
    Bridge(store="store").mine("logs", dialect="postgres", connection="wh", format="snowflake")
    assert set(runs(graph())) == {("a", "v")}


def test_a_weekly_refresh_spares_the_daily_merge_until_that_has_stopped_for_the_grace_period():
    for week in range(0, 70, 7):
        mine(f"{week}", *(on(day, MERGE) for day in range(week, week + 7)), on(week + 6, REFRESH, minute=30))
        assert set(runs(graph())) == {("delta", "t"), ("full_copy", "t")}
    mine("a", on(103, REFRESH))
    assert ("delta", "t") in runs(graph())
    mine("b", on(104, REFRESH))
    assert (set(runs(graph())), reasons()) == ({("full_copy", "t")}, {"delta": "replaced"})


@pytest.mark.parametrize(
    "emptying",
    [["truncate table t"], ["drop table t", "create table t (x int)"], ["create or replace table t (x int)"]],
    ids=str,
)
def test_a_table_that_was_emptied_loses_its_old_writers_once_another_fills_it(emptying):
    mine("1", on(1, "insert into t (x) select x from a"), *(on(2, sql, n) for n, sql in enumerate(emptying)))
    mine("2", on(90, "select x from t"))
    assert set(runs(graph())) == {("a", "t")}
    mine("3", on(91, "insert into t (x) select x from b"))
    assert set(runs(graph())) == {("b", "t")}


def test_appends_never_outdate_each_other():
    mine("1", on(1, "insert into t (x) select x from a"), on(300, "insert into t (x) select x from b"))
    assert len(runs(graph())) == 2


def test_idle_processes_retire_only_on_request_and_views_never():
    mine("1", on(1, MERGE), on(1, "create view v as select x from a", 1), on(40, "select x from v"))
    configure(idle_days=30)
    mine("2", on(41, "select x from v"))
    assert (set(runs(graph())), reasons()) == ({("a", "v")}, {"delta": "idle"})
    configure(idle_days=60)
    mine("3", on(42, "select x from v"))
    assert column_edges(graph()) == {"a.x > v.x", "delta.x > t.x"}


def test_neither_another_source_nor_a_time_in_the_future_ages_a_statement():
    configure(idle_days=30)
    mine("1", on(1, MERGE), on(40_000, "select x from t"))
    mine("1", on(200, "insert into u (x) select x from a"), folder="other")
    assert set(runs(graph())) == {("delta", "t"), ("a", "u")}


def test_with_nothing_new_settling_reads_two_rows_and_writes_none():
    mine("1", on(1, MERGE), on(50, REFRESH))
    mine("2", on(51, REFRESH))
    with Store.open(Path("store"), "write") as store:
        asked = []
        store._db.set_trace_callback(asked.append)
        assert store.retirement.settle(Limits(35)) == []
    assert [sql.split()[0] for sql in asked] == ["SELECT", "SELECT"]


TEMPLATES = [
    "create or replace view v{n} as select {c} as x from {a}",
    "create or replace view v{n} as select {c} as x from {a}",
    "drop view v{n}",
    "create or replace table t{n} as select {c} as x from {a}",
    "insert overwrite into t{n} (x) select {c} from {a}",
    "insert into t{n} (x) select {c} from {a}",
    "insert into t{n} (x) select {c} from {a}",
    "insert into u (x) select x from t{n}",
    "truncate table t{n}",
    "drop table t{n}",
    "create table t{n} (x int)",
    "select x from {a}",
]


def random_files(chance):
    def statement():
        return chance.choice(TEMPLATES).format(n=chance.randint(1, 2), c=chance.choice("xy"), a=chance.choice("abc"))

    lines = [on(day, statement()) for day in chance.sample(range(150), 24)]
    return {str(n): lines[n::5] for n in range(5)}


def lineage(store):
    found = graph(store)
    gone = {one["dataset"] for one in Bridge(store=store).prune().to_dict()["gone"]}
    return runs(found), column_edges(found), gone, {dataset["name"] for dataset in found["datasets"]}


@pytest.mark.parametrize("seed", range(12))
def test_the_order_in_which_files_arrive_changes_nothing(seed):
    chance = random.Random(seed)
    configure(grace_days=20, **({"idle_days": 70} if seed % 2 else {}))
    files = random_files(chance)
    mine("all", *(one for lines in files.values() for one in lines), folder="whole", store="at-once")
    for store in ("one", "two"):
        shutil.rmtree("logs", ignore_errors=True)
        for name in chance.sample(list(files), len(files)):
            mine(name, *files[name], store=store)
        assert lineage(store) == lineage("at-once")
    assert Bridge(store="at-once").prune().to_dict()["retired_lineage"]


@pytest.mark.parametrize("kind", ["view", "table"])
@pytest.mark.parametrize(
    ("before", "inputs"),
    [
        (["create {} v as select x from a"], {"a"}),
        (["create {} if not exists v as select x from a"], {"a"}),
        (["create table v (x int)"], set()),
        (["create table v (x int)", "drop table v"], {"b"}),
        (["create table v (x int)", "alter table v rename to v_2025"], {"b"}),
        (["create table v (x int)", "drop schema s cascade"], {"b"}),
        (["create table v (x int)", "create or replace schema s"], {"b"}),
        ([], {"b"}),
    ],
)
def test_create_if_not_exists_of_what_exists_is_no_lineage(kind, before, inputs):
    again = f"create {kind} if not exists v as select x from b"
    mine("1", *(on(day, sql.format(kind)) for day, sql in enumerate(before)), on(5, again), on(6, again))
    assert {source for source, target in runs(graph()) if target == "v"} == inputs


def test_of_two_that_take_turns_the_first_made_the_table_also_once_history_is_rolled_up():
    first, second = (f"create table if not exists t as select x from {name}" for name in "ab")
    mine("1", on(1, first), on(2, second), on(3, first), on(4, second))
    assert reasons() == {"b": "void"}
    for day in (600, 601):
        mine(str(day), on(day, "insert into u (x) select x from c"))
    assert reasons() == {"b": "void"}


def test_a_view_that_a_cascade_may_have_dropped_is_made_again():
    again = "create view if not exists v as select x from b"
    mine("1", on(1, "create view v as select x from a"), on(2, "drop table a cascade"), on(3, again))
    assert ("b", "v") in runs(graph())


def test_a_dynamic_table_is_never_idle_but_can_be_replaced():
    configure(idle_days=30)
    mine("1", on(1, "create dynamic table t target_lag = '1 hour' as select x from a"), on(100, "select x from t"))
    assert reasons() == {}
    mine("2", on(101, "drop table t"), on(102, REFRESH))
    assert reasons() == {"a": "replaced"}


def test_a_column_or_a_table_named_like_a_task_is_none():
    mine("1", on(1, "create or replace table t as select event from task where x"), on(2, REFRESH), on(60, REFRESH))
    assert reasons() == {"task": "replaced"}


@pytest.mark.parametrize(
    ("definition", "drop"),
    [
        ("create pipe p auto_ingest = true as copy into t from 's3://b/in/'", "drop pipe p"),
        ("create task k schedule = '1 minute' as insert into t (x) select x from a", "drop task if exists k"),
    ],
)
def test_what_runs_by_itself_stands_until_it_is_dropped(definition, drop):
    configure(idle_days=30)
    mine("1", on(1, definition), on(2, "truncate table t"), on(100, "insert into t (x) select x from backfill"))
    assert reasons() == {}
    mine("2", on(101, drop))
    assert len(reasons()) == 1


@pytest.mark.parametrize(
    "sign", ["undrop table t", "select x from t", "insert into t values (1)", "update t set x = 1", None]
)
def test_a_dropped_table_that_is_used_again_is_not_pruned(sign):
    mine("1", on(1, "create table t as select x from a"), on(2, "drop table t"))
    mine("2", on(3, sign or "select x from a"))
    assert len(Bridge(store="store").prune(dry_run=True).to_dict()["gone"]) == (0 if sign else 1)


def test_an_input_outside_the_filter_that_is_made_again_is_not_pruned():
    statements = "create table m.t as select x from raw.a", "drop table raw.a", "create table raw.a (x int)"
    write("log", *(on(day, sql) for day, sql in enumerate((*statements, "create table raw.other (x int)"))))
    bridge = Bridge(store="store")
    bridge.mine("log", dialect="snowflake", connection="wh", schemas=["m"])
    assert bridge.prune(dry_run=True).to_dict()["gone"] == []
    assert [one["name"] for one in graph()["datasets"]] == ["dw.m.t@wh", "dw.raw.a@wh"]


@pytest.mark.parametrize("kept", [False, True])
def test_a_refresh_keeps_what_a_rotated_log_no_longer_holds(kept):
    daily = "insert into t (x) select x from a"
    first = on(1, "create view v as select x from a"), on(2, daily)
    mine("current", *first)
    if kept:
        write("logs/current.1", *first)
    mine("current", on(8, daily))
    for _ in range(2):
        Bridge(store="store").mine("logs", dialect="snowflake", connection="wh", refresh=True)
        assert runs(graph()) == {("a", "v"): 1, ("a", "t"): 2}


def test_a_refresh_replaces_what_a_rotated_log_still_holds():
    mine("current", on(1, "create view v as select x from a"))
    mine("current", on(8, "insert into t select id, x from a"))
    mine("ddl", on(2, "create table t (x int, id int)"))
    Bridge(store="store").mine("logs", dialect="snowflake", connection="wh", refresh=True)
    assert column_edges(graph()) == {"a.x > v.x", "a.id > t.x", "a.x > t.id"}
