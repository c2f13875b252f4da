"""Declared descriptions, owners and tags. We change and remove only those that we wrote ourselves."""

import json
from typing import NamedTuple
from urllib.parse import quote

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import Key
from atlas_bridge.atlas.errors import NO_SUCH_GUID, Forbidden, Refused
from atlas_bridge.atlas.ledger import Ledger
from atlas_bridge.atlas.plan import Plan
from atlas_bridge.atlas.reading import own_tags
from atlas_bridge.atlas.typedefs import provide_tag
from atlas_bridge.model.declared import Annotation
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.reports import Progress
from atlas_bridge.store.state import State

_TEXTS = ("description", "owner")


class _Note(NamedTuple):
    guid: str
    settled: Json  # what was declared, and was in Atlas, when we last finished with it
    ours: dict[str, list[str]]  # under each text and "tags", the values in Atlas that may be from us


class _Edit(NamedTuple):
    texts: dict[str, str | None]
    add: list[str]
    remove: list[str]
    theirs: list[str]  # the texts in which somebody else's word stands

    @property
    def writes(self) -> bool:
        return bool(self.texts or self.add or self.remove)


class Annotator:
    def __init__(self, client: AtlasClient, ledger: Ledger, state: State, problems: Problems, *, dry_run: bool) -> None:
        self._client = client
        self._ledger = ledger
        self._state = state
        self._problems = problems
        self._dry_run = dry_run
        self._notes = {Key(*key.split(" ", 1)): _Note(*json.loads(note)) for key, note in state.load().items()}
        self._tag_types: set[str] = set()

    def annotate(self, plan: Plan, progress: Progress) -> list[Key]:
        """Returns the entities that were changed, or in a dry run would be."""
        wanted = {key: entity.annotation for key, entity in plan.items() if entity.annotation}
        changed, keys = [], list(dict.fromkeys([*wanted, *self._notes]))
        for done, key in enumerate(keys):
            annotation, note, sent = wanted.get(key, Annotation()), self._notes.get(key), self._ledger.notes.get(key)
            guid = sent.guid if sent else note.guid if note else None
            if guid is None:  # not in Atlas yet
                changed += [key] if self._dry_run else []
                continue
            if note is None or note.guid != guid:
                note = _Note(guid, {}, {})
            elif any(annotation) and note.settled == annotation.to_dict():
                continue
            progress("Annotating", done, len(keys))
            try:
                changed += [key] if self._settle(key, annotation, note) else []
            except (Forbidden, Refused) as error:
                reason = "this user may not" if isinstance(error, Forbidden) else error.reason
                self._report("annotation-refused", key, f"Its description, owner or tags were not changed: {reason}.")
        return changed

    def doubt(self) -> None:
        """Look at every declared annotation again, and bring back those that Atlas has lost."""
        self._notes = {key: note._replace(settled={}) for key, note in self._notes.items()}

    def follow(self, old: Key, new: Key) -> None:
        """An entity was renamed."""
        if note := self._notes.get(old):
            self._save(new, note)
            self._save(old, None)

    def without_ours(self, key: Key, entity: Json) -> Json:
        """An entity as it would be without what we declared of it."""
        ours = note.ours if (note := self._notes.get(key)) else {}
        texts = {name: None for name in _TEXTS if entity["attributes"].get(name) in ours.get(name, ())}
        tags = [tag for tag in entity.get("classifications") or () if tag["typeName"] not in ours.get("tags", ())]
        return entity | {"attributes": entity["attributes"] | texts, "classifications": tags}

    def _settle(self, key: Key, annotation: Annotation, note: _Note) -> bool:
        found = self._read(note.guid)
        if found is None:
            self._save(key, None)
            if any(annotation):
                self._ledger.doubt([key])
                self._report("annotation-refused", key, "It was deleted in Atlas. Publish again to bring it back.")
            return False
        edit = self._edit(key, found, annotation, note)
        if self._dry_run:
            return edit.writes
        missing = [tag for tag in edit.add if not self._has_type(key, tag)]
        edit = edit._replace(add=[tag for tag in edit.add if tag not in missing])
        new = {name: [text] if (text := edit.texts.get(name)) else [] for name in _TEXTS} | {"tags": edit.add}
        ours = {name: sorted({*note.ours.get(name, ()), *values}) for name, values in new.items()}
        if edit.writes:
            self._save(key, note._replace(ours=ours))  # first, so that a write is known as ours however this ends
            self._send(found, edit)
        current = {"description": [annotation.description], "owner": [annotation.owner], "tags": annotation.tags}
        ours = {name: [value for value in values if value in current[name]] for name, values in ours.items()}
        settled = annotation._replace(tags=tuple(tag for tag in annotation.tags if tag not in missing)).to_dict()
        settled = {name: value for name, value in settled.items() if name not in edit.theirs}
        self._save(key, _Note(note.guid, settled, ours) if any(annotation) else None)
        return edit.writes

    def _edit(self, key: Key, found: Json, annotation: Annotation, note: _Note) -> _Edit:
        """Only for what was edited in the file: what a person has since removed in Atlas does not come back."""
        edit = _Edit({}, [], [], [])
        for name, text in zip(_TEXTS, annotation[:2], strict=True):
            current = found["attributes"].get(name) or None
            if current == text:
                continue
            if current in note.ours.get(name, ()) or (current is None and text != note.settled.get(name)):
                edit.texts[name] = text
            elif text and text != note.settled.get(name):
                message = f"Atlas has another {name}, which stays. Clear it there, or take it out of the file."
                edit.theirs.append(name)
                self._problems.add(Problem("annotation-kept", message, " ".join(key)[:300]))
        own = own_tags(found)
        edit.add.extend(tag for tag in annotation.tags if tag not in own and tag not in note.settled.get("tags", ()))
        for name in note.ours.get("tags", ()):
            if name in own and name not in annotation.tags:
                filled_in = own[name].get("validityPeriods") or any((own[name].get("attributes") or {}).values())
                edit.remove.extend([] if filled_in else [name])
        return edit

    def _read(self, guid: str) -> Json | None:
        params = {"minExtInfo": "true", "ignoreRelationships": "true"}
        try:
            found: Json = self._client.call("GET", f"/v2/entity/guid/{guid}", params=params)["entity"]
        except Refused as refusal:
            if refusal.code == NO_SUCH_GUID:
                return None
            raise
        return found if found.get("status") == "ACTIVE" else None

    def _send(self, found: Json, edit: _Edit) -> None:
        by_guid, type_name = f"/v2/entity/guid/{found['guid']}", found["typeName"]
        if edit.texts:
            name = found["attributes"]["qualifiedName"]
            body = {"entity": {"typeName": type_name, "attributes": {"qualifiedName": name, **edit.texts}}}
            path = f"/v2/entity/uniqueAttribute/type/{type_name}"
            self._client.call("PUT", path, body, params={"attr:qualifiedName": name})
        if edit.add:
            self._client.call("POST", f"{by_guid}/classifications", [{"typeName": tag} for tag in edit.add])
        for tag in edit.remove:
            self._client.call("DELETE", f"{by_guid}/classification/{quote(tag)}")

    def _has_type(self, key: Key, tag: str) -> bool:
        """Creates it if need be."""
        if tag not in self._tag_types:
            if obstacle := provide_tag(self._client, tag):
                self._report("tag-type-missing", key, f"{obstacle} Then publish again.")
                return False
            self._tag_types.add(tag)
        return True

    def _save(self, key: Key, note: _Note | None) -> None:
        if self._dry_run:
            return
        if note:
            self._notes[key] = note
        else:
            self._notes.pop(key, None)
        self._state.save({" ".join(key): json.dumps(note) if note else None})

    def _report(self, code: str, key: Key, message: str) -> None:
        self._problems.add(Problem(code, message, " ".join(key)[:300], error=True))
