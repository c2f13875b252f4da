import gzip
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from atlas_bridge import Bridge
from atlas_bridge.cli import main
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.s3 import listing
from atlas_bridge.sources.s3.bucket import Bucket as Reader
from tests.fixtures.s3 import Bucket
from tests.sources.s3.inventories import FORMATS, report, row, rows_of, saved
from tests.sources.s3.lake import catalogue, codes, delete, delta_metadata, fill, names, parquet

CSV = b"id,email\n1,secret@example.com\n"
ICEBERG = {
    "current-schema-id": 1,
    "schemas": [
        {"schema-id": 0, "fields": []},
        {"schema-id": 1, "fields": [{"id": 1, "name": "At", "type": "timestamp"}]},
    ],
    "default-spec-id": 0,
    "partition-specs": [{"spec-id": 0, "fields": [{"source-id": 1, "transform": "day", "name": "at_day"}]}],
}
LAKE = {
    "customer/2026-03-01/data1.csv": CSV,
    "customer/2026-03-02/data1.csv": CSV,
    "staff/country=NL/city=X/a.parquet": parquet(name=["secret"]),
    "staff/country=BE/city=Y/b.parquet": parquet(name=["secret"]),
    "staff/_SUCCESS": b"",
    "in/customers.csv": b"secret,4\nother,5\n",
    "in/orders.csv": CSV,
    "in/sales_2026-03-01.json.gz": gzip.compress(b'{"id": 1, "note": "secret"}\n'),
    "delta/_delta_log/00000000000000000010.checkpoint.parquet": parquet(
        metaData=[None, delta_metadata("id", "day", partitions=["day"])]
    ),
    "delta/_delta_log/00000000000000000011.json": b'{"add": {}}\n',
    "delta/xy/part-0.parquet": parquet(col_1f=[1]),
    "ice/metadata/v9.metadata.json": b"{}",
    "ice/metadata/v10.gz.metadata.json": gzip.compress(json.dumps(ICEBERG).encode()),
    "hudi/.hoodie/hoodie.properties": b"x",
    "hudi/asia/f.parquet": parquet(fare=[1.5]),
}
EXPECTED = {
    "customer/": ("csv", ["id", "email"], None, 2),
    "delta/": ("delta", ["id", "day"], ["day"], 3),
    "hudi/": ("hudi", ["fare"], None, 2),
    "ice/": ("iceberg", ["at"], ["at"], 2),
    "in/customers.csv": ("csv", [], None, 1),
    "in/orders.csv": ("csv", ["id", "email"], None, 1),
    "in/sales_*.json.gz": ("json", ["id", "note"], None, 1),
    "staff/": ("parquet", ["name", "country", "city"], ["country", "city"], 2),
}


def scan(bucket, prefix="", store="store", **options):
    return Bridge(store=store).scan(bucket.url(prefix), **options)


def statuses(result, bucket):
    return {
        line["name"].removeprefix(bucket.url()): line["status"] for line in result.to_dict()["sources"][0]["datasets"]
    }


def assert_inventories_agree(bucket):
    other = Bucket(bucket.endpoint)
    for format_ in FORMATS:
        fill(other, report(bucket.name, rows_of(bucket), format_, format_))
        scan(bucket, store=format_, inventory=other.url(f"inventory/{bucket.name}/{format_}"))
        assert catalogue(bucket, format_) == catalogue(bucket)


def test_listing_and_inventory_give_the_same_catalogue(bucket):
    fill(bucket, LAKE)
    assert codes(scan(bucket)) == ["no-header"]
    found = {
        name: (dataset["format"], names(dataset), dataset.get("partitions"), dataset["objects"])
        for name, dataset in catalogue(bucket).items()
    }
    assert found == EXPECTED
    assert catalogue(bucket)["customer/"]["bytes"] == 2 * len(CSV)
    assert not any(b"secret" in path.read_bytes() for path in Path("store").iterdir())
    assert_inventories_agree(bucket)


def test_odd_keys_keep_their_identity(moto_server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_server)
    bucket = Bucket(moto_server)
    keys = [
        "o/a b.csv",
        "o/a+b.csv",
        "o/a%20b.csv",
        "o/a%2Fb%3D.csv",
        "o//a b.csv",
        "o/é.csv",
        "o/e\u0301.csv",
        "x",
        "x/y",
    ]
    fill(bucket, dict.fromkeys(keys, CSV))
    assert codes(scan(bucket)) == []
    assert {name: names(found) for name, found in catalogue(bucket).items()} == {key: ["id", "email"] for key in keys}
    assert_inventories_agree(bucket)


