"""The command that reads Atlas into the store."""

import sys
from typing import Any

import click

import atlas_bridge
from atlas_bridge.cli import options, terminal
from atlas_bridge.cli.summary import show_problems
from atlas_bridge.model.reports import counted

_THINGS = {
    "datasets": "dataset",
    "columns": "column",
    "processes": "process",
    "column_edges": "column edge",
    "terms": "term",
}


@click.command(cls=options.Command, short_help="Bring others' lineage, tags, owners and terms from Atlas.")
@click.option("--refresh", is_flag=True, help="Read every entity again, changed or not.")
@click.option("--forget", is_flag=True, help="Remove all that was pulled from the store. Atlas is not asked.")
@options.combined(options.config, options.store, options.atlas, options.dry_run, options.strict, options.as_json)
def pull(config: str | None, store: str | None, atlas: str | None, strict: bool, as_json: bool, **given: Any) -> None:
    """Bring other hooks' datasets and lineage, and what people wrote in Atlas, into the store.

    Every answer then covers the whole catalogue. Atlas is only read, and what was pulled is never published.

    \b
    Examples:
      atlas-bridge pull --atlas http://localhost:21000
      atlas-bridge pull --dry-run --json
    """
    with terminal.progress() as progress:
        report = atlas_bridge.Bridge(config, store=store, atlas=atlas, progress=progress).pull(**given)
    data, status = report.to_dict(), report.exit_status(strict=strict)
    if as_json:
        terminal.print_json(data)
        sys.exit(status)
    pulled = data["pulled"]
    if data["atlas"]:
        terminal.say(f"{'Atlas':<12}{data['atlas']}")
    terminal.say(f"{'Entities':<12}" + ", ".join(f"{count:,} {what}" for what, count in pulled["entities"].items()))
    terminal.say(f"{'Pulled':<12}" + ", ".join(counted(pulled[key], thing) for key, thing in _THINGS.items()))
    show_problems(data["problems"])
    terminal.say(data["verdict"], "red" if status else "yellow" if data["problems"] else "green")
    sys.exit(status)
