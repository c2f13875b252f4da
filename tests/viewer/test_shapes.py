"""The page in Chromium, on graphs and names that are hard to draw."""

import random
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.viewer import shapes
from tests.viewer.shapes import MARKUP, ODD_PATH, ODD_TABLE, table

# Points along every line that fall inside a card.
THROUGH_CARDS = """() => {
  const cards = [...document.querySelectorAll(".card")].map((card) => card.getBoundingClientRect());
  const inside = ({ x, y }) => cards.some((c) => x > c.left + 1 && x < c.right - 1 && y > c.top && y < c.bottom);
  return [...document.querySelectorAll("#world .line")].flatMap((line) => {
    const [length, matrix] = [line.getTotalLength(), line.getScreenCTM()];
    const at = (share) => line.getPointAtLength(length * share).matrixTransform(matrix);
    return Array.from({ length: 30 }, (_, n) => at(n / 30)).filter(inside);
  }).length;
}"""


@pytest.fixture
def url(awkward, serve):
    return serve(store=awkward)


def test_a_pipeline_of_100_steps_fits_one_screen_with_names_that_can_be_read(tab, url):
    tab.open(url, dataset=table("chain.step_100"), up="all")
    assert len(tab.datasets()) == 111
    assert tab.overlaps() == tab.off_screen() == []
    assert tab.page.evaluate(THROUGH_CARDS) == 0
    size = "[title.textContent, parseFloat(getComputedStyle(title).fontSize) * title.getScreenCTM().a]"
    titles = dict(
        tab.page.locator(":is(.title, .far-title):visible").evaluate_all(f"(all) => all.map((title) => {size})")
    )
    assert {f"step_{n}" for n in range(101)} <= titles.keys()
    assert min(titles.values()) >= 9
    assert len([request for request in tab.requests if "/api/" in request]) == 2  # and not one for each step


def test_cycles_are_drawn_round_the_cards(tab, url):
    tab.open(url, dataset=table("loop.b"), up="all", down="all")
    assert tab.page.locator(".edge.back").count() == 2
    tab.search("loop.b.id")
    assert tab.rows(".lit") == {f"{name}.id" for name in ("feed", "a", "b", "c", "out")}
    assert tab.page.evaluate(THROUGH_CARDS) == 0


@pytest.mark.parametrize("seed", range(4))
def test_nothing_overlaps_in_a_tangle(tab, serve, tmp_path, seed):
    rng, names = random.Random(seed), [table(f"tangle.t{n}") for n in range(25)]
    ends = {(frozenset(rng.sample(names, rng.randint(1, 3))), rng.choice(names)) for _ in range(30)}
    store = shapes.build(tmp_path / "store", lambda: [shapes.copy(sorted(a), b) for a, b in sorted(ends, key=str)])
    tab.open(serve(store=store), of=min(target for _, target in ends), column="id")
    assert tab.page.locator(".node.process").count() == len(ends)
    assert tab.overlaps() == []
    assert tab.page.evaluate(THROUGH_CARDS) == 0


def test_a_hub_is_folded_and_its_fold_can_be_searched(tab, url):
    tab.open(url, dataset=table("hub.centre"))
    assert len(tab.datasets()) == 17
    tab.click(tab.node(f"492 more downstream of {table('hub.centre')}").locator(".title"))
    tab.page.keyboard.type("321")
    tab.press("Enter")
    assert table("hub.reader_321") in tab.datasets() - set(tab.off_screen())
    tab.click(tab.panel.get_by_role("button", name="Show all"))
    assert len(tab.datasets()) == 509
    assert tab.overlaps() == []


def test_many_processes_between_two_datasets_are_bundled(tab, serve, tmp_path):
    tab.open(serve(store=shapes.build(tmp_path / "store", shapes.parallel)))
    assert tab.page.locator(".node.process").count() == 4
    tab.click(tab.node("5 more processes").locator(".disc"))
    expect(tab.panel.locator(".item")).to_have_count(5)
    tab.click(tab.panel.locator(".item").first)
    expect(tab.panel.locator("h2")).to_contain_text("job ")


def test_a_thousand_columns_come_in_pages_and_can_be_searched(tab, url):
    clean = table("wide.clean")
    tab.open(url, dataset=clean, open=clean)
    tab.click(tab.node(clean).locator(".button.next"))
    assert tab.rows("") == {f"clean.c{n:03}" for n in range(12, 24)}
    tab.click(tab.node(clean).locator(".button.find"))
    tab.page.keyboard.type("777")
    tab.press("Enter")
    assert tab.rows(".lit") == {"raw.c777", "clean.c777", "mart.c777"}
    assert tab.off_screen() == []


@pytest.mark.parametrize("way", ["served", "saved"])
def test_names_and_sql_stay_text(tab, awkward, serve, save, tmp_path, way):
    view = {"dataset": ODD_TABLE, "column": MARKUP, "select": f"d:{ODD_TABLE}"}
    tab.open(serve(store=awkward) if way == "served" else save(ODD_TABLE, "--store", awkward), **view)
    assert tab.datasets() == {ODD_TABLE, ODD_PATH.replace("\u202e", "\\u202e")}
    expect(tab.panel.locator("h2")).to_have_text(MARKUP)
    expect(tab.panel).to_contain_text("Profile")
    expect(tab.notices).to_contain_text(f"{MARKUP}.{MARKUP}: 2 columns")
    tab.click(tab.page.locator(".disc"))
    expect(tab.panel.locator("pre")).to_contain_text(f"{MARKUP} {ODD_TABLE}")
    tab.page.locator(".row.picked").hover()
    expect(tab.tip).to_contain_text(MARKUP)
    tab.download(tmp_path / "picture.svg")
    picture = list(ElementTree.parse(tmp_path / "picture.svg").iter())
    assert f"Table {ODD_TABLE}" in {element.text for element in picture}
    assert [element for element in picture if element.tag.endswith(("script", "img"))] == []
    tab.page.locator("#search").fill("<img")
    expect(tab.page.locator("#results")).to_contain_text(ODD_TABLE)
    assert (tab.page.locator("img").count(), tab.page.locator("script").count()) == (0, 2)
    assert tab.page.evaluate("() => window.ran") is None
