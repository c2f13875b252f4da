"""What jobs/core.py gives on real Spark and PostgreSQL."""

import json

import pytest

from tests.sources.spark.ingested import Ingested, edges

EDGES = {
    "out/joined": "orders:amount aggregation total, customers.json:name identity name, orders:status filter, "
    "orders:amount filter, orders:customer join, customers.json:id join, customers.json:name group_by, "
    "customers.json:name sort",
    "out/glob": "sales_*.csv:id identity id",
    "out/daily": "days:id identity id",
    "out/a b": "orders:id identity id, orders:status identity status",
    "out/alias": "orders:status transformation label",
    "out/metadata": "orders:id identity id",
    "out/union": "orders:id identity id, customers.json:id identity id, orders:customer identity id",
    "out/stack": "orders:id transformation value, orders:customer transformation value",
    "out/lambda": "customers.json:tags transformation tags, customers.json:name transformation tags",
    "out/except": "orders:id identity id, orders:id filter, customers.json:id filter",
    "out/distinct": "orders:id identity id, orders:status identity status",
    "out/deduplicated": "orders:id identity id, orders:status group_by",
    "out/window": "orders:amount aggregation total, orders:status transformation before, "
    + ", ".join(f"orders:{key} window {to}" for key in ("id", "customer") for to in ("total", "rank", "before")),
    "out/explode": "customers.json:tags transformation tag, customers.json:home transformation city",
    "out/pivot": "orders:customer identity customer, orders:amount aggregation paid, orders:status conditional paid, "
    "orders:customer group_by, orders:status group_by",
    "out/unpivot": "orders:status identity status, orders:id identity value, orders:customer identity value",
    "out/rollup": "orders:status identity status, orders:amount aggregation top, orders:status group_by",
    "out/case": "orders:status conditional paid, orders:amount transformation paid, orders:id transformation id",
    "out/struct": "orders:status transformation status",
    "out/melted": "orders:id transformation a, orders:customer transformation a",
    "out/inline": "orders:id transformation id, orders:status transformation status",
    "out/with_field": "customers.json:home transformation city, customers.json:name transformation who",
    "out/ignored": "orders:id identity id",
    "out/udf": "orders:id transformation label, orders:status transformation label",
    "out/self": "orders:status identity status, orders:amount identity amount, orders:id join, orders:customer join",
    "out/using": "orders:id transformation id, customers.json:id transformation id, orders:id join, "
    "customers.json:id join",
    "out/cache": "orders:amount identity amount, orders:id filter",
    "out/cte": "orders:id identity id, orders:amount identity amount, orders:id join",
    "out/scalar": "orders:amount aggregation top, orders:customer filter, customers.json:id filter",
    "out/exists": "customers.json:name identity name, orders:customer filter, customers.json:id filter",
    "out/in": "customers.json:name identity name, orders:customer filter, customers.json:id filter",
    "out/lateral": "customers.json:name transformation n",
    "out/script": "orders:id transformation a, orders:status transformation a",
    "out/checkpoint": "orders:amount identity amount, orders:id filter, orders:amount filter, orders:id join",
    "out/twins": "orders:id identity id",
    "shop.saved": "orders:id identity id, orders:amount identity amount",
    "shop.text": "orders:id identity n, orders:status identity label",
    "shop.hive": "shop.text:label identity label",
    "shop.big": "shop.saved:id identity ident, shop.saved:amount filter",
    "out/view": "shop.big:ident identity ident",
    "shop.one": "orders:id identity a",
    "shop.two": "orders:customer identity b",
    "out/directory": "shop.saved:id identity id",
    "out/jdbc_table": 'mart."People":id identity id, mart."People":"Name" identity name, '
    'mart."People":city identity city',
    "out/jdbc_query": 'mart."People":"Name" transformation n, mart."People":city filter, mart."People":id filter, '
    'mart."People":"Name" group_by',
    "out/jdbc_star": "public.payments:id identity id, public.payments:total identity total",
    "out/jdbc_prepared": "public.payments:total identity total",
    "mart.created@pg": 'orders:id identity "OrderId", orders:amount identity amount',
    "public.payments@pg": "orders:id identity id, orders:amount identity total",
    "mart.linked@pg": "orders:customer identity n",
    "mart.copied@pg": "public.payments:total identity total",
    "out/stream": "sales_*.csv:id identity id, orders:customer identity id",
    "mart.batches@pg": "drop:amount aggregation n, drop:status group_by",
    "out/batch": "drop:status identity status, drop:status group_by",
    "shop.streamed": "orders:amount identity amount",
    "out/leaves": "orders:id identity id",
    "out/deep": "orders:id transformation id, orders:id filter",
}


