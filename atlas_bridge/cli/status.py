"""`status`: how unattended running goes."""

import sys
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

import click

from atlas_bridge.cli import options
from atlas_bridge.cli.running import metrics_file
from atlas_bridge.cli.terminal import print_json, say
from atlas_bridge.model.reports import counted

Json = Mapping[str, Any]


@click.command(cls=options.Command, short_help="Show each source's last run, backlog and problems.")
@metrics_file
@options.combined(options.config, options.store, options.atlas, options.as_json)
def status(metrics_file: str | None, config: str | None, store: str | None, atlas: str | None, as_json: bool) -> None:
    """Show each source's last and next run, its backlog and its problems, and what is waiting for Atlas.

    It changes nothing, waits for no other command, and does not ask Atlas. It exits with 1 if a last run failed or
    was killed, or if runs are being missed.

    \b
    Examples:
      atlas-bridge status
      atlas-bridge status --json --metrics-file /var/lib/node_exporter/atlas_bridge.prom
    """
    from atlas_bridge.bridge.unattended.status import status
    from atlas_bridge.bridge.workspace import Workspace

    workspace = Workspace(config, store, atlas)
    if metrics_file:
        from atlas_bridge.bridge.unattended.metrics import write_file

        write_file(workspace, metrics_file)
    data = status(workspace)
    if as_json:
        print_json(data)
    else:
        _show(data)
    sys.exit(0 if data["ok"] else 1)


def _show(data: Json) -> None:
    graph, watcher, atlas = data["graph"], data["watcher"], data["atlas"]
    sizes = (counted(graph[key], noun) for key, noun in (("datasets", "dataset"), ("processes", "process")))
    say(f"{'Store':<12}{data['store']}: {', '.join(sizes)}, {counted(graph['column_edges'], 'column edge')}")
    say(f"{'Watcher':<12}" + (_holder(watcher) if watcher else "none is running"))
    for lock in data["locks"]:
        say(f"{'Held':<12}{lock['what']}, by {lock['program']}, {_holder(lock)}")
    if data["waiting_runs"]:
        say(f"{'Waiting':<12}{counted(data['waiting_runs'], 'transfer')} or jobs, which the next run takes in")
    for one in (*data["sources"], *data["tasks"], *data["commands"]):
        _block(f"{one['name']}  ({one['schedule'] or 'no schedule'})", one)
    if atlas:
        _block(f"Atlas  {atlas['url']}", atlas)
    say()
    for trouble in data["troubles"]:
        say(trouble, "red")
    say(
        *(
            ("No trouble found.", "green")
            if data["ok"]
            else (f"Found {counted(len(data['troubles']), 'trouble')}.", "red")
        )
    )


def _block(title: str, one: Json) -> None:
    say(f"\n{title}")
    for label, text in _facts(one):
        say(f"  {label:<10}{text}")


def _facts(one: Json) -> Iterator[tuple[str, str]]:
    last = one["last_run"]
    if one["running_since"]:
        yield "Running", f"since {_when(one['running_since'])}"
    took = f" in {last['seconds']:,.1f} s" if last and last["seconds"] is not None else ""
    yield "Last run", f"{_when(last['started'])}: {last['state']}{took}" if last else "none yet"
    if one["failures"]:
        success = f"the last success was {_when(one['last_success'])}" if one["last_success"] else "it never succeeded"
        yield "Failures", f"{one['failures']:,} in a row; {success}"
    if one["next_run"]:
        yield "Next run", _when(one["next_run"])
    if backlog := ", ".join(_backlog(one["backlog"])) if "backlog" in one else "":
        yield "Backlog", backlog
    if "to_send" in one:
        left = [f"{one[key]:,} {key.replace('_', ' ')}" for key in ("to_send", "to_withdraw") if one[key]]
        yield "Waiting", f"entities: {', '.join(left)}" if left else "nothing"
    for group in last["problems"] if last else ():
        sample = group["samples"][0]
        times = f" ({group['count']:,} times)" if group["count"] > 1 else ""
        yield "Error" if group["error"] else "Warning", f"{group['code']}{times}: {sample['message']}"
        if sample["where"]:
            yield "", f"at {sample['where']}"


def _backlog(backlog: Json) -> Iterator[str]:
    if backlog["error"]:
        yield f"unknown: {backlog['error']}"
    elif backlog["files"] is not None:
        yield f"{counted(backlog['files'], 'file')} to read"
    elif backlog["seconds"] is not None:
        yield f"what is new in the last {_span(backlog['seconds'])}"
    if backlog["open_writes"]:
        yield f"{counted(backlog['open_writes'], 'write')} in transactions that the log has not ended"


def _holder(holder: Json) -> str:
    return f"process {holder['pid']} on {holder['host']}, since {_when(holder['since'])}"


def _when(text: str) -> str:
    moment = datetime.fromisoformat(text)
    ago = (datetime.now(UTC) - moment).total_seconds()
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC ({f'{_span(ago)} ago' if ago >= 0 else f'in {_span(-ago)}'})"


def _span(seconds: float) -> str:
    size, unit = next((pair for pair in ((86400, "d"), (3600, "h"), (60, "min")) if seconds >= 2 * pair[0]), (1, "s"))
    return f"{int(seconds // size)} {unit}"
