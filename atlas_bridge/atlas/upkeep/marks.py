"""What people have added to an entity of ours."""

from functools import cache

from atlas_bridge.atlas import typedefs
from atlas_bridge.atlas.client import Json
from atlas_bridge.atlas.entities import COLUMN_LIST, LAST_RUN, PUBLISHER, UNKNOWN
from atlas_bridge.atlas.ledger import Note
from atlas_bridge.atlas.reading import own_tags, related

_WRITTEN_BY_US = {"qualifiedName", "inputs", "outputs", "objectPrefix", "bucketName", "size", "lastModifiedTime"}
_TEXTS = {
    "description": "description",
    "userDescription": "description",
    "comment": "comment",
    "displayName": "display name",
    "owner": "owner",
}


def marks(entity: Json, note: Note) -> list[str]:
    """Each in a word or two. A tag that only arrived through lineage is none."""
    attributes = entity["attributes"]
    found = [word for name, word in _TEXTS.items() if attributes.get(name)]
    found += [name for name in written_by_people(entity, note.wrote) if name not in (*_TEXTS, "name")]
    found += [f"tag {name}" for name in own_tags(entity)]
    present = {
        "term": related(entity, "meanings"),
        "label": entity.get("labels"),
        "business metadata": entity.get("businessAttributes"),
        "properties": (entity.get("customAttributes") or {}).keys() - {*PUBLISHER, COLUMN_LIST},
        "new name": attributes["name"] != note.wrote.get("name", attributes["name"]),
    }
    return list(dict.fromkeys(found + [word for word, there in present.items() if there]))


def written_by_people(entity: Json, wrote: Json) -> Json:
    """Attributes that we never write, and those of ours that somebody edited."""
    ours = _WRITTEN_BY_US | (_our_attributes() if entity["typeName"].startswith("bridge_") else set())
    return {
        name: value
        for name, value in entity["attributes"].items()
        if value and value != UNKNOWN and name != LAST_RUN and not _is_reference(value)
        if (value != wrote[name] if name in wrote else name not in ours)
    }


def _is_reference(value: object) -> bool:
    """Atlas repeats the older relationships, such as a table's `db` and `columns`, among the attributes."""
    first = value[0] if isinstance(value, list) else value
    return isinstance(first, dict) and "guid" in first and "typeName" in first


@cache
def _our_attributes() -> frozenset[str]:
    definitions = typedefs.bundled()["entityDefs"]
    return frozenset(attribute["name"] for one in definitions for attribute in one.get("attributeDefs", ()))