def test_every_scenario_ran(core):
    assert "BROKEN" not in core.job.output


@pytest.mark.parametrize("output", EDGES)
def test_column_edges(core, output):
    assert core.edges(output) == edges(EDGES[output])


def test_nothing_else_was_written(core):
    written = {core.short(p["outputs"][0]) for p in core.graph["processes"] if p["kind"] != "link"}
    others = {"out/rdd", "out/text", "shop.loaded", "shop.renamed"}
    assert written - {"out/loop", "out/function"} == {*EDGES, *others}


def test_recursive_ctes_and_sql_functions(core, spark):
    if spark.version < "4.1":
        pytest.skip("Spark 3.5 has neither")
    assert core.edges("out/loop") == edges("orders:id identity a, orders:customer identity a")
    assert core.edges("out/function") == edges("orders:id transformation n")


def test_a_cte_that_is_not_used_is_no_input(core):
    assert core.inputs(core.process("out/cte")) == {"in/orders"}


@pytest.mark.parametrize(
    ("output", "runs"),
    [("out/daily", 2), ("out/stream", 2), ("out/batch", 2), ("shop.saved", 2), ("shop.hive", 1), ("mart.linked@pg", 1)],
)
def test_days_and_batches_are_runs_and_nested_commands_are_not(core, output, runs):
    assert core.process(output)["runs"] == runs


def test_a_run_has_its_details(core, spark):
    process = core.process("out/joined")
    run = process["last_run"]
    assert (process["job"], run["outcome"], run["spark_version"]) == ("nightly-*", "succeeded", spark.version)
    assert run["application_id"] == core.job.events()[0]["application"]
    assert run["user"]
    assert run["duration"] > 0
    assert core.process("out/ignored")["last_run"]["outcome"] == "succeeded"


def test_failed_writes_are_counted_and_give_no_edge(core):
    assert core.report.to_dict()["sources"][0]["failed"] == 2
    assert core.processes("out/failed") == core.processes("absent.refused@pg") == []


def test_a_table_is_joined_to_its_files(core):
    table = core.dataset("shop.saved")
    assert core.short(table["location"]) == "spark-warehouse/shop.db/saved"
    assert table["columns"] == [{"name": "id", "type": "int"}, {"name": "amount", "type": "double"}]
    assert [p["kind"] for p in core.graph["processes"] if p["outputs"] == [table["location"]]] == ["link"]
    assert core.dataset("shop.big")["kind"] == "view"
    assert (core.dataset("out/a b")["format"], core.dataset("out/a b")["partitions"]) == ("json", ["status"])


@pytest.mark.parametrize(
    ("output", "source"),
    [
        ("out/rdd", "in/orders/a.csv"),
        ("out/text", "in/orders"),
        ("shop.loaded", "in/load.txt"),
        ("shop.renamed", "shop.loaded"),
    ],
)
def test_the_table_edge_stays_where_columns_are_lost(core, output, source):
    assert core.inputs(core.process(output)) == {source}
    assert core.edges(output) == set()


def test_what_is_missing_is_explained(core):
    counts = {code: group["count"] for code, group in core.problems.items()}
    assert counts == {"columns-lost": 5, "unreadable-query": 1, "assumed-columns": 1, "rdd-write": 2}
    methods = [event["method"] for event in core.job.events() if event["event"] == "rdd_write"]
    assert methods == ["saveAsTextFile", "foreachPartition"]


def test_no_secret_or_literal_is_spooled(core):
    text = json.dumps(core.job.events())
    assert "SECRET" not in text
    assert "987654321" not in text


def test_reading_again_changes_nothing(core):
    core.bridge.ingest(core.spool, refresh=True)
    assert core.bridge.export() == core.graph


def test_jdbc_names_meet_the_query_log(core, postgres, tmp_path):
    connection = {"dialect": "postgres", "database": core.database}
    both = Ingested(
        core.spool, tmp_path, {"pg": connection | {"aliases": {"addresses": [f"127.0.0.1:{postgres.port}"]}}}
    )
    (tmp_path / "log.sql").write_text('CREATE TABLE report AS SELECT "OrderId" AS n FROM MART.Created;')
    both.bridge.mine(tmp_path / "log.sql", connection="pg")
    both.graph = both.bridge.export()
    (mined,) = both.process(f"{core.database}.public.report@pg")["columns"]
    assert mined["source"] in [edge["target"] for edge in both.process(f"{core.database}.mart.created@pg")["columns"]]
