"""The command that copies files."""

import sys
from collections.abc import Mapping
from typing import Any

import click

import atlas_bridge
from atlas_bridge.cli import options, terminal
from atlas_bridge.cli.summary import show_report
from atlas_bridge.model.reports import counted

_LISTED = 20


@click.command(cls=options.Command, short_help="Copy files between FTP, SFTP, S3 and disk, and record it.")
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@click.option("--record-only", is_flag=True, help="Copy nothing: record a copy that another tool has made.")
@click.option("--overwrite", is_flag=True, help="Also copy files that seem to be there already.")
@click.option("--retries", type=click.IntRange(0), default=3, metavar="N", help="For each file. [default: 3]")
@options.aws
@options.combined(options.config, options.store, options.atlas, options.dry_run, options.strict, options.as_json)
def transfer(
    config: str | None, store: str | None, atlas: str | None, strict: bool, as_json: bool, **given: Any
) -> None:
    """Copy a file, a folder's contents or a glob, and publish the movement if an Atlas is configured.

    FROM and TO are ftp://, ftps://, sftp:// or s3:// URLs, or local paths. End a folder with /. Log in with FTP_USER
    and FTP_PASSWORD, SFTP_USER and SFTP_PASSWORD, .netrc, or `servers` in the configuration.

    \b
    Examples:
      atlas-bridge transfer 'ftp://ftp.example.com/out/sales_*.csv' s3://landing/sales/
      atlas-bridge transfer s3://exports/daily/ sftp://ann@partner.example.com/inbox/
      atlas-bridge transfer --record-only ftp://ftp.example.com/out/rates.csv ./rates.csv
    """
    with terminal.progress() as progress:
        report = atlas_bridge.Bridge(config, store=store, atlas=atlas, progress=progress).transfer(**given)
    if not as_json and not given["record_only"]:
        _show_files(report.to_dict()["transfer"], "Would copy" if report.to_dict()["dry_run"] else "Copied")
    sys.exit(show_report(report, as_json=as_json, strict=strict))


def _show_files(tally: Mapping[str, Any], label: str) -> None:
    terminal.say(f"{label:<12}{counted(tally['copied'], 'file')}, {counted(tally['bytes'], 'byte')}")
    for file in tally["files"][:_LISTED]:
        terminal.say(f"  {file['source']} -> {file['target']}")
    if tally["copied"] > _LISTED:
        terminal.say(f"  and {tally['copied'] - _LISTED:,} more, which --json lists")
    if tally["skipped"]:
        terminal.say(f"{'Skipped':<12}{counted(tally['skipped'], 'file')} already there")
