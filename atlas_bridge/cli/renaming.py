"""The command that follows a change of the naming settings."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

import atlas_bridge
from atlas_bridge.cli import options, terminal
from atlas_bridge.cli.summary import show_problems
from atlas_bridge.cli.terminal import print_json, say

if TYPE_CHECKING:
    from atlas_bridge.bridge.report import Report

_UNCLEAR_SHOWN = 5  # for each reason


@click.command(cls=options.Command, short_help="Move what is stored and published to the names of new settings.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@click.option("--keep-names", is_flag=True, help="Accept the settings for what is read from now on, and move nothing.")
@options.combined(options.config, options.store, options.atlas, options.dry_run, options.as_json)
def rename(
    yes: bool, keep_names: bool, config: str | None, store: str | None, atlas: str | None, dry_run: bool, as_json: bool
) -> None:
    """Show what a new alias, path pattern or namespace renames, and move it in the store and in Atlas if you confirm.
    Tags and descriptions move with it. If it is cut off, run it again.

    \b
    Examples:
      atlas-bridge rename --dry-run
      atlas-bridge rename --yes
    """
    asked = False
    with ExitStack() as bar:

        def ask(trial: "Report") -> bool:
            nonlocal asked
            asked = True
            bar.close()
            _show(trial.to_dict())
            return click.confirm("Accept the settings, and move nothing?" if keep_names else "Apply this?")

        bridge = atlas_bridge.Bridge(config, store=store, atlas=atlas, progress=bar.enter_context(terminal.progress()))
        confirm = yes or (sys.stdin.isatty() and not as_json and ask)
        report = bridge.rename(confirm=confirm, keep_names=keep_names, dry_run=dry_run)
    data, status = report.to_dict(), report.exit_status()
    if as_json:
        print_json(data)
        sys.exit(status)
    if not asked:
        _show(data)
    show_problems(data["problems"])
    say(data["verdict"], "red" if status else "green" if data["applied"] and not data["problems"] else "yellow")
    sys.exit(status)


def _show(data: Mapping[str, Any]) -> None:
    for line in _lines(data):
        say(line)


def _lines(data: Mapping[str, Any]) -> Iterator[str]:
    if data["moves"]:
        yield "In the store"
    for move in data["moves"]:
        yield f"  {'merge' if move['merges'] else 'rename':<10}{move['from']} -> {move['to']}"
    if data["in_atlas"]:
        tally = Counter(step["action"] for step in data["in_atlas"])
        yield f"In Atlas: {', '.join(f'{count:,} to {action}' for action, count in tally.items())}"
    parts = [step for step in data["in_atlas"] if _is_part(step["type"])]
    for step in (step for step in data["in_atlas"] if not _is_part(step["type"])):
        ending = f": {step['reason']}" if step["reason"] else f" -> {step['to']}" if step["to"] else ""
        yield f"  {step['action']:<10}{step['type']}  {step['qualified_name']}{ending}"
    if parts:
        yield f"  and {len(parts):,} more (columns and processes), which --json lists"
    reasons: dict[str, list[str]] = {}
    for one in data["unclear"]:
        reasons.setdefault(one["reason"], []).append(one["dataset"])
    for reason, names in reasons.items():
        yield f"Not moved, as only the logs can tell the new names: {reason}"
        yield from (f"  {name}" for name in names[:_UNCLEAR_SHOWN])
        if len(names) > _UNCLEAR_SHOWN:
            yield f"  and {len(names) - _UNCLEAR_SHOWN:,} more"
    if reasons:
        yield "Once this is confirmed, `atlas-bridge run --refresh` reads the logs again under the new settings."


def _is_part(type_name: str) -> bool:
    return "_column" in type_name or type_name.endswith(("_query", "_job", "_movement", "_link"))
