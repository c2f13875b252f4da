"""The `report` command."""

import sys
from dataclasses import replace

import click

from atlas_bridge.cli import options, terminal
from atlas_bridge.model.errors import BridgeError

_ROWS_ON_A_TERMINAL = 20


class _Command(options.Command):
    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from atlas_bridge.analysis.reports import REPORTS

        names = {"required": " NAME", "optional": " [NAME]", "none": ""}
        with formatter.section("Reports"):
            formatter.write_dl(
                [
                    (kind + names[report.name], " ".join([report.about, *(f"[--{key}]" for key in report.options)]))
                    for kind, report in REPORTS.items()
                ]
            )


@click.command(cls=_Command, short_help="Answer a question: impact, root cause, usage and more.")
@click.argument("kind")
@click.argument("name", required=False)
@click.option("--depth", type=int, metavar="N", help="At most this many steps.")
@click.option("--days", type=int, metavar="N", help="What counts as recent, back from the end of the logs.")
@click.option("--by", metavar="WHAT", help="What to group by.")
@click.option("--format", "form", type=click.Choice(["table", "json", "csv", "markdown"]), help="[default: table]")
@click.option("--table", metavar="NAME", help="Only this table of the answer. CSV has the first unless told.")
@click.option("--limit", type=click.IntRange(0), metavar="N", help="Rows a table; 0 is all. [default: all; table: 20]")
@click.option("--tag", is_flag=True, help="For `sensitive`: tag in Atlas the columns that the patterns match.")
@options.combined(options.config, options.store, options.atlas, options.dry_run, options.as_json)
def report(
    kind: str,
    name: str | None,
    depth: int | None,
    days: int | None,
    by: str | None,
    form: str | None,
    table: str | None,
    limit: int | None,
    tag: bool,
    config: str | None,
    store: str | None,
    atlas: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Answer a question from the store. NAME is a dataset or a column, as for `lineage`.

    \b
    Examples:
      atlas-bridge report impact raw.orders.amount
      atlas-bridge report root-cause mart.daily_sales --days 3
      atlas-bridge report usage --table unused_columns --format csv > unused.csv
    """
    from atlas_bridge.analysis import formats
    from atlas_bridge.bridge.questions import asking
    from atlas_bridge.bridge.workspace import Workspace
    from atlas_bridge.cli.tables import show_answer

    if as_json and form not in (None, "json"):
        raise BridgeError(f"Give either --json or --format {form}.")
    form = "json" if as_json else form or "table"
    click.get_current_context().params["as_json"] = form == "json"  # so that an error is JSON too
    if (tag or atlas or dry_run) and not (tag and kind == "sensitive"):
        raise BridgeError("--tag, --atlas and --dry-run are for `report sensitive --tag`. All else only reads.")
    if tag:
        from atlas_bridge.bridge.questions.tagging import tag_matches

        asking.checked(kind, name, depth=depth, days=days, by=by)
        if table not in (None, "tagged"):
            raise BridgeError(f"This answer has no table `{table}`. Its only table is: tagged.")
        with terminal.progress() as progress:
            answer, ok = tag_matches(Workspace(config, store, atlas, progress), name, dry_run=dry_run)
    else:
        answer, ok = asking.answer(Workspace(config, store), kind, name, depth=depth, days=days, by=by), True
    if table is not None:
        names = [known.name for known in answer.tables]
        if table not in names:
            raise BridgeError(f"This answer has no table `{table}`. Its tables are: {', '.join(names)}.")
        answer = replace(answer, tables=(answer.tables[names.index(table)],))
    if form == "table":
        show_answer(answer, _ROWS_ON_A_TERMINAL if limit is None else limit or None)
        sys.exit(0 if ok else 1)
    answer = formats.limited(answer, limit or None)
    if form == "json":
        terminal.print_json(formats.to_dict(answer))
    elif form == "markdown":
        terminal.print_file(formats.to_markdown(answer))
    else:
        terminal.print_file(formats.to_csv(answer.tables[0]))
        for note in answer.notes:
            terminal.say(f"Note: {note}", err=True)
    sys.exit(0 if ok else 1)
