"""The commands that write the lakehouse, and ask it."""

import csv
import io
import json
import sys
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

import atlas_bridge
from atlas_bridge.cli import options, terminal
from atlas_bridge.config.aws import AwsFlags
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.reports import counted

if TYPE_CHECKING:
    from atlas_bridge.lakehouse.query import Result

_ROWS_IN_A_TABLE = 100
_catalog = click.option("--catalog", metavar="NAME", help="A catalog that pyiceberg's variables or file describe.")


@click.group(short_help="Export the catalogue as Iceberg tables, and query them.")
def lakehouse() -> None:
    """Export assets, lineage, history and usage as Apache Iceberg tables, and query them with SQL.

    \b
    Examples:
      atlas-bridge lakehouse export
      atlas-bridge lakehouse query "select asset_type, count(*) from gold.assets group by 1"
    """


@lakehouse.command(cls=options.Command, short_help="Write the tables that have changed.")
@click.argument("location", required=False)
@click.option(
    "--format", "form", type=click.Choice(["iceberg", "parquet"]), help="[default: what is there, or iceberg]"
)
@options.combined(_catalog, options.aws, options.config, options.store, options.dry_run, options.as_json)
def export(form: str | None, config: str | None, store: str | None, as_json: bool, **given: Any) -> None:
    """Write the tables that have changed to LOCATION: a folder, or s3://bucket/prefix.

    Without it, `lakehouse.location` is used, or else `lakehouse` in the store's folder.

    \b
    Examples:
      atlas-bridge lakehouse export
      atlas-bridge lakehouse export s3://metadata/lakehouse/ --catalog glue
      atlas-bridge lakehouse export shared/ --format parquet
    """
    with terminal.progress() as progress:
        done = atlas_bridge.Bridge(config, store=store, progress=progress).lakehouse_export(format=form, **given)
    if as_json:
        terminal.print_json(done)
    else:
        _show_export(done)


@lakehouse.command(cls=options.Command, short_help="Run SQL on the exported tables.")
@click.argument("sql", required=False)
@click.option("--as-of", metavar="TIME", help="The tables as they were: 2026-03-01T14:30Z, or 2h for two hours ago.")
@click.option("--location", metavar="LOCATION", help="Where they were exported to.")
@click.option("--format", "form", type=click.Choice(["table", "json", "csv"]), help="[default: table]")
@options.combined(_catalog, options.aws, options.config, options.store, options.as_json)
def query(
    sql: str | None,
    as_of: str | None,
    location: str | None,
    form: str | None,
    catalog: str | None,
    config: str | None,
    store: str | None,
    as_json: bool,
    **flags: str | None,
) -> None:
    """Run one SELECT, in DuckDB's SQL, on the newest export. Without SQL, standard input is read.

    \b
    Examples:
      atlas-bridge lakehouse query "show tables"
      atlas-bridge lakehouse query "select count(*) from gold.assets" --as-of 2d
      atlas-bridge lakehouse query --format csv < unowned.sql > unowned.csv
    """
    from atlas_bridge.bridge.lakehouse import Lakehouse
    from atlas_bridge.bridge.workspace import Workspace

    if as_json and form not in (None, "json"):
        raise BridgeError(f"Give either --json or --format {form}.")
    form = "json" if as_json else form or "table"
    click.get_current_context().params["as_json"] = form == "json"  # so that an error is JSON too
    if sql is None and sys.stdin.isatty():
        raise click.UsageError("Give the SQL as an argument, or on standard input.")
    if sql in (None, "-"):
        sql = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    result = Lakehouse(Workspace(config, store), location, None, catalog, AwsFlags(**flags)).query(sql or "", as_of)
    if form == "json":
        terminal.print_json(result.to_dict())
    else:
        (_print_csv if form == "csv" else _show_rows)(result)


def _show_export(done: dict[str, Any]) -> None:
    changed = {name: table["rows"] for name, table in done["tables"].items() if table["changed"]}
    _show_table(["table", "rows"], ([name, f"{rows:,}"] for name, rows in changed.items()), [False, True])
    for group in done["problems"]:
        terminal.say(f"Warning ({group['code']}): {group['samples'][0]['message']}", "yellow", err=True)
    if not done["changed"]:
        verdict = (
            f"Nothing has changed since export {done['export_id']}, so nothing was written to {done['lakehouse']}."
        )
    else:
        what = f"{counted(len(changed), 'table')}, with {counted(done['history_rows'], 'new row')} of history"
        verb = "would write" if done["dry_run"] else "wrote"
        verdict = f"Export {done['export_id']} {verb} {what}, to {done['lakehouse']}."
    if done["deleted_files"]:
        verdict += f" It deleted {counted(done['deleted_files'], 'old file')}."
    terminal.say(verdict, "green")


def _show_rows(result: "Result") -> None:
    from atlas_bridge.analysis.formats import spreadsheet_safe

    rows = [list(map(_cell, row)) for row in islice(result.rows(), _ROWS_IN_A_TABLE)]
    right = [{type(cell) for cell in column} <= {int, float, type(None)} for column in zip(*rows, strict=True)]
    if result.columns == ["explain_key", "explain_value"]:
        terminal.say("\n".join(row[1] for row in rows))
        return
    _show_table(
        result.columns, ([c if isinstance(c, str) else spreadsheet_safe(c) for c in row] for row in rows), right
    )
    more = f" The first {len(rows)} are shown; --format csv or --json gives all." if result.count > len(rows) else ""
    terminal.say(f"{counted(result.count, 'row')}, as of {result.exported_at}.{more}", "cyan", err=True)


def _show_table(columns: list[str], rows: Iterable[list[str]], right: list[bool]) -> None:
    from rich.cells import cell_len

    lines = [[terminal.visible(" ".join(cell.split())) for cell in row] for row in (columns, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines if lines[1:] else ()):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (gap + cell if flush else cell + gap for cell, gap, flush in zip(line, gaps, right, strict=True))
        terminal.say("  ".join(cells).rstrip(), None if number else "green")


def _print_csv(result: "Result") -> None:
    from atlas_bridge.analysis.formats import spreadsheet_safe

    rows, block = result.rows(), [result.columns]
    while block:
        out = io.StringIO()
        csv.writer(out).writerows([spreadsheet_safe(_cell(value)) for value in row] for row in block)
        terminal.print_file(out.getvalue())
        block = list(islice(rows, 1000))


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
