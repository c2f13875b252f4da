"""Secrets in every input and setting reach no log, metric, status, store, spool or Atlas."""

import json
import re
from pathlib import Path

import pytest
import yaml
from openlineage.client import OpenLineageClient
from openlineage.client.serde import Serde

from tests.fixtures import ftp
from tests.fixtures.programs import free_port
from tests.fixtures.s3 import SECRET_KEY
from tests.logs import write
from tests.proof import planted
from tests.proof.holdings import exported, in_atlas
from tests.proof.installation import Site
from tests.proof.planted import found_in, secret


class Searched(Site):
    """Keeps all that the product prints."""

    def __init__(self, rig):
        super().__init__(rig, 1)
        self.printed = []

    def say(self, *arguments, **environment):
        ended = self.run(*arguments, **environment)
        self.printed.append(ended.output)
        return ended

    def configure(self, **settings):
        write(self.folder / "atlas-bridge.yml", yaml.safe_dump({"store": str(self.store)} | settings, sort_keys=False))

    def leaks(self):
        """By place. Files are searched as bytes, so freed pages and SQLite's log count too."""
        places = {f"output {number}": text.encode() for number, text in enumerate(self.printed)}
        places |= {str(path): path.read_bytes() for path in self.disk.rglob("*") if path.is_file()}
        places["requests to Atlas"] = b"\n".join(self.atlas.sent)
        places["Atlas"] = "\n".join(in_atlas(self) if self.atlas.guids else ()).encode()
        real = [SECRET_KEY, ftp.PASSWORD]  # that the servers accept
        found = {name: found_in(data) | {one for one in real if one.encode() in data} for name, data in places.items()}
        return {name: sorted(secrets) for name, secrets in found.items() if secrets}


@pytest.fixture
def site(rig):
    with Searched(rig) as made:
        yield made


def test_the_search_finds_a_secret_in_each_place_and_spelling(site):
    site.configure(keep_literals=True)
    log = write(site.folder / "a.sql", f"insert into d.s.a (x) select x from d.s.b where note = '{secret('KEPT')}'")
    site.say("mine", log, "--dialect", "snowflake", "--connection", site.connection, "--atlas", site.atlas.url)
    site.printed.append("Authorization: Basic YW5uOnpxeDloZWFkZXI=")
    assert set(site.leaks()) == {str(site.store / "store.db"), "requests to Atlas", "Atlas", "output 1"}


@pytest.mark.parametrize("keep_literals", [False, True])
def test_secrets_in_inputs(site, keep_literals, own_logins):
    folder, spool, metrics = site.folder, site.disk / "spool", site.disk / "metrics.prom"
    connections, sources = {}, {}
    for name, dialect, text in planted.query_logs():
        connections[site.connection + dialect] = {"dialect": dialect, "database": "dw"}
        sources[name] = {"connection": site.connection + dialect, "location": write(folder / name, text)}
    for name, text in planted.transfer_logs():
        write(folder / "moves" / name, text)
    for key, text in planted.lake().items():
        site.bucket.put(key, text)
    transport = {"type": "atlas_bridge.openlineage.AtlasBridgeTransport", "spool": str(spool), "publish": False}
    OpenLineageClient(config={"transport": transport}).emit(planted.lineage_event("emitted"))
    events = write(folder / "events.jsonl", Serde.to_json(planted.lineage_event("filed")).replace("0001", "0002"))
    job = {"name": "job", "inputs": [f"ftp://ann:{secret('declared')}@example.com/a.csv"], "outputs": ["s3://out/d/"]}
    sources |= {
        "moves": {"type": "transfers", "location": str(folder / "moves")},
        "lake": {"type": "s3", "location": site.bucket.url("lake/")},
        "events": {"type": "openlineage", "location": events},
        "spool": {"type": "openlineage", "location": str(spool)},
        "declared": {"type": "declared", "location": write(folder / "lineage.json", json.dumps({"processes": [job]}))},
    }
    atlas = {"url": site.atlas.url, "namespace": site.connection}
    site.configure(keep_literals=keep_literals, atlas=atlas, connections=connections, sources=sources)

    with ftp.running_ftp(folder / "ftp") as server:
        server.put("out/users.csv", planted.lake()["lake/users/part-0.csv"].encode())
        copy = "transfer", server.url("out/users.csv"), site.bucket.url("landing/")
        assert site.say(*copy, FTP_USER=ftp.USER, FTP_PASSWORD=ftp.PASSWORD).status == 0
    form = ["--log-format", "json", "--json"] if keep_literals else []
    site.say("run", "--metrics-file", metrics, *form)
    for command in ("status", "status --json", "export", "report usage"):
        assert site.say(*command.split()).status < 2

    names = " ".join(name for process in exported(site)["processes"] for name in process["outputs"])
    for place in ("snowflake", "athena", "trino", "csv", "script", "redshift", "postgres", "mysql"):
        assert f"mart.{place}@" in names, f"{place} was not read"
    for place in ("emitted", "filed", "copied"):
        assert f"s3://out/{place}" in names, f"{place} was not read"
    assert "atlas_bridge_last_run_problems" in metrics.read_text()
    assert any("mart.redshift" in line for line in in_atlas(site))
    assert site.leaks() == {}


