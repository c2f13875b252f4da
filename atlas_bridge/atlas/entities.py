"""An entity as we want Atlas to have it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from atlas_bridge.atlas.client import Json
from atlas_bridge.model.declared import Annotation
from atlas_bridge.model.graph import ProcessKind, digest

# Stock types have no attribute to spare, so these are user-defined properties. They also outlive a lost store.
PUBLISHER = {"published_by": "atlas-bridge"}
COLUMN_LIST = "column_list"
PARTIAL_LIST = "may be incomplete"

UNKNOWN = "unknown"  # for a mandatory attribute
COLUMN_TYPES = frozenset({"rdbms_column", "hive_column", "bridge_column"})
COLUMN_LINEAGE = "bridge_column_lineage"
LAST_RUN = "lastRunTime"
PROCESS_TYPES = {
    ProcessKind.QUERY: "bridge_query",
    ProcessKind.SPARK: "bridge_spark_job",
    ProcessKind.MOVEMENT: "bridge_movement",
    ProcessKind.DECLARED: "bridge_declared_job",
    ProcessKind.LINK: "bridge_link",
}


class Key(NamedTuple):
    """An entity's identity. Where we have a subtype of a stock type this names the stock one, which finds both."""

    type: str
    name: str


class Parent(NamedTuple):
    attribute: str
    key: Key
    relationship: str | None = None  # needed where several share the attribute


@dataclass
class Entity:
    key: Key
    attributes: Json  # None is unknown, and leaves what Atlas has; "" and 0 clear it
    parent: Parent | None = None
    subtype: str | None = None
    ends: dict[str, tuple[Key, ...]] = field(default_factory=dict)  # a process's inputs and outputs
    properties: dict[str, str] = field(default_factory=dict)
    holder: bool = False  # wanted only for the sake of what it holds
    alias: Key | None = None  # under which another tool may have published the same thing
    annotation: Annotation | None = None  # sent apart from the rest, so no part of the digest

    def __post_init__(self) -> None:
        self.attributes = {name: value for name, value in self.attributes.items() if value is not None}
        if not self.type_name.startswith("bridge_"):
            self.properties |= PUBLISHER

    @property
    def type_name(self) -> str:
        return self.subtype or self.key.type

    @cached_property
    def references(self) -> list[Key]:
        """What must be in Atlas before this can be."""
        return [*([self.parent.key] if self.parent else ()), *(key for keys in self.ends.values() for key in keys)]

    @cached_property
    def digest(self) -> str:
        return digest(self.attributes, self.parent, self.ends, self.properties)


def is_ours(found: Json) -> bool:
    """Whether atlas-bridge made an entity that was read from Atlas."""
    return found["typeName"].startswith("bridge_") or PUBLISHER.items() <= (found.get("customAttributes") or {}).items()


def is_process(key: Key) -> bool:
    """Column lineage is one too."""
    return key.type == COLUMN_LINEAGE or key.type in PROCESS_TYPES.values()


def complete_list(columns: list[str]) -> str:
    """The COLUMN_LIST of a table whose columns have exactly these qualified names."""
    return f"complete, {digest(sorted(columns))[:8]}"
