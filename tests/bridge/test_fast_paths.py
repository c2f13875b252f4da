"""No cache, short cut or worker may change what is stored."""

import json
import sqlite3
from concurrent.futures import Future
from contextlib import ExitStack, closing
from itertools import count
from unittest import mock

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from atlas_bridge import Bridge
from atlas_bridge.sources.queries import engine, replay, staging
from atlas_bridge.sources.queries.cluster import engine as cluster
from atlas_bridge.sources.queries.cluster import slices
from atlas_bridge.sql import limits as statement_limits
from atlas_bridge.sql.guard import Guard
from atlas_bridge.sql.session import dated, limits, replayer
from atlas_bridge.sql.session.cache import Analyses
from atlas_bridge.sql.session.recall import Recall
from atlas_bridge.sql.session.scout import Scout, briefing_of
from atlas_bridge.sql.session.workers import Workers
from atlas_bridge.sql.text import digits
from tests.fixtures import near_cluster
from tests.fixtures.near_cluster import copied
from tests.logs import at, codes, line, runs, write

TEMPLATES = [
    "SELECT * FROM {a} WHERE x IN ({n}, 7) AND y = '{day}'",
    "/* run {n} */ SELECT max(y) FROM {a} JOIN {b} USING (x) LIMIT {n}",
    "SELECT x, z + 1 AS w, b.* FROM {a} a, {b} b ORDER BY 2",
    "SELECT * FROM {a}; INSERT INTO {b} SELECT * FROM {a}",
    "CREATE TEMPORARY TABLE {a} AS SELECT x + {n} AS x, y FROM {b}",
    "CREATE OR REPLACE TABLE {a} AS SELECT *, {n} AS z FROM {b}",
    "CREATE OR REPLACE TABLE {a} (y int, x int)",
    "CREATE OR REPLACE VIEW {a} AS SELECT x FROM {b}",
    "INSERT INTO {a} SELECT * FROM {b} WHERE y > '{day}'",
    "COPY INTO {a} FROM 's3://in/orders/dt={day}/'",
    "COPY INTO {a} FROM 's3://in/form_{year}.csv'",
    "COPY INTO {a} FROM @landing/{day}/part_{year}.csv",
    "COPY INTO 's3://out/{day}/' FROM (SELECT * FROM {a} WHERE y = '{other}')",
    "COPY INTO 's3://out/{day}/' FROM (SELECT x AS \"{other}\" FROM {a})",
    "COPY INTO sales_{year} FROM 's3://in/{year}/'",
    "CREATE OR REPLACE STAGE landing URL = 's3://stage/{other}/'",
    "ALTER TABLE {a} RENAME TO {b}",
    "ALTER TABLE {a} ADD COLUMN w{n} int",
    "DROP TABLE {a}",
    "INSERT INTO {a} VALUES ({n}, '{day}')",
    "INSERT OVERWRITE INTO {a} VALUES ({n}, '{day}')",
    "SET v = '{a}'",
    "INSERT INTO {b} SELECT * FROM IDENTIFIER($v)",
    "ALTER SESSION SET AUTOCOMMIT = FALSE",
    "USE SCHEMA s{n}",
    "SELECT FROM WHERE {n}",
    *("BEGIN", "COMMIT", "ROLLBACK"),
]
names = st.sampled_from(["t", "u", "u_tmp"])
days = st.sampled_from(["2026-03-01", "2026-03-02", "2025-12-31"])
values = st.fixed_dictionaries({"n": st.integers(1, 3), "day": days, "other": days, "year": st.integers(2024, 2026)})


@st.composite
def logs(draw):
    """A few statements, each run many times with other values."""
    shapes = draw(st.lists(st.tuples(st.sampled_from(TEMPLATES), names, names), min_size=3, max_size=8))
    lines, is_timed = [], draw(st.booleans())
    for template, a, b in draw(st.lists(st.sampled_from(shapes), min_size=25, max_size=50)):
        status = draw(st.sampled_from(["SUCCESS"] * 12 + ["FAIL"]))
        session = draw(st.sampled_from(["one", "two", "three", None]))
        when = {"START_TIME": at(draw(st.integers(0, 50)), draw(st.integers(1, 3)))} if is_timed else {}
        lines.append(line(template.format(a=a, b=b, **draw(values)), session, EXECUTION_STATUS=status, **when))
    return lines


