"""Deleting datasets that `prune` or `forget` took out of the store. Atlas cascades, so all below is checked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from atlas_bridge.atlas import typedefs
from atlas_bridge.atlas.annotations import Annotator
from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.datasets import map_dataset
from atlas_bridge.atlas.entities import COLUMN_TYPES, Key, is_ours
from atlas_bridge.atlas.errors import Forbidden, Refused
from atlas_bridge.atlas.ledger import Ledger
from atlas_bridge.atlas.marks import marks
from atlas_bridge.atlas.plan import make_plan
from atlas_bridge.atlas.reading import read, related
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.atlas.withdrawal import Withdrawal, process_key_of
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.store import Store
from atlas_bridge.store.leaving import PRUNED, Leaving

_UPWARDS = {"table", "dataset", "db", "instance", "container", "server"}
_LINEAGE = {"inputToProcesses", "outputFromProcesses"}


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
        self, client: AtlasClient, store: Store, settings: AtlasSettings, cause: str, problems: Problems
    ) -> None:
        self._client, self._store, self._settings, self._problems = client, store, settings, problems
        self._pruning = cause == PRUNED
        self._leaving = store.departures.waiting().get(cause, Leaving([], []))
        self._plan = make_plan(store.graph, settings)
        self._ledger = Ledger(store.ledger(settings.url), dry_run=False)
        notes = store.ledger(f"{settings.url} annotations")
        self._annotator = Annotator(client, self._ledger, notes, problems, dry_run=True)
        self._types = typedefs.installed(client)

    def foresee(self) -> Fates:
        """Changes nothing."""
        fates = Fates()
        if "bridge_process" not in self._types:
            return fates
        guids = set()
        for group, annotations, stays in self._withdrawal().judge(self._annotator.without_ours):
            key, entity = next(iter(group.items()))
            stays = stays or (None if self._pruning or not annotations else _annotated(annotations))
            fates.processes.append(Fate(key, entity["attributes"]["name"], annotations, stays))
            guids.update(() if stays else (member["guid"] for member in group.values()))
        fates.datasets = [fate for fate, _ in self._judge(guids, lambda *_: self._pruning)]
        return fates

    def carry_out(self, agreed: Fates) -> list[Fate]:
        """Asks again, as time has passed: what was annotated since then stays. Returns the fates of the datasets."""
        if "bridge_process" not in self._types:
            return []
        going = agreed.going

        def accepted(key: Key, annotations: list[str]) -> bool:
            return key in going and set(annotations) <= set(going[key])

        withdrawal = self._withdrawal()
        judged = withdrawal.judge(self._annotator.without_ours)
        withdrawal.carry_out(
            [group for group, found, stays in judged if not stays and accepted(next(iter(group)), found)]
        )
        return [self._delete(fate, group) if not fate.stays else fate for fate, group in self._judge(set(), accepted)]

    def _withdrawal(self) -> Withdrawal:
        keys = set(self._leaving.processes)
        return Withdrawal(
            self._client,
            self._plan,
            self._ledger,
            self._problems,
            lambda key: self._pruning or process_key_of(key) in keys,
        )

    def _judge(
        self, gone: set[str], may_lose: Callable[[Key, list[str]], bool]
    ) -> Iterator[tuple[Fate, dict[Key, Json]]]:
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
            if not stays and annotations and (key in holders or not may_lose(key, annotations)):
                stays = _annotated(annotations)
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

    def _delete(self, fate: Fate, group: dict[Key, Json]) -> Fate:
        self._ledger.doubt(group)  # first, so that it is sent again should it return before this has ended
        try:
            self._client.call("DELETE", f"/v2/entity/guid/{group[fate.key]['guid']}")
        except (Forbidden, Refused) as error:
            reason = "this user may not delete it" if isinstance(error, Forbidden) else error.reason
            message = f"It stays in Atlas for now: {reason}. Run the same command again once that is settled."
            self._problems.add(Problem("not-deleted", message, " ".join(fate.key)[:300], error=True))
            return fate._replace(stays=reason)
        self._ledger.record(dict.fromkeys(group))
        return fate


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


def _annotated(annotations: list[str]) -> str:
    return f"somebody annotated it ({', '.join(annotations)})"
