"""The reports on the whole catalogue: orphans, cycles, hubs, coverage, usage and jobs."""

import pytest

from atlas_bridge.analysis.reports import REPORTS
from tests.analysis.small import built, flow, full, ran, rows


def test_orphans_are_never_read_and_the_period_is_stated(tmp_path):
    made = ("ancient", "read", "once_read", "owned", "marked", "only_failed", "dropped", "src")
    bridge = built(
        tmp_path,
        *(ran(f"create table {name} (x int)", "01-01" if name == "ancient" else "03-01") for name in made),
        ran("select x from once_read", "03-02"),
        ran("drop table dropped", "03-02"),
        ran("create table unused as select x from src", "06-01"),
        ran("create table under as select x from src", "03-02"),
        ran("create view shown as select x from under", "03-03"),
        ran("create table fresh (x int)", "07-30"),
        ran("select x from only_failed", "07-31", failed=True),
        ran("select x from shown", "07-31"),
        ran("select count(*) from read", "07-31"),
        datasets=[
            {"name": full("owned"), "owner": "ann"},
            {"name": full("marked"), "tags": ["Deprecated"]},
            {"name": "db.x.t@other", "kind": "table"},
            {"name": "A board", "kind": "dashboard"},
        ],
    )
    answer = bridge.report("orphans")
    assert dict(rows(answer, "orphans", "dataset", "advice")) == {
        "ancient": "review for deletion: idle for 211 days",
        "once_read": "investigate: it has no owner",
        "only_failed": "investigate: it has no owner",
        "owned": "review with its owner",
        "marked": "safe to delete: it is marked as deprecated",
        "fresh": "keep: it is new or has just changed",
        "db.x.t@other": "investigate: no log shows who reads its system",
    }
    assert rows(answer, "dead_ends", "dataset") == ["unused"]
    assert "from 2026-05-03 to 2026-07-31" in answer["summary"]
    assert "once_read" not in rows(bridge.report("orphans", days=365), "orphans", "dataset")


def test_a_file_in_a_folder_that_is_read_is_no_orphan(tmp_path):
    files = [{"name": name} for name in ("s3://b/in/orders.csv", "s3://b/other/orders.csv")]
    bridge = built(tmp_path, "copy into t from 's3://b/in/'", datasets=files)
    assert rows(bridge.report("orphans"), "orphans", "dataset") == ["s3://b/other/orders.csv"]


def test_cycles_of_any_length_with_self_loops_apart(tmp_path):
    pairs = ("ab", "bc", "ca", "cx", "xx", "pq", "qr", "rs", "st", "tp", "du", "dv", "uw", "vw")
    answer = built(tmp_path, processes=[flow(*pair) for pair in pairs]).report("cycles")
    assert rows(answer, "cycles", "length", "rating", "path") == [
        (5, "long", "p -> q -> r -> s -> t -> p"),
        (3, "short", "a -> b -> c -> a"),
    ]
    assert rows(answer, "self_loops", "dataset", "processes") == [("x", ["make x"])]


def test_a_table_and_its_location_are_no_cycle(tmp_path):
    bridge = built(
        tmp_path,
        datasets=[{"name": full("t"), "location": "s3://b/t/"}],
        processes=[flow("a", "t"), flow("t", "b"), flow("c", "s3://b/t/"), flow("s3://b/t/", "d")],
    )
    assert {(full("t"), "s3://b/t/"), ("s3://b/t/", full("t"))} <= set(bridge.graph().edges)
    assert rows(bridge.report("cycles"), "cycles", "path") == []


def test_hubs_count_distinct_neighbours_and_rate_by_those_downstream(tmp_path):
    sizes = {"a": 20, "b": 19, "c": 10, "d": 9, "e": 5, "f": 4}
    processes = [flow(name, f"t{number}") for name, size in sizes.items() for number in range(size)]
    processes += [flow("f", "f"), flow("f", "t0", name="again")]
    found = rows(built(tmp_path, processes=processes).report("hubs"), "hubs", "dataset", "upstream", "total", "rating")
    assert found[:5] == [
        ("a", 0, 20, "critical"),
        ("b", 0, 19, "high"),
        ("c", 0, 10, "high"),
        ("d", 0, 9, "moderate"),
        ("t0", 6, 6, "low"),
    ]
    assert {("e", 0, 5, "moderate"), ("f", 0, 4, "low")} < set(found)


def test_coverage(tmp_path):
    bridge = built(
        tmp_path,
        "create table a (x int)",
        "create table b as select x from a",
        "create table lone (x int)",
        "create table other.s.lone (x int)",
        "create table gone (x int)",
        "drop table gone",
        datasets=[{"name": full("a"), "owner": "ann"}],
        processes=[flow("b", "s3://b/out/"), flow("b", "c")],
        domains={"first": ["a", "dw.s.lone"]},
    )
    answer, figures = bridge.report("coverage"), ("datasets", "with_lineage", "percent", "column_percent")
    assert rows(answer, "overall", *figures) == [(6, 4, 66.67, 33.33)]
    assert rows(answer, "coverage", "system", *figures) == [("s3", 1, 1, 100, 0), ("wh", 5, 3, 60, 40)]
    assert rows(answer, "gaps", "dataset", "lacks") == [
        ("lone", "lineage"),
        ("other.s.lone", "lineage"),
        ("c", "column lineage"),
        ("s3://b/out/", "column lineage"),
    ]
    for by, group in (("database", ("dw", 4, 75)), ("domain", ("first", 2, 50)), ("owner", ("ann", 1, 100))):
        assert group in rows(bridge.report("coverage", by=by), "coverage", by, "datasets", "percent")


