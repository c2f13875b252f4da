"""The store's graph as the entities that Atlas should have."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from atlas_bridge.atlas.datasets import Mapped, label, map_dataset
from atlas_bridge.atlas.entities import COLUMN_LINEAGE, LAST_RUN, Entity, Key, Parent
from atlas_bridge.atlas.entities import PROCESS_TYPES as PROCESS_TYPES
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.model.graph import ARROW_KINDS, ColumnEdge, Process, ProcessKind, Run, digest
from atlas_bridge.store.graph import Graph

Plan = dict[Key, Entity]

_DETAILS = {  # of a job's last run, and the attribute of each
    ProcessKind.SPARK: {"application_id": "applicationId", "spark_version": "sparkVersion"},
    ProcessKind.MOVEMENT: {
        "tool": "tool",
        "bytes": "lastRunBytes",
        "files": "lastRunFiles",
        "checksum": "lastRunChecksum",
    },
    ProcessKind.DECLARED: {"tool": "tool", "url": "url"},
}
_LONGEST_TEXT = 30_000  # bytes; the search index and HBase fail near 32,767
_CUT = " [cut]"


def make_plan(graph: Graph, settings: AtlasSettings) -> Plan:
    """Every entity, each after all that it refers to."""
    plan: Plan = {}
    dialects = graph.dialects()
    datasets = {dataset.name: map_dataset(dataset, settings, dialects) for dataset in graph.datasets()}
    for holders, dataset, columns in datasets.values():
        for entity in (*holders, dataset, *columns.values()):
            if entity.key not in plan or (plan[entity.key].holder and not entity.holder):
                plan[entity.key] = entity
    annotations = graph.annotations()
    for (name, column), annotation in annotations.datasets.items():
        if name in datasets:
            plan[(datasets[name].columns[column] if column else datasets[name].entity).key].annotation = annotation
    for process in graph.processes():
        entity, lineages = map_process(process, datasets)
        entity.annotation = annotations.processes.get(process.key)
        plan.update((one.key, one) for one in (entity, *lineages))
    return plan


def map_process(process: Process, datasets: Mapping[str, Mapped]) -> tuple[Entity, list[Entity]]:
    """A process's entity, and those of its column lineage."""
    entity = _process(process, datasets)
    return entity, list(_column_lineages(process, entity.key, datasets))


def _process(process: Process, datasets: Mapping[str, Mapped]) -> Entity:
    ends = {
        "inputs": tuple(sorted({datasets[name].entity.key for name in process.inputs})),
        "outputs": tuple(sorted({datasets[name].entity.key for name in process.outputs})),
    }
    run = process.last_run or Run()
    attributes = {
        "name": label(process.name),
        "operation": process.operation or "",
        "queryText": _capped(process.text or ""),
        "source": process.source or "",
        "jobName": _capped(process.job or ""),
        LAST_RUN: run.started or 0,
        "lastRunDurationMs": run.duration or 0,
        "lastRunUser": _capped(run.user or ""),
        "lastRunOutcome": run.outcome.value if process.last_run else "",
    }
    for detail, attribute in (_DETAILS.get(process.kind, {}) | {"run_id": "lastRunId"}).items():
        if (value := process.details.get(detail)) is not None:
            attributes[attribute] = _capped(value) if isinstance(value, str) else value
    # Settings change the names of datasets in Atlas, and the ends of a process there must never change.
    name = f"{process.kind}:{process.key}:{digest(ends)[:8]}"
    return Entity(Key(PROCESS_TYPES[process.kind], name), attributes, ends=ends)


def _column_lineages(process: Process, owner: Key, datasets: Mapping[str, Mapped]) -> Iterator[Entity]:
    """One for each column made, since a tag on any input of a process reaches all its outputs."""
    into: dict[tuple[str, str], list[ColumnEdge]] = defaultdict(list)
    for edge in process.edges:
        if edge.kind in ARROW_KINDS and edge.target_dataset and edge.target_column is not None:
            into[edge.target_dataset, edge.target_column].append(edge)
    for (dataset, column), edges in into.items():
        target = datasets[dataset].columns[column]
        sources = {datasets[edge.source_dataset].columns[edge.source_column].key for edge in edges}
        ends = {"inputs": tuple(sorted(sources)), "outputs": (target.key,)}
        attributes = {
            "name": label(f"{target.attributes['name']} ({process.name})"),
            "kinds": sorted({edge.kind.value for edge in edges}),
            "expression": _capped("\n".join(sorted({edge.expression for edge in edges if edge.expression}))),
        }
        yield Entity(
            Key(COLUMN_LINEAGE, f"{owner.name}:{digest(ends)}"), attributes, Parent("process", owner), ends=ends
        )


def _capped(text: str) -> str:
    encoded = text.encode()
    return text if len(encoded) <= _LONGEST_TEXT else encoded[:_LONGEST_TEXT].decode(errors="ignore") + _CUT
