"""Inputs of every kind with secrets in them. Each secret has its place in its name, and is found in any spelling."""

import base64
import csv
import io
import json
import re
from urllib.parse import quote

from openlineage.client.facet_v2 import environment_variables_run, error_message_run

from tests.sources.openlineage.events import dataset, event

_MARK = "zqx9"
_SECRET = re.compile(rf"{_MARK}\w*".encode(), re.IGNORECASE)
_BASE64 = re.compile(rb"[A-Za-z0-9+/]{16,}")


def secret(place):
    return f"{_MARK}{place}"


def found_in(data):
    """The secrets in these bytes: as they are, in another case, or in base64."""
    decoded = (base64.b64decode(run[: len(run) // 4 * 4]) for run in set(_BASE64.findall(data)))
    return {match.decode().lower() for text in (data, *decoded) for match in _SECRET.findall(text)}


def statements(place):
    """Credentials in statements that have lineage, have none, do not parse, are cut off, or wait in a session."""
    s = secret(place)
    return [
        f"copy raw.{place} from 's3://in/{place}/' credentials 'aws_access_key_id={s}a;aws_secret_access_key={s}b'",
        f"copy into raw.{place} from 's3://in/{place}/' credentials = (aws_key_id = '{s}c' aws_secret_key = '{s}d')",
        f"unload ('select id from raw.{place}') to 's3://key:{s}e@out/{place}/?X-Amz-Signature={s}f' iam_role default",
        f"create user ann password '{s}g'",
        f"alter user ann identified by {s}h",
        f"insert into mart.{place} (id, api_key) select id, '{s}i' from raw.{place} /* password={s}j */",
        f"insert into mart.{place} (id) select id from raw.{place} where dsn = 'postgresql://ann:{s}k@db/dw'",
        f"frobnicate the ((( table with password '{s}l'",
        f"create temporary table held as select id from raw.{place} where token = '{s}m'",
        f"prepare later as insert into mart.{place} (id) select id from raw.{place} where password = '{s}n'",
        f"set db_password = '{s}o'",
        "begin",
        f"insert into mart.held_{place} (id) select id from held where secret_key = '{s}p'",
        f"insert into mart.{place} (id) select id from raw.{place} where password = '{s}q",
    ]


def query_logs():
    """(file name, dialect, text)"""
    time = "2025-03-01T10:00:{:02}Z".format
    rows = {
        "snowflake": lambda n, sql: {"QUERY_TEXT": sql, "QUERY_ID": n, "SESSION_ID": 1, "START_TIME": time(n)},
        "athena": lambda n, sql: {
            "QueryExecutionId": str(n),
            "Query": sql,
            "Status": {"State": "SUCCEEDED", "SubmissionDateTime": time(n), "StateChangeReason": secret("reason")},
        },
        "trino": lambda n, sql: {
            "metadata": {"queryId": str(n), "query": sql, "queryState": "FINISHED"},
            "context": {"user": "ann", "sessionProperties": {"token": secret("property")}},
            "createTime": time(n),
        },
    }
    for name, row in rows.items():
        lines = [json.dumps(row(n, sql) | {"client": secret("key")}) for n, sql in enumerate(statements(name))]
        broken = [lines[3][:-20], f"password={secret('stray')}", json.dumps({"password": secret("nosql")})]
        yield f"{name}.jsonl", name, "\n".join([*lines, *broken]) + "\n"
    table = io.StringIO()
    csv.writer(table).writerows([("QUERY_TEXT", "START_TIME"), *((sql, secret("time")) for sql in statements("csv"))])
    yield "history.csv", "snowflake", table.getvalue()
    yield "script.sql", "postgres", ";\n".join(statements("script"))
    for name, form in {
        "redshift": "'2025-03-01T10:00:{:02}Z UTC [ db=dw user=ann pid=1 userid=100 xid=1 ]' LOG: {}\n",
        "postgres": "2025-03-01 10:00:{:02}.000 UTC [1] ann@dw LOG:  statement: {}\n",
        "mysql": "2025-03-01T10:00:{:02}.000000Z\t    1 Query\t{}\n",
    }.items():
        yield f"{name}.log", name, "".join(form.format(*one) for one in enumerate(statements(name)))
    yield "unknown.txt", "snowflake", f"password: {secret('unknown')}\n"


def lineage_event(place):
    s = secret(place)
    source = dataset(f"dw.raw.{place}", f"jdbc:postgresql://ann:{s}a@db.example.com:5432?password={s}b")
    query = dataset(f"(select * from t where password = '{s}c') q")
    target = dataset(f"s3://key:{s}d@out/{place}/?X-Amz-Signature={s}e", "s3://out")
    sql = f"insert into t select id from dblink('password={s}f', 'select 1')"
    made = event("COMPLETE", [source, query], [target], job=f"load https://ann:{s}g@example.com/{place}", sql=sql)
    variable = environment_variables_run.EnvironmentVariable("PGPASSWORD", f"{s}h")
    made.run.facets["environmentVariables"] = environment_variables_run.EnvironmentVariablesRunFacet([variable])
    made.run.facets["errorMessage"] = error_message_run.ErrorMessageRunFacet(f"wrong password {s}i", "python")
    return made


def transfer_logs():
    copy = {"bucketName": "out", "key": "copied/a.csv", "x-amz-copy-source": "in/copied/a.csv"}
    record = {"eventSource": "s3.amazonaws.com", "eventName": "CopyObject", "eventTime": "2025-03-01T10:00:00Z"}
    record |= {"requestID": "r1", "userIdentity": {"accessKeyId": secret("trailkey"), "userName": "ann"}}
    record |= {"requestParameters": copy | {"x-amz-server-side-encryption-customer-key": secret("sse")}}
    yield "trail.json", json.dumps({"Records": [record]})
    uri = quote(f"/b.csv?X-Amz-Signature={secret('signature')}", "/?=")
    asked = f'r2 REST.COPY.OBJECT b.csv "PUT {uri} HTTP/1.1" 200 - - 42 61 - "-" "-"'
    yield "access.log", f"owner out [01/Mar/2025:12:00:00 +0000] 10.0.0.1 arn:role {asked}\n"
    # An anonymous login's password stands in the place of the user.
    yield "xferlog", f"Sat Mar  1 12:00:00 2025 1 10.0.0.1 9 /srv/ftp/a.csv b _ i a {secret('anonymous')} ftp 0 * c\n"


def lake():
    return {
        "lake/users/part-0.csv": f"id,password\n1,{secret('cell')}\n2,{secret('cell')}\n",
        "lake/headless/part-0.csv": f"ann,{secret('first')}\nbob,{secret('second')}\n",
        "lake/tokens/part-0.jsonl": json.dumps({"id": 1, "token": secret("value")}) + "\n",
        "lake/damaged/part-0.parquet": f"PAR1\0{secret('bytes')}",
    }
