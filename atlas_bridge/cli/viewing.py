"""The `ui` command."""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

import click

from atlas_bridge.cli import options, terminal
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.reports import counted


@click.command(cls=options.Command, short_help="Show the graph and its columns in a browser.")
@click.argument("name", required=False)
@click.option("--out", metavar="FILE", type=click.Path(dir_okay=False, path_type=Path), help="Write one HTML file.")
@click.option("--depth", type=click.IntRange(1), metavar="N", help="Steps from NAME to draw, and to put in a file.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8021, or any that is free]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--atlas", metavar="URL", help="The Atlas that datasets link to. It is not contacted.")
@options.combined(options.config, options.store, options.as_json)
def ui(
    name: str | None,
    out: Path | None,
    depth: int | None,
    port: int | None,
    no_browser: bool,
    atlas: str | None,
    config: str | None,
    store: str | None,
    as_json: bool,
) -> None:
    """Serve a read-only view of the store on this machine, opened on the dataset or column NAME.

    With --out, write a file that works offline: the whole graph, or all that is upstream and downstream of NAME.

    \b
    Examples:
      atlas-bridge ui
      atlas-bridge ui mart.daily_sales.revenue
      atlas-bridge ui mart.daily_sales --depth 4 --out sales.html
    """
    if depth is not None and name is None:
        raise BridgeError("--depth needs the name of a dataset to start from.")
    if out is not None and port is not None:
        raise BridgeError("Give either --out, to write a file, or --port, to serve the page.")
    from atlas_bridge.bridge.questions import viewing
    from atlas_bridge.bridge.workspace import Workspace

    if out is not None:
        with terminal.progress() as progress:
            datasets = viewing.save(Workspace(config, store, atlas, progress), name, depth, out)
        if as_json:
            terminal.print_json({"written": str(out), "datasets": datasets})
        else:
            terminal.say(f"Wrote {out}: {counted(datasets, 'dataset')}, with their SQL and the names of their users.")
        return
    server, url = viewing.serve(Workspace(config, store, atlas), name, depth, port)
    with server, suppress(KeyboardInterrupt):
        if as_json:
            terminal.print_json({"url": url})
        else:
            terminal.say(f"The viewer is at {url}\nCtrl-C stops it.")
        if not (no_browser or as_json) and _has_desktop():
            import webbrowser

            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()  # some browsers block
        server.serve_forever()


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in this terminal."""
    has_display = sys.platform in ("darwin", "win32") or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
    return has_display and sys.stdout.isatty()
