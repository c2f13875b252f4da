import threading
from contextlib import ExitStack

import pytest
from click.testing import CliRunner
from playwright.sync_api import sync_playwright

from atlas_bridge.bridge.questions import viewing
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.cli import main
from tests.fixtures.programs import require
from tests.viewer import shapes
from tests.viewer.tab import Tab


@pytest.fixture(scope="module")
def browser():
    """By module, as Playwright keeps an event loop running in this thread, which other tests could not bear."""
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=require("chromium"))
        yield chromium
        chromium.close()


@pytest.fixture
def tab(browser):
    """Any error in a script, and anything that the page's policy had to block, fails the test."""
    with browser.new_context(viewport={"width": 1500, "height": 860}) as context:
        opened = Tab(context.new_page())
        yield opened
    assert opened.errors == []


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The configuration of the demo's project."""
    folder = tmp_path_factory.mktemp("viewer") / "demo"
    assert CliRunner().invoke(main, ["demo", str(folder), "--json"]).exit_code == 0
    return folder / "atlas-bridge.yml"


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    return shapes.build(tmp_path_factory.mktemp("viewer") / "store", *shapes.ALL)


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(config=None, store=None, atlas=None):
            server, url = viewing.serve(Workspace(config, store, atlas), None, None, 0)
            stack.enter_context(server)
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            return url

        yield start


@pytest.fixture
def save(tmp_path):
    def write(*arguments):
        path = tmp_path / "graph.html"
        result = CliRunner().invoke(main, ["ui", *map(str, arguments), "--out", str(path)])
        assert result.exit_code == 0, result.output
        return path.as_uri()

    return write