def test_secrets_in_settings(site, postgres):
    """Where a setting is used, its server refuses it or is down, since errors are what quote things."""
    nobody, script = f"127.0.0.1:{free_port()}", write(site.folder / "a.sql", "insert into d.s.a select x from d.s.b")
    keys = {f"AWS_{name}": secret(name.lower()) for name in ("SECRET_ACCESS_KEY", "SESSION_TOKEN")}
    site.environment |= keys | {"WEBHDFS_TOKEN": secret("hdfs"), "FTP_PASSWORD": secret("ftp"), "P": secret("variable")}
    dsns = {
        "refusing": postgres.url("postgres", f"nobody:{secret('dsn')}"),
        "down": f"host=127.0.0.1 port={nobody.partition(':')[2]} password=${{P}}",
        "malformed": f"postgresql://ann:{secret('malformed')}%zz@{nobody}/dw",
    }
    connections = {name: {"dialect": "redshift", "dsn": dsn, "tables_from": "database"} for name, dsn in dsns.items()}
    connections["wh"] = {"dialect": "snowflake", "stages": {"st": f"s3://key:{secret('stage')}@in/staged/"}}
    role = {"role_arn": "arn:aws:iam::111122223333:role/read", "external_id": secret("external")}
    locations = {
        "local": script,
        "staged": write(site.folder / "b.sql", "copy into d.s.a from @st"),
        "s3": site.bucket.url("logs/"),
        "hdfs": f"webhdfs://{nobody}/logs",
        "login": f"s3://key:{secret('location')}@logs/",
        "signed": f"http://{nobody}/logs?X-Amz-Signature={secret('signed')}",
    }
    sources = {name: {"connection": "wh", "location": location} for name, location in locations.items()}
    sources |= {name: {"connection": name, "type": "redshift"} for name in dsns}
    sources["role"] = sources["s3"] | {"aws": role}
    sources["endpoint"] = sources["s3"] | {"aws": {"endpoint": f"http://key:{secret('endpoint')}@{nobody}"}}
    settings = {"connections": connections, "sources": sources}
    site.configure(**settings, atlas={"url": site.atlas.url})
    site.environment |= {"ATLAS_USER": site.connection, "ATLAS_PASSWORD": secret("atlas")}
    told = site.say("run", "--log-format", "json", "--metrics-file", site.disk / "metrics.prom").output
    failed = {one["name"] for one in map(json.loads, told.splitlines()) if one.get("state") == "failed"}
    assert failed == {*sources, "publish"} - {"local", "staged"}
    for command in ("check", "status", "status --json"):
        site.say(*command.split())

    with ftp.running_ftp(site.folder / "ftp") as server:
        address = f"127.0.0.1:{server.port}"
        site.configure(**settings, servers={address: {"user": ftp.USER, "password": secret("server")}})
        for source in (server.url("a.csv"), f"ftp://ann:{secret('url')}@{address}/a.csv"):
            assert site.say("transfer", source, site.disk / "a.csv").status
    assert site.say("mine", f"s3://key:{secret('flag')}@logs/", "--connection", "wh").status == 2

    del site.environment["ATLAS_USER"], site.environment["ATLAS_PASSWORD"]
    token, key = write(site.folder / "token", secret("tokenfile")), write(site.folder / "key.pem", secret("pem"))
    for login in (
        {"token": secret("token")},
        {"token": secret("broken") + "\nline"},
        {"token_file": token},
        {"token_command": f"echo {secret('command')}"},
        {"token_command": f"sh -c 'echo {secret('stderr')} >&2; exit 1'"},
        {"user": "ann", "password": "${P}", "proxy": f"http://ann:{secret('proxy')}@{nobody}"},
        {"url": f"http://ann:{secret('address')}@{nobody}"},
        {"url": f"https://{nobody}", "client_cert": key, "client_key_password": secret("keypassword")},
        {"user": "ann", "password": [secret("type")]},
        {"user": "ann", "pasword": secret("typo")},
    ):
        site.configure(**settings, atlas={"url": site.atlas.url} | login)
        assert site.say("publish").status, login
    config = Path(site.folder, "atlas-bridge.yml")
    config.write_text(re.sub("pasword: ", 'password: "', config.read_text()))
    assert site.say("status").status == 2
    assert site.leaks() == {}
