"""What to write for each entity, so that nothing is lost of what others wrote."""

from dataclasses import dataclass, field

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import (
    COLUMN_LINEAGE,
    COLUMN_LIST,
    LAST_RUN,
    PARTIAL_LIST,
    UNKNOWN,
    Entity,
    Key,
    is_ours,
)
from atlas_bridge.atlas.ledger import Ledger, Note
from atlas_bridge.atlas.reading import owned, read, related
from atlas_bridge.atlas.survey import Survey

_SHARED = ("name", "type", "isPartitionKey")  # on our own types. On stock types, any attribute may be somebody else's
_EARLIER = "earlier values"  # in a note. A restore brings one back, and it must not be taken for a person's edit
_MOST_EARLIER = 8


@dataclass
class Change:
    entity: Entity
    found: Json | None
    attributes: Json
    properties: dict[str, str] = field(default_factory=dict)
    needed: bool = True  # False if Atlas has it as it should be
    add: dict[str, list[Key]] = field(default_factory=dict)  # inputs and outputs
    keep: Json = field(default_factory=dict)  # references that Atlas has, and that an update must repeat
    stands_in: bool = False  # what was found is another entity, which says the same
    edited: list[str] = field(default_factory=list)  # the attributes in which somebody else's value stands

    @property
    def action(self) -> str:
        return "update" if self.found else "create"

    @property
    def type_name(self) -> str:
        return self.found["typeName"] if self.found else self.entity.type_name

    @property
    def references(self) -> list[Key]:
        return [key for keys in self.add.values() for key in keys] if self.found else self.entity.references

    @property
    def news(self) -> Json:
        """The attributes to send. Atlas keeps an optional one that is left out, and a process's are all but `name`."""
        if not (self.found and self.entity.ends):
            return self.attributes
        had = self.found["attributes"]
        return {name: value for name, value in self.attributes.items() if name == "name" or value != had.get(name)}

    def note(self, guid: str, earlier: Note | None) -> Note:
        entity = self.entity
        wrote = dict(earlier.wrote) if earlier else {}
        for name, value in entity.attributes.items():
            if (_is_shared(entity, name) or name == LAST_RUN) and self.attributes.get(name) == value:
                if name != LAST_RUN and wrote.get(name, value) != value:
                    wrote[_EARLIER] = [*wrote.get(_EARLIER, ()), [name, wrote[name]]][-_MOST_EARLIER:]
                wrote[name] = value
        if (listed := entity.properties.get(COLUMN_LIST)) and listed == self.properties.get(COLUMN_LIST):
            wrote[COLUMN_LIST] = listed
        return Note(entity.digest, guid, wrote, sum(map(len, entity.ends.values())))


def work_out(client: AtlasClient, pending: list[Entity], survey: Survey, ledger: Ledger) -> list[Change]:
    changes = [_change(entity, survey, ledger) for entity in pending]
    for change in changes:
        if change.found and survey.needs_links(change.entity):
            change.add = _missing_ends(change.entity, change.found, survey)
    changes = _without_drawn_arrows(client, changes, survey, ledger)
    linked = {}
    for change in changes:
        change.needed |= bool(change.add)
        if change.found and change.needed and (change.add or change.entity.parent):
            linked[change.entity.key] = change
    for key, whole in read(client, linked, whole=True):
        change = linked[key]
        change.keep = {end: [_again(reference) for reference in related(whole, end)] for end in change.add}
        if (parent := change.entity.parent) and (current := related(whole, parent.attribute)):
            change.keep[parent.attribute] = _again(current[0])
    return changes


