"""The commands that answer questions, and change nothing."""

import sys
from pathlib import Path

import click

import atlas_bridge
from atlas_bridge.cli import options, terminal
from atlas_bridge.cli.trees import show_explanation, show_lineage


@click.command(cls=options.Command, short_help="Show the lineage of one statement or script.")
@click.argument("sql", required=False)
@click.option("--dialect", metavar="NAME", default="generic", show_default=True, help="Any of sqlglot's.")
@click.option("--database", metavar="NAME", help="For names that have none.")
@click.option("--schema", metavar="NAME", help="For names that have none.")
@options.combined(options.tables, options.strict, options.as_json)
def explain(
    sql: str | None,
    dialect: str,
    database: str | None,
    schema: str | None,
    tables: str | None,
    strict: bool,
    as_json: bool,
) -> None:
    """Show the tables and columns that SQL reads and writes. No store is touched.

    SQL is a statement, a script, or the name of a .sql file. Without it, standard input is read.

    \b
    Examples:
      atlas-bridge explain "insert into mart.daily (revenue) select sum(amount) from raw.orders"
      atlas-bridge explain --dialect snowflake --tables tables.json --json < load.sql
    """
    from atlas_bridge.bridge.questions.explaining import explain_with_files

    if sql is None and sys.stdin.isatty():
        raise click.UsageError("Give the SQL as an argument, or on standard input.")
    data = explain_with_files(sql, dialect, database, schema, Path(tables) if tables else None).to_dict()
    (terminal.print_json if as_json else show_explanation)(data)
    unread = any(problem["code"] in ("unparsable", "truncated") for problem in data["problems"])
    sys.exit(int(bool(strict and data["problems"]) or (unread and not data["inputs"] and not data["outputs"])))


@click.command(cls=options.Command, short_help="Show what feeds a dataset or column, and what it feeds.")
@click.argument("name")
@click.option("--up", is_flag=True, help="Only what it is made from.")
@click.option("--down", is_flag=True, help="Only what is made from it.")
@click.option("--depth", type=click.IntRange(1), metavar="N", help="At most this many steps.")
@options.combined(options.config, options.store, options.as_json)
def lineage(
    name: str, up: bool, down: bool, depth: int | None, config: str | None, store: str | None, as_json: bool
) -> None:
    """Show what the dataset or column NAME is made from, and what is made from it.

    Leading parts of a table's name, and its @connection, may be left out where that leaves no doubt.

    \b
    Examples:
      atlas-bridge lineage shop.mart.daily_sales@warehouse
      atlas-bridge lineage daily_sales.revenue --up
      atlas-bridge lineage s3://landing/orders/ --down --depth 2
    """
    if not (up or down):
        up = down = True
    data = atlas_bridge.Bridge(config, store=store).lineage(name, up=up, down=down, depth=depth)
    if as_json:
        terminal.print_json(data)
    else:
        show_lineage(data, up=up, down=down)
