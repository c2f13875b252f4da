"""The page in a browser, in the words of the tests."""

from itertools import combinations
from urllib.parse import urlencode

from playwright.sync_api import expect

expect.set_options(timeout=30_000)

_NAME = "(node) => node.getAttribute('aria-label').replace(/^(Other dataset|\\S+) /, '')"


class Tab:
    def __init__(self, page):
        self.page = page
        self.errors, self.requests = [], []
        self.panel, self.tip, self.notices = map(page.locator, ("#panel", "#tip", "#notices"))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("request", lambda request: self.requests.append(request.url))

    def open(self, url, **view):
        self.page.goto(f"{url}#{urlencode(view, doseq=True)}" if view else url)
        self.settle()

    def settle(self):
        self.page.locator("body[aria-busy=false]").wait_for()

    def click(self, locator):
        locator.click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def search(self, words):
        self.press("/")
        self.page.keyboard.type(words)
        self.press("Enter")
        expect(self.page.locator("#search")).to_have_value("")
        expect(self.page.locator("#results")).to_be_hidden()
        self.settle()

    def node(self, ending):
        """By the end of its name."""
        return self.page.locator(f'.node[aria-label$="{ending}"]')

    def row(self, dataset, column):
        return self.node(dataset).locator(f'.row[aria-label="Column {column}"]')

    def datasets(self):
        return set(self.page.locator(".node.dataset").evaluate_all(f"(nodes) => nodes.map({_NAME})"))

    def rows(self, selector):
        """As `table.column`."""
        name = "row.closest('.node').querySelector('.title').textContent + '.' + row.querySelector('.name').textContent"
        return set(self.page.locator(f".row{selector}").evaluate_all(f"(rows) => rows.map((row) => {name})"))

    def boxes(self):
        """Where each card and disc is on the screen, by its name."""
        box = "node.querySelector('.card, .disc').getBoundingClientRect().toJSON()"
        script = f"(nodes) => nodes.map((node) => [({_NAME})(node), {box}])"
        return dict(self.page.locator(".node").evaluate_all(script))

    def overlaps(self):
        return [
            (first, second)
            for (first, a), (second, b) in combinations(self.boxes().items(), 2)
            if a["left"] < b["right"] and b["left"] < a["right"] and a["top"] < b["bottom"] and b["top"] < a["bottom"]
        ]

    def off_screen(self):
        stage = self.page.locator("#graph").evaluate("(stage) => stage.getBoundingClientRect().toJSON()")
        return [
            name
            for name, box in self.boxes().items()
            if any(
                box[low] < stage[low] or box[high] > stage[high] for low, high in (("left", "right"), ("top", "bottom"))
            )
        ]

    def style(self, selector, name):
        return self.page.locator(selector).first.evaluate("(found, name) => getComputedStyle(found)[name]", name)

    def download(self, path):
        with self.page.expect_download() as saving:
            self.press("d")
        saving.value.save_as(path)
        return saving.value.suggested_filename
