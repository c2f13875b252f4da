import gzip
import io
import sys
import zipfile

import pytest
import zstandard

from atlas_bridge import Bridge
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.queries.entries import Entry
from tests.sources.queries import workload
from tests.sources.queries.logs import json_lines, read


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"format": "snowflak"}, "Did you mean 'snowflake'"),
        ({"keys": {"sesion": "s"}}, "Did you mean 'session'"),
        ({"timezone": "Berlin"}, "Europe/Berlin"),
        ({"duration_unit": "h"}, "s, ms, us"),
    ],
)
def test_wrong_options_are_refused(options, said):
    with pytest.raises(BridgeError, match=said):
        read("", **options)


def test_a_bad_record_is_located_and_the_rest_goes_on():
    result = read(
        '{"x": 1}\n{"QUERY_TEXT": "a"}\n{"QUERY_\n\n{"QUERY_TEXT": 5}\n{"QUERY_TEXT": ""}\n{"query_text": "b"}'
    )
    assert result.entries == [Entry("log", 2, "a"), Entry("log", 7, "b")]
    assert result.problems == [("no-sql", "log:1"), ("no-sql", "log:5"), ("broken-record", "log:3")]
    assert result.reading.left_out == {"records with empty SQL": 1}


@pytest.mark.parametrize("write", [json_lines, workload.as_csv, workload.as_parquet])
def test_a_wrong_key_says_once_which_keys_there_are(write):
    result = read(write([{"stmt": "select 'secret'", "db": "d"}] * 3), keys={"sql": "Statement"})
    assert (result.entries, result.problems) == ([], [("unknown-key", "log")])
    assert "key Statement. The file has: stmt, db." in result.message


def test_nested_keys_are_listed():
    assert "The file has: q.text, n." in read('{"q": {"text": "select 1"}, "n": 1}').message


def test_parquet_without_names_says_how_to_get_them():
    assert "HEADER = TRUE" in read(workload.as_parquet([{"_COL_0": "select 1"}])).message


@pytest.mark.parametrize("data", ["Dear reader\n", "01c2,select 'secret',SHOP\n", b"\x89PNG\r\n", b"Obj\x01"])
def test_an_unknown_file_says_so(data):
    result = read(data)
    assert ("unknown-format", "log") in result.problems
    assert "secret" not in str(result.reading.problems.to_list())


@pytest.mark.parametrize("format", ["trino", "sql", "redshift-activity", "redshift-history"])
def test_a_wrong_format_is_not_silent(format):
    result = read(workload.LOGS["snowflake/json"], format=format)
    assert (result.entries, len(result.problems)) == ([], 1)


def test_naming_the_container_keeps_the_outcomes():
    assert read(workload.LOGS["snowflake/csv"], format="CSV").entries == read(workload.LOGS["snowflake/csv"]).entries


def test_members_belong_to_their_archive_and_problems_name_them():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.sql", "select 1")
        archive.writestr("b.json", '{"QUERY_TEXT": "select 2"}\noops')
    result = read(buffer.getvalue(), "x.zip")
    assert result.entries == [Entry("x.zip", 1, "select 1", session="x.zip!a.sql"), Entry("x.zip", 1, "select 2")]
    assert result.problems == [("broken-record", "x.zip!b.json:2")]


def test_a_missing_extra_is_named_and_the_file_is_tried_again(monkeypatch):
    data = zstandard.compress(b"select 1")
    monkeypatch.setitem(sys.modules, "zstandard", None)
    result = read(data)
    assert "pip install 'atlas-bridge[zstd]'" in result.message
    assert result.reading.unfinished == {"log"}


def test_an_archive_that_is_cut_off_before_its_format_shows_is_called_cut_off(tmp_path):
    log, bridge = tmp_path / "log.gz", Bridge(store=tmp_path / "store")
    log.write_bytes(gzip.compress(b"2026-03-01 09:00:00 UTC [5] etl@shop LOG:  statement: select 1", 0)[:30])
    for report in (bridge.mine(log, connection="wh", dialect="postgres"), bridge.ingest(log)):
        assert {group["code"] for group in report.to_dict()["problems"]} - {"nothing-read"} == {"cut-off"}


def test_a_cut_off_archive_gives_what_it_holds_and_is_tried_again(tmp_path):
    whole = gzip.compress(workload.LOGS["snowflake/json"].encode(), compresslevel=0)
    log, bridge = tmp_path / "log.gz", Bridge(store=tmp_path / "store")
    log.write_bytes(whole[:-100])
    for _ in range(2):
        assert [group["code"] for group in bridge.mine(log, connection="wh").to_dict()["problems"]] == ["cut-off"]
    assert [process["runs"] for process in bridge.export()["processes"]] == [1, 1]
    log.write_bytes(whole)
    assert bridge.mine(log, connection="wh").exit_status(strict=True) == 0
    assert [process["runs"] for process in bridge.export()["processes"]] == [1, 1, 1]
