import io
import json
import time

import pytest

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import Outcome
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.queries.polling.athena import entries
from atlas_bridge.sources.queries.reader import LogReader
from tests.fixtures.programs import free_port


def poll(athena, reading, since=None, workgroups=()):
    return list(entries(athena.settings, reading, since=since, workgroups=workgroups))


def sql(polled):
    return [entry.sql for entry in polled]


def test_a_polled_execution_is_the_saved_one(athena, reading, at):
    id_ = athena.ran("select 1", 1, status="CANCELLED")
    [entry] = poll(athena, reading)
    assert (entry.id, entry.schema, entry.started, entry.duration) == (id_, "sales", at(1), 2000)
    assert (entry.outcome, reading.dialects) == (Outcome.FAILED, {"athena"})
    [saved] = LogReader(reading).read("saved", io.BytesIO(json.dumps(athena.executions[id_]).encode()))
    assert saved[2:] == entry[2:]


def test_all_workgroups_or_those_named(athena, reading):
    for name in ("etl", "bi", "primary"):
        athena.ran(f"select {name}", 1, workgroup=name)
    assert sql(poll(athena, reading, workgroups=["etl", "etl"])) == ["select etl"]
    assert "ListWorkGroups" not in athena.calls
    assert sql(poll(athena, reading)) == ["select bi", "select etl", "select primary"]


def test_paging_stops_one_page_past_the_window(athena, reading, at):
    for minute in range(300):
        athena.ran(f"select {minute}", minute)
    assert sql(poll(athena, reading, at(240))) == [f"select {minute}" for minute in range(299, 239, -1)]
    assert athena.calls.count("ListQueryExecutions") == 3
    assert len(poll(athena, reading)) == 300


def test_a_running_statement_is_remembered_until_it_ends(athena, reading, at):
    ids = [athena.ran("select 1", 1, status="QUEUED"), athena.ran("select 2", 2, status="RUNNING", workgroup="etl")]
    for minute, id_ in enumerate(ids, 1):
        assert len(poll(athena, reading)) == minute - 1
        assert reading.state == {"oldest-running": str(at(minute))}
        athena.executions[id_]["Status"]["State"] = "SUCCEEDED"
    assert len(poll(athena, reading)) == 2
    assert reading.state == {}


def test_the_next_poll_covers_the_time_that_this_one_took(athena, reading, at, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: at(5) / 1000)
    athena.ran("select 1", 500)
    assert len(poll(athena, reading)) == 1
    assert reading.state == {"oldest-running": str(at(5))}


def test_unprocessed_ids_are_asked_for_again(athena, reading):
    athena.unprocessed[athena.ran("select 1", 1)] = 3
    assert sql(poll(athena, reading)) == ["select 1"]
    assert (len(reading.problems), reading.state) == (0, {})


@pytest.mark.parametrize("withheld", [0, 1, 2])
def test_an_execution_that_is_withheld_stops_nothing_and_is_not_lost(athena, reading, at, withheld):
    ids = [athena.ran(f"select {minute}", minute) for minute in range(3)]
    athena.unprocessed[ids[withheld]] = 4
    assert len(poll(athena, reading)) == 2
    [group] = reading.problems
    assert (group.code, group.error, group.samples[0].where) == ("athena-unprocessed", True, ids[withheld])
    assert f"select {withheld}" in sql(poll(athena, reading, int(reading.state["oldest-running"])))


def test_throttling_is_waited_out(athena, reading):
    athena.ran("select 1", 1)
    athena.refusals = ["ThrottlingException", "TooManyRequestsException"] * 5
    assert sql(poll(athena, reading)) == ["select 1"]


def test_a_workgroup_without_history_does_not_stop_the_others(athena, reading):
    athena.ran("select 1", 1)
    athena.ran("select 2", 1, workgroup="disabled")
    athena.disabled.add("disabled")
    assert sql(poll(athena, reading)) == ["select 1"]
    assert [group.code for group in reading.problems] == ["athena-workgroup"]


@pytest.mark.parametrize(
    ("refusals", "workgroups", "message"),
    [
        (["AccessDeniedException"], [], "Allow athena:ListWorkGroups"),
        (["AccessDeniedException"], ["primary"], "workgroup primary: .*athena:BatchGetQueryExecution"),
        (["ThrottlingException"] * 100, [], "AWS answered ThrottlingException"),
        ([], ["typo"], "no history of the workgroup typo"),
    ],
)
def test_a_failure_is_one_clear_error(athena, reading, refusals, workgroups, message):
    athena.refusals = list(refusals)
    with pytest.raises(BridgeError, match=message):
        poll(athena, reading, workgroups=workgroups)


def test_a_server_that_does_not_answer(athena, reading):
    athena.settings = AwsSettings(endpoint=f"http://127.0.0.1:{free_port()}")
    with pytest.raises(BridgeError, match="does not answer"):
        poll(athena, reading)