class NearScouts:
    """Scouts without the cost of a process. They get copies, and are as far behind as real ones."""

    ahead, stretch = 3, 100

    def __init__(self, count):
        self._scout, self._told = None, {}

    def explore(self, replayer, records):
        news = replayer.news((record.session for record in records), self._told)
        self._scout = self._scout or Scout(copied(briefing_of(replayer)), Guard(eager=False))
        found = Future()
        found.set_result(copied(self._scout.explore(*copied((news, records)))))
        return found

    def close(self):
        pass


_STORES = count()


def mined(*patches, dialect="snowflake", **options):
    bridge = Bridge(store=(store := f"store-{next(_STORES)}"))
    with ExitStack() as stack:
        for patch in patches:
            stack.enter_context(mock.patch.object(*patch))
        report = bridge.mine("logs", dialect=dialect, connection="wh", tables="tables.json", **options)
    with closing(sqlite3.connect(f"{store}/store.db")) as db:
        return {
            "graph": bridge.export(),
            "problems": codes(report),
            "texts": sorted(db.execute("SELECT digest, text FROM statement"), key=str),
            "history": sorted(db.execute("SELECT key, digest, outcome FROM history JOIN query ON id = query")),
            "state": sorted(db.execute("SELECT * FROM state")),
        }


IN_PROCESS = (replayer, "Guard", lambda: Guard(eager=False))
PLAIN = [
    (limits, "MAX_CACHE_BYTES", 0),
    (replayer, "Analyses", lambda *arguments, brief: Analyses(*arguments, brief=False)),
    (Recall, "add", lambda *_: None),
    (digits.Keyer, "_learn", lambda *_: None),
    (dated, "undated", lambda key: (key, ())),
]
SLICED = [(cluster, "application", near_cluster.application), (slices, "LEAST_WORK", 1)]


@pytest.fixture(scope="module")
def in_one_child():
    """It remembers the answers that other logs gave."""
    with Guard() as guard, mock.patch.object(guard, "close"):
        yield replayer, "Guard", lambda: guard


