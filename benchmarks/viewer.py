"""Time the opening of large views in Chromium, beside the same pictures as finished SVG files.

    python benchmarks/viewer.py [--datasets 100000] [--store DIR]

The store is that of large_store.py, and is kept if a folder is given. Each view is all that is upstream and downstream
of one dataset, opened in a new tab with nothing cached. Its time runs from the request for the page to the frame after
the picture is drawn. CPU is that of the tab's process and of the server together.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from large_store import TEAM, WIDTH, build, name
from playwright.sync_api import Browser, sync_playwright

from atlas_bridge.analysis import walks
from atlas_bridge.bridge.questions import viewing
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.store import Store

VIEWS = 7
SIZES = (150, 300)  # datasets; with their processes, twice as many nodes
DRAWN = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  while (document.body && document.body.getAttribute("aria-busy") !== "false") await frame();
  await frame();
  await frame();
  return [document.querySelectorAll(".node").length, performance.now() / 1000];
}"""


class Opening(NamedTuple):
    nodes: int
    seconds: float
    cpu: float


def centres(folder: Path, datasets: int) -> dict[int, list[str]]:
    """For each size, the datasets of the first layer whose reach is nearest to it from above, or else the largest."""
    feeds = [name(number) for number in range(datasets) if number % TEAM < WIDTH]
    with Store.open(folder, "read") as store:
        reach = {feed: len(walks.datasets(store.catalogue, [feed], upstream=False)) for feed in feeds}
    return {size: sorted(feeds, key=lambda f: (reach[f] < size, abs(reach[f] - size)))[:VIEWS] for size in SIZES}


def opening(browser: Browser, url: str, picture: Path | None = None) -> Opening:
    with browser.new_context(viewport={"width": 1500, "height": 860}) as context:
        page = context.new_page()
        tools = context.new_cdp_session(page)
        tools.send("Performance.enable")

        def cpu() -> float:
            metrics = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
            return metrics["ProcessTime"] + time.process_time()

        before = cpu()
        page.goto(url)
        found = Opening(*page.evaluate(DRAWN), cpu() - before)
        if picture:
            with page.expect_download() as saving:
                page.keyboard.press("d")
            saving.value.save_as(picture)
        return found


def main(folder: Path, datasets: int, scratch: Path) -> None:
    if not Store.exists(folder):
        build(folder, datasets)
    server, url = viewing.serve(Workspace(None, folder), None, None, 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    picture = scratch / "picture.svg"
    print("| Nodes | Median | Slowest | Median CPU | Times the SVG's time |\n|---|---|---|---|---|")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        opening(browser, f"{url}#{urlencode({'dataset': name(0)})}")  # the browser's own start is not ours
        for names in centres(folder, datasets).values():
            ours, floors = [], []
            for centre in names:
                ours.append(opening(browser, f"{url}#{urlencode({'dataset': centre, 'down': 'all'})}", picture))
                floors.append(opening(browser, picture.as_uri()).seconds)
            nodes, seconds, cpu = zip(*ours, strict=True)
            median = statistics.median(seconds)
            print(
                f"| {min(nodes)} to {max(nodes)} | {median:.2f} s | {max(seconds):.2f} s "
                f"| {statistics.median(cpu):.2f} s | {median / statistics.median(floors):.1f} |"
            )
    server.shutdown()
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--datasets", type=int, default=100_000)
    parser.add_argument("--store", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        main(given.store or Path(temporary) / "store", given.datasets, Path(temporary))
