"""Reading entities by qualified name, which, unlike search, sees every write at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote_plus, urlencode

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import Key
from atlas_bridge.atlas.errors import NO_SUCH_GUID, Refused

LONGEST_QUERY = 6000  # Atlas takes 16 KB for the request line and all headers
_PER_NAME = len("&attr_100%3AqualifiedName=")
_SURELY_SHORT = (LONGEST_QUERY - _PER_NAME) // 12  # a character is at most four bytes, of three signs each
_WHOLE_AT_ONCE = 20


def can_be_read(key: Key) -> bool:
    return len(key.name) <= _SURELY_SHORT or _length(key.name) <= LONGEST_QUERY


def read(client: AtlasClient, keys: Iterable[Key], *, whole: bool = False) -> Iterator[tuple[Key, Json]]:
    """Those of the entities that are active.

    `whole` adds their relationships, which is slow for a hub. A reference to what an entity owns then has
    the main attributes of that under "entity".
    """
    names = defaultdict(list)
    for key in keys:
        if can_be_read(key):
            names[key.type].append(key.name)
    for type_name, wanted in names.items():
        for group in _groups(wanted, _WHOLE_AT_ONCE if whole else len(wanted)):
            params = {f"attr_{number}:qualifiedName": name for number, name in enumerate(group)}
            params |= {"minExtInfo": "true", "ignoreRelationships": "false" if whole else "true"}
            reply = client.call("GET", f"/v2/entity/bulk/uniqueAttribute/type/{type_name}", params=params)
            owned, again = reply.get("referredEntities") or {}, []
            for found in reply.get("entities") or ():
                if whole and found is not reply["entities"][0] and _is_cut_short(found):
                    again.append(Key(type_name, found["attributes"]["qualifiedName"]))
                    continue
                for attribute in found.get("relationshipAttributes") or ():
                    for reference in related(found, attribute):
                        reference["entity"] = owned.get(reference["guid"])
                yield Key(type_name, found["attributes"]["qualifiedName"]), found
            yield from read(client, again, whole=True)


def by_guid(
    client: AtlasClient, guids: Iterable[str], *, whole: bool = False, all_or_none: bool = False
) -> dict[str, Json]:
    """Those that Atlas has, deleted ones too. An unknown guid fails its request, so that one is then halved."""
    found: dict[str, Json] = {}
    waiting = [group for group in _groups(list(guids), _WHOLE_AT_ONCE) if group]
    while waiting:
        group = waiting.pop()
        try:
            found |= {entity["guid"]: entity for entity in in_one_request(client, group, whole=whole)}
        except Refused as refusal:
            if refusal.code != NO_SUCH_GUID:
                raise
            if len(group) > 1 and not all_or_none:
                waiting += [group[: len(group) // 2], group[len(group) // 2 :]]
    return found


def in_one_request(client: AtlasClient, guids: Sequence[str], *, whole: bool) -> list[Json]:
    """One entity that Atlas lacks or will not show fails them all. Those that come cut short are asked for again."""
    query = urlencode({"guid": guids, "minExtInfo": "true", "ignoreRelationships": str(not whole).lower()}, True)
    first, *rest = client.call("GET", f"/v2/entity/bulk?{query}").get("entities") or [None]
    again = [entity["guid"] for entity in rest if whole and _is_cut_short(entity)]
    found = [entity for entity in (first, *rest) if entity and entity["guid"] not in again]
    return found + (in_one_request(client, again, whole=True) if again else [])


def _is_cut_short(found: Json) -> bool:
    """In a whole read, an entity comes with only its main attributes if what owns it came earlier in the request."""
    return "relationshipAttributes" not in found


def related(found: Json, attribute: str) -> list[Json]:
    """The references under a relationship attribute, without dropped edges and deleted entities."""
    return [
        reference
        for reference in ever_related(found, attribute)
        if "DELETED" not in (reference.get("relationshipStatus"), reference.get("entityStatus"))
    ]


def ever_related(found: Json, attribute: str) -> list[Json]:
    value = (found.get("relationshipAttributes") or {}).get(attribute) or []
    return value if isinstance(value, list) else [value]


def owned(found: Json, attribute: str) -> list[Json]:
    """The active entities that one which was read whole owns under an attribute."""
    return [reference["entity"] for reference in related(found, attribute) if reference["entity"]]


def own_tags(found: Json) -> dict[str, Json]:
    """By name, without those that it inherits."""
    return {
        tag["typeName"]: tag for tag in found.get("classifications") or () if tag.get("entityGuid") == found["guid"]
    }


def _length(name: str) -> int:
    return len(quote_plus(name)) + _PER_NAME


def _groups(names: list[str], most: int) -> Iterator[list[str]]:
    group: list[str] = []
    length = 0
    for name in names:
        needed = _length(name)
        if len(group) == most or length + needed > LONGEST_QUERY:
            yield group
            group, length = [], 0
        group.append(name)
        length += needed
    yield group
