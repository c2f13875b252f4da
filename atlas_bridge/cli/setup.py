"""The commands for getting started."""

import shlex
import sys
import textwrap
from pathlib import Path

import click

import atlas_bridge
from atlas_bridge.cli import options, terminal
from atlas_bridge.cli.summary import show_report
from atlas_bridge.cli.trees import show_lineage
from atlas_bridge.model.errors import BridgeError

_WIDTH = 110


@click.command(cls=options.Command, short_help="Run a small example project.")
@click.argument("folder", default="atlas-bridge-demo", type=click.Path(path_type=Path))
@click.option("--atlas", metavar="URL", help="Also publish there. ATLAS_URL is not used.")
@options.as_json
def demo(folder: Path, atlas: str | None, as_json: bool) -> None:
    """Write a retailer's query logs into FOLDER (atlas-bridge-demo), mine them, and show lineage and reports.

    \b
    Examples:
      atlas-bridge demo
      ATLAS_USER=admin ATLAS_PASSWORD=admin atlas-bridge demo --atlas http://localhost:21000
    """
    from atlas_bridge.bridge.workspace import Workspace
    from atlas_bridge.demo import ASKED, SHOWN, write_project
    from atlas_bridge.demo.catalogue import add_catalogue

    config = write_project(folder)
    with terminal.progress() as progress:
        bridge = atlas_bridge.Bridge(config, atlas=atlas or False, progress=progress)
        report = bridge.run()
    status = show_report(report, as_json=as_json)
    if status != 2:
        add_catalogue(Workspace(config).store)
    if not as_json and status != 2:
        for name in SHOWN:
            terminal.say(f"\n$ atlas-bridge lineage {name} -c {shlex.quote(str(config))}")
            show_lineage(bridge.lineage(name))
        terminal.say(f"\nThe reports' findings. For the tables behind each, run it in {folder}.")
        terminal.say("Until you run `atlas-bridge pull`, made-up owners, tags and terms stand in for Atlas's.")
        for question in ASKED:
            terminal.say(f"\n$ atlas-bridge report {' '.join(question)}")
            terminal.say(_finding(bridge, *question), "cyan")
        terminal.say(f"\nThe logs and settings are in {folder}. For your own logs, start with `atlas-bridge init`.")
        viewer = shlex.join(["atlas-bridge", "ui", "-c", str(config), *(["--atlas", atlas] if atlas else [])])
        terminal.say(f"To see the graph and its columns in your browser:\n  {viewer}")
    sys.exit(status)


def _finding(bridge: "atlas_bridge.Bridge", kind: str, name: str | None = None) -> str:
    try:
        summary = bridge.report(kind, name)["summary"]
    except BridgeError as error:  # the project is there to be edited
        summary = str(error)
    return textwrap.fill(summary, _WIDTH, break_long_words=False, break_on_hyphens=False)


@click.command(cls=options.Command, short_help="Write a commented atlas-bridge.yml.")
@click.option("-c", "--config", metavar="FILE", default="atlas-bridge.yml", show_default=True, help="Where to write.")
@options.as_json
def init(config: str, as_json: bool) -> None:
    """Write a commented atlas-bridge.yml to start from. An existing file is never replaced.

    \b
    Example:
      atlas-bridge init
    """
    from importlib.resources import files

    try:
        with open(config, "xb") as file:
            file.write((files("atlas_bridge.config") / "template.yml").read_bytes())
    except FileExistsError:
        raise BridgeError(f"{config} exists already. Edit it, or name another file with -c.") from None
    if as_json:
        terminal.print_json({"written": config})
    else:
        terminal.say(f"Wrote {config}. Put in your connection and the logs' location, then run `atlas-bridge check`.")


@click.command(cls=options.Command, short_help="Test the configuration, the sources and Atlas.")
@options.combined(options.config, options.store, options.atlas, options.as_json)
def check(config: str | None, store: str | None, atlas: str | None, as_json: bool) -> None:
    """Test the configuration, the store, each source, the Atlas login and the typedefs. Nothing is changed.

    \b
    Example:
      atlas-bridge check
    """
    checks = atlas_bridge.Bridge(config, store=store, atlas=atlas).check()
    passed = all(result["ok"] for result in checks)
    if as_json:
        terminal.print_json({"ok": passed, "checks": checks})
    else:
        for result in checks:
            mark, colour = ("ok", None) if result["ok"] else ("FAILED", "red")
            terminal.say(f"{mark:<8}{result['name']}: {result['message']}", colour)
    sys.exit(int(not passed))
