"""The Spark application, and its faults in the user's terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.extras import require

_SHIP = "Install the same on the executors, or send it with --archives: see docs/backfill.md."


@contextmanager
def application() -> Iterator[Any]:
    """A SparkContext whose executors have this code. One that was running before goes on running."""
    pyspark = require("pyspark", "spark")
    was_running = pyspark.SparkContext._active_spark_context is not None
    try:
        context = pyspark.SparkContext.getOrCreate()
    except Exception as error:
        message = (
            f"Spark did not start ({type(error).__name__}). Its own messages stand above. Check Java and the master; "
            "Spark Connect cannot be used."
        )
        raise BridgeError(message) from None
    try:
        with explained():
            _check_executors(context)
        yield context
    finally:
        if not was_running:
            context.stop()


@contextmanager
def explained() -> Iterator[None]:
    """A task's error may quote the log, so it is left to Spark's own."""
    try:
        yield
    except (require("py4j.protocol", "spark").Py4JError, EOFError, ConnectionError):
        raise BridgeError("A Spark job failed, and Spark's log says why. Nothing is lost: mine again.") from None


def _check_executors(context: Any) -> None:
    def versions(_: object) -> str:  # nested, so that Spark sends its code and not its name
        from importlib import import_module, metadata

        try:
            import_module("atlas_bridge.sources.queries.cluster.task")
            return " and ".join(f"{name} {metadata.version(name)}" for name in ("atlas-bridge", "sqlglot"))
        except ImportError as error:
            return f"no {error.name}"

    ours, theirs = versions(None), context.parallelize([0], 1).map(versions).collect()[0]
    if ours != theirs:
        raise BridgeError(f"The driver has {ours}, and an executor's Python has {theirs}. {_SHIP}")
