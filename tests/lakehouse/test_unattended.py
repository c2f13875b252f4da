"""Scheduled exports, catalogs that misbehave, and secrets."""

import json
import os
from pathlib import Path

import pytest

from atlas_bridge import Bridge
from tests.atlas_double.loopback import LoopbackServer, Reply
from tests.lakehouse import lakes
from tests.lakehouse.lakes import declare, export, files, rows
from tests.logs import line, write
from tests.operations.running import LOG, Hanging, arrive, cli, configure, recorded, running, until

SECRET = "s3cret-0f-the-test"
VARIABLE = "PYICEBERG_CATALOG__LAKEHOUSE__"


class Quoting(LoopbackServer):
    """Answers with all that it was sent."""

    def __init__(self, status):
        self._status = status

    def answer(self, request):
        sent = f"{request.target} {request.headers.get('Authorization', '').split()[-1:]} {request.content}"
        body = {"error": {"message": sent, "type": "Refused", "code": self._status}}
        return Reply(self._status, json.dumps(body).encode())


def assert_kept_secret(output):
    assert SECRET not in output
    assert [path for path, (_, body) in files(".atlas-bridge").items() if SECRET.encode() in body] == []


def test_watch_exports_on_its_schedule_and_goes_on_after_a_failure():
    configure({"log": LOG | {"every": "1s"}}, lakehouse={"every": "1s", "location": "lake", "format": "parquet"})
    arrive("logs/1")
    write("lake", "in the way")

    def outputs():
        return Path("lake/_atlas-bridge.json").exists() and rows("select output_name from lineage_edges order by 1")

    with running("--watch") as watcher:
        watcher.wait_for("run_ended", name="lakehouse", state="failed")
        Path("lake").unlink()
        until(lambda: outputs() == [("dw.s.b@wh",)])
        arrive("logs/2", "c")
        until(lambda: outputs() == [("dw.s.b@wh",), ("dw.s.c@wh",)])
        assert watcher.stop() == 0
    assert any(run.figures.get("tables_written") for run in recorded("lakehouse"))
    assert rows("select distinct status_code from job_metrics where job_name = 'lakehouse'") == [(500,)]


def test_without_a_schedule_run_exports_nothing():
    declare("b")
    assert not lakes.LAKE.exists()


def test_credentials_in_logged_sql_reach_no_table():
    copy = f"copy into t from 's3://landing/in/' credentials=(aws_key_id='id' aws_secret_key='{SECRET}')"
    write("logs/1", line(copy), line(f"create view v as select md5(x || '{SECRET}') as y from t"))
    configure({"log": LOG})
    cli("run")
    done = export(format="parquet")
    everything = json.dumps([rows(f"from {name}") for name in done["tables"]]).lower()
    assert ("copy into t" in everything, "md5(" in everything) == (True, True)
    assert SECRET not in everything


@pytest.mark.parametrize(
    ("catalog", "variable"),
    [
        ({"token": SECRET}, "TOKEN"),
        ({"s3.secret-access-key": SECRET}, "S3__SECRET_ACCESS_KEY"),
        ({"uri": f"postgresql://me:{SECRET}@127.0.0.1/db"}, "URI"),
    ],
)
def test_a_secret_in_the_file_is_refused(catalog, variable):
    declare("b")
    lakes.configure(catalog=catalog)
    said = cli("lakehouse", "export", status=2).output
    assert VARIABLE + variable in said
    assert_kept_secret(said)


@pytest.mark.filterwarnings("ignore:.*OAuth2 server URI")
@pytest.mark.parametrize(
    ("status", "name", "value", "said"),
    [
        (401, "TOKEN", SECRET, "refused the login"),
        (403, "HEADER__AUTHORIZATION", f"Bearer {SECRET}", "refused the login"),
        (400, "CREDENTIAL", f"me:{SECRET}", "catalog"),
        (500, "TOKEN", SECRET, "cannot be used"),
        (200, "TOKEN", SECRET, "does not answer like an Iceberg catalog"),
        (200, "TOKEN", f"{SECRET}\nmore", "cannot be used"),
        (404, "URI", f"{{url}}/?token={SECRET}", "cannot be used"),
    ],
)
def test_a_catalogs_errors_show_no_secret(status, name, value, said, monkeypatch):
    declare("b")
    with Quoting(status) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        lakes.configure(catalog={"type": "rest", "uri": server.url})
        monkeypatch.setenv(VARIABLE + name, value.format(url=server.url))
        output = cli("lakehouse", "export", status=2).output + cli("lakehouse", "query", "select 1", status=2).output
    assert said in output
    assert_kept_secret(output + json.dumps(Bridge().status()))


def test_a_mistake_in_pyicebergs_file_is_not_quoted():
    declare("b")
    write(Path(os.environ["PYICEBERG_HOME"], ".pyiceberg.yaml"), f"catalog:\n  other: {{token: {SECRET}}}\n")
    said = cli("lakehouse", "export", status=2).output
    assert "Line 2 of .pyiceberg.yaml" in said
    assert_kept_secret(said)


def test_a_catalog_that_hangs_fails_the_export(monkeypatch):
    monkeypatch.setattr("atlas_bridge.lakehouse.opening._REST_SECONDS", 0.2)
    declare("b")
    with Hanging() as server:
        lakes.configure(catalog={"uri": server.url})
        assert "does not answer (ReadTimeout)" in cli("lakehouse", "export", status=2).output
