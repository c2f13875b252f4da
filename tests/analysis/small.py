"""Small stores whose answers can be worked out on paper. `t` in a test is `dw.s.t@wh` in the store."""

import itertools
import json
from datetime import datetime, timedelta

from click.testing import CliRunner

from atlas_bridge import Bridge
from atlas_bridge.cli import main
from tests.logs import line, write

_IDS = itertools.count(1)


def ran(sql, when="03-01", user="etl", *, seconds=1, failed=False):
    """A line of a Snowflake log. `when` is a day of 2026, with an hour or at ten."""
    number = next(_IDS)
    start = datetime.fromisoformat(f"2026-{when}" if " " in when else f"2026-{when} 10:00")
    return line(
        sql,
        session=user or "none",
        QUERY_ID=f"q{number}",
        START_TIME=f"{start + timedelta(microseconds=number):%Y-%m-%dT%H:%M:%S.%f}Z",
        USER_NAME=user,
        TOTAL_ELAPSED_TIME=seconds * 1000,
        EXECUTION_STATUS="FAIL" if failed else "SUCCESS",
    )


def configured(folder, **settings):
    """The store in this folder, with these settings in place of any earlier ones."""
    connections = {"wh": {"dialect": "snowflake", "database": "dw", "schema": "s"}}
    path = write(folder / "atlas-bridge.yml", json.dumps({"connections": connections} | settings, indent=1))
    return Bridge(path, atlas=None if "atlas" in settings else False)


def built(folder, *log, datasets=(), processes=(), **settings):
    """Each of the log is a line or plain SQL. `datasets` and `processes` are declared afterwards."""
    bridge = configured(folder, **settings)
    if log:
        lines = (one if one.startswith("{") else ran(one) for one in log)
        assert bridge.mine(write(folder / "log.jsonl", *lines), connection="wh").exit_status() == 0
    if datasets or processes:
        graph = {"datasets": list(datasets), "processes": list(processes)}
        assert bridge.publish(write(folder / "lineage.json", json.dumps(graph))).exit_status() == 0
    return bridge


def full(name):
    return name if "://" in name or "@" in name or " " in name else f"dw.s.{name}@wh"


def flow(inputs, output, **more):
    return {"name": f"make {output}", "inputs": list(map(full, inputs.split(","))), "outputs": [full(output)]} | more


def brief(value):
    if isinstance(value, list):
        return list(map(brief, value))
    return value.replace("dw.s.", "").replace("@wh", "") if isinstance(value, str) else value


def rows(answer, table, *columns):
    found = [tuple(brief(row[column]) for column in columns) for row in answer["tables"][table]]
    return found if len(columns) > 1 else [row[0] for row in found]


def command(folder, *arguments, **more):
    return CliRunner().invoke(main, [*arguments, "-c", str(folder / "atlas-bridge.yml")], **more)
