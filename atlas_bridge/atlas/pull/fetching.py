"""The two ways of reading: listing a type by search, which may trail and skip, and reading by guid, which is exact."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.errors import Forbidden, Refused
from atlas_bridge.model.problems import Problem, Problems

PAGE = 1000
CREATED, UPDATED = "__timestamp", "__modificationTimestamp"
_HIDDEN = "-1"  # the guid of a hit that the user may not read
_NO_ENTITY = "ATLAS-404-00-005"
_MOST_REFUSALS = 20  # with more, the fault is the server's and not an entity's
_KEPT = "What an earlier pull brought of it is kept."


class Page(NamedTuple):
    hits: list[Json]
    since: int  # a listing from this creation time on has all the rest


class Fetcher:
    def __init__(self, client: AtlasClient, problems: Problems) -> None:
        self._client = client
        self._problems = problems
        self._refusals = 0

    def ancestries(self) -> dict[str, list[str]]:
        """Each entity type, followed by its supertypes, nearest first."""
        reply = self._client.call("GET", "/v2/types/typedefs", params={"type": "entity"})
        parents = {found["name"]: found.get("superTypes") or [] for found in reply.get("entityDefs") or ()}
        ancestries = {name: [name] for name in parents}
        for ancestry in ancestries.values():
            for name in ancestry:
                ancestry += [parent for parent in parents.get(name, ()) if parent not in ancestry]
        return ancestries

    def pages(self, type_name: str, since: int) -> Iterator[Page]:
        """The active entities, oldest first. Some come twice.

        Each page starts at the creation time where the last one ended. So no limit on a search's results applies,
        and deletions meanwhile shift nothing. Only entities of one and the same millisecond need an offset.
        """
        offset = 0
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
            found = self._client.call("POST", "/v2/search/basic", query).get("entities") or []
            hits = [hit for hit in found if hit["guid"] != _HIDDEN]
            if len(hits) < len(found):
                message = "This user may not read some entities, so they are missing. Grant it `entity-read` on all."
                self._problems.add(Problem("pull-forbidden", message, type_name))
            newest = max((hit["attributes"][CREATED] for hit in hits), default=since)
            since, offset = newest, 0 if newest > since else offset + PAGE
            yield Page(hits, since)
            if len(found) < PAGE:
                return

    def read(self, guids: Sequence[str], *, whole: bool) -> Iterator[tuple[str, Json | None]]:
        """Each entity, or None where Atlas says that it is deleted or purged. One that it will not show is left out."""
        query = "&".join(f"guid={guid}" for guid in guids)
        params = {"minExtInfo": "true", "ignoreRelationships": "false" if whole else "true"}
        try:
            reply = self._client.call("GET", f"/v2/entity/bulk?{query}", params=params)
        except (Forbidden, Refused) as error:
            if len(guids) > 1:  # one entity fails the whole request
                yield from self.read(guids[: len(guids) // 2], whole=whole)
                yield from self.read(guids[len(guids) // 2 :], whole=whole)
            elif isinstance(error, Forbidden):
                message = f"This user may not read an entity. {_KEPT} Grant it `entity-read` on all."
                self._problems.add(Problem("pull-forbidden", message, guids[0]))
            elif error.code == _NO_ENTITY:
                yield guids[0], None
            else:
                self._refusals += 1
                if self._refusals > _MOST_REFUSALS:
                    raise
                message = f"Atlas failed to return an entity: {error.reason}. {_KEPT} Look in the server's log."
                self._problems.add(Problem("pull-unreadable", message, guids[0], error=True))
            return
        for entity in reply.get("entities") or ():
            yield entity["guid"], None if entity.get("status") == "DELETED" else entity
