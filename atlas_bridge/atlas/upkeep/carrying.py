"""Copying what people wrote on one entity to another. Nothing on the other is replaced, and a repeat adds nothing."""

import json
import re

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import COLUMN_LIST, PUBLISHER
from atlas_bridge.atlas.errors import RELATIONSHIP_EXISTS, Refused
from atlas_bridge.atlas.reading import own_tags, related
from atlas_bridge.atlas.upkeep.marks import written_by_people
from atlas_bridge.atlas.writing import update
from atlas_bridge.model.graph import digest

_TEXTS = ("description", "userDescription", "displayName", "owner")
_OF_A_TAG = ("typeName", "attributes", "propagate", "removePropagationsOnEntityDelete", "validityPeriods")


def carry(client: AtlasClient, old: Json, wrote: Json, new: Json) -> None:
    """`old` was read whole, and `wrote` has our own values on it.

    Where the two say different things, the old one's word becomes a user-defined property of the new one.
    """
    path, origin = f"/v2/entity/guid/{new['guid']}", old["attributes"]["qualifiedName"]
    had = new.get("customAttributes") or {}
    properties, texts = dict(had), {}

    def set_aside(what: str, value: object) -> None:
        text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
        properties.setdefault(
            f"merged_{re.sub(r'[^A-Za-z0-9_-]', '_', what)[:34]}_{digest(origin, what, text)[:8]}", text
        )

    for name, value in written_by_people(old, wrote).items():
        if (current := new["attributes"].get(name)) != value:
            if not current and (name in _TEXTS or (name == "comment" and name in new["attributes"])):
                texts[name] = value
            else:
                set_aside(name, value)
    for name, value in (old.get("customAttributes") or {}).items():
        if name not in (*PUBLISHER, COLUMN_LIST) and properties.setdefault(name, value) != value:
            set_aside(name, value)

    theirs, tags = own_tags(new), []
    for name, tag in own_tags(old).items():
        if name not in theirs:
            tags.append({key: tag[key] for key in _OF_A_TAG if tag.get(key) is not None})
        elif _filled_in(tag) and _filled_in(tag) != _filled_in(theirs[name]):
            set_aside(name, _filled_in(tag))
    if tags:
        client.call("POST", f"{path}/classifications", tags)
    if labels := sorted({*(old.get("labels") or ())} - {*(new.get("labels") or ())}):
        client.call("PUT", f"{path}/labels", labels)
    for term in related(old, "meanings"):
        _assign(client, term, new)

    for group, values in (old.get("businessAttributes") or {}).items():
        current = (new.get("businessAttributes") or {}).get(group) or {}
        differing = {name: value for name, value in values.items() if current.get(name) != value}
        if lacking := {name: value for name, value in differing.items() if name not in current}:
            try:
                client.call("POST", f"{path}/businessmetadata", {group: lacking})
            except Refused as refusal:  # it is defined for other types only
                if not refusal.code:
                    raise
                lacking = {}
        for name in differing.keys() - lacking.keys():
            set_aside(f"{group}_{name}", values[name])
    if texts or properties != had:
        update(client, new, texts, **({"customAttributes": properties} if properties != had else {}))


def _filled_in(tag: Json) -> Json:
    values = (tag.get("attributes") or {}) | {"validityPeriods": tag.get("validityPeriods") or None}
    return {name: value for name, value in values.items() if value is not None}


def _assign(client: AtlasClient, term: Json, entity: Json) -> None:
    body = {"guid": entity["guid"], "typeName": entity["typeName"]}
    if details := term.get("relationshipAttributes"):
        body["relationshipAttributes"] = details
    try:
        client.call("POST", f"/v2/glossary/terms/{term['guid']}/assignedEntities", [body])
    except Refused as refusal:
        if refusal.code != RELATIONSHIP_EXISTS:
            raise
