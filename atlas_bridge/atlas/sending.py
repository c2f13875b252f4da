"""Writing changes in batches, and narrowing a batch that Atlas refuses down to the entity at fault."""

import time
from contextlib import nullcontext
from typing import NamedTuple

from atlas_bridge.atlas.changes import Change
from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import Key
from atlas_bridge.atlas.errors import NO_SUCH_REFERENCE, Refused, TimedOut
from atlas_bridge.atlas.lanes import next_batches, stages
from atlas_bridge.atlas.ledger import Ledger, Note
from atlas_bridge.atlas.pace import Pace
from atlas_bridge.atlas.queueing import turn_to_create
from atlas_bridge.atlas.reading import can_be_read
from atlas_bridge.atlas.survey import Survey
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.reports import Progress

_BULK = "/v2/entity/bulk"
_MOST_UNEXPLAINED = 10  # refusals in a row, after which the fault is the server's and not the entities'


class _Request(NamedTuple):
    batch: list[Change]
    guids: dict[Key, str]
    body: Json
    notes: dict[Key, Note]  # without their guids


class Sender:
    def __init__(self, client: AtlasClient, survey: Survey, ledger: Ledger, batch_size: int | None) -> None:
        self._client = client
        self._survey = survey
        self._ledger = ledger
        self._pace = Pace(batch_size)
        self._may_overlap = True
        self._unexplained = 0
        self._surprised = False
        self._answers: list[tuple[_Request, Json]] = []  # overlapping ones are noted while the next are in flight
        self.done: dict[Key, str] = {}  # the action
        self.rejected: dict[Key, str] = {}  # the reason
        self.waiting: set[Key] = set()

    def send(self, changes: list[Change], progress: Progress) -> bool:
        """Returns whether Atlas turned out to have lost something meanwhile, so that another round is needed."""
        self.rejected.clear()
        self.waiting.clear()
        self._surprised = False
        try:
            self._send_all(changes, progress)
        finally:
            self._note_answers()
        return self._surprised

    def _send_all(self, changes: list[Change], progress: Progress) -> None:
        sent = 0
        for lanes in stages(changes, self._client.parallel_requests):
            while any(lanes):
                progress("Publishing", sent, len(changes))
                batches = next_batches(lanes if self._may_overlap else [max(lanes, key=len)], self._pace.size)
                for batch in self._send_together(batches) if len(batches) > 1 else batches:
                    self._send(batch)
                sent += sum(map(len, batches))
                progress("Publishing", sent, len(changes))

    def _send_together(self, batches: list[list[Change]]) -> list[list[Change]]:
        """Returns those that failed, for whatever reason. From then on, requests go one at a time."""
        requests = [self._request(batch) for batch in map(self._ready, batches) if batch]
        self._ledger.expect({key: note for request in requests for key, note in request.notes.items()})
        with turn_to_create(self._client.url):
            began = time.monotonic()
            replies = self._client.post_together(_BULK, [request.body for request in requests], self._note_answers)
            seconds = time.monotonic() - began
        answers = list(zip(requests, replies, strict=True))
        self._answers = [(request, reply) for request, reply in answers if reply]
        failed = [request.batch for request, reply in answers if not reply]
        self._may_overlap = not failed
        if requests and not failed:
            self._pace.took(len(requests[0].batch), sum(_work(request.batch) for request in requests), seconds)
        return failed

    def _send(self, changes: list[Change]) -> None:
        self._note_answers()
        batch = self._ready(changes)
        if not batch:
            return
        request = self._request(batch)
        self._ledger.expect(request.notes)
        try:
            with nullcontext() if all(change.found for change in batch) else turn_to_create(self._client.url):
                began = time.monotonic()
                reply = self._client.call("POST", _BULK, request.body, patient=len(batch) == 1)
        except TimedOut:
            if len(batch) == 1:
                raise
            self._pace.timed_out(len(batch))
        except Refused as refusal:
            if len(batch) == 1:
                self._reject(batch[0], refusal)
                return
        else:
            self._pace.took(len(batch), _work(batch), time.monotonic() - began)
            self._answers = [(request, reply)]
            self._note_answers()
            return
        self._send(batch[: len(batch) // 2])
        self._send(batch[len(batch) // 2 :])

    def _request(self, batch: list[Change]) -> _Request:
        guids = {change.entity.key: f"-{number}" for number, change in enumerate(batch, 1)}
        notes = {one.entity.key: one.note("", self._ledger.notes.get(one.entity.key)) for one in batch}
        return _Request(batch, guids, {"entities": [self._body(change, guids) for change in batch]}, notes)

    def _ready(self, changes: list[Change]) -> list[Change]:
        ready = []
        for change in changes:
            key = change.entity.key
            if any(other in self.rejected or other in self.waiting for other in self._needs(change)):
                self.waiting.add(key)
            elif not can_be_read(key):
                self.rejected[key] = "its qualified name is too long to be looked up"
            else:
                ready.append(change)
        return ready

    def _needs(self, change: Change) -> list[Key]:
        return [key for key in change.references if not self._survey.found.get(key)]

    def _body(self, change: Change, guids: dict[Key, str]) -> Json:
        entity, links = change.entity, dict(change.keep)
        for end, keys in change.add.items():
            links[end] = [*links.get(end, ()), *(self._reference(key, guids) for key in keys)]
        if (parent := entity.parent) and parent.attribute not in links:
            links[parent.attribute] = self._reference(parent.key, guids)
            if parent.relationship:
                links[parent.attribute]["relationshipType"] = parent.relationship
        body = {
            "typeName": change.type_name,
            "guid": guids[entity.key],
            "attributes": {"qualifiedName": entity.key.name, **change.news},
            "relationshipAttributes": links,
        }
        return body | {"customAttributes": change.properties} if change.properties else body

    def _reference(self, key: Key, guids: dict[Key, str]) -> Json:
        """By name where Atlas has it: a guid would also reach an entity that was deleted a moment ago."""
        found = self._survey.found.get(key)
        if found:
            name = found["attributes"]["qualifiedName"]
            return {"typeName": found["typeName"], "uniqueAttributes": {"qualifiedName": name}}
        type_name = self._survey.plan[key].type_name
        if key in guids:
            return {"typeName": type_name, "guid": guids[key]}
        return {"typeName": type_name, "uniqueAttributes": {"qualifiedName": key.name}}

    def _note_answers(self) -> None:
        notes: dict[Key, Note] = {}
        lost = []
        for (batch, guids, _, expected), reply in self._answers:
            self._unexplained = 0
            for change in batch:
                key = change.entity.key
                guid = reply["guidAssignments"][guids[key]]
                digest, _, wrote, ends = expected[key]
                self.done.setdefault(key, change.action)
                if change.found and change.found["guid"] != guid:  # the update created it, without its links
                    digest, self.done[key] = "", "create"
                    lost.append(key)
                notes[key] = Note(digest, guid, wrote, ends)
        self._survey.lost(lost)
        self._ledger.record(notes)
        self._ledger.answered(notes)
        self._answers = []
        self._surprised |= bool(lost)

    def _reject(self, change: Change, refusal: Refused) -> None:
        self.rejected[change.entity.key] = refusal.reason
        self._surprised |= refusal.code == NO_SUCH_REFERENCE
        self._unexplained = 0 if refusal.code else self._unexplained + 1
        if self._unexplained == _MOST_UNEXPLAINED:
            raise BridgeError(
                f"Atlas at {self._client.url} fails every write with HTTP 500. Its application.log has the cause. "
                "Publish again when that is mended: nothing is lost."
            )


def _work(batch: list[Change]) -> int:
    return sum(1 + len(change.references) for change in batch)
