"""`mine --engine spark`, with executors in processes of their own, gives the store that the local engine does."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from atlas_bridge import Bridge, BridgeError
from tests.fixtures.s3 import Bucket
from tests.logs import at, column_edges, line, runs, write

JOB = """
import json, signal, sys
from pyspark import SparkContext
from atlas_bridge import Bridge, BridgeError
from atlas_bridge.cli import main
from atlas_bridge.sources.locations.s3 import S3Files
from atlas_bridge.sources.queries.cluster import slices
from atlas_bridge.sql.session import Replayer
from atlas_bridge.store.writer import Writer
import boto3

# These changes are the driver's only.
given, seen = json.loads(sys.argv[1]), {"opened": [], "replayed": [], "batches": []}
S3Files.open = lambda self, name: seen["opened"].append(name)
Replayer.run = Replayer.recall = lambda self, statements, *more, **others: seen["replayed"].append(statements)
write = Writer.write
Writer.write = lambda self, batch: seen["batches"].append([type(one).__name__ for one in batch]) or write(self, batch)
context = SparkContext.getOrCreate()
for name, options in given["runs"]:
    for key, body in options.pop("put", {}).items():
        boto3.client("s3").put_object(Bucket=given["bucket"], Key=key, Body=body)
    slices.LEAST_WORK = 100 if name == "days" else 10_000
    report = Bridge(options.pop("config", None), store=name).mine(**options, engine="spark")
    seen.setdefault(name, []).append(report.to_dict())
    seen.setdefault(f"{name} batches", seen["batches"][:])
    seen["batches"].clear()
