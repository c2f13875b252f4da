import json
from itertools import pairwise
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_bridge import Bridge, BridgeError
from atlas_bridge.sources.queries import replay, staging
from atlas_bridge.store import Store
from atlas_bridge.store.writer import Writer
from tests.logs import at, codes, column_edges, line, runs, write

COPY = "insert into b (x) select x from a"


def mine(location="logs", store=None, **options):
    return Bridge(store=store).mine(location, **{"dialect": "snowflake", "connection": "wh"} | options)


def graph(store=None):
    return Bridge(store=store).export()


def source(report):
    return report.to_dict()["sources"][0]


@pytest.mark.parametrize("dialect", ["athena", "mysql", "oracle", "postgres", "redshift", "snowflake", "trino"])
def test_every_main_dialect_gives_column_lineage(dialect):
    write("logs/1", json.dumps({"QUERY_TEXT": "insert into d.s.b as select f.* from d.s.a f where f.x > 5;"}))
    write("tables.json", '{"d.s.a": ["x", "y"]}')
    assert mine(dialect=dialect, tables="tables.json").exit_status() == 0
    assert column_edges(graph()) == {"d.s.a.x > d.s.b.x", "d.s.a.y > d.s.b.y"}


def test_interleaved_sessions_keep_their_own_temporary_tables():
    write(
        "logs/1",
        line("create temp table t as select x from a", "1"),
        line("create temp table t as select y as x from c", "2"),
        line("insert into b (x) select x from t", "1"),
        line("insert into d (x) select x from t", "2"),
    )
    mine()
    assert column_edges(graph()) == {"a.x > b.x", "c.y > d.x"}
    assert len(graph()["datasets"]) == 4


def test_a_failed_statement_gives_no_lineage():
    write("logs/1", line(COPY, EXECUTION_STATUS="FAIL"))
    report = mine()
    assert (source(report)["failed"], runs(graph())) == (1, {})
    assert report.verdict.startswith("No lineage found")


def test_a_failure_that_arrives_in_a_later_run_takes_the_lineage_back():
    write("logs/1", line(COPY, QUERY_ID="q"))
    mine()
    write("logs/2", line(COPY, QUERY_ID="q", EXECUTION_STATUS="FAIL"))
    mine()
    assert graph()["processes"] == []


def test_a_second_run_reads_only_what_is_new_even_if_it_sorts_first():
    write("logs/b", line(COPY, START_TIME=at(5)))
    mine()
    assert mine().verdict == "Nothing new since the last run."
    write("logs/a", line(COPY, START_TIME=at(1)))
    again = source(mine())
    assert (again["files_read"], again["files_unchanged"], runs(graph())) == (1, 1, {("a", "b"): 2})


def test_a_file_that_grew_or_was_rewritten_doubles_nothing():
    write("logs/1", line(COPY), line(COPY))
    mine()
    write("logs/1", line(COPY), line(COPY), line(COPY))
    mine()
    write("logs/1", line("select 1"), line(COPY), line(COPY), line(COPY))
    mine()
    assert runs(graph()) == {("a", "b"): 3}


@pytest.mark.parametrize("identity", [{"QUERY_ID": "q"}, {"START_TIME": at(1)}])
def test_a_record_delivered_twice_counts_once(identity):
    for name in ("1", "2"):
        write(f"logs/{name}", line(COPY, **identity))
    mine()
    write("logs/3", line(COPY, **identity))
    mine()
    assert runs(graph()) == {("a", "b"): 1}


def test_statements_take_effect_in_time_order_across_files_and_sessions():
    write("logs/1", line("create table b as select * from a", "2", START_TIME=at(2)))
    write("logs/2", line("create table a (x int)", "1", START_TIME=at(1)))
    assert not codes(mine())
    assert column_edges(graph()) == {"a.x > b.x"}


def test_refresh_uses_the_columns_known_now_and_doubles_nothing():
    write("logs/1", line("create table b as select * from a"))
    assert "unknown-columns" in codes(mine())
    write("tables.json", '{"dw.s.a": ["x"]}')
    assert not codes(mine(tables="tables.json", refresh=True))
    assert (runs(graph()), column_edges(graph())) == ({("a", "b"): 1}, {"a.x > b.x"})


