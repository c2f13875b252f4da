"""What people have added to an entity of ours."""

from atlas_bridge.atlas.client import Json
from atlas_bridge.atlas.entities import COLUMN_LIST, PUBLISHER
from atlas_bridge.atlas.ledger import Note
from atlas_bridge.atlas.reading import own_tags, related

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
    found += [f"tag {name}" for name in own_tags(entity)]
    present = {
        "term": related(entity, "meanings"),
        "label": entity.get("labels"),
        "business metadata": entity.get("businessAttributes"),
        "properties": (entity.get("customAttributes") or {}).keys() - {*PUBLISHER, COLUMN_LIST},
        "new name": attributes["name"] != note.wrote.get("name", attributes["name"]),
    }
    return list(dict.fromkeys(found + [word for word, there in present.items() if there]))
