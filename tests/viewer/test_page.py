"""The page in Chromium, on the demo's project."""

import json
from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from atlas_bridge import Bridge
from tests.viewer import shapes

SALES, ORDERS = "shop.mart.daily_sales@demo-warehouse", "shop.raw.orders@demo-warehouse"
CUSTOMERS, PRODUCTS = "shop.raw.customers@demo-warehouse", "shop.raw.products@demo-warehouse"
EXPORT = "s3://demo-exports/sales/"
REVENUE = {
    *("orders/.amount", "orders.amount", "daily_sales.revenue", "sales/.revenue", "sales.revenue"),
    *("monthly_revenue.revenue", "Demo revenue overview.revenue"),
}


@pytest.fixture(params=["served", "saved"])
def either(request, demo, serve, save):
    return serve(demo) if request.param == "served" else save("-c", demo)


def test_a_small_store_is_drawn_whole_from_left_to_right(tab, demo, either):
    tab.open(either)
    graph, boxes = Bridge(demo).export(), tab.boxes()
    assert tab.datasets() == {dataset["name"] for dataset in graph["datasets"]}
    pairs = [(a, b) for process in graph["processes"] for a in process["inputs"] for b in process["outputs"] if a != b]
    backwards = [(a, b) for a, b in pairs if boxes[a]["right"] >= boxes[b]["left"]]
    assert backwards == [("shop.mart.targets@demo-warehouse", "shop.mart.forecast@demo-warehouse")]  # the one cycle
    assert tab.overlaps() == tab.off_screen() == []
    assert [url for url in tab.requests if not url.startswith(either)] == []


def test_kinds_differ_in_symbol_and_colour(tab, demo, serve):
    tab.open(serve(demo))
    for shape, kinds in (
        ("dataset", ("table", "view", "directory", "file", "dashboard")),
        ("process", ("query", "spark", "movement", "declared", "link")),
    ):
        for quality in ("d", "stroke"):
            assert len({tab.style(f".node.{shape}.kind-{kind} .glyph", quality) for kind in kinds}) == len(kinds)


def test_search_opens_a_neighbourhood_that_expands_and_collapses(tab, either):
    tab.open(either, dataset=CUSTOMERS, up=1, down=1)
    tab.search("daily sales")
    near = {SALES, ORDERS, PRODUCTS, EXPORT}
    assert tab.datasets() == near
    tab.click(tab.node(ORDERS).locator(".handle.up"))
    tab.click(tab.node(EXPORT).locator(".handle.down"))
    assert tab.datasets() == near | {"s3://demo-landing/orders/", "finance.sales@demo-lake"}
    tab.node(SALES).locator(".title").hover()
    tab.click(tab.node(SALES).locator(".handle.up"))
    assert tab.datasets() == {SALES, EXPORT, "finance.sales@demo-lake"}


def test_panning_zooming_and_fitting(tab, demo, serve):
    tab.open(serve(demo), dataset=SALES)
    fitted, mouse = tab.boxes()[SALES], tab.page.mouse
    mouse.move(700, 120)
    mouse.down()
    mouse.move(800, 170, steps=4)
    mouse.up()
    moved = tab.boxes()[SALES]
    assert (moved["x"] - fitted["x"], moved["y"] - fitted["y"]) == pytest.approx((100, 50), abs=1)
    mouse.wheel(0, -300)
    expect(tab.page.locator("#map")).to_be_visible()
    tab.press("+")
    assert tab.boxes()[SALES]["width"] > 1.5 * fitted["width"]
    tab.press("f")
    assert tab.boxes()[SALES] == pytest.approx(fitted, abs=1)