def test_a_listing_that_is_split_has_each_key_once(bucket, monkeypatch):
    keys = [f"top/{a}{sep}{b}/{c}" for a in "abc" for sep in "/-" for b in "xy" for c in "123"] + ["top/b0", "z"]
    fill(bucket, dict.fromkeys(keys, b""))
    monkeypatch.setattr(listing, "PAGE", 2)
    reader, starts = Reader(bucket.name, AwsSettings()), set()
    page = reader.page
    monkeypatch.setattr(reader, "page", lambda prefix, **more: starts.add(prefix) or page(prefix, **more))
    assert sorted(item["Key"] for found in listing.listed(reader, [""]) for item in found) == sorted(keys)
    assert {"top/b/", "top/c/"} <= starts


def test_a_rescan_samples_only_what_changed_and_marks_what_is_gone(bucket):
    fill(bucket, {"a/part-0.csv": CSV, "b/part-0.csv": CSV, "c/part-0.csv": CSV})
    scan(bucket)
    bucket.put("a/part-1.csv", b"id,phone\n1,2\n")
    delete(bucket, "b/part-0.csv")
    result = scan(bucket)
    assert statuses(result, bucket) == {"a/": "changed", "b/": "gone", "c/": "unchanged"}
    assert result.to_dict()["sources"][0]["files_read"] == 1
    found = catalogue(bucket)
    assert (names(found["a/"]), list(found["a/"]["gone_columns"])) == (["id", "phone", "email"], ["email"])
    assert scan(bucket).to_dict()["sources"][0]["files_read"] == 0
    assert catalogue(bucket) == found

    fill(bucket, {"a/part-2.csv": CSV, "b/part-0.csv": CSV})
    scan(bucket)
    found = catalogue(bucket)
    assert (list(found["a/"]["gone_columns"]), found["b/"].get("gone")) == (["phone"], None)


def test_nothing_goes_that_was_not_sought(bucket, monkeypatch):
    fill(bucket, {"a/dt=1/0": CSV, "a/dt=2/0": b"other\tlayout\n1\t2\n", "b/0": CSV, "_raw/0": CSV})
    bucket.put("a/dt=3/0", CSV)
    scan(bucket, "_raw")
    scan(bucket)
    before = catalogue(bucket)
    assert [dataset.get("gone") for dataset in before.values()] == [None] * 3
    scan(bucket, "a/dt=2/")
    scan(bucket, exclude=["b/"])
    scan(bucket, inventory=saved(Path("narrow"), report(bucket.name, rows_of(bucket, "a/"))))
    assert codes(scan(bucket, inventory=saved(Path("empty"), report(bucket.name, [])))) == ["no-files"]
    delete(bucket, "b/0")
    assert scan(bucket, "b/").exit_status() == 1
    monkeypatch.setenv("AWS_PROFILE", "missing")
    with pytest.raises(BridgeError):
        scan(bucket)
    assert catalogue(bucket) == before


def test_an_inventory_marks_what_is_gone_within_its_keys(bucket):
    fill(bucket, {f"p/{name}/0": CSV for name in "abc"} | {"q/0": CSV})
    scan(bucket)
    delete(bucket, "p/b/0")
    result = scan(bucket, inventory=saved(Path.cwd(), report(bucket.name, rows_of(bucket, "p/"))))
    assert statuses(result, bucket) == {"p/a/": "unchanged", "p/b/": "gone", "p/c/": "unchanged"}


def test_an_unreadable_or_archived_sample_gives_way(bucket):
    fill(bucket, {"t/1": CSV, "t/2": b"PAR1\x15 cut", "t/4": b"no,good\n1,2\n"})
    rows = [*rows_of(bucket, "t/"), row("t/3"), row("cold/0", storage_class="DEEP_ARCHIVE")]
    rows = [row(one["key"], one["size"], storage_class=one["storage_class"]) for one in rows]
    rows[2]["storage_class"] = "GLACIER"
    result = scan(bucket, inventory=saved(Path.cwd(), report(bucket.name, rows)))
    assert sorted(codes(result)) == ["archived", "unreadable-sample"]
    assert names(catalogue(bucket)["t/"]) == ["id", "email"]


