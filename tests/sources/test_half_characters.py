"""JSON can hold half of a surrogate pair, which no store can. It becomes a question mark."""

import json
from pathlib import Path

from atlas_bridge import Bridge
from tests.logs import write

SPOOL = Path(__file__).parents[1] / "stored" / "project" / "spool"


def test_in_a_transfer_log():
    copy = {"bucketName": "out", "key": "a\ud800/x.csv", "x-amz-copy-source": "in/x.csv"}
    record = {"eventSource": "s3.amazonaws.com", "eventName": "CopyObject", "requestParameters": copy}
    Bridge().ingest(write("trail.json", json.dumps({"Records": [record | {"requestID": "r1"}]})))
    assert [process["inputs"] for process in Bridge().export()["processes"]] == [["s3://in/x.csv"]]


def test_in_a_spool():
    spooled = next(SPOOL.iterdir()).read_text().replace('"name":"', '"name":"\\ud800')
    assert Bridge().ingest(write("spool.jsonl", spooled)).exit_status() == 0
    assert any(process["name"].startswith("?") for process in Bridge().export()["processes"])


def test_in_a_file_of_tables():
    tables, log = (
        write("t.json", json.dumps({"d.s.a": ["x\ud800"]})),
        write("q.sql", "create table d.s.b as table d.s.a"),
    )
    Bridge().mine(log, dialect="postgres", connection="pg", tables=tables)
    assert [[column["name"] for column in one["columns"]] for one in Bridge().export()["datasets"]] == [["x?"]] * 2
