"""What a publish that was cut off left in Atlas without a note of it. The store may have moved on since."""

from collections.abc import Collection

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import is_ours
from atlas_bridge.atlas.ledger import Ledger, Note
from atlas_bridge.atlas.reading import read


def note_unanswered(client: AtlasClient, ledger: Ledger, types: Collection[str]) -> None:
    """Note the writes that arrived. Otherwise a process would never be withdrawn, and a value pass for a person's."""
    sent = ledger.unanswered()
    found = read(client, (key for key in sent if key.type in types))
    ledger.record({key: _note(entity, sent[key], ledger.notes.get(key)) for key, entity in found if is_ours(entity)})
    ledger.answered(sent)


def _note(entity: Json, sent: Note, earlier: Note | None) -> Note:
    earlier = earlier or Note("", entity["guid"], {}, 0)
    there = (entity.get("customAttributes") or {}) | entity["attributes"]
    arrived = {name: value for name, value in sent.wrote.items() if there.get(name, value) == value}
    return Note("", earlier.guid, earlier.wrote | arrived, max(earlier.ends, sent.ends))