@settings(max_examples=45, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(logs())
def test_every_fast_path_stores_what_the_plain_one_does(in_one_child, lines):
    write("logs/1", *lines[:20])
    write("logs/2", *lines[20:])
    write("tables.json", json.dumps({"dw.s.u": ["x", "y"]}))
    plain = mined(IN_PROCESS, *PLAIN)
    assert mined(in_one_child) == plain
    assert mined(IN_PROCESS, (engine, "Workers", NearScouts), workers=2) == plain
    assert mined(IN_PROCESS, *SLICED, engine="spark") == plain


def test_a_write_that_opens_a_transaction_is_not_recalled():
    insert = "insert into t select x from u"
    write("logs/1", line(insert, None), line(insert, "one"), line("rollback", "one"))
    write("tables.json", json.dumps({"s.u": ["x"]}))
    found = mined(IN_PROCESS, dialect="oracle")
    assert found == mined(IN_PROCESS, *PLAIN, dialect="oracle")
    assert list(runs(found["graph"]).values()) == [1]


@pytest.mark.parametrize("engine_name", ["local", "spark"])
@pytest.mark.parametrize(("stale", "rewritten"), [("information_schema.tables", False), ("stale", True)])
def test_a_record_that_comes_again_batches_later_is_not_replayed(engine_name, stale, rewritten):
    bridge, options = Bridge(store="store"), {"dialect": "snowflake", "connection": "wh"}
    if rewritten:
        write("logs/1", line("select 1", QUERY_ID="old"))
        bridge.mine("logs", **options)
    first, second = (line(f"create or replace temp table w as select x from {t}", QUERY_ID=t) for t in (stale, "fresh"))
    between = (line(f"select c{n} from u", "other", QUERY_ID=str(n)) for n in range(30))
    write("logs/1", first, second, *between, first, line("insert into t (x) select x from w", QUERY_ID="last"))
    with ExitStack() as stack:
        for patch in (IN_PROCESS, *SLICED, (replay, "BATCH_RECORDS", 1), (staging, "_CHUNK_ROWS", 2)):
            stack.enter_context(mock.patch.object(*patch))
        report = bridge.mine("logs", engine=engine_name, **options)
    assert runs(bridge.export()) == {("fresh", "t"): 1}
    assert report.to_dict()["sources"][0]["repeated"] == 1


@pytest.mark.parametrize("engine_name", ["local", "spark"])
@pytest.mark.parametrize("stale", ["information_schema.tables", "other.s.stale"])
def test_what_was_left_out_is_not_replayed_when_its_file_grows(engine_name, stale):
    lines = [line(f"create or replace temp table w as select x from {table}") for table in (stale, "fresh")]
    lines += [line("insert into other.s.copy (x) select x from other.s.stale")]
    bridge, options = Bridge(store="store"), {"dialect": "snowflake", "connection": "wh", "engine": engine_name}
    with mock.patch.object(*IN_PROCESS), mock.patch.object(*SLICED[0]):
        for more in ([], [line("insert into t (x) select x from w")]):
            bridge.mine(write("logs/1", *lines, *more), databases=["dw"], **options)
        assert runs(bridge.export()) == {("fresh", "t"): 1}
        bridge.mine("logs/1", **options)
    assert runs(bridge.export()) == {("fresh", "t"): 1, ("other.s.stale", "other.s.copy"): 1}


def chain(length):
    write("tables.json", json.dumps({"dw.s.t0": ["x", "y"]}))
    return [line(f"create table t{n + 1} as select * from t{n}", str(n)) for n in range(length)]


def test_workers_do_the_parsing_and_a_chain_of_tables_keeps_its_columns():
    write("logs/1", *chain(40))
    parsed = []
    original = Guard.analyse
    counting = (Guard, "analyse", lambda *arguments: parsed.append(1) or original(*arguments))
    assert mined(counting, workers=2) == mined()
    assert not parsed
    assert mined((Workers, "stretch", 100), workers=2) == mined()


def test_a_statement_that_kills_a_worker_costs_only_itself():
    endless = f"select {'date(' * 60}x{')' * 60} from t0"
    write("logs/1", *chain(3), line(endless), *chain(6)[3:])
    hasty = (statement_limits, "MAX_SECONDS", 0.5), (replayer, "Guard", lambda: Guard(seconds=0.5))
    found = mined(*hasty, (Workers, "stretch", 50), workers=2)
    assert found["problems"] == {"too-slow": 1}
    assert runs(found["graph"]) == {(f"t{n}", f"t{n + 1}"): 1 for n in range(6)}


def test_a_daily_load_is_parsed_twice_and_keeps_its_last_text():
    write("tables.json", json.dumps({"dw.s.t": ["x"]}))
    write("logs/1", *(line(f"copy into t from 's3://in/dt=2026-03-{day:02}/'") for day in range(1, 29)))
    parsed = []
    original = Guard.analyse
    found = mined(IN_PROCESS, (Guard, "analyse", lambda *arguments: parsed.append(1) or original(*arguments)))
    assert len(parsed) == 2
    assert [text for _, text in found["texts"]] == ["copy into t from 's3://in/dt=2026-03-28/'"]


def test_loads_whose_dates_name_other_datasets_stay_apart():
    write("tables.json", json.dumps({"dw.s.t": ["x"]}))
    write("logs/1", *(line(f"copy into t from 's3://in/form_{year}.csv'") for year in range(2001, 2011)))
    assert runs(mined(IN_PROCESS)["graph"]) == {(f"s3://in/form_{year}.csv", "t"): 1 for year in range(2001, 2011)}
