"""Deleting datasets that `prune` or `forget` took out of the store. Atlas cascades, so all below is checked."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from atlas_bridge.atlas import typedefs
from atlas_bridge.atlas.annotations import Annotator
from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.datasets import map_dataset
from atlas_bridge.atlas.entities import COLUMN_TYPES, Key, is_ours
from atlas_bridge.atlas.errors import Forbidden, Refused
from atlas_bridge.atlas.ledger import Ledger
from atlas_bridge.atlas.loose_ends import note_unanswered
from atlas_bridge.atlas.plan import make_plan
from atlas_bridge.atlas.reading import read, related
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.atlas.upkeep.marks import marks
from atlas_bridge.atlas.upkeep.withdrawal import Group, Withdrawal, process_key_of
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.store import Store
from atlas_bridge.store.upkeep.leaving import PRUNED

_UPWARDS = {"table", "dataset", "db", "instance", "container", "server"}
_LINEAGE = {"inputToProcesses", "outputFromProcesses"}
_Accepted = Callable[[Key, list[str]], bool]  # whether an entity may go, with these annotations


class Fate(NamedTuple):
    key: Key
    label: str
    annotations: list[str]  # its own, and those of what it owns
    stays: str | None = None  # why


@dataclass
class Fates:
    processes: list[Fate] = field(default_factory=list)
    datasets: list[Fate] = field(default_factory=list)  # a column is here only if its dataset is not

    @property
    def going(self) -> dict[Key, list[str]]:
        return {fate.key: fate.annotations for fate in self.processes + self.datasets if not fate.stays}


class Removal:
    """Only what the store has published, has noted as leaving and no longer wants can go.

    Pruning takes every outdated process, and annotations with it. Forgetting takes its source's, and none.
    """

    def __init__(
        self,
        client: AtlasClient,
        store: Store,
        settings: AtlasSettings,
        cause: str,
        problems: Problems,
        among: Collection[str] | None = None,
    ) -> None:
        """`among` keeps pruning to the datasets with these names, and their processes."""
        self._client, self._store, self._settings, self._problems = client, store, settings, problems
        self._pruning = cause == PRUNED
        self._leaving = store.departures.waiting(cause, among)
        self._among = None if self._pruning else set(self._leaving.processes)
        if among is not None:
            self._among = store.pruning.processes_at(among)
        self._plan = make_plan(store.graph, settings)
        self._ledger = Ledger(store.ledger(settings.url), dry_run=False)
        notes = store.ledger(f"{settings.url} annotations")
        self._annotator = Annotator(client, self._ledger, notes, problems, dry_run=True)
        self._types = typedefs.installed(client)
        note_unanswered(client, self._ledger, self._types)

    def foresee(self) -> Fates:
        """Changes nothing."""
        if "bridge_process" not in self._types:
            return Fates()

        def accepted(key: Key, annotations: list[str]) -> bool:
            return self._pruning or not annotations

        processes = list(self._judge_processes(self._withdrawal(), accepted))
        guids = {member["guid"] for fate, group in processes if not fate.stays for member in group.values()}
        return Fates([fate for fate, _ in processes], [fate for fate, _ in self._judge(guids, accepted)])

    def carry_out(self, agreed: Fates) -> Fates:
        """Asks again, as time has passed: what was annotated since then stays."""
        if "bridge_process" not in self._types:
            return Fates()
        going = agreed.going

        def accepted(key: Key, annotations: list[str]) -> bool:
            return key in going and set(annotations) <= set(going[key])

        withdrawal = self._withdrawal()
        processes = list(self._judge_processes(withdrawal, accepted))
        withdrawal.carry_out([group for fate, group in processes if not fate.stays])
        fates = Fates()
        for fate, _ in processes:
            refused = not fate.stays and fate.key in self._ledger.notes
            fates.processes.append(self._not_deleted(fate, "Atlas did not delete it") if refused else fate)
        gone: set[str] = set()
        for fate, group in self._judge(gone, accepted):
            fates.datasets.append(fate if fate.stays else self._delete(fate, group))
            if fates.datasets[-1].stays:  # and so must all that holds it
                gone -= {member["guid"] for member in group.values()}
        return fates

    def _withdrawal(self) -> Withdrawal:
        def is_meant(key: Key) -> bool:
            return self._among is None or process_key_of(key) in self._among

        return Withdrawal(self._client, self._plan, self._ledger, self._problems, is_meant)

    def _judge_processes(self, withdrawal: Withdrawal, accepted: _Accepted) -> Iterator[tuple[Fate, Group]]:
        for group, annotations, stays in withdrawal.judge(self._annotator.without_ours):
            key, entity = next(iter(group.items()))
            stays = stays or (None if accepted(key, annotations) else _objection(annotations))
            yield Fate(key, entity["attributes"]["name"], annotations, stays), group

    def _judge(self, gone: set[str], accepted: _Accepted) -> Iterator[tuple[Fate, Group]]:
        """Each dataset with its columns, before what holds it. `gone` has the guids that will not be there by then."""
        parents, holders = self._candidates()
        found = dict(read(self._client, (key for key in parents if key.type in self._types), whole=True))
        columns = self._columns_of(found)
        for key in sorted(found, key=lambda key: (-_depth(key, parents), key)):
            if key.type in COLUMN_TYPES and parents[key] in parents:
                continue
            group = {key: found[key]} | columns.get(key, {})
            annotations = [word for member in group.items() for word in self._marks(*member, member[0] != key)]
            guids = {entity["guid"] for entity in group.values()}
            stays = next((why for entity in group.values() if (why := _needed(entity, gone | guids))), None)
            if not stays and ((annotations and key in holders) or not accepted(key, annotations)):
                stays = _objection(annotations)
            if not stays:
                gone |= guids
            yield Fate(key, found[key]["attributes"]["name"], annotations, stays), group

    def _candidates(self) -> tuple[dict[Key, Key | None], set[Key]]:
        """The parent of each, and which only ever held others."""
        parents: dict[Key, Key | None] = {}
        holders, dialects = set(), self._store.graph.dialects()
        mapped = [map_dataset(dataset, self._settings, dialects) for dataset in self._leaving.datasets]
        for above, entity, columns in mapped:
            holders |= {holder.key for holder in above}
            for one in (*above, entity, *columns.values()):
                if one.key in self._ledger.notes and one.key not in self._plan:
                    parents[one.key] = one.parent.key if one.parent else None
        return parents, holders - {entity.key for _, entity, _ in mapped}

    def _columns_of(self, found: dict[Key, Json]) -> dict[Key, dict[Key, Json]]:
        """Also those that a dataset had lost before it left the store."""
        ours = {note.guid: key for key, note in self._ledger.notes.items() if key.type in COLUMN_TYPES}
        owners = {
            ours[reference["guid"]]: key
            for key, entity in found.items()
            for attribute, reference in _references(entity)
            if attribute not in _UPWARDS and reference["guid"] in ours
        }
        known = found | dict(read(self._client, owners.keys() - found.keys(), whole=True))
        columns: dict[Key, dict[Key, Json]] = {}
        for column in sorted(owners.keys() & known.keys()):
            columns.setdefault(owners[column], {})[column] = known[column]
        return columns

    def _marks(self, key: Key, entity: Json, is_part: bool) -> list[str]:
        found = marks(self._annotator.without_ours(key, entity), self._ledger.notes[key])
        return [f"{word} on {entity['attributes']['name']}" for word in found] if is_part else found

    def _delete(self, fate: Fate, group: Group) -> Fate:
        self._ledger.doubt(group)  # first, so that it is sent again should it return before this has ended
        try:
            self._client.call("DELETE", f"/v2/entity/guid/{group[fate.key]['guid']}")
        except (Forbidden, Refused) as error:
            reason = "this user may not delete it" if isinstance(error, Forbidden) else error.reason
            return self._not_deleted(fate, reason)
        self._ledger.record(dict.fromkeys(group))
        return fate

    def _not_deleted(self, fate: Fate, reason: str) -> Fate:
        message = f"It stays in Atlas for now: {reason}. Run the same command again once that is settled."
        self._problems.add(Problem("not-deleted", message, " ".join(fate.key)[:300], error=True))
        return fate._replace(stays=reason)


def _needed(entity: Json, gone: set[str]) -> str | None:
    if not is_ours(entity):
        return f"another tool published `{entity['attributes']['name']}`"
    for attribute, reference in _references(entity):
        if attribute not in {*_UPWARDS, "meanings"} and reference["guid"] not in gone:
            other = f"the {reference['typeName']} `{reference.get('displayText')}`"
            return f"{other} uses it" if attribute in _LINEAGE else f"it holds {other}, which stays"
    return None


def _references(entity: Json) -> Iterator[tuple[str, Json]]:
    return ((name, one) for name in entity.get("relationshipAttributes") or () for one in related(entity, name))


def _depth(key: Key, parents: dict[Key, Key | None]) -> int:
    depth = 0
    while (parent := parents.get(key)) is not None:
        key, depth = parent, depth + 1
    return depth


def _objection(annotations: list[str]) -> str:
    return f"somebody annotated it ({', '.join(annotations)})" if annotations else "it was not in the list"
