"""The command line: it parses options, calls the library and prints. Heavy imports wait until a command runs."""

import click

from atlas_bridge.cli import (
    asking,
    exporting,
    lakehouse,
    mining,
    publishing,
    pulling,
    removing,
    renaming,
    reporting,
    running,
    scanning,
    setup,
    spark,
    status,
    transferring,
    verifying,
    viewing,
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="atlas-bridge")
def main() -> None:
    """Table, S3 and column lineage from query logs, published to Apache Atlas.

    \b
    Examples:
      atlas-bridge demo
      atlas-bridge mine s3://logs/snowflake/ --dialect snowflake --connection prod --atlas http://localhost:21000
      atlas-bridge lineage mart.daily_sales

    Exit status: 0 done, 1 ran but something failed, 2 could not run.
    """


for _command in (
    setup.demo,
    setup.init,
    setup.check,
    mining.mine,
    scanning.scan,
    mining.ingest,
    transferring.transfer,
    running.run,
    status.status,
    spark.spark,
    publishing.publish,
    pulling.pull,
    publishing.typedefs,
    removing.prune,
    removing.forget,
    renaming.rename,
    asking.explain,
    asking.lineage,
    reporting.report,
    verifying.verify,
    exporting.export,
    viewing.ui,
    lakehouse.lakehouse,
):
    main.add_command(_command)
