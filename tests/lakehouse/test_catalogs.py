"""The lakehouse in a bucket: with its own SQLite catalog, with Glue, and with Iceberg's REST server."""

import json
import os
import subprocess
from pathlib import Path

import boto3
import pyarrow.fs
import pytest
from botocore.client import BaseClient
from pyiceberg.catalog import load_catalog

from atlas_bridge.lakehouse.tables import TABLES
from tests.fixtures import spark_downloads as downloads
from tests.fixtures.programs import free_port, require, wait_for_port
from tests.fixtures.s3 import SECRET_KEY, Bucket
from tests.lakehouse.lakes import FORMATS, ICEBERG_ON_S3, configure, declare, export, files, objects, reached, state
from tests.operations.running import cli

TOKEN = "rest-t0ken-of-the-test"


def three_exports(bucket, clock):
    """The first has expired by the end. None is dated ahead, which a catalog would refuse."""
    clock.days = -20
    declare("b")
    export()
    before = objects(bucket)
    assert not export()["changed"]
    assert objects(bucket) == before
    for clock.days, name in ((-10, "c"), (0, "d")):
        declare(name)
        export()
    assert state() == "d"
    return before


def assert_only_needed_objects(bucket, opened, prefix=""):
    assert {bucket.url(key) for key in objects(bucket) if not key.endswith("/")} == reached(opened, prefix)


@pytest.mark.parametrize("form", FORMATS)
def test_a_bucket(bucket, clock, form):
    configure(location=bucket.url("meta/lake/"), format=form)
    first = three_exports(bucket, clock)
    assert all(key.startswith("meta/lake/") for key in objects(bucket))
    [assets] = [key for key in first if "/gold/assets/" in key and key.endswith(".parquet")]
    assert objects(bucket).get(assets) != first[assets]
    if form == "iceberg":
        assert state(as_of="1d") == "c"
        [file] = Path(".atlas-bridge").glob("lakehouse-*.db")
        s3 = {"s3.endpoint": bucket.endpoint, "s3.region": "us-east-1"}
        with load_catalog("lakehouse", uri=f"sqlite:///{file}", **s3) as opened:
            assert_only_needed_objects(bucket, opened)
    written = [bucket.client.get_object(Bucket=bucket.name, Key=key)["Body"].read() for key in objects(bucket)]
    assert not any(SECRET_KEY.encode() in body for body in written + [body for _, body in files(".").values()])


def test_a_bucket_that_cannot_be_used_is_explained(minio, monkeypatch):
    declare("b")
    command = "lakehouse", "export", "--endpoint", minio
    assert "no such bucket" in cli(*command, "s3://never-made/x", status=2).output
    url = Bucket(minio).url()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-s3cret")
    said = cli(*command, url, status=2).output
    assert "AWS_SECRET_ACCESS_KEY" in said
    assert "wrong-s3cret" not in said


def test_a_bucket_in_another_region_is_written_in_its_own(bucket, monkeypatch):
    call, connect, regions = BaseClient._make_api_call, pyarrow.fs.S3FileSystem, set()

    def as_amazon(*given):
        reply = call(*given)
        reply["ResponseMetadata"]["HTTPHeaders"]["x-amz-bucket-region"] = "eu-west-1"
        return reply

    monkeypatch.setattr(BaseClient, "_make_api_call", as_amazon)
    monkeypatch.setattr(pyarrow.fs, "S3FileSystem", lambda **given: regions.add(given["region"]) or connect(**given))
    configure(location=bucket.url("lake"))
    declare("b")
    export()
    assert (state(), regions) == ("b", {"eu-west-1"})


def test_glue(moto_server, monkeypatch, clock):
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_server)
    bucket = Bucket(moto_server)
    configure(catalog={"type": "glue"})
    declare("b")
    assert "Set `lakehouse.location`" in cli("lakehouse", "export", status=2).output
    configure(location=bucket.url("lake"), catalog={"type": "glue"}, namespace_prefix="atlas_")
    three_exports(bucket, clock)
    assert state(as_of="1d") == "c"
    glue = boto3.session.Session().client("glue", endpoint_url=moto_server)
    found = glue.get_table(DatabaseName="atlas_gold", Name="assets")["Table"]
    assert found["Parameters"]["table_type"] == "ICEBERG"
    columns = [column["Name"] for column in found["StorageDescriptor"]["Columns"]]
    assert columns == [field.name for field in TABLES["gold.assets"].fields]
    assert SECRET_KEY not in json.dumps(found, default=str)
    aws = {"glue.endpoint": moto_server, "s3.endpoint": moto_server, "client.region": "us-east-1"}
    assert_only_needed_objects(bucket, load_catalog("glue", type="glue", **aws), "atlas_")


@pytest.fixture
def rest(minio, tmp_path_factory):
    """A REST catalog's address, and the bucket that it chooses for tables."""
    downloads.large("Iceberg's REST server")
    jars = [
        *downloads.maven(
            "org.apache.iceberg:iceberg-core:1.12.0",
            "org.apache.iceberg:iceberg-aws:1.12.0",
            "org.eclipse.jetty.ee10:jetty-ee10-servlet:12.1.15",
        ),
        *downloads.maven("org.apache.iceberg:iceberg-core:1.12.0:tests", transitive=False),
        *downloads.maven(*ICEBERG_ON_S3, transitive=False),
    ]
    bucket, port, folder = Bucket(minio), free_port(), tmp_path_factory.mktemp("rest")
    java = [require("java"), "-XX:TieredStopAtLevel=1", "-Xmx512m", "-cp", os.pathsep.join(map(str, jars))]
    arguments = [str(port), TOKEN, folder / "catalog.db", minio, bucket.url("tables")]
    command = [*java, Path(__file__).with_name("Catalog.java"), *arguments]
    with subprocess.Popen(command, env=os.environ | {"AWS_REGION": "us-east-1"}) as server:
        try:
            wait_for_port(port, 120)
            yield f"http://127.0.0.1:{port}", bucket
        finally:
            server.kill()


def test_rest(rest, monkeypatch, clock):
    address, bucket = rest
    monkeypatch.setenv("AWS_ENDPOINT_URL", bucket.endpoint)
    configure(catalog={"type": "rest", "uri": address})
    declare("b")
    assert "PYICEBERG_CATALOG__LAKEHOUSE__TOKEN" in cli("lakehouse", "export", status=2).output
    monkeypatch.setenv("PYICEBERG_CATALOG__LAKEHOUSE__TOKEN", TOKEN)
    three_exports(bucket, clock)
    s3 = {"s3.endpoint": bucket.endpoint, "s3.region": "us-east-1"}
    assert_only_needed_objects(bucket, load_catalog("rest", uri=address, token=TOKEN, **s3))

    Path("atlas-bridge.yml").unlink()
    monkeypatch.setenv("PYICEBERG_CATALOG__COMPANY__URI", address)
    monkeypatch.setenv("PYICEBERG_CATALOG__COMPANY__TOKEN", TOKEN)
    assert state(catalog="company", as_of="1d") == "c"
    assert not any(TOKEN.encode() in body for _, body in files(".").values())
