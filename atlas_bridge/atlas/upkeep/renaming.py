"""Carrying out moves in Atlas. Each step looks at what Atlas has, so the whole can be run again after any stop.

An entity is renamed, and keeps its guid, if its new name is free. Otherwise it is merged: its annotations are copied,
its lineage is led to the other, and it is deleted and purged, which alone takes its arrows out of the graph.
"""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from atlas_bridge.atlas import typedefs
from atlas_bridge.atlas.annotations import Annotator
from atlas_bridge.atlas.changes import work_out
from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import COLUMN_LINEAGE, COLUMN_TYPES, Key, is_ours, is_process
from atlas_bridge.atlas.ledger import Ledger, Note
from atlas_bridge.atlas.plan import make_plan
from atlas_bridge.atlas.publisher import send
from atlas_bridge.atlas.reading import by_guid, own_tags, read, related
from atlas_bridge.atlas.sending import Sender
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.atlas.survey import Survey
from atlas_bridge.atlas.upkeep.carrying import carry
from atlas_bridge.atlas.upkeep.marks import marks
from atlas_bridge.atlas.upkeep.moves import Moves
from atlas_bridge.atlas.upkeep.withdrawal import Group, Withdrawal
from atlas_bridge.atlas.writing import purge, update
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.reports import Progress
from atlas_bridge.store import Store

_DELETING = "merged"  # in place of a note's digest
_NO_SUCCESSOR = "somebody annotated it, and nothing takes its place"
_ONLY_HOLDERS = frozenset({"rdbms_instance", "rdbms_db", "hive_db", "aws_s3_v2_bucket", "bridge_ftp_server"})
_NO_USE = frozenset({"table", "dataset", "db", "instance", "container", "server", "meanings"})


class Step(NamedTuple):
    action: str  # rename, merge, withdraw or leave
    type: str
    qualified_name: str
    to: str | None
    reason: str | None = None  # for leaving it


