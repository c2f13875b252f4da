import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_bridge.model.paths import Location, PathForm, covers, fold, holds_secret

FILE, FOLDER, PREFIX = PathForm


@pytest.mark.parametrize(
    ("found", "form", "dataset"),
    [
        ("orders/dt=2026-03-01/any.csv", FILE, "orders/"),
        ("orders/dt=2026-03-01/country=nl/", FOLDER, "orders/"),
        ("orders/dt=2026-03-01", PREFIX, "orders/"),
        ("crm/2026/03/01/part-0.gz", FILE, "crm/"),
        ("crm/2026-03-01/data1.csv", FILE, "crm/"),
        ("crm/part-00000-0b1c2d3e-1111-2222-3333-444455556666-c000.snappy.parquet", FILE, "crm/"),
        ("exports/2026-03-01/orders/part-0.csv", FILE, "exports/*/orders/"),
        ("exports/2026-03-01/orders.csv", FILE, "exports/*/orders.csv"),
        ("env=prod/orders/", FOLDER, "env=prod/orders/"),
        ("in/sales_2026-03-01.csv", FILE, "in/sales_*.csv"),
        ("in/sales_20260301T101500Z.csv", FILE, "in/sales_*.csv"),
        ("tax/form_1099.csv", FILE, "tax/form_1099.csv"),
        ("tax/2024/summary.csv", FILE, "tax/2024/summary.csv"),
        ("in/orders_*.csv", FILE, "in/orders_*.csv"),
        ("out/orders_", PREFIX, "out/orders_*"),
        ("out/orders_0003_part_00", FILE, "out/orders_*"),
        ("crm/000000_0_copy_1", FILE, "crm/"),
        ("crm/run-1772413200000-part-block-0-r-00000-snappy.parquet", FILE, "crm/"),
        ("crm/__NULL__/data_0_0_0.csv.gz", FILE, "crm/"),
        ("photos/cat.JPG", FILE, "photos/"),
        ("logo.png", FILE, "logo.png"),
        ("a//b.csv", FILE, "a//b.csv"),
        ("/a/part-0", FILE, "/a/"),
        ("orders", FOLDER, "orders/"),
        ("", FOLDER, ""),
    ],
)
def test_a_path_folds_to_its_dataset(found, form, dataset):
    assert fold(Location(f"s3://b/{found}", form)) == f"s3://b/{dataset}"


@pytest.mark.parametrize("root", ["s3://b", "s3a://b", "S3N://b", "s3://key:secret@b"])
def test_one_store_has_one_spelling_without_a_login(root):
    assert fold(Location(f"{root}/orders/", FOLDER)) == "s3://b/orders/"


@pytest.mark.parametrize("root", ["s3a://b", "hdfs://b", "file://"])
def test_file_systems_take_two_slashes_for_one(root):
    assert fold(Location(f"{root}//a//b.csv", FILE)) == fold(Location(f"{root}/a/b.csv", FILE))


def test_the_users_patterns_come_first():
    location = Location("s3://b/tenants/acme/2026-03-01/orders.csv", FILE)
    assert fold(location, [re.compile("tenants/[^/]+")]) == "s3://b/tenants/acme/"


@pytest.mark.parametrize(
    ("read", "written", "expected"),
    [
        ("in/", "in/a.csv", True),
        ("in/orders_*", "in/orders_*.csv", True),
        ("in/*.csv", "in/a.csv", True),
        ("", "a.csv", False),
        ("in/", "in/deeper/a.csv", False),
        ("in/a.csv", "in/", False),
        ("in/a.csv", "in/b.csv", False),
    ],
)
def test_what_reading_one_dataset_covers(read, written, expected):
    assert covers(f"s3://b/{read}", f"s3://b/{written}") is expected


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.sampled_from(
        ["x/dt={:%Y-%m-%d}/f.csv", "x/{:%Y/%m/%d}/part-1.gz", "x/{:%Y%m%d}/y/z.csv", "x/s_{:%Y-%m-%d}.csv"]
    ),
    st.lists(st.dates().filter(lambda day: day.year > 1000), min_size=2, max_size=2),
)
def test_a_daily_job_has_one_dataset(layout, days):
    days = [day.replace(year=2000 + day.year // 4 % 10 * 4 + day.year % 4) for day in days]
    first, second = (fold(Location("s3://b/" + layout.format(day), FILE)) for day in days)
    assert first == second


@pytest.mark.parametrize(
    ("url", "holds"),
    [
        pytest.param(f"s3://key:a/{'b' * 20_000}@lake/x", True, id="a long password with a slash"),
        pytest.param("://" * 20_000, False, id="no login"),
        ("ftp://example.com:21/a@b", False),
        ("https://example.com/a?b=1&X-Amz-Signature=c", True),
    ],
)
def test_holds_secret(url, holds):
    assert holds_secret(url) is holds
