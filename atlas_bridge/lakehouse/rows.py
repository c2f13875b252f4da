"""The whole store as rows, in one pass."""

from collections import defaultdict
from collections.abc import Callable
from itertools import groupby

from atlas_bridge.lakehouse.assets import Emit, add_asset
from atlas_bridge.lakehouse.datasets import DatasetRows
from atlas_bridge.lakehouse.domains import Domains
from atlas_bridge.lakehouse.identity import Named, asset_type, data_guid, data_name, guid
from atlas_bridge.lakehouse.staging import as_json
from atlas_bridge.model.catalogue import Notes, Tag
from atlas_bridge.model.graph import DIRECT_KINDS, DatasetKind, Outcome, Process, ProcessKind, Run
from atlas_bridge.store import Store
from atlas_bridge.store.reading.usage import ProcessRun

TASK = "lakehouse"
_RESULTS = {"passed": "PASS", "failed": "FAIL"}


def add_rows(store: Store, emit: Emit, domains: Domains) -> None:
    keys = store.inventory.published_keys()

    def process_guid(key: str) -> str:
        """A process that another store published keeps its guid when this store comes to have it too."""
        return guid("process", keys.get(key, key))

    DatasetRows(store, emit, domains, process_guid).add_all()
    domains.add_all(emit)
    _add_processes(store, emit, process_guid)
    _add_glossaries(store, emit)
    _add_checks(store, emit)
    _add_users(store, emit)
    _add_own_runs(store, emit)


def _add_processes(store: Store, emit: Emit, process_guid: Callable[[str], str]) -> None:
    kinds, annotations, pulled = store.catalogue.kinds(), store.inventory.process_annotations(), set()
    failures = store.usage.failed_statements()
    for process in store.catalogue.processes():
        id_ = process_guid(process.key)
        is_pulled = process.kind is ProcessKind.PULLED
        if is_pulled:
            if id_ in pulled:  # Atlas can hold one process twice, under two types
                continue
            pulled.add(id_)
        said = annotations.get(process.key)
        head = add_asset(
            emit,
            Named(id_, "Process", process.name, process.key),
            Notes(said.description, said.owner, tuple(map(Tag, sorted(set(said.tags))))) if said else Notes(),
            attributes={"kind": process.kind, "job": process.job, "inputs": process.inputs, "outputs": process.outputs},
            connector_name=process.kind,
            has_lineage=True,
            atlas_guid=process.key if is_pulled else None,
        )
        emit("gold.pipeline_details", {**head, **_pipeline(process, failures.get(process.key))})
        inputs, outputs = (
            [
                {
                    f"{end}_guid": data_guid(name),
                    f"{end}_name": name,
                    f"{end}_type": asset_type(kinds.get(name, DatasetKind.OTHER)),
                }
                for name in names
            ]
            for end, names in (("input", process.inputs), ("output", process.outputs))
        )
        for source in inputs:
            for target in outputs:
                emit("gold.lineage_edges", {"process_guid": id_, **source, **target})
        for edge in process.edges:
            emit(
                "gold.column_lineage",
                {
                    "process_guid": id_,
                    "input_guid": data_guid(edge.source_dataset, edge.source_column),
                    "input_dataset": edge.source_dataset,
                    "input_column": edge.source_column,
                    "output_guid": data_guid(edge.target_dataset or "", edge.target_column),
                    "output_dataset": edge.target_dataset,
                    "output_column": edge.target_column,
                    "kind": edge.kind,
                    "is_direct": edge.kind in DIRECT_KINDS,
                    "expression": edge.expression,
                },
            )


def _pipeline(process: Process, failure: ProcessRun | None) -> dict[str, object]:
    """A statement that failed is no run of its process in the graph, but it is one here, as in `report jobs`."""
    failed, last_run = failure.runs if failure else 0, process.last_run
    if failure and (failure.started or 0) > ((last_run and last_run.started) or 0):
        last_run = Run(failure.started, failure.duration, failure.user, Outcome.FAILED)
    last = ("last_run_at", "last_run_duration_ms", "last_run_by", "last_run_status")
    return {
        "inputs": list(map(data_guid, process.inputs)),
        "outputs": list(map(data_guid, process.outputs)),
        "process_kind": process.kind,
        "operation": process.operation,
        "job_name": process.job,
        "sql": process.text,
        "run_count": process.runs + failed,
        "failed_run_count": process.failed_runs + failed,
        **dict(zip(last, last_run or (), strict=False)),
    }