def test_a_column_lights_its_whole_path_beyond_the_depth(tab, either):
    tab.open(either, dataset=SALES, up=1, down=1)
    tab.click(tab.node(SALES).locator(".button.columns"))
    assert tab.rows("") == {f"daily_sales.{name}" for name in ("sales_day", "category", "revenue", "order_count")}
    tab.click(tab.row(SALES, "revenue"))
    assert tab.rows(".lit:not(.aside)") == REVENUE
    choosing = {"orders.product_id", "orders.status", "orders.ordered_at", "products.product_id", "products.category"}
    assert tab.rows(".lit.aside") == choosing
    assert tab.style("#world .flow.direct .line", "strokeDasharray") == "none"
    assert tab.style("#world .flow.indirect .line", "strokeDasharray") != "none"
    tab.press("i")
    assert tab.rows(".lit") == REVENUE
    assert tab.page.locator("#world .flow.indirect").count() == 0


def test_sensitive_columns_and_their_copies(tab, either):
    tab.open(either, dataset=CUSTOMERS, up=0, down=1)
    tab.press("s")
    assert tab.rows(".sensitive") == {"customers.email", "customers.full_name"}
    copied = {
        f"{table}.{column}" for table in ("dim_customer", "customers_backup") for column in ("email", "full_name")
    }
    assert tab.rows(".copy") == copied
    tab.row("dim_customer@demo-warehouse", "email").hover()
    expect(tab.tip).to_contain_text("PII: a transformed copy of shop.raw.customers.email@demo-warehouse")


def test_a_process_tells_its_last_run_its_sql_and_its_runs(tab, either):
    tab.open(either, dataset=CUSTOMERS, up=0, down=1)
    merge = tab.node("MERGE dim_customer").locator(".disc")
    merge.hover()
    for words in ("2026-03-03 02:09:00 UTC", "2.2 s", "ETL", CUSTOMERS, "shop.mart.dim_customer@demo-warehouse"):
        expect(tab.tip).to_contain_text(words)
    tab.click(merge)
    expect(tab.panel.locator("pre")).to_contain_text("merge into DIM_CUSTOMER")
    expect(tab.panel.locator("td:first-child")).to_have_text([f"2026-03-0{day} 02:09:00" for day in (3, 2, 1)])


def test_a_query_that_has_failed_since_its_last_good_run_says_so(tab, serve, tmp_path):
    load = "insert into dw.s.b select id from dw.s.a"
    runs = [
        {"QUERY_ID": day, "QUERY_TEXT": load, "START_TIME": f"2026-03-0{day}T02:00:00Z", "EXECUTION_STATUS": status}
        for day, status in (("1", "SUCCESS"), ("2", "FAIL"))
    ]
    (tmp_path / "log.jsonl").write_text("".join(f"{json.dumps(run)}\n" for run in runs))
    Bridge().mine(tmp_path / "log.jsonl", dialect="snowflake", connection="wh")
    tab.open(serve())
    tab.click(tab.page.locator(".disc"))
    expect(tab.panel).to_contain_text("It has failed since.")
    expect(tab.panel.locator("td:last-child")).to_have_text(["failed", "succeeded"])


def test_a_dataset_shows_its_profile(tab, either):
    tab.open(either, dataset=CUSTOMERS)
    tab.click(tab.node(CUSTOMERS).locator(".title"))
    for words in ("One row for each account in the CRM.", "crm-team", "Where receipts go.", "LOADER"):
        expect(tab.panel).to_contain_text(words)
    assert tab.panel.get_by_role("link").count() == 0


def test_the_link_leads_to_the_entity_in_atlas(tab, atlas, serve, tmp_path, monkeypatch):
    source, target = (shapes.table(f"{atlas.unique('linked')}.{name}") for name in "ab")
    store = shapes.build(tmp_path / "store", lambda: [shapes.copy([source], target)])
    with monkeypatch.context() as login:
        login.setenv("ATLAS_USER", atlas.user)
        login.setenv("ATLAS_PASSWORD", atlas.password)
        Bridge(store=store, atlas=atlas.url).publish()
    config = tmp_path / "atlas-bridge.yml"
    config.write_text(f"atlas:\n  url: {atlas.url}\n  password: ${{NOT_SET}}\n")
    tab.open(serve(config, store), dataset=target, select=f"d:{target}")
    page = f"{atlas.url}/index.html#!/detailPage/{atlas.entity('rdbms_table', target)['guid']}"
    expect(tab.panel.get_by_role("link", name="Open in Atlas")).to_have_attribute("href", page)