def test_a_corrected_key_mines_the_file_again():
    write("logs/1", json.dumps({"q": {"text": COPY}, "db": "dw"}))
    failed = mine()
    assert failed.exit_status() == 1
    assert "q.text" in json.dumps(failed.to_dict()["problems"])
    mine(keys={"sql": "q.text"})
    mine(keys={"sql": "q.text", "database": "db"})
    assert runs(graph()) == {("dw.public.a", "dw.public.b"): 1}


def test_another_dialect_for_a_connection_is_pointed_out_and_can_be_undone():
    write("logs/1", line("insert into B (x) select x from A"))
    assert source(mine())["hints"] == []
    assert "again with --dialect snowflake" in source(mine(dialect="mysql"))["hints"][0]
    mine()
    assert runs(graph()) == {("a", "b"): 1}


def test_bad_records_are_located_and_the_rest_goes_on():
    write("logs/1", line("select 1"), "{broken\n", line("selec nothing"), line(COPY))
    report = mine()
    places = sorted(group["samples"][0]["where"] for group in report.to_dict()["problems"])
    assert places == [f"{Path('logs/1').absolute()}:{number}" for number in (2, 3)]
    assert (report.exit_status(), report.exit_status(strict=True), runs(graph())) == (0, 1, {("a", "b"): 1})


@pytest.mark.parametrize(
    ("log", "options"),
    [
        ("", {}),
        ("{broken\n", {}),
        (line(""), {}),
        (line("selec nothing") + line("insert into"), {}),
        (line("insert into b select x from (select 'cut"), {}),
        (line("select * from information_schema.tables"), {}),
        (line(COPY, USER_NAME="etl"), {"users": ["elt"]}),
    ],
)
def test_a_run_that_skipped_every_record_fails(log, options):
    write("logs/1", log)
    report = mine(**options)
    assert (codes(report).get("nothing-read"), report.exit_status()) == (1, 1)


@pytest.mark.parametrize("log", [json.dumps({"renamed": COPY}), line("selec nothing")])
def test_a_new_file_that_gives_nothing_fails_one_run(log):
    write("logs/1", line(COPY))
    mine()
    write("logs/2", log)
    assert [mine().exit_status(), mine().exit_status()] == [1, 0]


def test_text_that_is_not_unicode_loses_nothing_else():
    odd = line('insert into "c\ud83d" (x) select x from a', USER_NAME="\ud800")
    mine(write("log\udcff", odd, line(COPY)))
    assert runs(graph()) == {("a", "b"): 1, ("a", '"c?"'): 1}


def test_an_empty_folder_is_no_success():
    Path("logs").mkdir()
    report = mine()
    assert (codes(report), report.exit_status()) == ({"no-files": 1}, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dialect": "snowflak"}, "Did you mean 'snowflake'"),
        ({"connection": None}, "--connection"),
        ({"location": "nowhere"}, "no such file or folder"),
        ({"location": "ftp://127.0.0.1/logs"}, "s3://bucket/prefix"),
        ({"since": "soon"}, "`since` is not a time"),
        ({"tables": "missing.json"}, r"missing\.json"),
    ],
)
def test_work_that_cannot_start_says_why(options, message):
    write("logs/1", line(COPY))
    with pytest.raises(BridgeError, match=message):
        mine(**options)


@pytest.mark.parametrize(
    ("options", "targets"),
    [
        ({"since": at(2)}, {"dw.t.c", "other.s.d"}),
        ({"until": at(2)}, {"b"}),
        ({"users": ["!etl*"]}, {"other.s.d"}),
        ({"databases": ["DW"]}, {"b", "dw.t.c"}),
        ({"schemas": ["dw.s"]}, {"b"}),
    ],
)
def test_filters_choose_statements_and_can_be_widened_later(options, targets):
    writes = [("b", "ETL"), ("t.c", "ETL_2"), ("other.s.d", "ANALYST")]
    lines = [
        line(f"insert into {table} (x) select x from a", START_TIME=at(minute), USER_NAME=user)
        for minute, (table, user) in enumerate(writes, 1)
    ]
    write("logs/1", *lines)
    mine(**options)
    assert {target for _, target in runs(graph())} == targets
    mine()
    assert list(runs(graph()).values()) == [1, 1, 1]


