"""Adding a tag to columns on request. Nothing is ever changed or removed."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from atlas_bridge.atlas import typedefs
from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.datasets import map_dataset
from atlas_bridge.atlas.entities import Key
from atlas_bridge.atlas.errors import Forbidden, Refused
from atlas_bridge.atlas.reading import own_tags, read
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.store import Store

Column = tuple[str, str]  # a dataset's name, and its own


class Result(StrEnum):
    TAGGED = "tagged"
    WOULD_BE_TAGGED = "would be tagged"
    ALREADY_TAGGED = "already tagged"
    FAILED = "failed"


class Tagged(NamedTuple):
    tag: str
    dataset: str
    column: str
    result: Result
    why: str | None = None


def keys_of(store: Store, settings: AtlasSettings, columns: Sequence[Column]) -> dict[Column, list[Key]]:
    """The entities that may stand for each column: the one that was pulled, then the one that we publish."""
    keys: dict[Column, list[Key]] = {column: [] for column in columns}
    dialects = store.graph.dialects()
    for name in {dataset for dataset, _ in columns}:
        for column, notes in store.catalogue.notes.of(name).items():
            if notes.origin and (name, column) in keys:
                keys[name, column].append(Key(notes.origin.type, notes.origin.qualified_name))
        if dataset := store.graph.dataset(name):
            for column, entity in map_dataset(dataset, settings, dialects).columns.items():
                if (name, column) in keys:
                    keys[name, column] += filter(None, (entity.key, entity.alias))
    return keys


def add_tag(client: AtlasClient, tag: str, columns: Mapping[Column, list[Key]], *, dry_run: bool) -> Iterator[Tagged]:
    """A column that only inherits the tag gets its own too, which outlasts a change of lineage."""
    entities = dict(read(client, dict.fromkeys(key for keys in columns.values() for key in keys)))
    obstacle = typedefs.provide_tag(client, tag) if entities and not dry_run else None
    for column, keys in columns.items():
        entity = next((entities[key] for key in keys if key in entities), None)
        if entity is None:
            yield Tagged(tag, *column, Result.FAILED, "It is not in Atlas. Run `atlas-bridge publish` first.")
        elif tag in own_tags(entity):
            yield Tagged(tag, *column, Result.ALREADY_TAGGED)
        elif dry_run:
            yield Tagged(tag, *column, Result.WOULD_BE_TAGGED)
        else:
            why = obstacle or _add(client, entity, tag)
            yield Tagged(tag, *column, Result.FAILED if why else Result.TAGGED, why)


def _add(client: AtlasClient, entity: Json, tag: str) -> str | None:
    try:
        client.call("POST", f"/v2/entity/guid/{entity['guid']}/classifications", [{"typeName": tag, "propagate": True}])
    except Forbidden:
        return "This user may not add it. Ask for the right entity-add-classification."
    except Refused as refusal:
        # A request that was sent again, or somebody else, may have been first.
        key = Key(entity["typeName"], entity["attributes"]["qualifiedName"])
        if not any(tag in own_tags(found) for _, found in read(client, [key])):
            return f"Atlas refused: {refusal.reason}"
    return None
