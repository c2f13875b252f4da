"""What is kept of an entity. It does not depend on names in the configuration, and holds no secret."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from atlas_bridge.atlas.client import Json
from atlas_bridge.atlas.entities import COLUMN_LINEAGE, LAST_RUN, UNKNOWN, is_ours
from atlas_bridge.atlas.pull.fetching import UPDATED
from atlas_bridge.atlas.reading import related
from atlas_bridge.model.graph import ARROW_KINDS, EdgeKind, digest
from atlas_bridge.store.mirror import Copy, Role

TERM = "AtlasGlossaryTerm"
_PARENTS = {Role.COLUMN: ("table", "dataset", "view"), Role.PROCESS: ("query", "process")}
_COLUMN_TYPE = re.compile(r"(?:\A|_)(?i:column)\Z|[a-z]Column\Z")
_DIALECTS = {"hive": "hive", "impala": "hive", "spark": "spark", "trino": "trino"}  # by a type's first word
_STATEMENT = re.compile(  # "load orders" is a job's name, and has no literal to lose
    r"\s*(?:--|/\*|\(*(?:select|with|insert|create|alter|update|delete|merge|load|from|copy|export|import)\s)", re.I
)
_TERM_TEXTS = ("abbreviation", "usage", "examples", "longDescription")
_TERM_LINKS = ("synonyms", "antonyms", "seeAlso", "replacedBy")


class Cleaner(NamedTuple):
    """Takes secrets out of others' text. The first two are given SQL and its dialect."""

    statement: Callable[[str, str], str]
    expression: Callable[[str, str], str]
    address: Callable[[str], str]  # or any other name; it may leave nothing
    version: str  # when it changes, processes are read again


class Copier:
    def __init__(self, ancestries: Mapping[str, Sequence[str]], clean: Cleaner) -> None:
        self._ancestries = ancestries
        self._clean = clean

    def role(self, type_name: str) -> Role:
        ancestry = self._ancestries.get(type_name, [type_name])
        if "Process" in ancestry:
            return Role.PROCESS
        if TERM in ancestry:
            return Role.TERM
        return Role.COLUMN if any(map(_COLUMN_TYPE.search, ancestry)) else Role.DATASET

    def stamp(self, entity: Json) -> str:
        """Of a search hit or a whole entity alike. A tag that arrives along lineage does not move the update time."""
        updated = entity.get("updateTime") or entity["attributes"].get(UPDATED)
        version = self._clean.version if self.role(entity["typeName"]) is Role.PROCESS else None
        return digest(updated, _tags(entity), sorted(entity.get("labels") or ()), version)

    def copy(self, entity: Json) -> tuple[Copy, list[Json]]:
        """Also the references to what it needs."""
        role = self.role(entity["typeName"])
        parents = [found for name in _PARENTS.get(role, ()) for found in related(entity, name)][:1]
        needed = list(parents)
        if role is Role.TERM:
            facts = _term(entity)
        elif role is Role.PROCESS:
            facts = self._process(entity)
            needed += related(entity, "inputs") + related(entity, "outputs")
        else:
            facts = self._asset(entity)
        parent = parents[0]["guid"] if parents else None
        return Copy(entity["guid"], role, parent, process_key(entity), self.stamp(entity), facts), needed

    def _asset(self, entity: Json) -> Json:
        attributes, address = entity["attributes"], self._clean.address
        data_type = _text(attributes, "data_type", "dataType", "type")
        return {
            "types": list(self._ancestries.get(entity["typeName"], [entity["typeName"]])),
            "bridge": is_ours(entity),
            "qualified_name": address(_text(attributes, "qualifiedName") or "") or entity["guid"],
            "name": address(_text(attributes, "topic", "name") or ""),
            "kind": _text(attributes, "tableType", "table_type", "type", "kind"),
            "is_file": attributes.get("isFile") is True,
            "data_type": None if data_type == UNKNOWN else data_type,
            "position": _number(attributes, "position"),
            "description": _text(attributes, "userDescription", "description", "comment"),
            "owner": _text(attributes, "owner"),
            "tags": _tags(entity),
            "labels": sorted(entity.get("labels") or ()),
            "business": entity.get("businessAttributes") or {},
            "history": [entity.get(name) for name in ("createTime", "createdBy", "updateTime", "updatedBy")],
        }

    def _process(self, entity: Json) -> Json:
        attributes, clean = entity["attributes"], self._clean
        dialect = _DIALECTS.get(entity["typeName"].partition("_")[0], "generic")
        text, expression = _text(attributes, "queryText"), _text(attributes, "expression")
        name = _text(attributes, "name") or entity["typeName"]
        if not process_key(entity):  # the Hive hook, for one, names a process by its statement
            is_sql = _STATEMENT.match(name) or name.lower() == (text or "").lower()
            name = clean.statement(name, dialect) if is_sql else clean.address(name)
        started, ended = _number(attributes, "startTime", "queryCreateTime", LAST_RUN), _number(attributes, "endTime")
        return {
            "type": entity["typeName"],
            "name": " ".join(name.split())[:255] or entity["typeName"],
            "operation": _text(attributes, "operationType", "operation"),
            "text": text and clean.statement(text, dialect),
            "expression": expression and clean.expression(expression, dialect),
            "edge": _edge_kind(attributes),
            "run": [
                started,
                ended - started if started and ended and ended >= started else _number(attributes, "lastRunDurationMs"),
                _text(attributes, "userName", "currUser", "lastRunUser"),
            ],
            **{side: sorted({end["guid"] for end in related(entity, side)}) for side in ("inputs", "outputs")},
        }


