"""Lineage that the logs show to be over, but that a lost store published, so that this one has no note of it."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.datasets import map_dataset
from atlas_bridge.atlas.entities import COLUMN_LINEAGE, LAST_RUN, Entity, Key
from atlas_bridge.atlas.ledger import Ledger, Note
from atlas_bridge.atlas.plan import Plan, map_process
from atlas_bridge.atlas.reading import owned, read
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.model.graph import Column, Dataset, Process
from atlas_bridge.store.graph import Graph

Arrow = tuple[str, str]  # two columns' qualified names
Retired = dict[Key, tuple[Entity, set[Arrow]]]


def retired_in(graph: Graph, settings: AtlasSettings) -> Retired:
    """Each process that has a retired statement, with the arrows of those statements."""
    found, kinds = {}, graph.kinds()
    for process in graph.retired():
        names = {*process.inputs, *process.outputs}
        datasets = [Dataset(name, kinds[name]) if name in kinds else graph.as_last_known(name) for name in names]
        mapped = {one.name: map_dataset(replace(one, columns=_columns(process, one)), settings, {}) for one in datasets}
        entity, lineages = map_process(process, mapped)
        found[entity.key] = entity, _arrows(lineages)
    return found


def claim(client: AtlasClient, retired: Retired, plan: Plan, ledger: Ledger, types: Collection[str]) -> None:
    """Note them as ours, so that they are withdrawn like any other. Not if another store has seen a later run."""
    live: dict[Key, set[Arrow]] = {key: set() for key in retired}
    for entity in plan.values():
        if entity.parent and entity.parent.key in live:
            live[entity.parent.key] |= _arrows([entity])
    notes, parts = dict[Key, Note](), dict[Key, Key]()
    for key, found in read(client, (key for key in retired if key.type in types), whole=True):
        entity, started = plan.get(key) or retired[key][0], found["attributes"].get(LAST_RUN) or 0
        if started > entity.attributes[LAST_RUN]:
            continue
        wrote = {"name": entity.attributes["name"], LAST_RUN: started}
        if key not in plan:
            notes[key] = Note("", found["guid"], wrote, sum(map(len, entity.ends.values())))
        parts |= {
            Key(COLUMN_LINEAGE, one["attributes"]["qualifiedName"]): key for one in owned(found, "columnLineages")
        }
    for key, found in read(client, (key for key in parts if key not in plan and key not in ledger.notes)):
        sources, targets = _names(found, "inputs"), _names(found, "outputs")
        over = {(source, target) for source in sources for target in targets} - live[parts[key]]
        if over and over <= retired[parts[key]][1]:
            notes[key] = Note("", found["guid"], {}, len(sources) + len(targets))
    ledger.record({key: note for key, note in notes.items() if key not in ledger.notes})


def _columns(process: Process, dataset: Dataset) -> tuple[Column, ...]:
    ends = {end for edge in process.edges for end in (edge[:2], edge[2:4])}
    return tuple(Column(column) for name, column in ends if name == dataset.name and column is not None)


def _arrows(lineages: Iterable[Entity]) -> set[Arrow]:
    return {(source.name, one.ends["outputs"][0].name) for one in lineages for source in one.ends["inputs"]}


def _names(found: Json, side: str) -> list[str]:
    return [end["uniqueAttributes"]["qualifiedName"] for end in found["attributes"].get(side) or ()]
