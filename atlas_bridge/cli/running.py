"""`run`: the configured sources, once or on their schedules."""

import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from atlas_bridge.cli import logs, options, terminal
from atlas_bridge.cli.summary import show_report, show_watched
from atlas_bridge.model import clock
from atlas_bridge.model.errors import BridgeError

if TYPE_CHECKING:
    from atlas_bridge.bridge.unattended.journal import Listener
    from atlas_bridge.bridge.workspace import Workspace

_STOPPED = 143
metrics_file = click.option("--metrics-file", metavar="FILE", help="Write Prometheus metrics to this file.")


@click.command(cls=options.Command, short_help="Run the sources of atlas-bridge.yml.")
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "--watch", is_flag=True, help="Keep running each source on its schedule (`every`, `cron`), until stopped."
)
@click.option("--log-format", type=click.Choice(["text", "json"]), default="text", help="json: one event a line.")
@click.option("--metrics", metavar="[HOST:]PORT", help="With --watch, serve Prometheus metrics. [host: 127.0.0.1]")
@metrics_file
@options.combined(
    options.refresh, options.config, options.store, options.atlas, options.dry_run, options.strict, options.as_json
)
def run(
    sources: tuple[str, ...],
    watch: bool,
    log_format: str,
    metrics: str | None,
    metrics_file: str | None,
    refresh: bool,
    config: str | None,
    store: str | None,
    atlas: str | None,
    dry_run: bool,
    strict: bool,
    as_json: bool,
) -> None:
    """Run these sources of atlas-bridge.yml, or all of them, and publish if an Atlas is configured.

    \b
    Examples:
      atlas-bridge run
      atlas-bridge run query-log --dry-run
      atlas-bridge run --watch --log-format json --metrics 9464
    """
    from atlas_bridge.bridge.report import Report
    from atlas_bridge.bridge.unattended import stopping
    from atlas_bridge.bridge.workspace import Workspace

    if watch and (refresh or dry_run):
        raise click.UsageError("--watch goes with neither --refresh nor --dry-run.")
    if metrics is not None and not watch:
        raise click.UsageError("--metrics needs --watch. For a single run, use --metrics-file.")
    if metrics_file and dry_run:
        raise click.UsageError("A dry run changes no metric. Leave out --metrics-file.")
    workspace, quiet = Workspace(config, store, atlas), log_format == "json"
    tell = logs.as_json if quiet else logs.as_text
    if watch:
        _watch(workspace, sources, tell, metrics, metrics_file, show=as_json or not quiet, as_json=as_json)
        return
    workspace.tell = tell
    try:
        with stopping.on_sigterm(), ExitStack() as stack:
            if not quiet:
                workspace.progress = stack.enter_context(terminal.progress())
            report = Report(workspace.run(sources, refresh=refresh, dry_run=dry_run))
    except stopping.Stopped:
        sys.exit(_STOPPED)
    finally:
        written = _write_metrics(workspace, metrics_file, tell)
    status = report.exit_status(strict=strict)
    if quiet:
        tell("ended", {"verdict": report.verdict, "status": status, "problems": report.to_dict()["problems"]})
    if as_json or not quiet:
        show_report(report, as_json=as_json, strict=strict)
    sys.exit(status or int(not written))


def _watch(
    workspace: "Workspace",
    sources: Sequence[str],
    tell: "Listener",
    metrics: str | None,
    metrics_file: str | None,
    *,
    show: bool,
    as_json: bool,
) -> None:
    from atlas_bridge.bridge.unattended.watch import Watcher

    with Watcher(workspace, sources, tell).started() as reports, ExitStack() as stack:
        if metrics is not None:
            from atlas_bridge.bridge.unattended.metrics import serving

            tell("metrics_served", {"url": stack.enter_context(serving(workspace, metrics))})
        if not _write_metrics(workspace, metrics_file, tell):
            sys.exit(2)
        for item, report in reports:
            _write_metrics(workspace, metrics_file, tell)
            if as_json:
                show_report(report, as_json=True)
            elif show:
                terminal.say(f"{clock.spelled(clock.now())}  {item.kind} {item.name}")
                show_watched(report)


def _write_metrics(workspace: "Workspace", path: str | None, tell: "Listener") -> bool:
    if path:
        from atlas_bridge.bridge.unattended.metrics import write_file

        try:
            write_file(workspace, path)
        except BridgeError as error:
            tell("error", {"error": str(error)})
            return False
    return True