seen["kept"] = context._jsc.getPersistentRDDs().size()
seen["executors"] = context._jsc.sc().getExecutorMemoryStatus().size() - 1
json.dump(seen, open("seen.json", "w"))
context.stop()
signal.signal(signal.SIGINT, signal.default_int_handler)
main(["mine", given["runs"][0][1]["location"], "--connection", "wh", "--engine", "spark", "--store", "command",
      "--dialect", "snowflake", "--tables", "tables.json"], standalone_mode=False)
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
"""


def day(number):
    """Sessions that span objects, DDL that other sessions depend on, repeats, failures and a broken record."""
    when = {"START_TIME": at(0, number)}
    return [
        line(f"insert into out{number} select * from scratch", f"etl{number - 1}", START_TIME=at(5, number)),
        line(
            "create temp table scratch as select * from orders where id > 7", f"etl{number}", START_TIME=at(20, number)
        ),
        line(f"alter table orders add column c{number} int", "admin", START_TIME=at(30, number)),
        *(
            line(f"select id from orders where id = {n % 3 + 1}", f"bi{n % 2}", START_TIME=at(40, number))
            for n in range(9)
        ),
        line(f"copy into orders from 's3://in/dt=2026-03-{number:02}/' credentials=(aws_secret_key='hunter2')", "l"),
        line(f"insert into undone{number} select id from orders", "x", QUERY_ID=f"q{number}", **when),
        line("select 1", "x", QUERY_ID=f"q{number - 3}", EXECUTION_STATUS="FAIL", **when),
        line("select from where", "x", **when),
        '{"QUERY_TEXT": broken\n',
    ]


def postgres(minute, *statements):
    return "".join(f"2026-03-01 10:{minute:02}:00.000 UTC [7] me@dw LOG:  statement: {sql}\n" for sql in statements)


def stored(folder):
    with closing(sqlite3.connect(Path(folder, "store.db"))) as db:
        queries = (
            "SELECT name, note FROM object",
            "SELECT key, name FROM seen JOIN object ON id = object",
            "SELECT key, digest, text, started, user, outcome FROM history JOIN query ON id = query",
            "SELECT digest, text, last_position, last_started FROM statement",
            "SELECT * FROM state",
        )
        return [Bridge(store=folder).export(), *(sorted(db.execute(query), key=str) for query in queries)]


def told(report):
    return {key: report[key] for key in ("sources", "problems", "graph")}


def test_executors_read_parse_and_replay_and_the_store_is_the_local_one(spark, minio, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", minio)
    monkeypatch.chdir(tmp_path)
    bucket = Bucket(minio)
    write("tables.json", json.dumps({"dw.s.orders": ["id", "total"]}))
    write("literal.yml", "keep_literals: true\n")
    for number in range(1, 13):  # named against their order in time
        bucket.put(f"wh/{20 - number}.jsonl.gz", gzip.compress("".join(day(number)).encode()))
    for number in range(6):
        bucket.put(
            f"new/{number}",
            "".join(line(f"insert into t{n % 2} select * from orders where id > {n + 1}") for n in range(30)),
        )
    for number, sql in enumerate(["set search_path = s", "create temp table t as select id from orders"] * 2):
        bucket.put(f"pg/{number}.log", postgres(number, sql, f"insert into r{number} select id from t"))
    common = {"connection": "wh", "dialect": "snowflake", "tables": "tables.json"}
    first = {"location": bucket.url("wh/"), **common}
    steps = [
        ("days", first),
        ("days", first),
        ("days", first | {"location": bucket.url("more/"), "put": {"more/1": "".join(day(13)[:1])}}),
        (
            "days",
            first | {"location": bucket.url("more/"), "put": {"more/1": "".join(day(13)), "more/2": line("select 2")}},
        ),
        ("new", {"location": bucket.url("new/"), **common}),
        ("literal", first | {"config": "literal.yml", "since": "2026-03-03"}),
        ("joined", {"location": bucket.url("pg/"), "connection": "pg"}),
    ]
    local = {}
    for name, options in json.loads(json.dumps(steps)):
        for key, body in options.pop("put", {}).items():
            bucket.put(key, body)
        local.setdefault(name, []).append(Bridge(options.pop("config", None), store=f"local-{name}").mine(**options))
    bucket.client.delete_object(Bucket=bucket.name, Key="more/2")
    Bridge(store="local-command").mine(**first)

    cluster = {"spark.master": "local-cluster[2,1,1024]", "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1"}
    scala = "2.13" if spark.version >= "4" else "2.12"
    environment = {"AWS_ENDPOINT_URL": minio, "SPARK_SCALA_VERSION": scala}
    given = json.dumps({"bucket": bucket.name, "runs": steps})
    spark.run(JOB, tmp_path, given, conf=cluster, hook=False, env=environment)

    seen = json.loads(Path("seen.json").read_text())
    assert seen["executors"] == 2
    assert seen["opened"] == seen["replayed"] == []
    assert seen["kept"] == 0
    assert sum("Connected" in batch for batch in seen["days batches"]) > 3
    # The 180 records of two statements come back as those two, each with its runs.
    assert [seen["new batches"][0].count(kind) for kind in ("RanOften", "Logged", "Ran")] == [2, 2, 0]
    for name, reports in local.items():
        assert [told(report) for report in seen[name]] == [told(report.to_dict()) for report in reports]
    for name in (*local, "command"):
        assert stored(name) == stored(f"local-{name}")
    graph = Bridge(store="days").export()
    assert {edge for edge in column_edges(graph) if "out4" in edge} == {
        f"orders.{column} > out4.{column}" for column in ("id", "total", "c1", "c2")
    }
    assert ("orders", "undone5") not in runs(graph)
    assert runs(Bridge(store="joined").export())["orders@pg", "r2@pg"] == 1


def test_what_executors_cannot_read_is_refused_before_spark_starts():
    with pytest.raises(BridgeError, match="cannot read standard input"):
        Bridge().mine("-", connection="wh", dialect="snowflake", engine="spark")
    with pytest.raises(BridgeError, match="local or spark"):
        Bridge().mine("logs", connection="wh", engine="flink")
