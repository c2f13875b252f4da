"""The options that several commands share, and what every command does about errors."""

import atexit
import gc
from collections.abc import Callable
from typing import Any

import click

from atlas_bridge.cli import logs, terminal
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.program import introduce

Decorator = Callable[[Callable[..., None]], Callable[..., None]]
# Our work makes millions of small objects and few cycles. By default, collecting takes a fifth of its time.
_YOUNG_OBJECTS = 500_000

config = click.option("-c", "--config", metavar="FILE", help="The configuration. [default: atlas-bridge.yml, if any]")
store = click.option("--store", metavar="DIR", help="The store's folder. [default: .atlas-bridge]")
atlas = click.option(
    "--atlas", metavar="URL", help="Or URL,URL for HA. Log in with ATLAS_USER and ATLAS_PASSWORD, or ATLAS_TOKEN."
)
dry_run = click.option("--dry-run", is_flag=True, help="Show what would be done; store and send nothing.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
strict = click.option("--strict", is_flag=True, help="Exit with 1 on warnings too.")
refresh = click.option("--refresh", is_flag=True, help="Read everything again, with the columns that are known now.")
tables = click.option(
    "--tables", metavar="FILE", help='{"db.schema.table": ["column", ...]}, or an export of information_schema.columns.'
)


def combined(*options: Decorator) -> Decorator:
    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


aws = combined(
    click.option("--region", metavar="NAME", help="The AWS region."),
    click.option("--endpoint", metavar="URL", help="For an S3 that is not Amazon's, such as MinIO."),
    click.option("--profile", metavar="NAME", help="The AWS profile."),
    click.option("--role-arn", metavar="ARN", help="An AWS role to assume."),
)


class Command(click.Command):
    """A command that cannot run ends with one message and status 2."""

    def invoke(self, ctx: click.Context) -> Any:
        gc.set_threshold(_YOUNG_OBJECTS)
        atexit.register(gc.freeze)  # nothing is gained by searching for garbage on the way out
        introduce(f"{ctx.info_name} --watch" if ctx.params.get("watch") else str(ctx.info_name))
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            terminal.say(
                "Interrupted. What was stored or sent stays, and the same command goes on from there.", err=True
            )
            ctx.exit(130)
        except (BridgeError, OSError) as error:
            message = str(error)
            if isinstance(error, OSError) and error.filename:
                message = f"{error.filename}: {error.strerror}."
            if ctx.params.get("as_json"):
                terminal.print_json({"error": message})
            (logs.as_json if ctx.params.get("log_format") == "json" else logs.as_text)("error", {"error": message})
            ctx.exit(2)
