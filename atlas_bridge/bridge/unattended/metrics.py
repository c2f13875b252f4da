"""Prometheus metrics. They are read from the store, so they outlive a restart and cover every command that used it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from prometheus_client import CollectorRegistry, start_http_server, write_to_textfile
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from atlas_bridge.bridge import pending
from atlas_bridge.bridge.unattended.status import Line, overview
from atlas_bridge.bridge.unattended.timetable import PUBLISHER
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.store import Store
from atlas_bridge.store.own_runs import OwnRun

_LABELS = ["kind", "name"]
_ENDINGS = ("succeeded", "failed", "stopped", "killed")


def _started(run: OwnRun | None) -> float | None:
    return run.started / 1000 if run else None


def _seconds(run: OwnRun | None) -> float | None:
    return run.duration / 1000 if run and run.duration is not None else None


_GAUGES: dict[str, tuple[str, Callable[[Line], float | None]]] = {
    "running": ("1 while it runs.", lambda line: line.standing.running is not None),
    "failures": ("Runs that failed or were killed since the last success.", lambda line: line.standing.failures),
    "last_run_timestamp_seconds": ("When the last run that ended began.", lambda line: _started(line.standing.last)),
    "last_run_duration_seconds": ("How long that run took.", lambda line: _seconds(line.standing.last)),
    "last_success_timestamp_seconds": (
        "When the last run that succeeded began.",
        lambda line: _started(line.standing.last_success),
    ),
    "next_run_timestamp_seconds": ("When the watcher runs it next.", lambda line: line.next_run),
}


@contextmanager
def serving(workspace: Workspace, address: str) -> Iterator[str]:
    """Serve them at PORT, on loopback, or at HOST:PORT. Gives the URL."""
    host, port = _split(address)
    try:
        server, thread = start_http_server(port, host, _registry(workspace))
    except OSError as error:
        raise BridgeError(f"Metrics cannot be served at {address}: {error.strerror}. Choose another port.") from None
    try:
        yield f"http://{f'[{host}]' if ':' in host else host}:{server.server_port}/metrics"
    finally:
        server.shutdown()
        server.server_close()
        thread.join()


def write_file(workspace: Workspace, path: str) -> None:
    """The file is replaced in one step, as node_exporter's textfile collector needs."""
    try:
        write_to_textfile(path, _registry(workspace))
    except OSError as error:
        raise BridgeError(f"The metrics cannot be written to {path}: {error.strerror}.") from None


def _split(address: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(f"//{address}" if ":" in address else f"//:{address}")
        if parts.port is not None and not parts.path and parts.username is None:
            return parts.hostname or "127.0.0.1", parts.port
    raise BridgeError("Write --metrics as PORT, for this machine only, or as HOST:PORT, like 0.0.0.0:9464.")


def _registry(workspace: Workspace) -> CollectorRegistry:
    registry = CollectorRegistry()
    registry.register(_Collector(workspace))
    return registry


class _Collector(Collector):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._turn = threading.Lock()

    def collect(self) -> list[Metric]:
        try:
            with self._turn, Store.open(self._workspace.store, "read") as store:
                return list(self._metrics(store))
        except BridgeError:
            return [_health(False)]

    def _metrics(self, store: Store) -> Iterator[Metric]:
        seen, folder = overview(self._workspace, store), self._workspace.store
        yield _health(not any(seen.troubles()))
        for name, (meaning, measure) in _GAUGES.items():
            gauge = _gauge(name, meaning, _LABELS)
            for line in seen.lines:
                if (value := measure(line)) is not None:
                    gauge.add_metric(line.item, value)
            yield gauge
        runs = CounterMetricFamily("atlas_bridge_runs", "Runs that have ended.", labels=[*_LABELS, "state"])
        figures = _gauge("last_run_figure", "What the last run counted.", [*_LABELS, "figure"])
        problems = _gauge("last_run_problems", "The last run's problems.", [*_LABELS, "code", "level"])
        for line in seen.lines:
            item, last = line.item, line.standing.last
            totals = store.own_runs.totals(*item)
            for state in _ENDINGS if item.kind != "command" else ():
                runs.add_metric([*item, state], totals.get(state, 0))
            for figure, value in last.figures.items() if last else ():
                if isinstance(value, int | float):
                    figures.add_metric([*item, figure], value)
            for group in last.problems if last else ():
                problems.add_metric([*item, group["code"], "error" if group["error"] else "warning"], group["count"])
            if item == PUBLISHER and last and "to_send" in last.figures:
                yield _one("atlas_waiting_entities", "What the last publish left unsent.", last.figures["to_send"])
        yield from (runs, figures, problems)
        graph = _gauge("graph_size", "What the graph holds.", ["of"])
        for label, count in zip(("datasets", "processes", "column_edges"), store.graph.size(), strict=True):
            graph.add_metric([label], count)
        yield graph
        yield _one("waiting_runs", "Transfers and jobs that are not yet stored.", len(pending.waiting(folder)))
        yield _one("store_bytes", "The size of the store's database, with its log.", Store.size(folder))


def _gauge(name: str, meaning: str, labels: list[str]) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"atlas_bridge_{name}", meaning, labels=labels)


def _one(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"atlas_bridge_{name}", meaning, value)


def _health(ok: bool) -> Metric:
    return _one("ok", "1 if `atlas-bridge status` finds no trouble.", ok)
