"""What people say of datasets and columns, in Atlas or in a file of declared lineage."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Tag(NamedTuple):
    name: str
    inherited: bool = False  # Atlas carried it here along lineage
    propagates: bool = True


class Origin(NamedTuple):
    """An entity in Atlas. Its times date the metadata, not the data."""

    guid: str
    type: str
    qualified_name: str
    created: int | None = None
    created_by: str | None = None
    updated: int | None = None
    updated_by: str | None = None


@dataclass(frozen=True, slots=True)
class Notes:
    description: str | None = None
    owner: str | None = None
    tags: tuple[Tag, ...] = ()
    labels: tuple[str, ...] = ()
    business: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    terms: tuple[str, ...] = ()  # their guids
    origin: Origin | None = None


class Term(NamedTuple):
    guid: str
    glossary: str
    glossary_guid: str
    name: str
    description: str | None
    categories: tuple[str, ...]
    details: Mapping[str, Any]
    updated: int | None
    assigned: tuple[tuple[str, str], ...]  # dataset and column; "" is the dataset itself
