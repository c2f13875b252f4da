"""What a dataset or a column is made from, and what is made from it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from atlas_bridge.analysis.lookup import Subject, find
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.store import Store
from atlas_bridge.store.reading.catalogue import Catalogue


class Hop(NamedTuple):
    """One step away from the subject: from `near` to `far`, whichever way the data flows."""

    near: Subject
    far: Subject
    distance: int
    process: str
    kind: str | None  # of a column edge


@dataclass(frozen=True)
class Lineage:
    """Every edge is listed once, nearest first, so its size follows the graph and not the number of paths."""

    subject: Subject
    upstream: tuple[Hop, ...]
    downstream: tuple[Hop, ...]

    def to_dict(self) -> dict[str, Any]:
        def edge(source: Subject, target: Subject, hop: Hop) -> dict[str, Any]:
            ends = {"source": source._asdict(), "target": target._asdict()}
            return ends | {"distance": hop.distance, "process": hop.process, "kind": hop.kind}

        return self.subject._asdict() | {
            "upstream": [edge(hop.far, hop.near, hop) for hop in self.upstream],
            "downstream": [edge(hop.near, hop.far, hop) for hop in self.downstream],
        }


def lineage(store: Store, name: str, *, up: bool, down: bool, depth: int | None) -> Lineage:
    if depth is not None and depth < 1:
        raise BridgeError("The depth must be 1 or more. Leave it out for no limit.")
    catalogue = store.catalogue
    subject = find(catalogue, name)
    return Lineage(
        subject,
        tuple(_walk(catalogue, subject, depth, upstream=True)) if up else (),
        tuple(_walk(catalogue, subject, depth, upstream=False)) if down else (),
    )


def _walk(catalogue: Catalogue, start: Subject, depth: int | None, *, upstream: bool) -> Iterator[Hop]:
    reached = {start}
    queue = deque([(start, 1)])
    while queue:
        near, distance = queue.popleft()
        for far, process, kind in sorted(set(_neighbours(catalogue, near, upstream)), key=str):
            yield Hop(near, far, distance, process, kind)
            if far not in reached and distance != depth:
                reached.add(far)
                queue.append((far, distance + 1))


def _neighbours(catalogue: Catalogue, near: Subject, upstream: bool) -> Iterator[tuple[Subject, str, str | None]]:
    if near.column is None:
        for process in catalogue.processes_at(near.dataset, writing=upstream):
            for dataset in process.inputs if upstream else process.outputs:
                yield Subject(dataset), process.name, None
        return
    for edge, name in catalogue.edges_at(near.dataset, near.column, incoming=upstream):
        if upstream:
            yield Subject(edge.source_dataset, edge.source_column), name, edge.kind.value
        elif edge.target_dataset and edge.target_column:
            yield Subject(edge.target_dataset, edge.target_column), name, edge.kind.value
