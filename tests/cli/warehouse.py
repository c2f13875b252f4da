"""A warehouse with names of its own, whose logs are mined and published through the command line."""

import json
from datetime import date, timedelta

from click.testing import CliRunner

from atlas_bridge.cli import main, removing
from tests.atlas.shop import Shop, labels
from tests.logs import line, write


class Warehouse(Shop):
    def __init__(self, atlas, monkeypatch):
        self.atlas, self.name, self.day = atlas, atlas.unique("wh"), 0
        self._patch = monkeypatch
        monkeypatch.setenv("ATLAS_URL", atlas.url)
        self.log_in()

    def log_in(self, without=()):
        user, password = self.atlas.user, self.atlas.password
        if without:
            user, password = self.atlas.add_user("limited", without=without)
        self._patch.setenv("ATLAS_USER", user)
        self._patch.setenv("ATLAS_PASSWORD", password)

    def configure(self, text):
        write("atlas-bridge.yml", text)

    def cli(self, *arguments, status=0, answer=None):
        """With an answer, on a terminal."""
        self._patch.setattr(removing, "_can_ask", lambda: answer is not None)
        result = CliRunner().invoke(main, arguments, input=answer, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stdout if "--json" in arguments else result.output

    def json(self, *arguments, **more):
        return json.loads(self.cli(*arguments, "--json", **more))

    def mine(self, *statements, folder="logs"):
        """Each in a session of its own, on the next day."""
        self.day += 1
        day = date(2025, 1, 1) + timedelta(self.day)
        lines = [
            line(sql, f"{day}-{n}", SCHEMA_NAME="MART", START_TIME=f"{day}T10:{n:02}:00Z")
            for n, sql in enumerate(statements)
        ]
        if lines:
            write(f"{folder}/{day}", *lines)
        return self.cli("mine", folder, "--dialect", "snowflake", "--connection", self.name)

    def get(self, name):
        """Takes "table" or "table.column", as do the next three."""
        return self.atlas.entity(_type(name), self.t(name))

    def reference(self, name):
        return {"typeName": _type(name), "uniqueAttributes": {"qualifiedName": self.t(name)}}

    def arrows(self, name):
        found = self.atlas.arrows(_type(name), self.t(name))
        return {tuple(end.removeprefix("dw.mart.").partition("@")[0] for end in arrow) for arrow in found}

    def foreign_process(self, reads):
        output = self.put("DataSet", self.t("report"), {"name": "report"})
        self.put("Process", self.t("theirs"), {"name": "theirs"}, inputs=[self.reference(reads)], outputs=[output])

    def folder(self, url):
        return self.atlas.entity("aws_s3_v2_directory", f"{url}@primary")

    def columns_of(self, url):
        return labels(self.folder(url), "bridgeColumns")


def codes_of(report):
    return {group["code"] for group in report["problems"]}


def _type(name):
    return "rdbms_column" if "." in name else "rdbms_table"
