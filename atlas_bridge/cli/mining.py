"""The commands that add to the store."""

import sys
from typing import Any

import click

import atlas_bridge
from atlas_bridge.cli import options, terminal
from atlas_bridge.cli.summary import show_report

_adding = options.combined(
    options.refresh, options.config, options.store, options.atlas, options.dry_run, options.strict, options.as_json
)


def _pairs(_context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all(all(pair.partition("=")) for pair in pairs):
        raise click.BadParameter(f"write it as {option.metavar}")
    return dict(pair.partition("=")[::2] for pair in pairs)


@click.command(cls=options.Command, short_help="Mine query logs, and publish their lineage.")
@click.argument("location")
@click.option("--dialect", metavar="NAME", help="athena, mysql, oracle, postgres, redshift, snowflake, trino ...")
@click.option("--connection", metavar="NAME", help="Your name for the system that ran the statements.")
@click.option("--format", metavar="NAME", help="The log's format. [default: found from its bytes]")
@options.tables
@click.option(
    "--key",
    "keys",
    metavar="FIELD=KEY",
    multiple=True,
    callback=_pairs,
    help="The log's name for sql, database, schema, session, time, user, duration, outcome or id. Dots nest.",
)
@click.option("--duration-unit", type=click.Choice(["s", "ms", "us"]), help="Of a mapped duration. [default: ms]")
@click.option("--timezone", metavar="ZONE", help="Of times that name none. [default: UTC]")
@click.option("--log-line-prefix", metavar="TEXT", help="PostgreSQL's. [default: found from the file]")
@click.option("--since", metavar="TIME", help="Leave out statements before this.")
@click.option("--until", metavar="TIME", help="Leave out statements from this time on.")
@click.option("--users", metavar="PATTERN", multiple=True, help="Only these users. Repeat it; * matches, ! excludes.")
@click.option("--databases", metavar="PATTERN", multiple=True, help="Only lineage into these databases.")
@click.option("--schemas", metavar="PATTERN", multiple=True, help="Only lineage into these schemas.")
@click.option("--keep-noise", is_flag=True, help="Also take what the system runs for itself.")
@click.option("--workers", type=int, metavar="N", help="Parse in up to N processes. [default: 1]")
@click.option(
    "--engine", type=click.Choice(["local", "spark"]), default="local", help="Where to do the mining. [default: local]"
)
@options.aws
@_adding
def mine(config: str | None, store: str | None, atlas: str | None, strict: bool, as_json: bool, **given: Any) -> None:
    """Mine the query logs at LOCATION, and publish their lineage if an Atlas is configured.

    LOCATION is s3://bucket/prefix, a local file or folder, or - for standard input. Only what is new is read.

    \b
    Examples:
      atlas-bridge mine s3://logs/snowflake/ --dialect snowflake --connection prod --atlas http://localhost:21000
      atlas-bridge mine history.jsonl --dialect trino --connection lake --key sql=query.text --tables tables.json
    """
    with terminal.progress() as progress:
        report = atlas_bridge.Bridge(config, store=store, atlas=atlas, progress=progress).mine(**given)
    sys.exit(show_report(report, as_json=as_json, strict=strict))


@click.command(cls=options.Command, short_help="Take in Spark spools, OpenLineage events and transfer logs.")
@click.argument("location")
@click.option("--timezone", metavar="ZONE", help="Of an xferlog's times. [default: UTC]")
@click.option(
    "--folder",
    "folders",
    metavar="PATH=URL",
    multiple=True,
    callback=_pairs,
    help="Where a folder in an xferlog is, as in /srv/ftp=ftp://files.example.com/.",
)
@options.aws
@_adding
def ingest(config: str | None, store: str | None, atlas: str | None, strict: bool, as_json: bool, **given: Any) -> None:
    """Take in the files at LOCATION, and publish their lineage if an Atlas is configured.

    They may be Spark spools, OpenLineage events and transfer logs, in any mix: each file's kind is found from its
    bytes. Only what is new is read.

    \b
    Examples:
      atlas-bridge ingest s3://lineage/spool/ --atlas http://localhost:21000
      atlas-bridge ingest openlineage-events.jsonl
    """
    with terminal.progress() as progress:
        report = atlas_bridge.Bridge(config, store=store, atlas=atlas, progress=progress).ingest(**given)
    sys.exit(show_report(report, as_json=as_json, strict=strict))
