"""The reports on one dataset: impact, root cause and profile."""

import pytest

from atlas_bridge import BridgeError
from atlas_bridge.store import Store
from atlas_bridge.viewer import outline
from tests.analysis.small import brief, built, flow, full, ran, rows


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return built(
        tmp_path_factory.mktemp("shop"),
        ran("create table orders (id int, buyer int, amount int, paid boolean, note text)", "01-01", "dba"),
        ran("create table buyers (id int, city text)", "01-01"),
        ran("create table sales (city text, revenue int)", "01-01"),
        ran("select revenue from sales", "01-02", "old"),
        *(
            ran(
                "insert into sales select city, sum(amount) from orders o join buyers b on o.buyer = b.id "
                "where paid group by city",
                day,
            )
            for day in ("03-01", "03-02")
        ),
        ran("create view best as select city, revenue * 2 as twice from sales", "03-02 11:00"),
        ran("select revenue from sales", "03-03", "ann"),
        ran("select revenue from sales", "03-04", "ann"),
        ran("select city from sales", "03-05", "bob"),
        ran("select revenue from sales", "03-06", "eve", failed=True),
        ran("select x from outside", "03-06", "bob"),
        datasets=[
            {"name": "Sales board", "kind": "dashboard", "owner": "dana"},
            {"name": "Old board", "kind": "dashboard"},
            {"name": full("best"), "owner": "cy"},
        ],
        processes=[
            flow("best", "Sales board", columns=[{"source": "twice", "target": "total"}]),
            flow("Sales board", "s3://b/out/", columns=[{"source": "total", "target": "total"}]),
            flow("sales", "Old board"),
        ],
        service_users=["etl"],
    )


def test_the_impact_of_a_dataset(shop):
    answer = shop.report("impact", "orders")
    assert rows(answer, "affected", "dataset", "distance", "priority", "via", "owner") == [
        ("sales", 1, "high", "orders", None),
        ("Old board", 2, "medium", "sales", None),
        ("best", 2, "medium", "sales", "cy"),
        ("Sales board", 3, "low", "best", "dana"),
        ("s3://b/out/", 4, "low", "Sales board", None),
    ]
    assert rows(answer, "dashboards", "dashboard", "distance", "owner") == [
        ("Old board", 2, None),
        ("Sales board", 3, "dana"),
    ]
    assert rows(answer, "readers", "user", "service", "last_read") == [
        ("bob", False, "2026-03-05T10:00:00Z"),
        ("ann", False, "2026-03-04T10:00:00Z"),
        ("etl", True, "2026-03-02T11:00:00Z"),
    ]


def test_days_and_depth_bound_the_impact(shop):
    assert rows(shop.report("impact", "orders", days=2), "readers", "user") == ["bob"]
    assert "old" in rows(shop.report("impact", "orders", days=90), "readers", "user")
    assert rows(shop.report("impact", "orders", depth=1), "affected", "dataset") == ["sales"]


def test_a_column_reaches_its_own_columns_and_their_readers(shop):
    answer = shop.report("impact", "orders.amount")
    assert rows(answer, "affected", "dataset", "column", "how", "via") == [
        ("sales", "revenue", "aggregation", "orders.amount"),
        ("Old board", None, "untraced", "sales.revenue"),
        ("best", "twice", "transformation", "sales.revenue"),
        ("Sales board", "total", "transformation", "best.twice"),
        ("s3://b/out/", "total", "transformation", "Sales board#total"),
    ]
    assert rows(answer, "readers", "user") == ["ann", "etl"]


def test_the_name_that_is_shown_of_a_column_finds_it(shop):
    for row in shop.report("impact", "orders.amount")["tables"]["affected"]:
        nearest = rows(shop.report("impact", row["via"], depth=1), "affected", "dataset", "column")
        assert (brief(row["dataset"]), row["column"]) in nearest


@pytest.mark.parametrize(("column", "how"), [("paid", "filter"), ("buyer", "join")])
def test_a_filter_or_a_join_reaches_all_the_rows(shop, column, how):
    found = rows(shop.report("impact", f"orders.{column}"), "affected", "dataset", "column", "how")
    assert found == [("sales", None, how)] + [
        (name, None, "rows") for name in ("Old board", "best", "Sales board", "s3://b/out/")
    ]


def test_an_unused_column_reaches_nothing(shop):
    assert rows(shop.report("impact", "orders.note"), "affected", "dataset") == []


def test_a_table_that_is_only_read_has_readers(shop):
    assert rows(shop.report("impact", "outside.x"), "readers", "user") == ["bob"]


def test_a_profile(shop):
    answer = shop.report("profile", "sales")
    facts = "likely_owner", "because", "made_from", "feeds", "writes", "reads", "last_written"
    assert rows(answer, "dataset", *facts) == [
        ("ann", "reads it most", ["buyers", "orders"], ["Old board", "best"], 2, 5, "2026-03-02T10:00:00Z")
    ]
    assert rows(answer, "writers", "user", "runs") == [("etl", 2)]
    assert rows(answer, "readers", "user", "runs") == [("ann", 2), ("bob", 1), ("etl", 1), ("old", 1)]
    assert rows(answer, "columns", "column", "reads", "users") == [("city", 2, 2), ("revenue", 4, 3)]
    assert [text[:17].lower() for text in rows(answer, "writing", "statement")] == ["insert into sales"]
    assert rows(answer, "reading", "runs", "users")[0] == (3, ["ann", "old"])


