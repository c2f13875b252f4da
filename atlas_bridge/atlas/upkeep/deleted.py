"""Processes of ours that somebody deleted. Atlas draws them until they are purged."""

from collections.abc import Callable, Mapping

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import Key
from atlas_bridge.atlas.ledger import Note
from atlas_bridge.atlas.reading import by_guid, ever_related
from atlas_bridge.atlas.upkeep.marks import marks
from atlas_bridge.model.problems import Problem, Problems


def purgeable(
    client: AtlasClient, missing: Mapping[Key, Note], without_ours: Callable[[Key, Json], Json], problems: Problems
) -> dict[str, Key]:
    """By guid, those that are deleted. An annotated one is left to be read, and so is one with others' parts."""
    deleted = by_guid(client, (note.guid for note in missing.values()), whole=True)
    parts = {part["guid"]: guid for guid, one in deleted.items() for part in ever_related(one, "columnLineages")}
    kept = {guid for part, guid in parts.items() if part not in deleted}
    going = {}
    for key, note in missing.items():
        if (found := deleted.get(note.guid)) and found["status"] == "DELETED":
            going[note.guid] = key
            if ever_related(found, "meanings") or marks(without_ours(key, found), note):
                kept |= {note.guid, parts.get(note.guid, "")}
                message = f"The deleted process {note.guid} was annotated, so it is left, and Atlas draws it."
                problems.add(Problem("not-purged", message, " ".join(key)[:300]))
    return {guid: key for guid, key in going.items() if guid not in kept}