def _add_glossaries(store: Store, emit: Emit) -> None:
    """Terms and glossaries exist only in Atlas, so they keep its guids."""
    table = "gold.glossary_details"
    everything = sorted(store.catalogue.notes.terms(), key=lambda term: term.glossary_guid)
    for anchor, group in groupby(everything, lambda term: term.glossary_guid):
        terms = list(group)
        glossary = terms[0].glossary
        categories: dict[str, list[str]] = defaultdict(list)
        for term in terms:
            named = Named(term.guid, "AtlasGlossaryTerm", term.name, f"{term.name}@{glossary}")
            head = add_asset(
                emit,
                named,
                Notes(term.description),
                parent=anchor,
                attributes={**term.details, "categories": term.categories},
                atlas_guid=term.guid,
                updated_at=term.updated,
            )
            own = sorted(set(term.categories))
            for name in own:
                categories[name].append(term.guid)
            links = {
                "categories": [guid("category", anchor, name) for name in own],
                "assigned_entities": [data_guid(*asset) for asset in term.assigned],
            }
            emit(table, {**head, **links, "anchor_guid": anchor, "details": as_json(term.details)})
        guids = {name: guid("category", anchor, name) for name in sorted(categories)}
        for name, id_ in guids.items():
            head = add_asset(emit, Named(id_, "AtlasGlossaryCategory", name, f"{name}@{glossary}"), parent=anchor)
            emit(table, {**head, "anchor_guid": anchor, "terms": categories[name]})
        head = add_asset(emit, Named(anchor, "AtlasGlossary", glossary, glossary), atlas_guid=anchor)
        emit(table, {**head, "terms": [term.guid for term in terms], "categories": list(guids.values())})


def _add_checks(store: Store, emit: Emit) -> None:
    for check in store.checks.all():
        named = Named(guid("rule", check.rule), "DataQualityRule", check.rule, check.rule)
        result = _RESULTS.get(check.status, "ERROR")
        head = add_asset(emit, named, Notes(check.description), attributes={"kind": check.kind, "result": result})
        emit(
            "gold.data_quality_details",
            {
                **head,
                "dq_rule_type": check.kind,
                "dq_rule_latest_result": result,
                "dq_rule_latest_result_computed_at": check.checked,
                "dq_rule_result_since": check.since,
                "dq_rule_message": check.message,
                "dq_rule_violation_count": check.total,
            },
        )
        for dataset, column, message, path in check.violations:
            row = {"rule_guid": named.guid, "rule_name": check.rule, "message": message, "path": path}
            if dataset:
                row |= {"asset_guid": data_guid(dataset, column), "asset_qualified_name": data_name(dataset, column)}
            emit("gold.data_quality_violations", row)


def _add_users(store: Store, emit: Emit) -> None:
    columns = ("username", "first_seen_at", "last_seen_at", "active_days", "run_count", "failed_run_count")
    for person in store.inventory.people():
        emit("usage_analytics.users", {"id": person.name, **dict(zip(columns, person, strict=True))})


def _add_own_runs(store: Store, emit: Emit) -> None:
    """Were an export's own success among them, every export would give the next one something to write."""
    for run in store.own_runs.all():
        succeeded = run.outcome == Outcome.SUCCEEDED
        if run.outcome == Outcome.FAILED or (succeeded and (run.kind, run.task) != ("task", TASK)):
            emit(
                "observability.job_metrics",
                {
                    "service_name": "atlas-bridge",
                    "job_name": run.task,
                    "job_kind": run.kind,
                    "job_instance_id": str(run.id),
                    "started_at": run.started,
                    "completed_at": None if run.duration is None else run.started + run.duration,
                    "status_code": 200 if succeeded else 500,
                    "error_message": run.error,
                    "custom_metrics": as_json(run.figures),
                },
            )