class Renaming:
    def __init__(
        self,
        client: AtlasClient,
        store: Store,
        settings: AtlasSettings,
        moves: Moves,
        problems: Problems,
        progress: Progress,
    ) -> None:
        """Reads Atlas, and decides. Only `carry_out` writes to it."""
        self._client, self._settings, self._problems, self._progress = client, settings, problems, progress
        self._moves = moves
        self._plan = make_plan(store.graph, settings)
        self._ledger = Ledger(store.ledger(settings.url), dry_run=False)
        notes = store.ledger(f"{settings.url} annotations")
        self._annotator = Annotator(client, self._ledger, notes, problems, dry_run=False)
        self._types = typedefs.installed(client)
        progress("Reading what is to move", 0, None)
        self._old = dict(read(client, (key for key in moves if key.type in self._types)))
        self._taken = self._targets()
        # Those that are, or will be, known by their new names.
        self._renamed = {key for key, move in moves.items() if move.to and self._taken.get(move.to) == move.guid}
        self._staying = {key: "another tool published it" for key, found in self._old.items() if not is_ours(found)}
        self._choose([key for key in self._old if key.type not in COLUMN_TYPES and not is_process(key)])
        self._find_staying()
        self._choose([key for key in self._old if key.type in COLUMN_TYPES])
        self._choose([key for key in self._old if is_process(key) and key.type != COLUMN_LINEAGE])
        self._choose([key for key in self._old if key.type == COLUMN_LINEAGE])

    def steps(self) -> list[Step]:
        steps = []
        for key, found in sorted(self._old.items()):
            to, stays = self._moves[key].to, self._staying.get(key)
            action = "rename" if key in self._renamed else "merge" if to in self._plan else "withdraw"
            steps.append(Step("leave" if stays else action, found["typeName"], key.name, to and to.name, stays))
        return steps

    def carry_out(self) -> None:
        if "bridge_process" not in self._types:  # this Atlas was replaced, and the next publish fills it
            return
        self._rename()
        self._publish()
        self._rehouse()
        merged = self._whole([key for key in self._old if key not in self._renamed and is_ours(self._old[key])])
        carried = {key for key in merged if self._carry(key, merged[key])}
        withdrawal = self._withdrawal()
        guids = {found["guid"] for found in merged.values()}
        withdrawal.carry_out(
            [
                group
                for group, _, stays in withdrawal.judge(self._annotator.without_ours)
                if not stays and not guids.isdisjoint(_touched(group))
                if all(key in carried or not self._is_annotated(key, found) for key, found in group.items())
            ]
        )
        self._delete([key for key in merged if not is_process(key)], carried)

    def _targets(self) -> dict[Key, str]:
        """The guids under the new names, or of what the publisher would adopt for them."""
        survey = Survey(self._client, self._plan, self._ledger, self._types)
        survey.pending(self._progress)
        wanted = {move.to for move in self._moves.values() if move.to and move.to.type in self._types}
        found = dict(read(self._client, wanted - survey.found.keys())) | survey.found
        return {key: entity["guid"] for key, entity in found.items() if entity}

    def _choose(self, keys: list[Key]) -> None:
        """Of several with one new name, one becomes it: if there is one, that whose holder does."""
        staying = {self._old[key]["guid"] for key in self._staying}
        taken = {*self._taken.values()}
        for key in sorted(keys, key=lambda key: (self._moves[key].parent not in taken, key)):
            move, found = self._moves[key], self._old[key]
            if not move.to or move.to in self._taken or not move.same_type or not is_ours(found):
                continue
            if is_process(key):
                ends = {end["guid"] for side in ("inputs", "outputs") for end in found["attributes"].get(side) or ()}
                wanted = self._plan.get(move.to)
                if (
                    not wanted
                    or ends & staying
                    or (wanted.parent and self._taken.get(wanted.parent.key) != move.parent)
                ):
                    continue
            elif key.type in COLUMN_TYPES and (
                move.parent in staying or not (move.parent in taken or move.to in self._plan)
            ):
                continue
            self._staying.pop(key, None)
            self._renamed.add(key)
            self._taken[move.to] = found["guid"]

    def _find_staying(self) -> None:
        """A dataset that is merged cannot go while something that does not move uses it, or one of its columns."""
        datasets = [key for key in self._old if not (is_process(key) or key in self._renamed or key in self._staying)]
        renamed = {self._moves[key].guid for key in self._renamed}
        following = {key for key in datasets if key.type in COLUMN_TYPES and self._moves[key].parent in renamed}
        whole = self._whole([key for key in datasets if key.type not in _ONLY_HOLDERS and key not in following])
        if not whole:
            return
        # A run that was cut off may have renamed some, which are then not among the old.
        moving = renamed | {found["guid"] for key, found in self._old.items() if key not in self._staying}
        moving |= {note.guid for key, note in self._ledger.notes.items() if is_process(key) and key in self._plan}
        for group, annotations, stays in self._withdrawal().judge(self._annotator.without_ours):
            guids = {found["guid"] for found in group.values()}
            lost = bool(annotations) and any(
                self._is_annotated(key, found) and not (key in self._moves and self._moves[key].to in self._plan)
                for key, found in group.items()
            )
            moving = moving - guids if stays or lost else moving | guids
        for key in sorted(whole, key=lambda key: (key.type not in COLUMN_TYPES, -len(key.name))):
            lost = self._moves[key].to not in self._plan and self._is_annotated(key, whole[key])
            if reason := _NO_SUCCESSOR if lost else _needed(whole[key], moving):
                self._staying[key] = reason
                moving.discard(whole[key]["guid"])
        held = {self._old[key]["guid"] for key in self._staying}
        for key in whole:
            if key.type in COLUMN_TYPES and self._moves[key].parent in held:
                self._staying.setdefault(key, "its dataset stays")

    def _rename(self) -> None:
        # Column lineage last: after a stop, a process that still had its old name would seem to own others' lineage.
        for done, key in enumerate(sorted(self._renamed, key=lambda key: (key.type == COLUMN_LINEAGE, key))):
            self._progress("Renaming", done, len(self._renamed))
            to, found = self._moves[key].to, self._old.get(key)
            assert to
            if found:
                update(self._client, found, {"qualifiedName": to.name})
            self._annotator.follow(key, to)
            if note := self._ledger.notes.get(key):
                self._ledger.record({key: None, to: note._replace(digest="", guid=self._taken[to])})

    def _publish(self) -> None:
        """Creates what the merged ones go to, and gives the processes their new ends."""
        targets = [self._plan[move.to] for key, move in self._moves.items() if move.to in self._plan]
        for entity in targets:
            for key in (entity.key, *entity.references):
                self._plan[key].holder = False
        self._ledger.doubt(entity.key for entity in targets)
        survey = Survey(self._client, self._plan, self._ledger, self._types)
        sender = Sender(self._client, survey, self._ledger, self._settings.batch_size)
        changes = work_out(self._client, survey.pending(self._progress), survey, self._ledger)
        send(self._client, changes, survey, sender, self._ledger, self._progress)
        for key, reason in sender.rejected.items():
            if any(entity.key == key or entity.key in sender.waiting for entity in targets):
                raise BridgeError(f"Atlas did not take {' '.join(key)[:300]}: {reason}.")

    def _rehouse(self) -> None:
        """What was renamed goes under what now holds it."""
        for key in sorted(self._renamed):
            move = self._moves[key]
            entity = self._plan.get(move.to) if move.to else None
            if entity and entity.parent and (note := self._ledger.notes[entity.parent.key]).guid != move.parent:
                parent = {"guid": note.guid, "typeName": entity.parent.key.type}
                parent |= {"relationshipType": entity.parent.relationship} if entity.parent.relationship else {}
                found = {"typeName": entity.key.type, "attributes": {"qualifiedName": entity.key.name}}
                update(self._client, found, {}, relationshipAttributes={entity.parent.attribute: parent})

    def _carry(self, key: Key, found: Json) -> bool:
        to = self._moves[key].to
        if not (to and (note := self._ledger.notes.get(to))):
            return False
        if self._is_annotated(key, found):
            if not (target := by_guid(self._client, [note.guid]).get(note.guid)):
                return False
            carry(self._client, self._annotator.without_ours(key, found), self._note(key).wrote, target)
        return True

    def _delete(self, keys: list[Key], carried: set[Key]) -> None:
        """Each after all that it holds, and as Atlas has it by then."""
        relinked = {note.guid for key, note in self._ledger.notes.items() if is_process(key) and key in self._plan}
        keys.sort(key=lambda key: (key.type not in COLUMN_TYPES, key.type in _ONLY_HOLDERS, -len(key.name)))
        keys.sort(key=lambda key: key.type == "rdbms_instance")
        for done, key in enumerate(keys):
            self._progress("Removing what was merged", done, len(keys))
            for found in self._whole([key]).values():
                reason = self._staying.get(key) or _needed(found, relinked)
                if not reason and key not in carried and self._is_annotated(key, found):
                    reason = _NO_SUCCESSOR
                if not reason:
                    self._ledger.record({key: self._note(key)._replace(digest=_DELETING, guid=found["guid"])})
                    self._untag(found)
                    self._client.call("DELETE", f"/v2/entity/guid/{found['guid']}")
                elif key.type not in COLUMN_TYPES:
                    copied = " What people wrote on it was copied to the new one." if key in carried else ""
                    message = f"It stays in Atlas under its old name, as {reason}.{copied}"
                    self._problems.add(Problem("old-entity-kept", message, " ".join(key)[:300]))
        notes = {
            key: self._ledger.notes[key] for key in self._moves if key in self._ledger.notes and not is_process(key)
        }
        purge(self._client, {note.guid: key for key, note in notes.items() if note.digest == _DELETING}, self._problems)
        self._ledger.record(dict.fromkeys(notes))

    def _untag(self, found: Json) -> None:
        """A tag stays downstream when its origin is purged, and nobody can then remove it."""
        for name in own_tags(found):
            self._client.call("DELETE", f"/v2/entity/guid/{found['guid']}/classification/{quote(name)}")

    def _whole(self, keys: list[Key]) -> dict[Key, Json]:
        return dict(read(self._client, keys, whole=True))

    def _withdrawal(self) -> Withdrawal:
        return Withdrawal(self._client, self._plan, self._ledger, self._problems)

    def _note(self, key: Key) -> Note:
        return self._ledger.notes.get(key) or Note("", self._moves[key].guid, {}, 0)

    def _is_annotated(self, key: Key, found: Json) -> bool:
        return bool(marks(self._annotator.without_ours(key, found), self._note(key)))


def _needed(entity: Json, moving: set[str]) -> str | None:
    for attribute in (entity.get("relationshipAttributes") or {}).keys() - _NO_USE:
        for reference in related(entity, attribute):
            if reference["guid"] not in moving:
                return f"the {reference['typeName']} `{reference.get('displayText')}` still needs it"
    return None


def _touched(group: Group) -> Iterator[str]:
    for found in group.values():
        yield found["guid"]
        yield from (end["guid"] for side in ("inputs", "outputs") for end in related(found, side))