def _change(entity: Entity, survey: Survey, ledger: Ledger) -> Change:
    found, note = survey.found[entity.key], ledger.notes.get(entity.key)
    if found is None:
        attributes = {name: value for name, value in entity.attributes.items() if value != ""}
        add = {end: list(keys) for end, keys in entity.ends.items() if keys}
        return Change(entity, None, attributes, entity.properties, add=add)
    if not is_ours(found):
        return Change(entity, found, {}, needed=False)
    theirs, wrote = found["attributes"], note.wrote if note else {}
    process = entity.parent.key if entity.parent and entity.ends else entity.key
    superseded = _is_superseded(survey.plan[process], survey.found.get(process), ledger.notes.get(process))
    attributes, kept = {}, []
    for name, ours in entity.attributes.items():
        current = theirs.get(name)
        from_us = current in (UNKNOWN, wrote.get(name)) or [name, current] in wrote.get(_EARLIER, ())
        edited = current and _is_shared(entity, name) and (ours == UNKNOWN or not from_us)
        value = current if superseded or edited else ours
        kept += [name] if edited and current != ours and not superseded else []
        if value or current:
            attributes[name] = value
    # Atlas replaces these as a whole.
    had = found.get("customAttributes") or {}
    properties = had | entity.properties if entity.properties else {}
    if properties.get(COLUMN_LIST) == PARTIAL_LIST and COLUMN_LIST in had:
        # Another store may know the whole list. Its digest shows readers whether that still holds.
        properties[COLUMN_LIST] = PARTIAL_LIST if wrote.get(COLUMN_LIST) == had[COLUMN_LIST] else had[COLUMN_LIST]
    differs = any(value != theirs.get(name) for name, value in attributes.items())
    return Change(entity, found, attributes, properties, needed=differs or properties not in ({}, had), edited=kept)


def _is_superseded(process: Entity, found: Json | None, note: Note | None) -> bool:
    started = process.attributes.get(LAST_RUN)
    return found is not None and started is not None and ran_elsewhere(found, started, note.wrote if note else {})


def _without_drawn_arrows(client: AtlasClient, changes: list[Change], survey: Survey, ledger: Ledger) -> list[Change]:
    """Another store, or a lost one, may know other sources of a column. No arrow of its lineage is drawn twice."""
    lacking = {
        change.entity.key: parent.key
        for change in changes
        if "inputs" in change.add and (parent := change.entity.parent) and survey.found.get(parent.key)
    }
    siblings = {
        Key(COLUMN_LINEAGE, part["attributes"]["qualifiedName"]): process
        for process, whole in read(client, dict.fromkeys(lacking.values()), whole=True)
        for part in owned(whole, "columnLineages")
    }
    others = (key for key in siblings if key not in ledger.notes and key not in survey.plan)
    drawn = {
        (siblings[key], source["guid"], target["guid"]): found
        for key, found in read(client, others, whole=True)
        for source in related(found, "inputs")
        for target in related(found, "outputs")
    }
    kept = []
    for change in changes:
        entity = change.entity
        if drawn and entity.key in lacking:
            target = survey.guid(entity.ends["outputs"][0])
            covers = {key: drawn.get((lacking[entity.key], survey.guid(key), target)) for key in change.add["inputs"]}
            change.add["inputs"] = [key for key, cover in covers.items() if not cover]
            if not change.add["inputs"]:
                del change.add["inputs"]
                if not change.found:
                    change = Change(entity, next(iter(covers.values())), {}, needed=False, stands_in=True)
        kept.append(change)
    return kept


def ran_elsewhere(found: Json, started: int, wrote: Json) -> bool:
    """Whether another store has published a run of this process that is later than ours."""
    latest: int = found["attributes"].get(LAST_RUN) or 0
    return latest > started and latest != wrote.get(LAST_RUN)


def _is_shared(entity: Entity, attribute: str) -> bool:
    return attribute in _SHARED or not entity.type_name.startswith("bridge_")


def _missing_ends(entity: Entity, found: Json, survey: Survey) -> dict[str, list[Key]]:
    missing = {}
    for end, keys in entity.ends.items():
        linked = {reference["guid"] for reference in found["attributes"].get(end) or ()}
        if lacking := [key for key in keys if (survey.found[key] or {}).get("guid") not in linked]:
            missing[end] = lacking
    return missing


def _again(reference: Json) -> Json:
    return {name: reference[name] for name in ("guid", "typeName", "relationshipType")}
