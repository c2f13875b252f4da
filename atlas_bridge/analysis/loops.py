"""Cycles in the lineage of datasets, found as strongly connected components."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from atlas_bridge.store import Store


class Cycle(NamedTuple):
    datasets: list[str]  # all that reach one another, sorted
    path: list[str]  # one way round, which ends where it starts
    processes: list[str]  # the keys of those along it


def find_loops(store: Store) -> tuple[list[Cycle], dict[str, set[str]]]:
    """The cycles, largest first, and the processes by which each dataset is made from itself.

    A table and its location can be linked both ways. That alone moves no data, and is no cycle.
    """
    import networkx

    links = store.overview.links()
    self_loops = defaultdict(set)
    between: dict[tuple[str, str], str] = {}
    for near, far, process in sorted(store.catalogue.all_steps(), key=lambda step: (step[2] in links, step)):
        if near == far:
            self_loops[near].add(process)
        else:
            between.setdefault((near, far), process)
    graph: networkx.DiGraph[str] = networkx.DiGraph(list(between))
    cycles = []
    for members in networkx.strongly_connected_components(graph):
        inside = ((near, far) for near in members for far in graph[near] if far in members)
        if real := min((pair for pair in inside if between[pair] not in links), default=None):
            own: networkx.DiGraph[str] = networkx.DiGraph()
            own.add_edges_from((near, far) for near in sorted(members) for far in graph[near] if far in members)
            path = [real[0], *networkx.shortest_path(own, real[1], real[0])]
            cycles.append(Cycle(sorted(members), path, [between[pair] for pair in pairwise(path)]))
    return sorted(cycles, key=lambda cycle: (-len(cycle.datasets), cycle.datasets)), dict(self_loops)
