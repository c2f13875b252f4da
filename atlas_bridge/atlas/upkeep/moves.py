"""Which published entity stands for which after a change of names. Atlas is not asked."""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple

from atlas_bridge.atlas.datasets import Mapped, map_dataset
from atlas_bridge.atlas.entities import COLUMN_LINEAGE, COLUMN_TYPES, Entity, Key
from atlas_bridge.atlas.ledger import Ledger
from atlas_bridge.atlas.plan import Plan, map_process
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.model.graph import Column, Dataset, process_key
from atlas_bridge.model.names import is_path, split_table
from atlas_bridge.store.upkeep.renames import Outline

_ANY_COLUMN = "\0"


class Move(NamedTuple):
    to: Key | None  # None if nothing takes its place
    guid: str
    parent: str  # the guid of what held it, if anything did
    same_type: bool  # and held in the same way. Otherwise it cannot itself become the other


Moves = dict[Key, Move]


def dumps(moves: Moves) -> dict[str, str]:
    return {" ".join(key): json.dumps(move) for key, move in moves.items()}


def loads(texts: Mapping[str, str]) -> Moves:
    moves = {Key(*key.split(" ", 1)): Move(*json.loads(text)) for key, text in texts.items()}
    return {key: move._replace(to=move.to and Key(*move.to)) for key, move in moves.items()}


def naming(settings: AtlasSettings) -> dict[str, Any]:
    """The settings that qualified names depend on."""
    return {"namespace": settings.namespace, "s3_scheme": settings.s3_scheme, "hive": dict(settings.hive)}


def naming_seen(ledger: Ledger, datasets: list[Dataset], settings: AtlasSettings) -> dict[str, Any]:
    """For a ledger that never recorded them: those under which it has the most datasets, and in doubt today's."""
    paths = [key.name for key in ledger.notes if key.type in ("aws_s3_v2_bucket", "hdfs_path", "fs_path")]
    namespaces = sorted({name.rpartition("@")[2] for name in paths})
    schemes = sorted({key.name.partition(":")[0] for key in ledger.notes if key.type == "aws_s3_v2_bucket"})
    hives = sorted({key.name.rpartition("@")[2] for key in ledger.notes if key.type == "hive_table"})

    def best(some: list[Dataset], choices: list[AtlasSettings]) -> AtlasSettings:
        return max(choices, key=lambda one: sum(map_dataset(d, one, {}).entity.key in ledger.notes for d in some))

    tables: dict[str, list[Dataset]] = {}
    for dataset in datasets:
        tables.setdefault("" if is_path(dataset.name) else split_table(dataset.name)[1], []).append(dataset)
    others = [replace(settings, namespace=n, s3_scheme=s) for n in namespaces for s in schemes or [settings.s3_scheme]]
    found = best(tables.pop("", []), [settings, *others])
    for connection, some in tables.items():
        rest = {name: hive for name, hive in found.hive.items() if name != connection}
        choices = [replace(found, hive=rest | {connection: hive}) for hive in hives]
        found = best(some, [found, replace(found, hive=rest), *choices])
    return naming(found)


