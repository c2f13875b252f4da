"""Writing changes in batches, and narrowing a batch that Atlas refuses down to the entity at fault."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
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

_MOST_UNEXPLAINED = 10  # refusals in a row, after which the fault is the server's and not the entities'


class _Request(NamedTuple):
    batch: list[Change]
    guids: dict[Key, str]
    body: Json


class _Helpers:
    """Threads for the requests beside the first, each with a client of its own. They end with `stack`."""

    def __init__(self, client: AtlasClient, stack: ExitStack) -> None:
        self._clients, self._stack = [client], stack
        self._threads = ThreadPoolExecutor(client.settings.parallel_requests, "atlas-bridge sender")
        stack.callback(self._threads.shutdown, wait=False)

    def post(self, requests: list[_Request]) -> list[Json | BridgeError]:
        while len(self._clients) < len(requests):
            self._clients.append(self._stack.enter_context(self._clients[0].twin()))
        first, *others = zip(self._clients, requests, strict=False)
        replies = [self._threads.submit(_post, *other) for other in others]
        return [_post(*first), *(reply.result() for reply in replies)]


def _post(client: AtlasClient, request: _Request) -> Json | BridgeError:
    try:
        reply = client.call("POST", "/v2/entity/bulk", request.body, patient=len(request.batch) == 1)
    except BridgeError as error:
        return error
    return reply if isinstance(reply, dict) else client.not_atlas("its reply to a write names no entity")


class Sender:
    def __init__(self, client: AtlasClient, survey: Survey, ledger: Ledger, batch_size: int | None) -> None:
        self._client = client
        self._survey = survey
        self._ledger = ledger
        self._pace = Pace(batch_size)
        self._may_overlap = True  # until the server takes it badly
        self._unexplained = 0
        self._surprised = False
        self.done: dict[Key, str] = {}  # the action
        self.rejected: dict[Key, str] = {}  # the reason
        self.waiting: set[Key] = set()

    def send(self, changes: list[Change], progress: Progress) -> bool:
        """Returns whether Atlas turned out to have lost something meanwhile, so that another round is needed."""
        self.rejected.clear()
        self.waiting.clear()
        self._surprised = False
        sent = 0
        with ExitStack() as stack:
            helpers = _Helpers(self._client, stack)
            for lanes in stages(changes, self._client.settings.parallel_requests):
                while any(lanes):
                    progress("Publishing", sent, len(changes))
                    batches = next_batches(lanes if self._may_overlap else [max(lanes, key=len)], self._pace.size)
                    self._send(batches, helpers)
                    sent += sum(map(len, batches))
                    progress("Publishing", sent, len(changes))
        return self._surprised

    def _send(self, batches: list[list[Change]], helpers: "_Helpers") -> None:
        """All at once. One that fails is halved when the others are done."""
        requests = [self._request(batch) for batch in map(self._ready, batches) if batch]
        if not requests:
            return
        changes = [change for request in requests for change in request.batch]
        notes = {one.entity.key: one.note("", self._ledger.notes.get(one.entity.key)) for one in changes}
        self._ledger.expect(notes)
        with nullcontext() if all(change.found for change in changes) else turn_to_create(self._client.url):
            began = time.monotonic()
            replies = helpers.post(requests)
            seconds = time.monotonic() - began
        answers = list(zip(requests, replies, strict=True))
        self._accept([(request, reply) for request, reply in answers if isinstance(reply, dict)], notes)
        faults = [(request.batch, reply) for request, reply in answers if isinstance(reply, BridgeError)]
        if not faults and len(requests) == len(batches):
            work = sum(1 + len(change.references) for change in changes)
            self._pace.took(len(requests[0].batch), work, seconds)
        for batch, fault in faults:
            self._may_overlap &= len(requests) == 1 or (isinstance(fault, Refused) and bool(fault.code))
            if isinstance(fault, Refused) and len(batch) == 1:
                self._reject(batch[0], fault)
                continue
            if not isinstance(fault, Refused | TimedOut) or len(batch) == 1:
                raise fault
            if isinstance(fault, TimedOut):
                self._pace.timed_out(len(batch))
            self._send([batch[: len(batch) // 2]], helpers)
            self._send([batch[len(batch) // 2 :]], helpers)

    def _request(self, batch: list[Change]) -> _Request:
        guids = {change.entity.key: f"-{number}" for number, change in enumerate(batch, 1)}
        return _Request(batch, guids, {"entities": [self._body(change, guids) for change in batch]})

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

    def _accept(self, answers: list[tuple[_Request, Json]], expected: dict[Key, Note]) -> None:
        notes: dict[Key, Note] = {}
        lost = []
        for (batch, guids, _), reply in answers:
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
