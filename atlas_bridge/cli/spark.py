"""The commands that turn the Spark listener on."""

import shlex

import click

from atlas_bridge.cli import options, terminal


@click.group(short_help="Turn on lineage for Spark jobs.")
def spark() -> None:
    """Turn on lineage for Spark jobs without changing their code. In PySpark, atlas_bridge.spark.attach(spark) does it.

    \b
    Example:
      spark-submit $(atlas-bridge spark conf --spool s3://lineage/spool/) job.py
    """


@spark.command(cls=options.Command, short_help="Print the path of the listener's jar.")
@options.as_json
def jar(as_json: bool) -> None:
    """Print the path of the listener's jar, which serves Spark 3.5 and 4.x.

    \b
    Example:
      aws s3 cp "$(atlas-bridge spark jar)" s3://lineage/jars/
    """
    from atlas_bridge.spark.jar import find_jar

    path = str(find_jar())
    if as_json:
        terminal.print_json({"jar": path})
    else:
        click.echo(path)


@spark.command(cls=options.Command, short_help="Print the options that turn the listener on.")
@click.option(
    "--spool",
    metavar="LOCATION",
    default=".atlas-bridge/spool",
    show_default=True,
    help="Where drivers write: a folder on S3, on HDFS or on the driver.",
)
@click.option("--jar", "copy", metavar="LOCATION", help="A copy of the jar that the cluster can reach.")
@options.as_json
def conf(spool: str, copy: str | None, as_json: bool) -> None:
    """Print the options for spark-submit, spark-sql or spark-shell that turn the listener on.

    `atlas-bridge ingest` then collects the spool. --json gives the same as Spark properties.

    \b
    Examples:
      spark-submit $(atlas-bridge spark conf --spool s3://lineage/spool/) job.py
      atlas-bridge spark conf --spool hdfs://namenode/lineage/ --jar hdfs://namenode/jars/atlas-bridge-spark.jar --json
    """
    from atlas_bridge.spark.jar import find_jar
    from atlas_bridge.spark.settings import LISTENER, SPOOL, spool_location

    settings = {"spark.extraListeners": LISTENER, SPOOL: spool_location(spool)}
    path = copy or str(find_jar())
    if as_json:
        terminal.print_json({"spark.jars": path} | settings)
    else:
        click.echo(
            shlex.join(["--jars", path, *(word for item in settings.items() for word in ("--conf", "=".join(item)))])
        )
