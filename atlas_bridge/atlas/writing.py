"""Writes to single entities that were just read."""

from collections.abc import Mapping

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import Key
from atlas_bridge.atlas.errors import Forbidden, Refused
from atlas_bridge.model.problems import Problem, Problems

_PURGED_AT_ONCE = 50


def update(client: AtlasClient, found: Json, attributes: Json, **parts: Json) -> None:
    """Change what is given, and nothing else. `parts` are such as `customAttributes`."""
    type_name, name = found["typeName"], found["attributes"]["qualifiedName"]
    body = {"entity": {"typeName": type_name, "attributes": {"qualifiedName": name, **attributes}, **parts}}
    client.call("PUT", f"/v2/entity/uniqueAttribute/type/{type_name}", body, params={"attr:qualifiedName": name})


def purge(client: AtlasClient, deleted: Mapping[str, Key], problems: Problems) -> None:
    """By guid. Atlas skips any that is active."""
    guids = list(deleted)
    for start in range(0, len(guids), _PURGED_AT_ONCE):
        some = guids[start : start + _PURGED_AT_ONCE]
        try:
            client.call("PUT", "/admin/purge", some)
        except (Forbidden, Refused) as error:
            reason = "this user may not purge" if isinstance(error, Forbidden) else error.reason
            for guid in some:
                message = (
                    f"An entity was deleted, but Atlas draws it until it is purged, and {reason}. "
                    f'An admin can PUT ["{guid}"] to /api/atlas/admin/purge.'
                )
                problems.add(Problem("not-purged", message, " ".join(deleted[guid])[:300]))
