"""Our types: what is shipped, how an Atlas differs from it, and installing the difference. Types only ever grow."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.errors import TYPE_EXISTS, Forbidden, Refused
from atlas_bridge.model.errors import BridgeError

_PATH = "/v2/types/typedefs"
_ENDS = ("endDef1", "endDef2")
_LABELS = ("typeVersion", "description", "serviceType", "propagateTags")


@dataclass(frozen=True)
class TypeChange:
    name: str
    action: str  # "create", "update", or "conflict" for a difference that Atlas lets nobody mend
    details: tuple[str, ...] = ()


def bundled() -> Json:
    """Our types, as the body of one typedef request."""
    package = Path(__file__).parent.parent
    folder = package / "typedefs" if (package / "typedefs").is_dir() else package.parent / "typedefs"
    merged: Json = {}
    for path in sorted(folder.glob("*.json")):
        for section, definitions in json.loads(path.read_text(encoding="utf-8")).items():
            merged.setdefault(section, []).extend(definitions)
    if not merged:
        raise BridgeError(f"The type definitions are missing from {folder}. Install atlas-bridge again.")
    return merged


def installed(client: AtlasClient) -> dict[str, Json]:
    """The entity and relationship types that an Atlas has, by name."""
    reply = client.call("GET", _PATH)
    if not isinstance(reply, dict) or "entityDefs" not in reply:
        raise client.not_atlas("its reply lists no types")
    if not reply["entityDefs"]:  # Atlas leaves out what the user may not read, and does not say so
        raise Forbidden(
            f"Atlas at {client.url} shows this user no types. Ask its admin for the rights to read types, to read, "
            "create and update entities and to add relationships, or log in as another user."
        )
    return {found["name"]: found for section in ("entityDefs", "relationshipDefs") for found in reply.get(section, ())}


def diff(client: AtlasClient) -> list[TypeChange]:
    """What `install` would change. A type that a newer release installed needs no change."""
    return compare(installed(client))


def compare(theirs: dict[str, Json]) -> list[TypeChange]:
    return [change for change, _, _ in _changes(theirs)]


def install(client: AtlasClient) -> list[TypeChange]:
    """Create the types that are missing and upgrade those that are older. Returns what was changed."""
    try:
        return _install(client)
    except Refused as refusal:
        if refusal.code != TYPE_EXISTS:
            raise
        return _install(client)  # another publisher was first, or our own request was, and its reply got lost


def provide_tag(client: AtlasClient, tag: str) -> str | None:
    """Creates the classification if need be. Returns why that cannot be done."""
    try:
        try:
            client.call("GET", f"/v2/types/classificationdef/name/{quote(tag, safe='')}")
        except Refused as refusal:
            if not (refusal.code or "").startswith("ATLAS-404"):
                raise
            client.call(
                "POST", _PATH, {"classificationDefs": [{"name": tag, "description": tag, "typeVersion": "1.0"}]}
            )
    except (Forbidden, Refused) as error:
        if isinstance(error, Refused) and error.code == TYPE_EXISTS:  # another publisher was quicker
            return None
        reason = "this user may not create it" if isinstance(error, Forbidden) else error.reason
        return f"Atlas has no classification `{tag}`: {reason}. Have an admin add it."
    return None


def _install(client: AtlasClient) -> list[TypeChange]:
    theirs = installed(client)
    changes = list(_changes(theirs))
    check(client, theirs, [change for change, _, _ in changes])
    for action, method in (("create", "POST"), ("update", "PUT")):
        body: Json = {}
        for change, section, definition in changes:
            if change.action == action:
                body.setdefault(section, []).append(definition)
        if not body:
            continue
        try:
            client.call(method, _PATH, body)
        except Forbidden:
            raise Forbidden(
                f"Atlas at {client.url} needs atlas-bridge's types, and this user may not {action} types. "
                f"Ask an Atlas admin to run `atlas-bridge typedefs install --atlas {client.url}`."
            ) from None
    return [change for change, _, _ in changes]


def check(client: AtlasClient, theirs: dict[str, Json], changes: list[TypeChange]) -> None:
    """Raise if the changes cannot be made."""
    ours = {definition["name"]: definition for section in bundled().values() for definition in section}
    needed = {name for definition in ours.values() for name in definition.get("superTypes", ())}
    needed |= {definition[end]["type"] for definition in ours.values() for end in _ENDS if end in definition}
    if lacking := sorted(needed - ours.keys() - theirs.keys()):
        raise BridgeError(
            f"Atlas at {client.url} does not show the stock types {', '.join(lacking)}. atlas-bridge needs "
            "Atlas 2.2 or later with its stock models, and a user who may read types."
        )
    if conflicts := [f"{c.name} ({'; '.join(c.details)})" for c in changes if c.action == "conflict"]:
        raise BridgeError(
            f"Atlas at {client.url} has other types under our names: {', '.join(conflicts)}. Atlas cannot change "
            "these, so an admin must delete them first. Nothing was changed."
        )


def _changes(theirs: dict[str, Json]) -> Iterator[tuple[TypeChange, str, Json]]:
    """Each change, with the section and the definition to send for it."""
    for section, definitions in bundled().items():
        for ours in definitions:
            name = ours["name"]
            found = theirs.get(name)
            if found is None:
                yield TypeChange(name, "create", (ours["description"],)), section, ours
            elif conflicts := tuple(_conflicts(ours, found)):
                yield TypeChange(name, "conflict", conflicts), section, ours
            elif _version(found) <= _version(ours):
                grown, details = _grown(ours, found)
                if details:
                    yield TypeChange(name, "update", details), section, grown


def _conflicts(ours: Json, theirs: Json) -> Iterator[str]:
    types = {attribute["name"]: attribute["typeName"] for attribute in theirs.get("attributeDefs", ())}
    for attribute in ours.get("attributeDefs", ()):
        name, wanted = attribute["name"], attribute["typeName"]
        if types.get(name, wanted) != wanted:
            yield f"attribute {name} is {types[name]}, not {wanted}"
    for end in _ENDS:
        if any(theirs.get(end, {}).get(key) != value for key, value in ours.get(end, {}).items()):
            yield f"{end} is not {ours[end]['type']}.{ours[end]['name']}"


def _grown(ours: Json, theirs: Json) -> tuple[Json, tuple[str, ...]]:
    """Their definition with what it lacks of ours. What an admin added stays; so do edits, within one version."""
    grown, details = dict(theirs), []
    older = _version(theirs) < _version(ours)
    if older:
        details.append(f"version {theirs.get('typeVersion')} to {ours['typeVersion']}")
        grown |= {key: ours[key] for key in _LABELS if key in ours}
    known = {attribute["name"] for attribute in theirs.get("attributeDefs", ())}
    for attribute in ours.get("attributeDefs", ()):
        if attribute["name"] not in known:
            details.append(f"add attribute {attribute['name']}")
            grown["attributeDefs"] = [*grown.get("attributeDefs", ()), attribute]
    for name in ours.get("superTypes", ()):
        if name not in theirs.get("superTypes", ()):
            details.append(f"add supertype {name}")
            grown["superTypes"] = [*grown.get("superTypes", ()), name]
    for name, value in ours.get("options", {}).items():
        options = grown.get("options") or {}
        if name not in options or (older and options[name] != value):
            details.append(f"set option {name}")
            grown["options"] = {**options, name: value}
    return grown, tuple(details)


def _version(definition: Json) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", definition.get("typeVersion") or "")]