def test_the_address_holds_the_view(tab, either):
    tab.open(either, dataset=CUSTOMERS, up=1, down=1)
    before = tab.datasets()
    tab.search("daily_sales.reven")
    assert tab.rows(".picked") == {"daily_sales.revenue"}
    tab.click(tab.node(ORDERS).locator(".handle.down"))
    view = tab.boxes()
    tab.page.reload()
    tab.settle()
    assert tab.rows(".lit:not(.aside)") == REVENUE
    assert tab.boxes() == {name: pytest.approx(box, abs=2) for name, box in view.items()}
    for _ in range(2):
        tab.page.go_back()
    expect(tab.page).to_have_title("customers · atlas-bridge")
    assert tab.datasets() == before


def test_the_keyboard_alone(tab, demo, serve):
    tab.open(serve(demo), dataset=SALES, up=1, down=1)
    focused = tab.page.locator(":focus")
    tab.press("ArrowRight", "ArrowRight")
    expect(focused).to_have_attribute("aria-label", "Query UNLOAD sales")
    expect(tab.tip).to_contain_text(EXPORT)
    tab.press("Enter")
    expect(tab.panel.locator("h2")).to_have_text("UNLOAD sales")
    tab.press("Escape", "ArrowRight", "]")
    expect(tab.panel).to_be_hidden()
    assert "finance.sales@demo-lake" in tab.datasets()
    tab.press("c", "ArrowDown", "Enter")
    assert tab.rows(".picked") == {"sales/.category"}
    expect(focused).to_have_attribute("aria-label", "Column category")
    tab.press("Escape", "o")
    assert tab.rows(".lit") == set()
    assert parse_qs(urlsplit(tab.page.url).fragment)["dataset"] == [EXPORT]


def test_the_theme_follows_the_system_until_it_is_switched(tab, demo, serve):
    tab.open(serve(demo))
    light = tab.style("body", "backgroundColor")
    tab.page.emulate_media(color_scheme="dark")
    assert tab.style("body", "backgroundColor") != light
    tab.press("t")
    tab.page.reload()
    tab.settle()
    assert tab.style("body", "backgroundColor") == light


def test_the_svg_stands_alone(tab, either, tmp_path):
    tab.open(either, dataset=SALES, column="revenue")
    lit = tab.style("#world .flow.direct .line", "stroke")
    assert tab.download(tmp_path / "picture.svg") == "lineage-daily_sales.svg"
    picture = ElementTree.parse(tmp_path / "picture.svg")
    assert {element.tag.partition("}")[2] for element in picture.iter()} == {
        *("svg", "title", "g", "rect", "circle", "path", "text")
    }
    assert {"daily_sales", "revenue", "UNLOAD"} <= {element.text for element in picture.iter()}
    assert {line.get("stroke-dasharray") for line in picture.iter() if line.get("stroke") == lit} == {None, "5, 4"}


def test_a_file_of_one_neighbourhood_says_where_it_ends(tab, demo, save):
    tab.open(save("daily_sales.revenue", "--depth", 1, "-c", demo))
    assert tab.datasets() == {SALES, ORDERS, PRODUCTS, EXPORT}
    expect(tab.notices).to_contain_text("2 of them not drawn")
    tab.node(EXPORT).locator(".handle.down").hover()
    expect(tab.tip).to_have_text("This file leaves out 1 dataset downstream")
    assert "shop.raw.customers" not in tab.page.content()


def test_an_unknown_name_and_a_store_that_has_gone(tab, serve, tmp_path):
    store = shapes.build(tmp_path / "store", shapes.cycles)
    tab.open(serve(store=store), dataset="nothing", up="x", at="1_2", page="?")
    expect(tab.page.locator("#empty")).to_contain_text("The store has no nothing.")
    store.rename(tmp_path / "elsewhere")
    tab.page.locator("#search").fill("loop")
    expect(tab.notices).to_contain_text("There is no store in")
    assert "503" in tab.errors.pop()
