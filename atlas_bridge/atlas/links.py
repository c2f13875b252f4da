"""Drawing one relationship anew. An entity update cannot: it takes a deleted edge for the one that is meant."""

from collections.abc import Mapping

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.errors import RELATIONSHIP_EXISTS, Refused


def link(
    client: AtlasClient,
    types: Mapping[str, Json],
    entity: Json,
    attribute: str,
    other: Json,
    relationship: str | None = None,
) -> None:
    """Put `other` under one of an entity's relationship attributes."""
    name = relationship or next(
        found["relationshipTypeName"]
        for found in types[entity["typeName"]]["relationshipAttributeDefs"]
        if found["name"] == attribute
    )
    ends = [{"guid": end["guid"], "typeName": end["typeName"]} for end in (entity, other)]
    first, second = ends if types[name]["endDef1"]["name"] == attribute else ends[::-1]
    body = {"typeName": name, "end1": first, "end2": second, "propagateTags": types[name]["propagateTags"]}
    try:
        client.call("POST", "/v2/relationship", body)
    except Refused as refusal:
        if refusal.code != RELATIONSHIP_EXISTS:
            raise
