import itertools
import time
from datetime import datetime, timedelta
from threading import current_thread, main_thread

import psycopg
import pytest

from atlas_bridge.model.problems import Problems
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.queries.entries import Reading, ReadOptions
from tests.fixtures.aws_stub import Refusal, page, serving

NOON = 1772452800_000  # 2026-03-02 12:00 UTC. Tests give times in minutes after it

# The columns that we read, with the types in Redshift's documentation.
SYSTEM_TABLES = """
CREATE TABLE sys_query_history (
    user_id int, query_id bigint, transaction_id bigint, session_id int, database_name char(128), status char(10),
    start_time timestamp, end_time timestamp, elapsed_time bigint, query_text char(4000));
CREATE TABLE sys_query_text (query_id bigint, sequence int, text char(4000));
CREATE TABLE stl_query (
    userid int, query int, xid bigint, pid int, database char(32), querytxt char(4000), starttime timestamp,
    endtime timestamp, aborted int);
CREATE TABLE stl_querytext (query int, sequence int, text char(200));
CREATE TABLE stl_ddltext (
    userid int, xid bigint, pid int, starttime timestamp, endtime timestamp, sequence int, text char(200));
CREATE TABLE stl_utilitytext (LIKE stl_ddltext);
CREATE TABLE stl_sessions (process int, db_name char(50), starttime timestamp, endtime timestamp);
CREATE TABLE stv_sessions (process int, db_name char(50), starttime timestamp);
CREATE TABLE stv_recents (status char(20), starttime timestamp, query char(600), pid int);
"""


class Redshift:
    """PostgreSQL with tables shaped like Redshift's. A statement is recorded in both SYS and STL."""

    def __init__(self, dsn, connection):
        self.dsn = dsn
        self.run = connection.execute
        self.run(SYSTEM_TABLES)
        self.run("DO $$ BEGIN CREATE USER loader; EXCEPTION WHEN duplicate_object THEN END $$")
        [self._user] = self.run("SELECT usesysid FROM pg_user WHERE usename = 'loader'").fetchone()
        self._ids = itertools.count(100)

    def time(self, minute):
        return datetime(1970, 1, 1) + timedelta(milliseconds=NOON, minutes=minute)

    def insert(self, table, *values):
        self.run(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(values))})", values)

    def ran(self, sql, minute, *, status="success", database="dw", pid=7, stl="stl_query", user=None):
        id_, user, text = next(self._ids), user or self._user, sql.replace("\\", "\\\\").replace("\n", "\\n")
        start, end = self.time(minute), self.time(minute) + timedelta(seconds=2)
        self.insert("sys_query_history", user, id_, id_, pid, database, status, start, end, 2_000_000, text[:4000])
        for sequence, piece in reversed(_pieces(text, 4000)):
            self.insert("sys_query_text", id_, sequence, piece)
        if status == "running":
            self.insert("stv_recents", "Running", start, text[:600], pid)
        elif stl == "stl_query":
            self.insert(stl, user, id_, id_, pid, database, text[:4000], start, end, int(status != "success"))
            for sequence, piece in reversed(_pieces(text, 200)):
                self.insert("stl_querytext", id_, sequence, piece)
        else:
            for sequence, piece in reversed(_pieces(text, 200)):
                self.insert(stl, user, id_, pid, start, end, sequence, piece)

    def forget_running(self):
        self.run("DELETE FROM sys_query_history WHERE status = 'running'; DELETE FROM stv_recents")


class Athena:
    """The three calls that a poll makes. `refusals` are given first, and `unprocessed` ids are held back n times."""

    def __init__(self):
        self.executions = {}
        self.refusals = []
        self.unprocessed = {}
        self.disabled = set()
        self.calls = []
        self._ids = itertools.count()

    def ran(self, sql, minute, *, status="succeeded", workgroup="primary"):
        id_, start, state = f"q{next(self._ids)}", NOON / 1000 + minute * 60, status.upper()
        end = {} if state in ("QUEUED", "RUNNING") else {"CompletionDateTime": start + 2}
        self.executions[id_] = {
            "QueryExecutionId": id_,
            "Query": sql,
            "QueryExecutionContext": {"Catalog": "AwsDataCatalog", "Database": "sales"},
            "Status": {"State": state, "SubmissionDateTime": start, **end},
            "WorkGroup": workgroup,
        }
        return id_

    def forget_running(self):
        self.executions = {id_: each for id_, each in self.executions.items() if each["Status"]["State"] != "RUNNING"}

    def answer(self, operation, request):
        self.calls.append(operation)
        if self.refusals:
            raise Refusal(self.refusals.pop())
        groups = sorted({"primary", *(execution["WorkGroup"] for execution in self.executions.values())})
        if operation == "ListWorkGroups":
            return page("WorkGroups", [{"Name": name} for name in groups], request, 1)
        if operation == "ListQueryExecutions":
            if request["WorkGroup"] not in set(groups) - self.disabled:
                raise Refusal("InvalidRequestException")
            newest = sorted(self.executions.values(), key=lambda each: -each["Status"]["SubmissionDateTime"])
            ids = [each["QueryExecutionId"] for each in newest if each["WorkGroup"] == request["WorkGroup"]]
            return page("QueryExecutionIds", ids, request, int(request["MaxResults"]))
        ids = request["QueryExecutionIds"]
        if len(ids) > 50:
            raise Refusal("InvalidRequestException")
        held = [id_ for id_ in ids if self.unprocessed.get(id_)]
        self.unprocessed.update({id_: self.unprocessed[id_] - 1 for id_ in held})
        return {
            "QueryExecutions": [self.executions[id_] for id_ in sorted(ids) if id_ not in held],
            "UnprocessedQueryExecutionIds": [{"QueryExecutionId": id_, "ErrorCode": "INTERNAL"} for id_ in held],
        }


def _pieces(text, width):
    return list(enumerate(text[start : start + width] for start in range(0, len(text), width)))


@pytest.fixture
def at():
    return lambda minute: NOON + minute * 60_000


@pytest.fixture
def reading():
    return Reading(ReadOptions(timezone="Asia/Tokyo"), Problems())


@pytest.fixture
def redshift(postgres):
    dsn = postgres.new_database()
    with psycopg.connect(dsn, autocommit=True) as connection:
        yield Redshift(dsn, connection)


@pytest.fixture
def athena(monkeypatch):
    service, sleep = Athena(), time.sleep
    # Only back-offs are skipped: other threads, such as the parser's watchdog, keep time by sleeping.
    monkeypatch.setattr(time, "sleep", lambda seconds: sleep(0 if current_thread() is main_thread() else seconds))
    with serving("athena", service.answer) as endpoint:
        service.settings = AwsSettings(region="us-east-1", endpoint=endpoint)
        yield service
