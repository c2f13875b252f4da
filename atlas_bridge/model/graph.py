"""The graph as the store holds it. Every dataset name here is a graph name (see names.py and paths.py)."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple


class DatasetKind(StrEnum):
    TABLE = "table"
    VIEW = "view"
    DIRECTORY = "directory"  # its name ends in "/"; a whole bucket is "s3://bucket/"
    FILE = "file"  # one file, or a family of files with "*" in its name
    TOPIC = "topic"  # "kafka://connection/name"
    OTHER = "other"  # a stand-in, such as a stage whose location is unknown
    DASHBOARD = "dashboard"  # this and the rest are only ever declared
    REPORT = "report"
    NOTEBOOK = "notebook"
    MODEL = "model"
    APPLICATION = "application"
    API = "api"


FREELY_NAMED = frozenset(DatasetKind) - {"table", "view", "directory", "file", "topic"}


class ProcessKind(StrEnum):
    QUERY = "query"
    SPARK = "spark"
    MOVEMENT = "movement"
    DECLARED = "declared"
    LINK = "link"  # derived by the store: a file and the folder that covers it, a table and its location
    PULLED = "pulled"  # somebody else wrote it in Atlas


class EdgeKind(StrEnum):
    IDENTITY = "identity"
    TRANSFORMATION = "transformation"
    AGGREGATION = "aggregation"
    CONDITIONAL = "conditional"
    WINDOW = "window"
    FILTER = "filter"
    JOIN = "join"
    GROUP_BY = "group_by"
    SORT = "sort"


DIRECT_KINDS = frozenset({EdgeKind.IDENTITY, EdgeKind.TRANSFORMATION, EdgeKind.AGGREGATION})
ARROW_KINDS = DIRECT_KINDS | {EdgeKind.CONDITIONAL}  # drawn in Atlas, so tags travel along them


class Outcome(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    UNKNOWN = "unknown"


class Column(NamedTuple):
    name: str
    type: str | None = None


class ColumnEdge(NamedTuple):
    """One column's part in making another. Filter, join, group_by and sort edges have no target column."""

    source_dataset: str
    source_column: str
    target_dataset: str | None  # None for the result of a bare SELECT
    target_column: str | None
    kind: EdgeKind
    expression: str | None = None  # what defines the target column, redacted

    def sort_key(self) -> tuple[str, ...]:
        target = (self.target_dataset or "", "0" + self.target_column if self.target_column else "1")
        return (*target, self.source_dataset, self.source_column, self.kind, self.expression or "")

    def to_dict(self) -> dict[str, Any]:
        return {
            "source": {"dataset": self.source_dataset, "column": self.source_column},
            "target": {"dataset": self.target_dataset, "column": self.target_column},
            "kind": self.kind.value,
        }


@dataclass(frozen=True, slots=True)
class Dataset:
    name: str
    kind: DatasetKind
    columns: tuple[Column, ...] = ()
    complete: bool = False  # no column is missing
    ordered: bool = False  # the columns stand in their real order
    location: str | None = None  # the dataset that holds a table's files
    format: str | None = None
    partitions: tuple[str, ...] = ()
    objects: int | None = None
    bytes: int | None = None
    modified: int | None = None  # when its newest file was written
    gone: int | None = None  # when a complete listing first lacked it
    gone_columns: Mapping[str, int] = field(default_factory=dict)  # likewise; they are the last of `columns`


class Run(NamedTuple):
    started: int | None = None  # milliseconds since 1970, UTC
    duration: int | None = None  # milliseconds
    user: str | None = None
    outcome: Outcome = Outcome.UNKNOWN


@dataclass(frozen=True, slots=True)
class Process:
    """All work of one kind from one set of inputs to one set of outputs. Name, text and source are the last run's."""

    key: str
    kind: ProcessKind
    name: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    edges: tuple[ColumnEdge, ...] = ()
    operation: str | None = None
    text: str | None = None
    source: str | None = None
    job: str | None = None
    runs: int = 0  # a job's failed ones too
    failed_runs: int = 0
    last_run: Run | None = None
    details: Mapping[str, str | int] = field(default_factory=dict)  # of a job's last run


def process_key(kind: ProcessKind, inputs: tuple[str, ...], outputs: tuple[str, ...], job: str | None = None) -> str:
    """A process's identity. It is part of qualified names in Atlas, so it can never change."""
    return digest(kind.value, job, sorted(inputs), sorted(outputs))


_CANONICAL = json.JSONEncoder(separators=(",", ":"), sort_keys=True, check_circular=False).encode


def digest(*values: object) -> str:
    """Twenty hex digits that stand for the given JSON values."""
    return hashlib.sha256(_CANONICAL(values).encode()).hexdigest()[:20]
