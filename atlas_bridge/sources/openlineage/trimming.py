"""An event cut down to what `read_event` uses, without credentials, so that it may wait in a file."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from atlas_bridge.sources.openlineage.events import NotAnEvent, plain_name, read_event
from atlas_bridge.sources.openlineage.names import reference, without_secrets

# A shape lists the keys that stay. None stands for a plain value, and "*" for every key. Lists are gone through.
_Shape = Mapping[str, "_Shape | None"]

_NAMED: _Shape = dict.fromkeys(("namespace", "name", "type"))
_SOURCE: _Shape = {**_NAMED, "field": None, "transformations": {"type": None, "subtype": None}}
_STATED: _Shape = {"inputs": _SOURCE, "fields": {"*": {"inputs": _SOURCE}}}
_DATASET: _Shape = {
    **_NAMED,
    "facets": {
        "schema": {"fields": {"name": None, "type": None}},
        "symlinks": {"identifiers": _NAMED},
        "datasetType": {"datasetType": None},
        "columnLineage": {"fields": {"*": {"inputFields": _SOURCE, "transformationType": None}}, "dataset": _SOURCE},
        "lineage": _STATED,
    },
}
_EVENT: _Shape = {
    **dict.fromkeys(("eventTime", "eventType", "producer", "schemaURL")),
    **dict.fromkeys(("inputs", "outputs", "dataset"), _DATASET),
    "run": {"runId": None, "facets": {"trino_query_context": {"user": None}}},
    "job": {
        "facets": {
            "jobType": dict.fromkeys(("jobType", "processingType", "integration")),
            "sql": {"dialect": None},
            "lineage": {"entries": {**_NAMED, **_STATED}},
        }
    },
}


def trimmed(event: dict[str, Any]) -> dict[str, Any]:
    """Literals stay in its SQL, as the configuration that decides on them is not known yet."""
    kept: dict[str, Any] = _kept(event, _EVENT)
    for key in kept.keys() & {"producer", "schemaURL"}:
        kept[key] = without_secrets(str(kept[key]))
    if isinstance(job := event.get("job"), dict):
        kept["job"]["namespace"] = without_secrets(str(job.get("namespace") or ""))
        kept["job"]["name"] = plain_name(str(job.get("name") or ""))
    with suppress(NotAnEvent):  # it is reported when it is read
        row = {key.lower(): value for key, value in event.items()}
        if text := read_event(row, True, lambda: None).facts.get("text"):
            kept["job"]["facets"]["sql"]["query"] = text
    return kept


def _kept(value: Any, shape: _Shape | None) -> Any:
    if shape is None:
        return None if isinstance(value, dict | list) else value
    if isinstance(value, list):
        return [_kept(item, shape) for item in value]
    if not isinstance(value, dict):
        return None
    kept = {key: _kept(item, shape.get(key, shape.get("*"))) for key, item in value.items() if {key, "*"} & {*shape}}
    if "namespace" in shape:
        given = [text.strip() if isinstance(text := kept.get(key), str) else "" for key in ("namespace", "name")]
        kept["namespace"], kept["name"] = (all(given) and reference(*given)) or ("", "")
    return kept | {"_deleted": True} if value.get("_deleted") and "*" not in shape else kept