@pytest.fixture(scope="module", params=[{}, {"history_days": 5}], ids=["in full", "rolled up"])
def used(request, tmp_path_factory):
    days = {
        "ann": ("01-01", "01-02", "02-02", "03-02", "03-03", "03-31"),
        "bob": ("01-01", "03-03"),
        "cy": ("02-02", "02-03"),
    }
    return built(
        tmp_path_factory.mktemp("used"),
        ran("create table t (a int, b int, c int, d int)", "01-01 01:00"),
        ran("create table starred (a int, b int)", "01-01 01:00"),
        *(ran("select a from t where b > 1", day, user) for user in days for day in days[user]),
        *(ran("select * from starred", f"03-{day}") for day in range(10, 13)),
        ran("select a from t where b > 1", "03-03 12:00", "ann"),
        ran("select c from t", "03-04", "eve", failed=True),
        service_users=["et?"],
        **request.param,
    )


def test_top_datasets_users_and_unused_columns(used):
    answer = used.report("usage")
    assert rows(answer, "datasets", "dataset", "reads", "by_services", "people") == [
        ("t", 11, 0, 3),
        ("starred", 3, 3, 0),
    ]
    assert rows(answer, "users", "user", "service", "runs", "active_days", "status") == [
        ("ann", False, 7, 6, "active"),
        ("bob", False, 2, 2, "active"),
        ("cy", False, 2, 2, "inactive"),
        ("etl", True, 5, 4, "active"),
    ]
    assert rows(answer, "unused_columns", "dataset", "column") == [("t", "c"), ("t", "d")]


def test_active_users_and_how_they_come_and_go(used):
    answer = used.report("usage")
    daily = dict(rows(answer, "daily", "day", "users"))
    assert (len(daily), sum(daily.values()), daily["2026-03-03"], daily["2026-03-04"]) == (90, 10, 2, 0)
    assert {week: users for week, users in rows(answer, "weekly", "week", "users") if users} == {
        "2025-12-29": 2,
        "2026-02-02": 2,
        "2026-03-02": 2,
        "2026-03-30": 1,
    }
    # Stickiness is days of use, over the month's days, over its users: 4/31/2, 3/28/2 and 3/31/2.
    assert rows(answer, "monthly", "month", "users", "change", "stickiness", "new", "returning", "churned") == [
        ("2026-03", 2, 0, 0.06, 0, 1, 1),
        ("2026-02", 2, 0, 0.05, 1, 1, 1),
        ("2026-01", 2, None, 0.05, 2, 0, None),
    ]
    assert rows(answer, "retention", "cohort", "month", "percent") == [
        ("2026-02", "2026-03", 0),
        ("2026-01", "2026-02", 50),
        ("2026-01", "2026-03", 100),
    ]
    assert rows(answer, "churned", "user", "last_seen") == [("cy", "2026-02-03")]
    assert rows(answer, "returning", "user", "days_away") == [("bob", 61), ("ann", 31)]


def test_a_window_that_starts_within_a_month_does_not_make_users_seem_lost(used):
    answer = used.report("usage", days=28)
    assert rows(answer, "datasets", "dataset", "reads") == [("starred", 3), ("t", 1)]
    assert rows(answer, "monthly", "month", "users", "change", "churned") == [("2026-03", 2, 0, 1)]


def test_jobs_have_rates_and_interpolated_percentiles(tmp_path):
    load = "insert into b (x) select x from a"
    bridge = built(
        tmp_path,
        ran(load, "01-01", seconds=999),
        *(ran(load, f"03-0{day}", seconds=10 * day) for day in (1, 2, 3, 4)),
        ran(load, "03-05", seconds=100, failed=True),
        ran("insert into c (x) select x from b", "03-05", seconds=7),
    )
    answer = bridge.report("jobs")
    figures = "outputs", "runs", "failed", "success_percent", "mean_s", "median_s", "p95_s", "max_s", "last_outcome"
    assert rows(answer, "processes", *figures) == [
        (["b"], 5, 1, 80, 40, 30, 88, 100, "failed"),  # the 95th lies 0.8 of the way from 40 to 100
        (["c"], 1, 0, 100, 7, 7, 7, 7, "succeeded"),
    ]
    assert rows(answer, "own_runs", "runs", "success_percent") == [(1, 100)]
    assert rows(bridge.report("jobs", days=90), "processes", "runs", "max_s")[0] == (6, 999)


@pytest.mark.parametrize("log", ["select 1", '{"QUERY_TEXT": "insert into b select * from a"}\n'])
def test_every_report_answers_with_next_to_nothing_in_the_store(tmp_path, log):
    bridge = built(tmp_path, log, datasets=[{"name": full("z")}])
    for kind, report in REPORTS.items():
        summary = bridge.report(kind, "z" if report.name == "required" else None)["summary"]
        assert summary.endswith("."), kind
        assert "None" not in summary, kind
