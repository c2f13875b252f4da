"""The Spark application, and its faults in the user's terms."""

import signal
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.extras import require

_SHIP = "Install the same on the executors, or send it with --archives: see docs/backfill.md."


@contextmanager
def application() -> Iterator["Jobs"]:
    """Its executors have this code. One that was running before goes on running."""
    pyspark = require("pyspark", "spark")
    on_interrupt = signal.getsignal(signal.SIGINT)
    was_running = pyspark.SparkContext._active_spark_context is not None
    try:
        context = pyspark.SparkContext._active_spark_context or _start(pyspark)
    except Exception as error:
        message = (
            f"Spark did not start ({type(error).__name__}). Its own messages stand above. Check Java and the master; "
            "Spark Connect cannot be used."
        )
        raise BridgeError(message) from None
    jobs = Jobs(context)
    try:
        # PySpark's own handler cancels the user's other jobs too, and fails in the middle of a call or after a stop.
        is_sparks = getattr(on_interrupt, "__module__", "").startswith("pyspark")
        _handle_interrupts(signal.default_int_handler if is_sparks else on_interrupt)
        with explained():
            _check_executors(context)
        yield jobs
    finally:
        jobs.cancel()
        with suppress(BridgeError):  # Spark is gone, with all that it held
            jobs.release_all()
        if not was_running:
            context.stop()
        _handle_interrupts(on_interrupt)


def _handle_interrupts(handler: Any) -> None:
    with suppress(ValueError, TypeError):  # not on the main thread, or the handler is not Python's
        signal.signal(signal.SIGINT, handler)


def _start(pyspark: Any) -> Any:
    pyspark.SparkContext._ensure_initialized()  # so that the settings are those of spark-submit
    # Fetching a slice from another executor is quicker than waiting for the one that has it.
    return pyspark.SparkContext.getOrCreate(pyspark.SparkConf().setIfMissing("spark.locality.wait", "0"))


class Jobs:
    """One run's jobs, and the data that it has the cluster hold. Jobs may be run from any thread."""

    def __init__(self, context: Any) -> None:
        self.context = context
        self._tag = f"atlas-bridge-{uuid.uuid4().hex}"
        self._held: dict[int, Any] = {}

    @property
    def cores(self) -> int:
        """At this moment, as a cluster may grow."""
        with explained():
            return int(self.context.defaultParallelism)

    def run(
        self, title: str, rdd: Any, task: Callable[[Any], Iterable[Any]], partition: int | None = None
    ) -> list[Any]:
        with explained():
            self.context.setJobDescription(f"atlas-bridge: {title}")
            self.context.addJobTag(self._tag)
            try:
                return list(self.context.runJob(rdd, task, None if partition is None else [partition]))
            finally:
                self.context.removeJobTag(self._tag)
                self.context.setJobDescription(None)

    def cancel(self) -> None:
        with suppress(BridgeError), explained():
            self.context.cancelJobsWithTag(self._tag)

    def kept(self, rdd: Any) -> Any:
        with explained():
            return self._held.setdefault(id(rdd), rdd.persist(require("pyspark", "spark").StorageLevel.DISK_ONLY))

    def broadcast(self, data: bytes) -> Any:
        with explained():
            broadcast = self.context.broadcast(data)
        return self._held.setdefault(id(broadcast), broadcast)

    def release(self, held: Any) -> None:
        del self._held[id(held)]
        with explained():
            getattr(held, "destroy", held.unpersist)()

    def release_all(self) -> None:
        for held in list(self._held.values()):
            self.release(held)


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
            import_module("atlas_bridge.sources.queries.cluster.legs")
            return " and ".join(f"{name} {metadata.version(name)}" for name in ("atlas-bridge", "sqlglot"))
        except ImportError as error:
            return f"no {error.name}"

    ours, theirs = versions(None), context.parallelize([0], 1).map(versions).collect()[0]
    if ours != theirs:
        raise BridgeError(f"The driver has {ours}, and an executor's Python has {theirs}. {_SHIP}")
