import pytest

from atlas_bridge import Bridge, BridgeError
from tests.logs import line, short, write


@pytest.fixture(scope="module")
def bridge(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lineage")
    statements = [
        "copy into orders from 's3://b/orders/dt=2026-03-01/'",
        "insert into sales (revenue) select sum(amount) from orders where paid",
        "insert into old.sales (revenue) select revenue from sales",
        "insert into orders (amount) select revenue from old.sales",
    ]
    made = Bridge(write(folder / "empty.yml"), atlas=False)
    made.mine(write(folder / "log", *map(line, statements)), dialect="snowflake", connection="wh")
    return made


def steps(edges):
    return [(short(edge["source"]["dataset"]), short(edge["target"]["dataset"]), edge["distance"]) for edge in edges]


def test_a_cycle_is_walked_once_nearest_first(bridge):
    found = bridge.lineage("s3a://b/orders/dt=2026-12-31/")
    assert steps(found["downstream"]) == [
        ("s3://b/orders/", "orders", 1),
        ("orders", "sales", 2),
        ("sales", "dw.old.sales", 3),
        ("dw.old.sales", "orders", 4),
    ]
    assert found["upstream"] == []


@pytest.mark.parametrize("name", ["S.SALES.Revenue", "dw.s.sales.revenue@wh", "dw.s.sales@wh.revenue"])
def test_a_column_is_followed_to_a_depth(bridge, name):
    (edge,) = bridge.lineage(name, depth=1)["upstream"]
    assert (edge["source"], edge["kind"]) == ({"dataset": "dw.s.orders@wh", "column": "amount"}, "aggregation")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("AMOUNT", "For a column, give its table too, as in:\n  dw.s.orders.amount@wh"),
        ("ordres", "Did you mean:\n  dw.s.orders@wh"),
        ("orders.amuont", "no column amuont. Did you mean:\n  dw.s.orders.amount@wh"),
        ("sales", "more of its name:\n  dw.old.sales@wh\n  dw.s.sales@wh"),
        ("zzz", "atlas-bridge export"),
    ],
)
def test_an_unknown_name_gets_a_suggestion(bridge, name, message):
    with pytest.raises(BridgeError, match=message):
        bridge.lineage(name)


@pytest.mark.parametrize("name", ['"a@b"."c@d"', '"a@b"."c@d"@wh'])
def test_an_at_sign_inside_quotes_names_no_connection(name):
    Bridge().mine(write("log", line('create view "a@b" as select "c@d" from t')), dialect="snowflake", connection="wh")
    found = Bridge().lineage(name)
    assert (found["dataset"], found["column"]) == ('dw.s."a@b"@wh', '"c@d"')
