"""Taking back processes that we published and the store no longer has. When in doubt, a process stays."""

from collections.abc import Callable
from typing import NamedTuple

from atlas_bridge.atlas.changes import ran_elsewhere
from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import COLUMN_LINEAGE, Key
from atlas_bridge.atlas.errors import Forbidden, Refused
from atlas_bridge.atlas.ledger import Ledger
from atlas_bridge.atlas.plan import PROCESS_TYPES, Plan
from atlas_bridge.atlas.reading import read, related
from atlas_bridge.atlas.upkeep.deleted import purgeable
from atlas_bridge.atlas.upkeep.marks import marks
from atlas_bridge.model.problems import Problem, Problems

_FEW = 20  # so many processes may go without a successor, whatever their share
_COLUMNS_EACH = 10  # and so many times more column lineage
_DELETING = "deleting"  # in place of a note's digest
_ANNOTATED = "somebody annotated it or its column lineage. `atlas-bridge prune` removes it if you confirm"
_TYPES = frozenset(PROCESS_TYPES.values())

Group = dict[Key, Json]  # a process and then its column lineage, or one column lineage alone


class Judged(NamedTuple):
    group: Group
    annotations: list[str]  # with any, it goes on confirmation only
    stays: str | None  # why it may not go at all


class Withdrawal:
    def __init__(
        self,
        client: AtlasClient,
        plan: Plan,
        ledger: Ledger,
        problems: Problems,
        among: Callable[[Key], bool] = bool,
    ) -> None:
        self._client = client
        self._plan = plan
        self._ledger = ledger
        self._problems = problems
        types = {*_TYPES, COLUMN_LINEAGE}
        self._stale = [key for key in ledger.notes if key not in plan and key.type in types and among(key)]
        self._gone: list[Key] = []
        self._drawn: set[Key] = set()  # those of them that wait to be purged

    def judge(self, without_ours: Callable[[Key, Json], Json]) -> list[Judged]:
        """Read what is stale."""
        found = dict(read(self._client, self._stale, whole=True))
        self._gone = [key for key in self._stale if key not in found]
        # An earlier run may have been cut off between deleting and purging. Others were deleted by hand.
        self._drawn = {key for key in self._gone if self._ledger.accepted(key) == _DELETING}
        others = {key: self._ledger.notes[key] for key in self._gone if key not in self._drawn}
        self._drawn.update(purgeable(self._client, others, without_ours, self._problems).values())
        keys = {entity["guid"]: key for key, entity in found.items()}
        judged = []
        for key, entity in found.items():
            if any(owner["guid"] in keys for owner in related(entity, "process")):
                continue
            parts = [keys.get(part["guid"]) for part in related(entity, "columnLineages")]
            group = {key: entity} | {part: found[part] for part in parts if part}
            reasons = [self._reason_to_keep(*member) for member in group.items()]
            reasons.append("it has column lineage that others wrote" if None in parts else None)
            words = (word for k, one in group.items() for word in marks(without_ours(k, one), self._ledger.notes[k]))
            judged.append(Judged(group, list(dict.fromkeys(words)), next(filter(None, reasons), None)))
        return judged

    def choose(self, without_ours: Callable[[Key, Json], Json], *, confirmed: bool) -> list[Group]:
        """What may go with nobody looking. What has to stay is reported."""
        groups = []
        for group, annotations, stays in self.judge(without_ours):
            key, entity = next(iter(group.items()))
            if reason := stays or (annotations and _ANNOTATED):
                self._report(
                    "stale-process-kept", key, f"{_name(entity)} is out of date, but stays in Atlas: {reason}."
                )
            else:
                groups.append(group)
        return groups if confirmed else self._unless_too_many(groups)

    def carry_out(self, groups: list[Group]) -> int:
        """Delete and then purge, since Atlas goes on drawing a deleted process. Returns how many entities went."""
        self._ledger.record(dict.fromkeys(key for key in self._gone if key not in self._drawn))
        if self._purge([key for key in self._gone if key in self._ledger.notes]):
            self._ledger.record(dict.fromkeys(self._gone))
        count = 0
        for group in groups:
            key, entity = next(iter(group.items()))
            notes = self._ledger.notes
            self._ledger.record(
                {k: notes[k]._replace(digest=_DELETING, guid=member["guid"]) for k, member in group.items()}
            )
            try:
                for member in group.values():
                    self._stop_tags(member)
                self._client.call("DELETE", f"/v2/entity/guid/{entity['guid']}")
            except (Forbidden, Refused) as error:
                reason = "this user may not delete it" if isinstance(error, Forbidden) else error.reason
                self._report(
                    "stale-process-kept", key, f"{_name(entity)} is out of date, but stays in Atlas: {reason}."
                )
                continue
            if self._purge([key]):
                self._ledger.record(dict.fromkeys(group))
            count += len(group)
        return count

    def purge_returning(self) -> None:
        """What is true again before its withdrawal has ended would be drawn twice: deleted, and new."""
        ledger = self._ledger
        if returning := [key for key, note in ledger.notes.items() if note.digest == _DELETING and key in self._plan]:
            active = {found["guid"] for _, found in read(self._client, returning)}
            self._purge([key for key in returning if ledger.notes[key].guid not in active], again=False)
            ledger.doubt(returning)

    def _reason_to_keep(self, key: Key, entity: Json) -> str | None:
        note = self._ledger.notes[key]
        if len(related(entity, "inputs")) + len(related(entity, "outputs")) > note.ends:
            return "somebody drew more lineage through it"
        return "another store publishes it too" if ran_elsewhere(entity, 0, note.wrote) else None

    def _unless_too_many(self, groups: list[Group]) -> list[Group]:
        """Losing much of the graph at once is more often a mistake, in a location or a setting, than the truth."""
        written = {key.name for entity in self._plan.values() for key in entity.ends.get("outputs", ())}
        held: set[Key] = set()
        for types, noun, few in (
            (_TYPES, "processes", _FEW),
            ({COLUMN_LINEAGE}, "column lineages", _FEW * _COLUMNS_EACH),
        ):
            heads = (next(iter(group.items())) for group in groups)
            ended = {key for key, entity in heads if key.type in types and written.isdisjoint(_outputs(entity))}
            if len(ended) > max(few, sum(key.type in types for key in self._plan) // 2):
                message = (
                    f"{len(ended)} published {noun} are no longer in the store, and nothing takes their place. That is "
                    "too many to withdraw unasked. Check the sources and the settings; if they are right, run "
                    "`atlas-bridge publish --confirm-withdrawals`, first with --dry-run to see which go."
                )
                self._report("too-many-withdrawals", min(ended), message)
                held |= ended
        return [group for group in groups if held.isdisjoint(group)]

    def _stop_tags(self, entity: Json) -> None:
        """Tags that passed through a process outlive it, and cannot then be removed where they arrived."""
        if entity.get("classifications"):
            for output in related(entity, "outputs"):
                edge = self._client.call("GET", f"/v2/relationship/guid/{output['relationshipGuid']}")["relationship"]
                self._client.call("PUT", "/v2/relationship", edge | {"propagateTags": "NONE"})

    def _purge(self, keys: list[Key], *, again: bool = True) -> bool:
        """False if the server failed, so that it is worth trying again."""
        guids = [self._ledger.notes[key].guid for key in keys]
        try:
            if guids:
                self._client.call("PUT", "/admin/purge", guids)
        except (Forbidden, Refused) as error:
            reason = "this user may not purge" if isinstance(error, Forbidden) else error.reason
            again &= isinstance(error, Refused) and error.code is None
            for key, guid in zip(keys, guids, strict=True):
                message = (
                    f"A process was deleted, but Atlas draws it until it is purged, and {reason}. "
                    f'An admin can PUT ["{guid}"] to /api/atlas/admin/purge.'
                )
                self._report("not-purged", key, f"{message} The next publish tries again." if again else message)
            return not again
        return True

    def _report(self, code: str, key: Key, message: str) -> None:
        self._problems.add(Problem(code, message, " ".join(key)))


def process_key_of(key: Key) -> str:
    """The store's key of a process, or of the process that owns a column lineage."""
    return key.name.split(":")[1]


def _name(entity: Json) -> str:
    return f"The process `{entity['attributes']['name']}`"


def _outputs(entity: Json) -> list[str]:
    return [output["uniqueAttributes"]["qualifiedName"] for output in entity["attributes"].get("outputs") or ()]
