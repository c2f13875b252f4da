"""Small stores, and ways to look at what was exported from them."""

import time
from pathlib import Path

import yaml
from pyiceberg.catalog.sql import SqlCatalog

from atlas_bridge import Bridge
from atlas_bridge.lakehouse.tables import TABLES
from tests.logs import write
from tests.operations.running import cli

LAKE = Path(".atlas-bridge/lakehouse")
FORMATS = ["iceberg", "parquet"]
ICEBERG_ON_S3 = (
    "org.apache.iceberg:iceberg-aws-bundle:1.12.0",
    "org.xerial:sqlite-jdbc:3.50.3.0",
)  # and its SQLite catalog


class Clock:
    """Shifts the time of exports by `days`."""

    def __init__(self, monkeypatch):
        self.days = 0
        monkeypatch.setattr("atlas_bridge.model.clock.now", self.now)

    def now(self):
        return int((time.time() + self.days * 86_400) * 1000)


def configure(**lakehouse):
    sources = {"declared": {"type": "declared", "location": "lineage.yml"}}
    write("atlas-bridge.yml", yaml.safe_dump({"sources": sources, "lakehouse": lakehouse}))


def declare(*names, **descriptions):
    """The store then has these tables, each made from `a`, and no other."""
    if not Path("atlas-bridge.yml").exists():
        configure()
    datasets = [{"name": table(name), "description": text} for name, text in descriptions.items()]
    processes = [{"name": f"make {name}", "inputs": [table("a")], "outputs": [table(name)]} for name in names]
    write("lineage.yml", yaml.safe_dump({"version": 1, "datasets": datasets, "processes": processes}))
    cli("run")


def table(name):
    return f"dw.s.{name}@wh"


def export(*location, **options):
    done = Bridge().lakehouse_export(*location, **options)
    assert done["problems"] == []
    return done


def rows(sql, **options):
    return [tuple(row.values()) for row in Bridge().lakehouse_query(sql, **options)["rows"]]


def state(**options):
    """The tables that are made, as four of the exported tables have them. They must agree."""
    sql = """select
        (select list_sort(list(asset_name)) from gold.assets where asset_type = 'Table' and asset_name != 'a'),
        (select list_sort(list(output_name[6:-4])) from gold.lineage_edges),
        (select list_sort(list(asset_name)) from entity_metadata.entities
            where asset_type = 'Table' and asset_name != 'a'),
        (select list_sort(list(asset_name)) from (
            select asset_name from entity_history.entities where asset_type = 'Table' and asset_name != 'a'
            qualify rank() over (partition by guid order by export_id desc) = 1 and change_type != 'DELETED'))"""
    [(first, *others)] = rows(sql, **options)
    assert others == [first] * 3
    return "".join(first)


def history(**options):
    sql = (
        "select export_id, asset_name, change_type from entity_history.entities where asset_type = 'Table' order by all"
    )
    return rows(sql, **options)


def files(folder=LAKE):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.resolve(): (path.stat().st_mtime_ns, path.read_bytes()) for path in found}


def objects(bucket):
    pages = bucket.client.get_paginator("list_objects_v2").paginate(Bucket=bucket.name)
    return {one["Key"]: (one["ETag"], one["LastModified"]) for page in pages for one in page.get("Contents", ())}


def catalog():
    """The default lakehouse, as plain pyiceberg sees it."""
    return SqlCatalog("lakehouse", uri=f"sqlite:///{LAKE.resolve()}/catalog.db")


def reached(opened, prefix=""):
    """Every file that a reader of any snapshot may need."""
    found = set()
    for name in TABLES:
        one = opened.load_table(prefix + name)
        found |= {one.metadata_location, *(entry.metadata_file for entry in one.metadata.metadata_log)}
        for snapshot in one.snapshots():
            found.add(snapshot.manifest_list)
            for manifest in snapshot.manifests(one.io):
                found.add(manifest.manifest_path)
                found.update(entry.data_file.file_path for entry in manifest.fetch_manifest_entry(one.io))
    return found


def assert_no_file_is_missing_or_stray():
    with catalog() as opened:
        assert {f"file://{path}" for path in files() if path.name != "catalog.db"} == reached(opened)
