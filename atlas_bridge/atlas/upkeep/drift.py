"""How Atlas has come to differ from what it once accepted: a cheap sign of that, and the whole comparison."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import NamedTuple

from atlas_bridge.atlas.changes import Change
from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import LAST_RUN, UNKNOWN, Entity, Key, is_ours, is_process
from atlas_bridge.atlas.errors import Forbidden, Refused
from atlas_bridge.atlas.ledger import Ledger
from atlas_bridge.atlas.links import link
from atlas_bridge.atlas.plan import Plan
from atlas_bridge.atlas.reading import by_guid, ever_related, read, related
from atlas_bridge.atlas.survey import Survey
from atlas_bridge.atlas.upkeep.deleted import purgeable
from atlas_bridge.atlas.writing import purge, update
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.reports import Progress

_WITNESSES = 20
_LARGEST_HOLDER = 2000  # entities below it. Atlas reads them all to tell what holds it, at about 1 ms each


class Difference(NamedTuple):
    found: str
    type: str
    qualified_name: str
    detail: str = ""


def has_lost_writes(client: AtlasClient, plan: Plan, ledger: Ledger) -> bool:
    """Whether Atlas lacks any of our latest writes, which a restore takes first. One read."""
    notes = (note for key, note in reversed(ledger.notes.items()) if key in plan and note.digest and note.wrote)
    latest = {note.guid: note.wrote.get(LAST_RUN) or 0 for note in islice(notes, _WITNESSES)}
    try:
        found = by_guid(client, latest, all_or_none=True)
    except Forbidden:
        return False
    return len(found) < len(latest) or any(
        one["status"] != "ACTIVE" or (one["attributes"].get(LAST_RUN) or 0) < latest[guid]
        for guid, one in found.items()
    )


class Reconciliation:
    """Makes the publisher ask about every entity, notes what it finds, and mends what an update cannot."""

    def __init__(
        self,
        client: AtlasClient,
        survey: Survey,
        ledger: Ledger,
        types: Mapping[str, Json],
        problems: Problems,
        *,
        dry_run: bool,
    ) -> None:
        self._client, self._survey, self._plan, self._ledger = client, survey, survey.plan, ledger
        self._types, self._problems, self._dry_run = types, problems, dry_run
        self._before = dict(ledger.notes)
        self._links: list[tuple[Entity, str, Key]] = []
        self.differences: list[Difference] = []

    def begin(self) -> None:
        self._recall()
        self._ledger.doubt(key for key in self._before if key in self._plan)

    def compare(self, changes: list[Change], progress: Progress) -> None:
        """Takes the changes of the first round, before any is sent."""
        for change in changes:
            self._compare(change)
        self._find_doubles(changes)
        self._find_broken_links([change for change in changes if _is_ours(change)], progress)

    def clear_away(self, without_ours: Callable[[Key, Json], Json]) -> None:
        """Atlas draws a deleted process beside the one that takes its place."""
        missing = [key for key in self._before if is_process(key) and self._survey.found.get(key, True) is None]
        going = purgeable(self._client, {key: self._before[key] for key in missing}, without_ours, self._problems)
        if not self._dry_run:
            purge(self._client, going, self._problems)

    def relink(self) -> None:
        for entity, attribute, other in () if self._dry_run else self._links:
            ends = self._current(entity.key), self._current(other)
            relationship = entity.parent.relationship if entity.parent and attribute not in entity.ends else None
            try:
                if ends[0] and ends[1]:
                    link(self._client, self._types, ends[0], attribute, ends[1], relationship)
            except Refused as refusal:
                message = f"Atlas did not take its relationship `{attribute}`: {refusal.reason}."
                self._problems.add(Problem("entity-rejected", message, " ".join(entity.key)[:300], error=True))

    def _current(self, key: Key) -> Json | None:
        note = self._ledger.notes.get(key)
        return {"guid": note.guid, "typeName": self._plan[key].type_name} if note and note.digest else None

    def _recall(self) -> None:
        """A restore brings back what we withdrew, the names that we changed, and the earlier runs of a process."""
        ledger = self._ledger
        former = {key: note for key, note in ledger.former().items() if key not in self._plan}
        stale = {key: note for key, note in ledger.notes.items() if key not in self._plan and is_process(key)}
        now_named = {note.guid: key for key, note in ledger.notes.items() if key in self._plan}
        asked = former | stale
        for key, found in read(self._client, (key for key in asked if key.type in self._types)):
            note, started = asked[key], found["attributes"].get(LAST_RUN) or 0
            if found["guid"] != note.guid or not is_ours(found):
                continue
            if new := now_named.get(note.guid):
                self._name_again(found, key, new)
            elif is_process(key):
                if started < note.wrote.get(LAST_RUN, 0):
                    note = note._replace(wrote=note.wrote | {LAST_RUN: started})
                ledger.record({key: note._replace(digest="") if key not in stale else note})
                if key not in stale:
                    self.differences.append(Difference("returned", *key))
            elif key not in ledger.notes:
                self.differences.append(Difference("left", *key, "it was removed once"))

    def _name_again(self, found: Json, old: Key, new: Key) -> None:
        if not any(read(self._client, [new])):
            self.differences.append(Difference("renamed", *new, f"it was {old.name} again"))
            if self._dry_run:
                self._survey.assumed[new] = found
            else:
                update(self._client, found, {"qualifiedName": new.name})

    def _compare(self, change: Change) -> None:
        entity, found, note = change.entity, change.found, self._before.get(change.entity.key)
        if not note:
            return
        if not found:
            self._note("missing", entity)
            return
        if found["guid"] != note.guid:
            self._note("replaced", entity)
        if _is_ours(change):
            theirs = found["attributes"]
            changed = [name for name, value in change.attributes.items() if value != theirs.get(name)]
            changed += change.properties.keys() - (found.get("customAttributes") or {}).keys()
            if changed and note.digest == entity.digest:  # otherwise the store has moved on, which is no drift
                self._note("changed", entity, sorted(changed))
            if edited := [name for name in change.edited if entity.attributes[name] not in (UNKNOWN, "", False)]:
                self._note("edited", entity, edited)
        for end, keys in change.add.items():
            self._note("unlinked", entity, [f"{end} {key.name}" for key in keys])

    def _find_doubles(self, changes: list[Change]) -> None:
        """Not mended here: deleting either one takes the name out of Atlas's index, and both may be in use."""
        replaced = {
            note.guid: change
            for change in changes
            if change.found and (note := self._before.get(change.entity.key))
            if note.guid and note.guid != change.found["guid"]
        }
        for guid, old in by_guid(self._client, replaced).items():
            key = replaced[guid].entity.key
            if old["status"] == "ACTIVE" and old["attributes"]["qualifiedName"] == key.name:
                message = (
                    f"Atlas has it twice, as {guid} and {self._survey.guid(key)}: two machines created it at the same "
                    "moment. Delete and purge both, and then reconcile each store in turn."
                )
                self._problems.add(Problem("entity-doubled", message, " ".join(key)[:300], error=True))

    def _find_broken_links(self, changes: list[Change], progress: Progress) -> None:
        """Only a whole read tells a deleted relationship from a live one."""
        below: Counter[Key] = Counter()
        for entity in reversed(self._plan.values()):
            if entity.parent:
                below[entity.parent.key] += below[entity.key] + 1
        linked = {
            change.entity.key: change
            for change in changes
            if change.entity.references and below[change.entity.key] <= _LARGEST_HOLDER
        }
        for done, (key, whole) in enumerate(read(self._client, linked, whole=True)):
            progress("Comparing relationships", done, len(linked))
            entity, broken = linked[key].entity, []
            for end, keys in entity.ends.items():
                dropped = _guids(ever_related(whole, end)) - _guids(related(whole, end))
                broken += [(end, other) for other in keys if self._survey.guid(other) in dropped]
            if (parent := entity.parent) and not related(whole, parent.attribute):
                broken.append((parent.attribute, parent.key))
            self._links += [(entity, attribute, other) for attribute, other in broken]
            if broken:
                self._note("unlinked", entity, [f"{attribute} {other.name}" for attribute, other in broken])

    def _note(self, found: str, entity: Entity, details: Iterable[str] = ()) -> None:
        self.differences.append(Difference(found, entity.type_name, entity.key.name, ", ".join(details)))


def _is_ours(change: Change) -> bool:
    return change.found is not None and is_ours(change.found) and not change.stands_in


def _guids(references: Iterable[Json]) -> set[str]:
    return {reference["guid"] for reference in references}
