"""The commands that talk to Atlas."""

import sys
from typing import TYPE_CHECKING, Any

import click

import atlas_bridge
from atlas_bridge.cli import options, terminal
from atlas_bridge.cli.summary import show_report

if TYPE_CHECKING:
    from atlas_bridge.atlas.client import AtlasClient


@click.command(cls=options.Command, short_help="Send Atlas what it lacks, or declare lineage in a file.")
@click.argument("file", required=False)
@click.option("--confirm-withdrawals", is_flag=True, help="Withdraw outdated processes, however many they are.")
@click.option("--reconcile", is_flag=True, help="Compare every entity, and repair what Atlas has lost.")
@options.combined(options.config, options.store, options.atlas, options.dry_run, options.strict, options.as_json)
def publish(
    config: str | None, store: str | None, atlas: str | None, strict: bool, as_json: bool, **given: Any
) -> None:
    """Send Atlas the difference between the store and what it has accepted.

    FILE declares lineage: YAML or JSON as `export` prints it, or a CSV of edges. It replaces all that the same file
    declared before, and needs no Atlas.

    \b
    Examples:
      atlas-bridge publish --atlas http://localhost:21000 --dry-run
      atlas-bridge publish
      atlas-bridge publish --reconcile
      atlas-bridge publish lineage.yml
    """
    with terminal.progress() as progress:
        report = atlas_bridge.Bridge(config, store=store, atlas=atlas, progress=progress).publish(**given)
    sys.exit(show_report(report, as_json=as_json, strict=strict))


@click.group(short_help="Install, compare or print our Atlas types.")
def typedefs() -> None:
    """The bridge_* types that Atlas needs. The first publish installs them, if its user may.

    \b
    Examples:
      atlas-bridge typedefs diff --atlas http://localhost:21000
      atlas-bridge typedefs install --atlas http://localhost:21000
    """


@typedefs.command(cls=options.Command)
@options.combined(options.config, options.atlas, options.dry_run, options.as_json)
def install(config: str | None, atlas: str | None, dry_run: bool, as_json: bool) -> None:
    """Create the missing types, and upgrade older ones. Newer ones are left alone.

    \b
    Example:
      atlas-bridge typedefs install --atlas http://localhost:21000
    """
    _changes(config, atlas, apply=not dry_run, as_json=as_json)


@typedefs.command(cls=options.Command)
@options.combined(options.config, options.atlas, options.as_json)
def diff(config: str | None, atlas: str | None, as_json: bool) -> None:
    """Show what install would change.

    \b
    Example:
      atlas-bridge typedefs diff --atlas http://localhost:21000
    """
    _changes(config, atlas, apply=False, as_json=as_json)


@typedefs.command(cls=options.Command)
@options.as_json
def show(as_json: bool) -> None:
    """Print the types as JSON, to POST to /api/atlas/v2/types/typedefs.

    \b
    Example:
      atlas-bridge typedefs show > typedefs.json
    """
    from atlas_bridge.atlas.typedefs import bundled

    terminal.print_json(bundled())


def _changes(config: str | None, atlas: str | None, *, apply: bool, as_json: bool) -> None:
    from atlas_bridge.atlas import typedefs as types

    with _client(config, atlas) as client:
        changes = types.install(client) if apply else types.diff(client)
    if as_json:
        listed = [{"name": one.name, "action": one.action, "details": list(one.details)} for one in changes]
        terminal.print_json({"applied": apply, "changes": listed})
        return
    for change in changes:
        terminal.say(f"{change.action:<9}{change.name}" + (f": {'; '.join(change.details)}" if change.details else ""))
    ending = "Installed." if apply else "`atlas-bridge typedefs install` makes these changes."
    terminal.say(ending if changes else "Atlas has all the types. Nothing to change.")


def _client(config: str | None, atlas: str | None) -> "AtlasClient":
    from atlas_bridge.atlas.client import AtlasClient
    from atlas_bridge.bridge.workspace import Workspace

    return AtlasClient(Workspace(config, atlas=atlas).required_atlas())