class Mover:
    """From the graph as it was under one set of names, to the plan under another."""

    def __init__(
        self, names: Mapping[str, str], before: AtlasSettings, after: AtlasSettings, plan: Plan, ledger: Ledger
    ) -> None:
        self._names, self._before, self._after, self._plan, self._ledger = names, before, after, plan, ledger
        self._columns = sorted(key for key in ledger.notes if key.type in COLUMN_TYPES and key not in plan)
        self._lineages = {
            (entity.parent.key, entity.ends["outputs"]): entity
            for key, entity in plan.items()
            if key.type == COLUMN_LINEAGE and entity.parent
        }

    def moves(self, outlines: Iterable[Outline], unfinished: Moves) -> Moves:
        """`unfinished` are those of an earlier change, which now lead on to the newest names."""
        pairs: dict[Key, tuple[Entity, Entity | None]] = {}
        for outline in outlines:
            for old, new in self._pairs(outline):
                pairs.setdefault(old.key, (old, new))
        notes, moves = self._ledger.notes, {}
        for key, (old, new) in pairs.items():
            to = new.key if new else None
            if key in notes and key not in self._plan and to != key:
                parent = notes.get(old.parent.key) if old.parent else None
                moves[key] = Move(to, notes[key].guid, parent.guid if parent else "", _alike(old, new))
        for key, move in unfinished.items():
            if move.to in pairs:
                old, new = pairs[move.to]
                move = move._replace(to=new.key if new else None, same_type=move.same_type and _alike(old, new))
            if key not in self._plan:
                moves[key] = move
        return moves

    def _pairs(self, outline: Outline) -> Iterator[tuple[Entity, Entity | None]]:
        mapped = {dataset.name: self._both(dataset) for dataset in outline.datasets}
        for old, new in mapped.values():
            yield old.entity, new.entity
            yield from zip(old.columns.values(), (new.columns[name] for name in old.columns), strict=True)
        for dataset in outline.datasets:
            if (old := mapped[dataset.name][0]).entity.key != mapped[dataset.name][1].entity.key:
                yield from self._lost_columns(dataset)
        yield from _holders(mapped.values())
        olds, news = ({name: both[side] for name, both in mapped.items()} for side in (0, 1))
        for process in outline.processes:
            inputs, outputs = (
                tuple({self._names.get(name, name) for name in side}) for side in (process.inputs, process.outputs)
            )
            entity, lineages = map_process(process, olds)
            renamed = replace(process, key=process_key(process.kind, inputs, outputs, process.job))
            successor, counterparts = map_process(renamed, news)
            yield entity, successor
            for lineage, counterpart in zip(lineages, counterparts, strict=True):
                yield lineage, self._lineages.get((successor.key, counterpart.ends["outputs"]))

    def _both(self, dataset: Dataset) -> tuple[Mapped, Mapped]:
        renamed = replace(dataset, name=self._names.get(dataset.name, dataset.name))
        return map_dataset(dataset, self._before, {}), map_dataset(renamed, self._after, {})

    def _lost_columns(self, dataset: Dataset) -> Iterator[tuple[Entity, Entity]]:
        """A column that has left the graph stays in Atlas, and must follow its dataset."""
        sample = self._both(replace(dataset, columns=(Column(_ANY_COLUMN),)))[0].columns[_ANY_COLUMN].key
        start, _, end = sample.name.partition(_ANY_COLUMN)
        first = bisect_left(self._columns, Key(sample.type, start))
        following = (self._columns[index] for index in range(first, len(self._columns)))
        near = takewhile(lambda key: key.type == sample.type and key.name.startswith(start), following)
        names = [key.name[len(start) :].removesuffix(end) for key in near if key.name.endswith(end)]
        old, new = self._both(replace(dataset, columns=tuple(Column(name) for name in names if "." not in name)))
        return ((column, new.columns[name]) for name, column in old.columns.items())


def _holders(datasets: Iterable[tuple[Mapped, Mapped]]) -> Iterator[tuple[Entity, Entity | None]]:
    """Each goes where most of what it held does. A Hive table has no instance, so that goes nowhere."""
    votes: Counter[tuple[Key, Key]] = Counter()
    entities: dict[tuple[Key, Key], tuple[Entity, Entity]] = {}
    holders: dict[Key, Entity] = {}
    for old, new in datasets:
        holders |= {holder.key: holder for holder in old.holders}
        chain = [*new.holders, new.entity]
        if old.holders and old.holders[0].key.type == chain[0].key.type:
            pairs = [(holder, chain[min(depth, len(chain) - 1)]) for depth, holder in enumerate(old.holders)]
        else:
            pairs = [(a, b) for a in old.holders for b in new.holders if a.key.type[-3:] == b.key.type[-3:] == "_db"]
        votes.update((holder.key, other.key) for holder, other in pairs)
        entities |= {(holder.key, other.key): (holder, other) for holder, other in pairs}
    yield from (entities[pair] for pair, _ in votes.most_common())
    yield from ((holder, None) for holder in holders.values())


def _alike(old: Entity, new: Entity | None) -> bool:
    held = [entity.parent and entity.parent.relationship for entity in (old, new) if entity]
    return new is not None and old.type_name == new.type_name and held[0] == held[1]
