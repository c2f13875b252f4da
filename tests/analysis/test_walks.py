"""Walks on seeded random graphs, beside networkx on the edges as they were generated, and beside Atlas."""

import random

import networkx
import pytest

from atlas_bridge.analysis import walks
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.store import Store
from tests.analysis.small import built, configured, flow, full, rows

COLUMNS = "xyz"
KINDS = ["identity"] * 4 + ["transformation", "aggregation", "filter", "join"]


def generated(seed, size=24, connection="wh"):
    """Processes, the graph of datasets, and that of influence, in which (dataset, None) stands for all its rows."""
    rng, names = random.Random(seed), [f"dw.s.t{number}@{connection}" for number in range(size)]
    processes, tables, influence = [], networkx.DiGraph(), networkx.DiGraph()
    tables.add_nodes_from(names)
    influence.add_nodes_from((name, column) for name in names for column in (*COLUMNS, None))
    for number in range(size):
        inputs, output, edges = rng.sample(names, rng.randint(1, 2)), rng.choice(names), []
        is_traced = rng.random() < 0.85
        for name in inputs:
            tables.add_edge(name, output)
            influence.add_edge((name, None), (output, None))
            for column in "" if is_traced else COLUMNS:
                influence.add_edge((name, column), (output, None), untraced=True)
            for _ in range(3 * is_traced):
                kind, column = rng.choice(KINDS), rng.choice(COLUMNS)
                made = None if kind in ("filter", "join") else rng.choice(COLUMNS)
                ends = {"dataset": name, "column": column}, {"dataset": output, "column": made}
                edges.append({"source": ends[0], "target": ends[1], "kind": kind})
                influence.add_edge((name, column), (output, made), chooses=made is None)
        processes.append({"name": f"p{number}", "inputs": inputs, "outputs": [output], "columns": edges})
    declared = {"datasets": [{"name": name, "columns": list(COLUMNS)} for name in names], "processes": processes}
    return declared, tables, influence


def distances(graph, start, depth=None):
    found = networkx.single_source_shortest_path_length(graph, start, depth)
    return {node: distance for node, distance in found.items() if distance}


@pytest.fixture(scope="module", params=range(6))
def world(request, tmp_path_factory):
    declared, tables, influence = generated(request.param)
    folder = tmp_path_factory.mktemp("random")
    return folder, built(folder, **declared), tables, influence


@pytest.mark.parametrize("depth", [None, 2])
def test_walks_reach_what_networkx_does_at_the_same_distances(world, depth):
    folder, _, tables, influence = world
    with Store.open(folder / ".atlas-bridge", "read") as store:
        for upstream, graph in ((False, tables), (True, tables.reverse())):
            for name in graph:
                walk = walks.datasets(store.catalogue, [name], upstream=upstream, depth=depth)
                assert {at.dataset: step.distance for at, step in walk.items()} == distances(graph, name, depth)
                for at, step in walk.items():
                    path = [one.dataset for one in walks.path(walk, at)]
                    assert networkx.is_path(graph, path)
                    assert (path[0], len(path)) == (name, step.distance + 1)
        for node in influence:
            walk = walks.influence(store.catalogue, Subject(*node), upstream=False, depth=depth)
            assert {at: step.distance for at, step in walk.items()} == distances(influence, node, depth)


def test_the_reports_agree_with_networkx(world):
    _, bridge, tables, _ = world
    assert set(bridge.graph().edges) == set(tables.edges)
    for name in list(tables)[:4]:
        affected = bridge.report("impact", name)["tables"]["affected"]
        assert {row["dataset"]: row["distance"] for row in affected} == distances(tables, name)
        suspects = bridge.report("root-cause", name)["tables"]["suspects"]
        assert {row["dataset"] for row in suspects} == {name, *networkx.ancestors(tables, name)}
        around = set(bridge.graph(name, depth=2))
        assert around == {name, *distances(tables, name, 2), *distances(tables.reverse(), name, 2)}
    answer = bridge.report("cycles")["tables"]
    paths = [row["path"].split(" -> ") for row in answer["cycles"]]
    assert all(networkx.is_path(tables, path) and path[0] == path[-1] for path in paths)
    on_cycles = {name for cycle in networkx.simple_cycles(tables) if len(cycle) > 1 for name in cycle}
    assert set().union(*paths, *(row["also_involved"] for row in answer["cycles"])) == on_cycles
    assert {row["dataset"] for row in answer["self_loops"]} == set(networkx.nodes_with_selfloops(tables))


def test_the_causes_of_a_column_are_what_fills_it_and_what_chooses_its_rows(world):
    folder, _, tables, influence = world
    causes = networkx.DiGraph()
    causes.add_nodes_from(influence)
    for name, column in influence:
        wholes = [(source, None) for source in tables.predecessors(name)]
        filling = list(influence.predecessors((name, column))) if column else wholes
        causes.add_edges_from(((name, column), source) for source in filling or wholes)
        for source, _, facts in influence.in_edges((name, None), data=True) if column else ():
            if facts.get("chooses"):
                causes.add_edge((name, column), source)
            if facts.get("untraced"):
                causes.add_edge((name, column), (source[0], None))
    with Store.open(folder / ".atlas-bridge", "read") as store:
        for node in causes:
            walk = walks.influence(store.catalogue, Subject(*node), upstream=True)
            assert {at: step.distance for at, step in walk.items()} == distances(causes, node)


def test_a_graph_with_a_trillion_paths_and_one_with_a_long_chain(tmp_path):
    ladder = [flow(f"a{level},b{level}", f"{side}{level + 1}") for level in range(40) for side in "ab"]
    chain = [flow(f"c{number}", f"c{(number + 1) % 1100}") for number in range(1100)]
    bridge = built(tmp_path, processes=ladder + chain)
    assert rows(bridge.report("impact", full("a0")), "affected", "distance") == sorted([*range(1, 41)] * 2)
    assert rows(bridge.report("cycles"), "cycles", "length") == [1100]


def test_walks_reach_what_atlas_draws(atlas, tmp_path, monkeypatch):
    monkeypatch.setenv("ATLAS_PASSWORD", atlas.password)
    declared, tables, _ = generated(1, 12, atlas.unique("walk"))
    built(tmp_path, **declared)
    bridge = configured(tmp_path, atlas={"url": atlas.url, "user": atlas.user})
    assert bridge.publish().exit_status() == 0
    for name in tables:
        for direction, kind, table in (("OUTPUT", "impact", "affected"), ("INPUT", "root-cause", "suspects")):
            drawn = {end for arrow in atlas.arrows("DataSet", name, direction) for end in arrow}
            assert {name, *(row["dataset"] for row in bridge.report(kind, name)["tables"][table])} == {name, *drawn}