@pytest.mark.parametrize(("name", "owner"), [("orders", ("dba", "created it")), ("best", ("cy", "named as its owner"))])
def test_the_likely_owner(shop, name, owner):
    assert rows(shop.report("profile", name), "dataset", "likely_owner", "because") == [owner]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("impcat", "sales"), {}, "impact"),
        (("impact",), {}, "needs a name"),
        (("impact", "salse"), {}, "Did you mean:\n  dw.s.sales@wh"),
        (("impact", "sales.revenu"), {}, "has no column revenu"),
        (("hubs", "sales"), {}, "takes no name"),
        (("hubs",), {"days": 3}, "takes no --days"),
        (("impact", "sales"), {"depth": 0}, "from 1 to"),
        (("coverage",), {"by": "colour"}, "Choose one of"),
    ],
)
def test_a_wrong_question_is_refused_with_the_fix(shop, arguments, options, message):
    with pytest.raises(BridgeError, match=message):
        shop.report(*arguments, **options)


LOAD = "insert into mid select x, y from src"


def pipeline(folder, *more, loaded=9, seconds=1):
    """src -> mid -> top <- side. `top` is made daily until the 9th, and `mid` until the day given."""
    tables = [ran(f"create table {name} (x int, y int)", "01-01") for name in ("src", "mid", "side", "top")]
    loads = [ran(LOAD, f"03-0{day} 09:00", seconds=seconds if day == 9 else 1) for day in range(1, loaded + 1)]
    tops = [ran("insert into top select mid.x, side.y from mid, side", f"03-0{day}") for day in range(1, 10)]
    return built(folder, *tables, *loads, *tops, *more)


def test_without_evidence_nobody_is_blamed(tmp_path):
    answer = pipeline(tmp_path).report("root-cause", "top")
    assert rows(answer, "suspects", "dataset", "distance", "score") == [
        ("top", 0, 0),
        ("mid", 1, 0),
        ("side", 1, 0),
        ("src", 2, 0),
    ]
    assert "nothing wrong" in answer["summary"]


@pytest.mark.parametrize(
    ("more", "options", "suspect", "words"),
    [
        ([ran(LOAD, "03-09 09:30", failed=True)], {}, "mid", "has not succeeded since"),
        ([ran(LOAD, "03-08 08:00", failed=True)], {}, "mid", "but has succeeded since"),
        ([], {"loaded": 6}, "mid", "late: no run for 3 days"),
        ([], {"seconds": 600}, "mid", "last took 10 minutes"),
        ([ran("truncate table mid", "03-09 09:30")], {}, "mid", "emptied it"),
        ([ran("alter table src drop column y", "03-09 09:30")], {}, "src", "y removed"),
        ([ran("alter table side add column z int", "03-08")], {}, "side", "z added"),
        ([ran("drop table src", "03-09 11:00")], {}, "src", "dropped at 2026-03-09T11:00:00Z"),
        ([ran("insert into mid select x, nope from src", "03-09 09:30", failed=True)], {}, "mid", "a new statement"),
    ],
)
def test_each_kind_of_evidence_finds_its_dataset(tmp_path, more, options, suspect, words):
    answer = pipeline(tmp_path, *more, **options).report("root-cause", "top")
    ((name, evidence),) = [row for row in rows(answer, "suspects", "dataset", "evidence") if row[1]]
    assert name == suspect == rows(answer, "suspects", "dataset")[0]
    assert words in evidence


def test_graver_evidence_ranks_first_and_old_evidence_not_at_all(tmp_path):
    bridge = pipeline(
        tmp_path,
        ran("alter table src drop column y", "02-01"),
        ran("alter table side add column z int", "03-08"),
        ran(LOAD, "03-09 09:30", failed=True),
    )
    assert rows(bridge.report("root-cause", "top"), "suspects", "dataset") == ["mid", "side", "top", "src"]
    assert rows(bridge.report("root-cause", "top", days=60), "suspects", "dataset") == ["mid", "src", "side", "top"]


def test_a_column_has_only_its_own_suspects(tmp_path):
    answer = pipeline(tmp_path).report("root-cause", "top.x")
    assert rows(answer, "suspects", "dataset", "columns") == [("top", ["x"]), ("mid", ["x"]), ("src", ["x"])]


def test_a_count_of_rows_has_its_table_among_the_suspects(tmp_path):
    bridge = built(tmp_path, "create table t as select max(x) as most, count(*) as n from src")
    assert rows(bridge.report("root-cause", "t.n"), "suspects", "dataset") == ["t", "src"]


def test_a_dropped_table_is_marked_in_the_report_and_in_the_viewer(tmp_path):
    bridge = built(tmp_path, "create table old as select x from a", ran("drop table old", "03-09", "bo"))
    assert rows(bridge.report("impact", "a"), "affected", "dataset", "priority") == [("old", "dropped")]
    with Store.open(tmp_path / ".atlas-bridge", "read") as store:
        cards = outline.datasets(store.catalogue, ["dw.s.a@wh", "dw.s.old@wh"])
    assert [card["place"] for card in cards] == ["dw.s · wh", "dropped · dw.s · wh"]
