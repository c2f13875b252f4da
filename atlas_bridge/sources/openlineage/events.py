"""Taking from one event what we use. A facet of the wrong shape is passed over, as is every unknown one."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from atlas_bridge.model.graph import DIRECT_KINDS, EdgeKind
from atlas_bridge.sources.openlineage import facts as sorts
from atlas_bridge.sources.openlineage.facts import Fact, Facts
from atlas_bridge.sources.openlineage.names import Ref, dialect_of, reference, without_secrets
from atlas_bridge.sources.times import parse_time
from atlas_bridge.sql.text import redact

_TYPES = ("START", "RUNNING", "COMPLETE", "FAIL", "ABORT", "OTHER")
_KINDS = {kind.upper(): kind for kind in EdgeKind}
_ON_A_COLUMN = DIRECT_KINDS | {EdgeKind.CONDITIONAL, EdgeKind.WINDOW}
_QUERY_ID = re.compile(r"\d{8}_\d{6}_\d{5}_[a-z0-9]{5}")  # Trino's and Presto's, which name a job after it
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class NotAnEvent(Exception):
    """The message says what it lacks."""


class Event(NamedTuple):
    id: str  # of the run, or of what a static event is about
    facts: Facts


def read_event(row: Mapping[str, Any], keep_literals: bool, skipped: Callable[[], None]) -> Event:
    """`row` has its outermost keys in lower case. `skipped` is called for each dataset without a usable name."""
    time = parse_time(row.get("eventtime"))
    if time is None:
        raise NotAnEvent("it has no `eventTime` like 2026-03-01T08:00:00Z")
    found = Facts(set(_Datasets(skipped).facts(row)))
    job, name = _job(row)
    if row.get("run") is None and not row.get("eventtype"):
        id_, type_ = f"{'job' if row.get('job') else 'dataset'} {job}", "STATIC"
    elif run_id := _text(row, "run", "runId"):
        id_, type_ = f"run {run_id.lower()}", _text(row, "eventtype").upper() or "OTHER"
        if type_ not in _TYPES:
            raise NotAnEvent(f"its `eventType` is none of {', '.join(_TYPES)}")
    else:
        raise NotAnEvent("it has no `run.runId`")
    job_facets, run_facets = _at(row, "job", "facets"), _at(row, "run", "facets")
    about = {
        "job": job,
        "name": name,
        "run_id": _text(row, "run", "runId"),
        "tool": without_secrets(_text(row, "producer")),
        "operation": _text(job_facets, "jobType", "jobType"),
        "streaming": "yes" if _text(job_facets, "jobType", "processingType").upper() == "STREAMING" else "",
        "user": _text(run_facets, "trino_query_context", "user"),
        "text": _sql(job_facets, found, keep_literals),
    }
    found.times[type_] = [time, time]
    found.about = {key: (time, value) for key, value in about.items() if value}
    return Event(id_, found)


def _job(row: Mapping[str, Any]) -> tuple[str, str]:
    """Its identity, and its name if that is telling."""
    if name := _text(row, "job", "name"):
        name, namespace = plain_name(name), without_secrets(_text(row, "job", "namespace"))
        return (f"{namespace}/query", "") if _QUERY_ID.fullmatch(name) else (f"{namespace}/{name}", name)
    if row.get("run") is None and (dataset := _ref(row.get("dataset"))):
        return "/".join(dataset), ""
    raise NotAnEvent("it has no `job.name`")


def plain_name(name: str) -> str:
    return re.sub(r"[A-Za-z][\w+:-]{0,30}://\S+", lambda url: without_secrets(url[0]), name)


def _sql(job_facets: Any, found: Facts, keep_literals: bool) -> str:
    """Only where the dialect is certain, since that decides what is a literal."""
    query = _text(job_facets, "sql", "query")
    if not query:
        return ""
    systems = {dialect_of(fact[0]) for fact in found.of(sorts.INPUT) + found.of(sorts.OUTPUT)} - {None}
    dialect = (
        dialect_of(_text(job_facets, "sql", "dialect"))
        or dialect_of(_text(job_facets, "jobType", "integration"))
        or (systems.pop() if len(systems) == 1 else None)
    )
    return redact(query, dialect, keep_literals=keep_literals) if dialect else ""


class _Datasets:
    def __init__(self, skipped: Callable[[], None]) -> None:
        self._skipped = skipped

    def facts(self, row: Mapping[str, Any]) -> Iterator[Fact]:
        outputs = _list(row, "outputs") + ([row["dataset"]] if row.get("dataset") else [])
        for sort, datasets in ((sorts.INPUT, _list(row, "inputs")), (sorts.OUTPUT, outputs)):
            for dataset, ref in self._named(datasets):
                facets = _at(dataset, "facets")
                yield (sort, *ref)
                yield from self._description(ref, facets)
                if sort == sorts.OUTPUT:
                    yield from self._column_lineage(ref, _at(facets, "columnLineage"))
                    yield from self._stated(ref, _at(facets, "lineage"))
        for entry, ref in self._named(_list(row, "job", "facets", "lineage", "entries")):
            yield (sorts.OUTPUT, *ref)
            yield from self._stated(ref, entry)

    def _named(self, datasets: list[Any]) -> Iterator[tuple[Any, Ref]]:
        for dataset in datasets:
            if _at(dataset, "type") == "JOB":
                continue
            if ref := _ref(dataset):
                yield dataset, ref
            else:
                self._skipped()

    def _description(self, ref: Ref, facets: Any) -> Iterator[Fact]:
        columns = [(_text(field, "name"), _text(field, "type")) for field in _list(facets, "schema", "fields")]
        if columns := [(name, re.sub(r"\(\s*['\"].*|'.*", "", type_, flags=re.S)) for name, type_ in columns if name]:
            yield (sorts.SCHEMA, *ref, *(text for column in columns for text in column))
        for link in _list(facets, "symlinks", "identifiers"):
            if other := _ref(link):
                yield (sorts.SYMLINK, *ref, *other, _text(link, "type").upper())
        if _text(facets, "datasetType", "datasetType").upper() == "VIEW":
            yield (sorts.VIEW, *ref)

    def _column_lineage(self, ref: Ref, facet: Any) -> Iterator[Fact]:
        for column, field in _fields(facet):
            same = _text(field, "transformationType").upper() == "IDENTITY"
            yield from self._sources(ref, column, _list(field, "inputFields"), same=same)
        yield from self._sources(ref, "", _list(facet, "dataset"))

    def _stated(self, ref: Ref, facet: Any) -> Iterator[Fact]:
        inputs = _at(facet, "inputs")
        # The event's own job as a source stands for all that the job read.
        if isinstance(inputs, list) and not any(_at(one, "type") == "JOB" for one in inputs):
            yield (sorts.STATED, *ref)
        yield from self._sources(ref, "", _list(facet, "inputs"))
        for column, field in _fields(facet):
            yield from self._sources(ref, column, _list(field, "inputs"))

    def _sources(self, ref: Ref, column: str, sources: list[Any], *, same: bool = False) -> Iterator[Fact]:
        for source, origin in self._named(sources):
            yield (sorts.FEEDS, *ref, *origin)
            field = _text(source, "field")
            if field in ("", "*") or column == "*":
                continue
            kinds = [_kind(step) for step in _list(source, "transformations")]
            for kind in kinds or [EdgeKind.IDENTITY if same else EdgeKind.TRANSFORMATION]:
                if kind and (column or kind not in _ON_A_COLUMN):
                    yield (sorts.EDGE, *ref, column if kind in _ON_A_COLUMN else "", *origin, field, kind.value)


def _kind(step: Any) -> EdgeKind | None:
    kind = _KINDS.get(_text(step, "subtype").upper())
    if _text(step, "type").upper() == "INDIRECT":
        return None if kind in DIRECT_KINDS else kind
    return kind or EdgeKind.TRANSFORMATION


def _ref(dataset: Any) -> Ref | None:
    namespace, name = _text(dataset, "namespace"), _text(dataset, "name")
    return reference(namespace, name) if namespace and name else None


def _fields(facet: Any) -> list[tuple[str, Any]]:
    fields = _at(facet, "fields")
    return [(_text(name), field) for name, field in fields.items()] if isinstance(fields, dict) else []


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) and not value.get("_deleted") else None
    return value


def _list(value: Any, *keys: str) -> list[Any]:
    found = _at(value, *keys)
    return found if isinstance(found, list) else []


def _text(value: Any, *keys: str) -> str:
    found = _at(value, *keys)
    return _UNSTORABLE.sub("", found).strip() if isinstance(found, str) else ""