def test_reads_are_rolled_up_and_outlive_the_retention():
    write("atlas-bridge.yml", "history_days: 1")
    reads = [line(f"select x from a where y = {n}", START_TIME=at(n), USER_NAME="U") for n in (1, 2)]
    write("logs/1", *reads, line("select 1", START_TIME=at(1, day=9)))
    for refresh in (False, True):
        mine(refresh=refresh)
        with Store.open(Path(".atlas-bridge"), "read") as store:
            found = {(*read[:4], read.runs) for read in store.workload.reads()}
        assert found == {("2026-03-01", "U", "dw.s.a@wh", column, 2) for column in (None, "x", "y")}


@pytest.mark.parametrize("keep_literals", [False, True])
def test_no_secret_reaches_the_store_or_the_report(keep_literals):
    write("atlas-bridge.yml", f"keep_literals: {keep_literals}")
    login = "credentials=(aws_key_id='SECRET1' aws_secret_key='SECRET2')"
    write(
        "logs/1",
        line(f"copy into a from 's3://b/a/' {login}"),
        line(f"copy into from from 's3://b/a/' {login} (("),
        line("alter user u set password = 'SECRET3'"),
        line("begin"),
        line(f"{COPY} where x = 'LITERAL'"),
    )
    report = json.dumps(mine().to_dict())
    stored = b"".join(path.read_bytes() for path in Path(".atlas-bridge").iterdir())
    assert b"SECRET" not in stored + report.encode()
    assert (b"LITERAL" in stored) is keep_literals


def test_a_dry_run_reports_and_keeps_nothing():
    write("logs/1", line(COPY))
    assert mine(dry_run=True).to_dict()["graph"] == {"datasets": 2, "processes": 1, "column_edges": 1}
    assert not Path(".atlas-bridge").exists()


STORY = [
    line("create table a (x int, y int)", "1"),
    line("create temp table t as select * from a", "1"),
    line("begin", "2"),
    line("insert into lost (x) select x from a", "2"),
    line("create table b__new as select x + y as z from t", "1"),
    line("rollback", "2"),
    line("alter table b__new rename to b", "1"),
    line("use schema other", "2", SCHEMA_NAME=None),
    line("create view v as select * from s.b", "2", SCHEMA_NAME=None),
]


@settings(derandomize=True, max_examples=6, deadline=None)
@given(st.sets(st.integers(1, len(STORY) - 1), min_size=1, max_size=3))
def test_a_log_cut_into_runs_gives_the_graph_of_the_whole(tmp_path_factory, cuts):
    folder = tmp_path_factory.mktemp("story")
    mine(write(folder / "whole", *STORY), folder / "one")
    bounds = [0, *sorted(cuts), len(STORY)]
    for start, end in pairwise(bounds):
        mine(write(folder / f"part{start}", *STORY[start:end]), folder / "many")
    assert graph(folder / "many") == graph(folder / "one")
    assert set(runs(graph(folder / "one"))) == {("a", "b"), ("b", "dw.other.v")}


def stopping_after(commits):
    allowed, commit = iter(range(commits)), Writer.write

    def stopping(self, records):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        commit(self, records)

    return mock.patch.object(Writer, "write", stopping)


@pytest.mark.parametrize("commits", [1, 2, 3, 4, 5])
def test_a_run_that_stops_after_any_batch_is_finished_by_the_next(monkeypatch, commits):
    write("logs/1", *STORY)
    mine(store="undisturbed")
    with monkeypatch.context() as patch:
        patch.setattr(staging, "_CHUNK_ROWS", 2)
        patch.setattr(replay, "BATCH_RECORDS", 1)
        with stopping_after(commits), pytest.raises(KeyboardInterrupt):
            mine()
    mine()
    assert graph() == graph("undisturbed")
