"""The shape of the graph as the page takes it: datasets, processes, columns and column edges."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from atlas_bridge.model.graph import FREELY_NAMED, Dataset, Process, ProcessKind
from atlas_bridge.model.identifiers import unquote
from atlas_bridge.model.names import is_path, short_name, split_table
from atlas_bridge.store.reading.catalogue import Catalogue, Flow

Json = dict[str, Any]
SIDES = ("up", "down")
MOST_AHEAD = 600  # datasets; the page draws no more
HUB = 20  # the page folds more neighbours than these
MOST_FLOWS = 5000  # on each side of a column


def datasets(catalogue: Catalogue, names: Iterable[str]) -> list[Json]:
    """Those that exist, each with its steps `up` and `down` as a process and a dataset."""
    found = {name: dataset for name in names if (dataset := catalogue.dataset(name))}
    steps: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for side in SIDES:
        for near, far, process in sorted(set(catalogue.steps(found, upstream=side == "up"))):
            steps[side, near].append((process, far))
    captions = {name: _caption(dataset) for name, dataset in found.items()}
    for name in catalogue.dropped(found):
        captions[name]["place"] = f"dropped · {captions[name]['place']}"
    return [
        {"id": name, "kind": dataset.kind.value, "columns": len(dataset.columns), **captions[name]}
        | {side: steps[side, name] for side in SIDES}
        for name, dataset in found.items()
    ]


def datasets_ahead(catalogue: Catalogue, names: Collection[str], depths: dict[str, int]) -> list[Json]:
    """With what lies so many steps further on each side, short of hubs, as the page is about to ask for that."""
    known = {record["id"]: record for record in datasets(catalogue, names)}
    levels = {side: list(known) for side in SIDES}
    distance = 0
    while any(levels.values()) and len(known) < MOST_AHEAD:
        distance += 1
        for side in SIDES:
            near = [{far for _, far in known[name][side]} for name in levels[side] if distance <= depths[side]]
            fresh = sorted({far for others in near if len(others) <= HUB for far in others} - known.keys())
            records = datasets(catalogue, fresh[: max(0, MOST_AHEAD - len(known))])
            known |= {record["id"]: record for record in records}
            levels[side] = [record["id"] for record in records]
    return list(known.values())


def processes(catalogue: Catalogue, keys: Iterable[str]) -> list[Json]:
    return [
        {
            "id": process.key,
            "kind": process.kind.value,
            "name": process.name,
            "label": _label(process),
            "inputs": process.inputs,
            "outputs": process.outputs,
            "source": process.source,
            "runs": process.runs,
            "failed": process.failed_runs,
            "last": process.last_run._asdict() if process.last_run else None,
        }
        for process in filter(None, map(catalogue.process, keys))
    ]


def columns(catalogue: Catalogue, names: Iterable[str]) -> list[Json]:
    return [{"id": found.name, "columns": found.columns} for found in filter(None, map(catalogue.dataset, names))]


def path(catalogue: Catalogue, dataset: str, column: str) -> Json:
    """The edges upstream and downstream of a column, nearest first, and those that choose its dataset's rows."""
    flows, cut = dict.fromkeys(catalogue.flows_at([(dataset, None)], incoming=True)), False
    for incoming in (True, False):
        found = _flows_from(catalogue, (dataset, column), incoming)
        flows |= dict.fromkeys(found[:MOST_FLOWS])
        cut |= len(found) > MOST_FLOWS
    return {"flows": list(flows), "cut": cut}


def _flows_from(catalogue: Catalogue, start: tuple[str, str], incoming: bool) -> list[Flow]:
    level: set[tuple[str, str | None]] = {start}
    seen = set(level)
    flows: list[Flow] = []
    while level and len(flows) <= MOST_FLOWS:
        found = list(catalogue.flows_at(sorted(level), incoming=incoming))
        flows += found
        ends = {
            (flow.source_dataset, flow.source_column) if incoming else (flow.target_dataset, flow.target_column)
            for flow in found
        }
        level = {end for end in ends if end[1] is not None} - seen
        seen |= level
    return flows


def _caption(dataset: Dataset) -> dict[str, str]:
    """The two lines of a card: the telling end of the name, and where that is."""
    name = dataset.name
    if is_path(name):
        start = name.rfind(short_name(name))
        if start <= name.index("://") + len("://"):
            return {"label": name.partition("://")[2], "place": name.partition("://")[0]}
        return {"label": name[start:], "place": name[:start]}
    parts, connection = split_table(name)
    if dataset.kind in FREELY_NAMED or not parts:
        return {"label": name, "place": dataset.kind.value}
    return {"label": unquote(parts[-1]), "place": " · ".join(filter(None, (".".join(parts[:-1]), connection)))}


def _label(process: Process) -> str:
    """A query's name repeats its output, which is drawn beside it."""
    if process.kind is ProcessKind.LINK:
        return "same data"
    return process.operation if process.kind is ProcessKind.QUERY and process.operation else process.name
