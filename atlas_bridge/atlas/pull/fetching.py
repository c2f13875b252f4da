"""The two ways of reading: listing a type by search, which may trail and skip, and reading by guid, which is exact."""

from collections.abc import Iterable, Iterator, Sequence

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.errors import NO_SUCH_GUID, Forbidden, Refused
from atlas_bridge.atlas.reading import in_one_request
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.problems import Problem, Problems

PAGE = 1000
CREATED, UPDATED = "__timestamp", "__modificationTimestamp"
_HIDDEN = "-1"  # the guid of a hit that the user may not read
_MOST_REFUSALS = 20  # with more, the fault is the server's and not an entity's
_KEPT = "What an earlier pull brought of it is kept."


class Fetcher:
    def __init__(self, client: AtlasClient, problems: Problems) -> None:
        self._client = client
        self._problems = problems
        self._refusals = 0

    def ancestries(self) -> dict[str, list[str]]:
        """Each entity type, followed by its supertypes, nearest first."""
        reply = self._client.call("GET", "/v2/types/typedefs", params={"type": "entity"})
        if not isinstance(reply, dict) or not reply.get("entityDefs"):
            raise self._client.not_atlas("it lists no entity types")
        return _ancestries(reply["entityDefs"])

    def tag_supertypes(self) -> dict[str, list[str]]:
        reply = self._client.call("GET", "/v2/types/typedefs", params={"type": "classification"})
        return {
            name: found[1:] for name, found in _ancestries(reply.get("classificationDefs") or ()).items() if found[1:]
        }

    def pages(self, type_name: str) -> Iterator[list[Json]]:
        """The active entities, oldest first. Some come twice.

        Each page starts at the creation time where the last one ended. So no limit on a search's results applies,
        and deletions meanwhile shift nothing. Only entities of one and the same millisecond need an offset.
        """
        since = offset = 0
        while True:
            query = {
                "typeName": type_name,
                "excludeDeletedEntities": True,
                "includeClassificationAttributes": True,
                "attributes": [CREATED, UPDATED],
                "entityFilters": {"attributeName": CREATED, "operator": "gte", "attributeValue": str(since)},
                "sortBy": CREATED,
                "sortOrder": "ASCENDING",
                "limit": PAGE,
                "offset": offset,
            }
            reply = self._client.call("POST", "/v2/search/basic", query)
            found = reply.get("entities") or []
            hits = [hit for hit in found if hit["guid"] != _HIDDEN]
            if len(hits) < len(found):
                message = "This user may not read some entities, so they are missing. Grant it `entity-read` on all."
                self._problems.add(Problem("pull-forbidden", message, type_name))
            yield hits
            # A server whose `atlas.search.maxlimit` is lower takes its default limit, and says so only here.
            if len(found) < ((reply.get("searchParameters") or {}).get("limit") or 1):
                return
            times = [since, *(hit["attributes"].get(CREATED) for hit in hits)]
            if not all(type(time) is int for time in times) or times != sorted(times):
                raise BridgeError(
                    f"Atlas at {self._client.server} did not list {type_name} in the order of creation, so entities "
                    "would be missed. Its search index may need to be rebuilt."
                )
            since, offset = times[-1], 0 if times[-1] > since else offset + len(found)

    def read(self, guids: Sequence[str], *, whole: bool) -> Iterator[tuple[str, Json | None]]:
        """Each entity, or None where Atlas says that it is deleted or purged. One that it will not show is left out."""
        try:
            found = in_one_request(self._client, guids, whole=whole)
        except (Forbidden, Refused) as error:
            if len(guids) > 1:  # one entity fails the whole request
                yield from self.read(guids[: len(guids) // 2], whole=whole)
                yield from self.read(guids[len(guids) // 2 :], whole=whole)
            elif isinstance(error, Forbidden):
                message = f"This user may not read an entity. {_KEPT} Grant it `entity-read` on all."
                self._problems.add(Problem("pull-forbidden", message, guids[0]))
            elif error.code == NO_SUCH_GUID:
                yield guids[0], None
            else:
                self._refusals += 1
                if self._refusals > _MOST_REFUSALS:
                    raise
                message = f"Atlas failed to return an entity: {error.reason}. {_KEPT} Look in the server's log."
                self._problems.add(Problem("pull-unreadable", message, guids[0], error=True))
            return
        for entity in found:
            yield entity["guid"], None if entity.get("status") == "DELETED" else entity


def _ancestries(definitions: Iterable[Json]) -> dict[str, list[str]]:
    parents = {found["name"]: found.get("superTypes") or [] for found in definitions}
    ancestries = {name: [name] for name in parents}
    for ancestry in ancestries.values():
        for name in ancestry:
            ancestry += [parent for parent in parents.get(name, ()) if parent not in ancestry]
    return ancestries