def process_key(entity: Json) -> str | None:
    """The key in the qualified name of a process or column lineage that an atlas-bridge published."""
    found = re.match(r"[a-z]+:([0-9a-f]{20}):", entity["attributes"].get("qualifiedName") or "")
    return found[1] if found and entity["typeName"].startswith("bridge_") else None


def is_bridge_part(copy: Copy) -> bool:
    return copy.facts.get("type") == COLUMN_LINEAGE


def _edge_kind(attributes: Json) -> str:
    """Transformation, unless it is known to be something else: that claims least."""
    if attributes.get("depenendencyType") == "SIMPLE":
        return EdgeKind.IDENTITY
    kinds = attributes.get("kinds")
    known = isinstance(kinds, list) and len(kinds) == 1 and str(kinds[0]) in ARROW_KINDS
    return str(attributes["kinds"][0]) if known else EdgeKind.TRANSFORMATION


def _term(entity: Json) -> Json:
    attributes = entity["attributes"]
    anchor = next(iter(related(entity, "anchor")), {})
    details = {name: attributes.get(name) for name in _TERM_TEXTS} | {
        name: _shown(entity, name) for name in _TERM_LINKS
    }
    return {
        "glossary": [_text(anchor, "displayText") or "", anchor.get("guid", "")],
        "name": _text(attributes, "name") or "",
        "description": _text(attributes, "shortDescription", "longDescription"),
        "categories": _shown(entity, "categories"),
        "details": {re.sub("[A-Z]", r"_\g<0>", name).lower(): value for name, value in details.items() if value},
        "updated": entity.get("updateTime"),
        "assigned": sorted(reference["guid"] for reference in related(entity, "assignedEntities")),
    }


def _shown(entity: Json, attribute: str) -> list[str]:
    return sorted(_text(reference, "displayText") or "" for reference in related(entity, attribute))


def _tags(entity: Json) -> list[tuple[str, bool, bool]]:
    return sorted(
        {
            (tag["typeName"], tag.get("entityGuid", entity["guid"]) != entity["guid"], tag.get("propagate", True))
            for tag in entity.get("classifications") or ()
        }
    )


def _text(attributes: Mapping[str, Any], *names: str) -> str | None:
    """The first that is not blank. Others' types may hold anything under these names."""
    texts = (value for name in names if isinstance(value := attributes.get(name), str) and value.strip())
    return next((text.encode(errors="replace").decode() for text in texts), None)


def _number(attributes: Json, *names: str) -> int | None:
    """Atlas stores 0 for a number that it was not given."""
    return next((value for name in names if type(value := attributes.get(name)) is int and 0 < value < 2**63), None)
