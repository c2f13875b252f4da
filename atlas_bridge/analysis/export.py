"""The whole catalogue as plain, sorted data. What was pulled is marked, and `publish` leaves that out."""

from collections.abc import Collection, Iterable, Mapping
from itertools import groupby
from typing import Any

from atlas_bridge.model.catalogue import Notes
from atlas_bridge.model.declared import Annotation
from atlas_bridge.model.graph import Dataset, Process, ProcessKind
from atlas_bridge.store import Store

VERSION = 1


def export(store: Store) -> dict[str, Any]:
    return _export(store, store.graph.datasets(), store.catalogue.processes(), None)


def export_part(store: Store, dataset: str, keys: Iterable[str]) -> dict[str, Any]:
    """A dataset and some processes. A process is known by all of its ends, so they come with it."""
    processes = list(filter(None, map(store.catalogue.process, keys)))
    names = {dataset, *(name for process in processes for name in (*process.inputs, *process.outputs))}
    return _export(store, filter(None, map(store.graph.dataset, names)), processes, names)


def _export(
    store: Store, ours: Iterable[Dataset], processes: Iterable[Process], names: Collection[str] | None
) -> dict[str, Any]:
    processes = sorted(processes, key=lambda process: (process.outputs, process.inputs, process.key))
    said = store.graph.annotations()
    datasets = {dataset.name: _dataset(dataset, said.datasets) for dataset in ours}
    _add_pulled(store, datasets, names)
    return {
        "version": VERSION,
        "exact_names": True,  # so `publish` neither folds nor respells them
        "datasets": [datasets[name] for name in sorted(datasets)],
        "processes": [_process(process) | _said(said.processes.get(process.key)) for process in processes],
    }


def _add_pulled(store: Store, datasets: dict[str, dict[str, Any]], names: Collection[str] | None) -> None:
    terms = {term.guid: f"{term.name}@{term.glossary}" for term in store.catalogue.notes.terms()}
    for name, rows in groupby(store.catalogue.notes.pulled(), lambda row: row[0]):
        whole = store.catalogue.dataset(name) if names is None or name in names else None
        if whole is None:  # it is not wanted, or has left our graph since the pull
            continue
        entry = datasets.setdefault(name, {"name": name, "kind": whole.kind.value, "columns": [], "pulled": True})
        ours = {column["name"] for column in entry["columns"]}
        entry["columns"] += [
            {"name": column, "type": type_, "pulled": True} for column, type_ in whole.columns if column not in ours
        ]
        entries = {column["name"]: column for column in entry["columns"]} | {"": entry}
        for _, column, notes in rows:
            if column in entries and (written := _in_atlas(notes, terms)):
                entries[column]["atlas"] = written


def _in_atlas(notes: Notes, terms: Mapping[str, str]) -> dict[str, Any]:
    written = {
        "description": notes.description,
        "owner": notes.owner,
        "tags": [tag._asdict() for tag in notes.tags],
        "labels": list(notes.labels),
        "business_metadata": dict(notes.business),
        "terms": sorted(terms[guid] for guid in notes.terms),
    }
    return {key: value for key, value in written.items() if value}


def _said(annotation: Annotation | None) -> dict[str, Any]:
    return annotation.to_dict() if annotation else {}


def _dataset(dataset: Dataset, said: Mapping[tuple[str, str], Annotation]) -> dict[str, Any]:
    known = {
        "location": dataset.location,
        "format": dataset.format,
        "partitions": list(dataset.partitions) or None,
        "objects": dataset.objects,
        "bytes": dataset.bytes,
        "modified": dataset.modified,
        "gone": dataset.gone,
        "gone_columns": dict(dataset.gone_columns) or None,
    }
    return {
        "name": dataset.name,
        "kind": dataset.kind.value,
        "columns": [
            {"name": name, "type": type_, **_said(said.get((dataset.name, name)))} for name, type_ in dataset.columns
        ],
        **_said(said.get((dataset.name, ""))),
        **{key: value for key, value in known.items() if value is not None},
    }


def _process(process: Process) -> dict[str, Any]:
    return {
        "kind": process.kind.value,
        "name": process.name,
        "inputs": list(process.inputs),
        "outputs": list(process.outputs),
        "columns": [edge.to_dict() for edge in process.edges],
        "runs": process.runs,
        **_job(process),
        **({"pulled": True} if process.kind is ProcessKind.PULLED else {}),
    }


def _job(process: Process) -> dict[str, Any]:
    if process.job is None:
        return {}
    if process.last_run is None:
        return {"job": process.job, "failed_runs": process.failed_runs}
    details = dict(sorted(process.details.items()))
    last_run = process.last_run._asdict() | {"outcome": process.last_run.outcome.value, **details}
    return {"job": process.job, "failed_runs": process.failed_runs, "last_run": last_run}
