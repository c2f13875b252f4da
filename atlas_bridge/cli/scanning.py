"""The command that catalogues S3."""

import sys
from typing import Any

import click

import atlas_bridge
from atlas_bridge.cli import options, terminal
from atlas_bridge.cli.summary import show_report


@click.command(cls=options.Command, short_help="Catalogue the datasets in S3, with their columns.")
@click.argument("location")
@click.option("--inventory", metavar="LOCATION", help="S3 Inventory's folder, or a manifest.json, in place of listing.")
@click.option(
    "--pattern",
    "patterns",
    metavar="REGEX",
    multiple=True,
    help="A key that it matches belongs to the folder in which the match ends. Repeat it.",
)
@click.option("--include", metavar="GLOB", multiple=True, help="Only these prefixes or globs below LOCATION.")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Not these.")
@click.option("--objects", metavar="GLOB", multiple=True, help="Also catalogue each of these objects by itself.")
@click.option("--max-datasets", metavar="N", type=int, help="Store nothing if there are more. [default: 10000]")
@options.aws
@click.option("--refresh", is_flag=True, help="Sample every dataset again.")
@options.combined(options.config, options.store, options.atlas, options.dry_run, options.strict, options.as_json)
def scan(config: str | None, store: str | None, atlas: str | None, strict: bool, as_json: bool, **given: Any) -> None:
    """Catalogue the datasets under s3://bucket/folder, and publish them if an Atlas is configured.

    Partitions and parts are one dataset, and one file of each gives its columns. --dry-run lists the datasets, and the
    rule that made each.

    \b
    Examples:
      atlas-bridge scan s3://lake/ --dry-run
      atlas-bridge scan s3://lake/ --inventory s3://inventories/lake/ --atlas http://localhost:21000
      atlas-bridge scan s3://lake/tenants/ --pattern 'tenants/[^/]+/[^/]+/' --exclude '*.tmp'
    """
    with terminal.progress() as progress:
        report = atlas_bridge.Bridge(config, store=store, atlas=atlas, progress=progress).scan(**given)
    sys.exit(show_report(report, as_json=as_json, strict=strict))