def test_an_inventory_in_the_scanned_bucket_is_no_dataset(bucket):
    objects = report(bucket.name, [row("t/0"), row(f"inventory/{bucket.name}/all/data/0")])
    fill(bucket, objects | {"t/0": b"x"})
    scan(bucket, inventory=bucket.url("inventory/"))
    assert list(catalogue(bucket)) == ["t/"]


@pytest.mark.parametrize("inventory", [False, True])
def test_a_pattern_of_the_scan_that_matches_nothing_is_reported(bucket, inventory):
    fill(bucket, {"in/orders.csv": CSV, "in/sub/a.csv": CSV})
    Path("atlas-bridge.yml").write_text("path_patterns: [elsewhere/]")
    options = {"inventory": saved(Path.cwd(), report(bucket.name, rows_of(bucket)))} if inventory else {}
    found = scan(bucket, patterns=["in/", "in/sub/", "In/*.csv", bucket.name], **options).to_dict()
    ((code, samples),) = [(group["code"], group["samples"]) for group in found["problems"]]
    assert (code, [one["message"].split("`")[1] for one in samples]) == ("unused-pattern", ["In/*.csv", bucket.name])


def test_the_dry_run_names_each_rule_and_stores_nothing(bucket):
    fill(bucket, LAKE)
    result = CliRunner().invoke(main, ["scan", bucket.url(), "--dry-run", "--pattern", "in/cust"])
    rules = {"customer/": "dated folders", "staff/": "partitions", "in/sales_*.json.gz": "family", "ice/": "iceberg"}
    for name, rule in (rules | {"in/customers.csv": "pattern", "in/orders.csv": "file"}).items():
        assert f"{bucket.url(name)} (rule: {rule}," in " ".join(result.output.split())
    assert not Path(".atlas-bridge").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--max-datasets", "1"], "more than 1 datasets"),
        (["--pattern", "("], "regular expression"),
        (["--inventory", "nowhere"], "no such file"),
    ],
)
def test_a_scan_that_cannot_run_says_why(bucket, arguments, message):
    fill(bucket, {"a/0": CSV, "b/0": CSV})
    result = CliRunner().invoke(main, ["scan", bucket.url(), *arguments])
    assert (result.exit_code, message in " ".join(result.output.split())) == (2, True)


@pytest.mark.parametrize("location", ["", "folder", "s3://", "s3:/b", "s3://key:secret@b/", "gs://b/"])
def test_only_s3_is_scanned(location):
    with pytest.raises(BridgeError, match="s3://bucket/prefix"):
        Bridge().scan(location)


def test_a_configured_source(bucket):
    fill(bucket, {"t/x/a.csv": CSV, "t/x/b.csv": CSV, "t/y.tmp": CSV})
    source = {"type": "s3", "location": bucket.url("t"), "exclude": "*.tmp"}
    Path("atlas-bridge.yml").write_text(
        json.dumps({"store": "store", "path_patterns": "/x/", "sources": {"s": source}})
    )
    assert all(check["ok"] for check in Bridge().check())
    assert Bridge().run().verdict == "Done."
    assert list(catalogue(bucket)) == ["t/x/"]


def test_a_rewrite_of_the_same_size_is_sampled_again(bucket):
    bridge = Bridge(store="store")
    for column in ("aa", "bb", "cc"):  # two of these fall within one second, on all but a slow machine
        bucket.put("t/part-0.csv", f"id,{column}\n1,2\n")
        bridge.scan(bucket.url())
        assert names(catalogue(bucket)["t/"])[:2] == ["id", column]


def test_a_filter_that_shows_part_of_a_dataset_takes_nothing_from_it(bucket):
    fill(bucket, {"t/dt=1/a.csv": "id\n1\n", "t/dt=2/a.csv": "id,added\n1,2\n"})
    Bridge(store="store").scan(bucket.url())
    before = catalogue(bucket)
    for filters in ({"include": ["t/dt=1/"]}, {"exclude": ["t/dt=2/"]}):
        Bridge(store="store").scan(bucket.url(), **filters)
        assert catalogue(bucket) == before


def test_a_full_scan_vouches_for_what_a_filtered_one_saw(bucket):
    fill(bucket, {"a/x.csv": "id\n1\n", "b/x.csv": "id\n1\n"})
    Bridge(store="store").scan(bucket.url(), include=["a/"])
    delete(bucket, "a/x.csv")
    Bridge(store="store").scan(bucket.url())
    assert catalogue(bucket)["a/x.csv"]["gone"]
