"""The commands that delete. Each shows what would go, and asks."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

import atlas_bridge
from atlas_bridge.cli import options
from atlas_bridge.cli.summary import show_problems
from atlas_bridge.cli.terminal import print_json, say
from atlas_bridge.model.reports import counted

if TYPE_CHECKING:
    from atlas_bridge.bridge.report import Report

_SHOWN = 40
_WHY = {
    "redefined": "the view was redefined on {since}",
    "void": "it created nothing, as the table or view existed",
    "replaced": "the table was replaced on {since}, and this last ran on {last_run}",
    "idle": "it has not run since {last_run}",
    "pruned": "a dataset of it was pruned",
}
_removing = options.combined(
    click.option("-y", "--yes", is_flag=True, help="Do not ask."),
    *(options.config, options.store, options.atlas, options.dry_run, options.as_json),
)


@click.command(cls=options.Command, short_help="List what is gone or outdated, and delete it if you confirm.")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--force", is_flag=True, help="With --yes: even if that is a large share of the graph.")
@_removing
def prune(
    names: tuple[str, ...],
    force: bool,
    yes: bool,
    config: str | None,
    store: str | None,
    atlas: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """List dropped tables, vanished datasets and outdated processes that somebody annotated, and delete them from the
    store and from Atlas if you confirm. Their tags and descriptions go with them.

    NAME keeps it to these datasets and their processes; * matches.

    \b
    Examples:
      atlas-bridge prune --dry-run
      atlas-bridge prune 'dw.scratch.*' --yes
    """
    if force and not yes:
        raise click.UsageError("--force goes with --yes.")
    bridge = atlas_bridge.Bridge(config, store=store, atlas=atlas)
    _run(lambda confirm: bridge.prune(*names, confirm=confirm, force=force, dry_run=dry_run), yes, as_json)


@click.command(cls=options.Command, short_help="Remove what only one source vouches for.")
@click.argument("source")
@_removing
def forget(
    source: str, yes: bool, config: str | None, store: str | None, atlas: str | None, dry_run: bool, as_json: bool
) -> None:
    """Remove from the store and from Atlas what only SOURCE vouches for, if you confirm. What another source, another
    tool or somebody's annotation depends on stays.

    SOURCE is a name in atlas-bridge.yml, or a location that was given to mine, scan, ingest or publish.

    \b
    Examples:
      atlas-bridge forget old-warehouse --dry-run
      atlas-bridge forget s3://logs/staging/ --yes
    """
    bridge = atlas_bridge.Bridge(config, store=store, atlas=atlas)
    _run(lambda confirm: bridge.forget(source, confirm=confirm, dry_run=dry_run), yes, as_json)


def _run(work: Callable[["bool | Callable[[Report], bool]"], "Report"], yes: bool, as_json: bool) -> None:
    shown: list[dict[str, Any]] = []

    def ask(trial: "Report") -> bool:
        shown.append(trial.to_dict())
        _show(shown[0], most=None)  # nobody can agree to what is cut off
        return click.confirm("Delete these? It cannot be undone in Atlas")

    report = work(yes or (_can_ask() and not as_json and ask))
    data, status = report.to_dict(), report.exit_status()
    if as_json:
        print_json(data)
        sys.exit(status)
    if not shown or (data["applied"] and data["in_atlas"] != shown[0]["in_atlas"]):
        _show(data, most=None if data["dry_run"] else _SHOWN)
    elif data["applied"]:
        show_problems(data["problems"])
    say(data["verdict"], "red" if status else "green" if data["applied"] and not data["problems"] else "yellow")
    if "gone" in data and "not confirmed" in data["verdict"] and not (shown or yes):
        say("`atlas-bridge prune --yes` deletes them.")
    sys.exit(status)


def _can_ask() -> bool:
    return sys.stdin.isatty()


def _show(data: Mapping[str, Any], most: int | None) -> None:
    for title, lines in _sections(data):
        if lines:
            say(title)
            for line in lines[:most]:
                say(f"  {line}")
            if most and len(lines) > most:
                say(f"  and {len(lines) - most:,} more, which --json lists")
    before, after = data["graph_before"], data["graph"]
    if before != after:
        sizes = (f"{before[key]:,} to {after[key]:,} {key.replace('_', ' ')}" for key in before)
        say(f"The graph {'went' if data['applied'] else 'would go'} from {', '.join(sizes)}.")
    show_problems(data["problems"])


def _sections(data: Mapping[str, Any]) -> Iterator[tuple[str, Sequence[str]]]:
    goes = "Deleted" if data["applied"] else "To delete"
    if forgotten := data.get("forgotten"):
        counts = [
            (forgotten["processes"], "process"),
            (forgotten["records"], "record"),
            (forgotten["files"], "checkpoint"),
        ]
        counted_ = [", ".join(counted(*pair) for pair in counts)] if any(count for count, _ in counts) else []
        yield f"{goes} from the store", [*counted_, *forgotten["datasets"]]
        stayed = [f"{name}: {why}" for name, why in forgotten["stayed"].items()]
        yield "Staying in the store", [*(f"what {heir} has read too" for heir in forgotten["heirs"]), *stayed]
    else:
        if data["dry_run"]:
            yield "Retired already", [_retired(one) for one in data["retired_lineage"]]
        yield f"{goes} from the store", [_gone(one) for one in data["gone"] if not one["stays"]]
        yield "Staying in the store", [f"{_gone(one)}: {one['stays']}" for one in data["gone"] if one["stays"]]
    yield f"{goes} from Atlas", [_entity(one) for one in data["in_atlas"] if not one["stays"]]
    yield "Staying in Atlas", [_entity(one) for one in data["in_atlas"] if one["stays"]]


def _retired(one: Mapping[str, Any]) -> str:
    what = "" if one["whole_process"] else f"{counted(len(one['columns']), 'column edge')} of "
    why = _WHY[one["reason"]].format(since=_day(one["since"]), last_run=_day(one["last_run"]))
    return f"{what}{', '.join(one['inputs'])} -> {', '.join(one['outputs'])}: {why}"


def _gone(one: Mapping[str, Any]) -> str:
    name = one["dataset"] if one["column"] is None else f"{one['dataset']}#{one['column']}"
    along = f", with {counted(one['processes'], 'process')}" if one["processes"] and not one["stays"] else ""
    return f"{name} ({one['reason']} on {_day(one['since'])}{along})"


def _entity(one: Mapping[str, Any]) -> str:
    line = f"{one['type']}  {one['name'] if one['process'] else one['qualified_name']}"
    if one["stays"]:
        return f"{line}: {one['stays']}"
    return f"{line}, with its {', '.join(one['annotations'])}" if one["annotations"] else line


def _day(time: str | None) -> str:
    return time[:10] if time else "an unknown day"
