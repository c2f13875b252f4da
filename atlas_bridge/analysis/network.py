"""The catalogue, or the part around one dataset or column, as a networkx graph."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from atlas_bridge.analysis import walks
from atlas_bridge.analysis.export import export, export_part
from atlas_bridge.analysis.lookup import Subject, find
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.store import Store
from atlas_bridge.store.reading.catalogue import Catalogue, Flow, Step

if TYPE_CHECKING:
    import networkx


class Around(NamedTuple):
    """With no name, everything."""

    name: str | None = None
    up: bool = True
    down: bool = True
    depth: int | None = None

    def subject(self, catalogue: Catalogue) -> Subject | None:
        if self.depth is not None and self.depth < 1:
            raise BridgeError("The depth must be 1 or more. Leave it out for no limit.")
        if self.name is None and not (self.up and self.down and self.depth is None):
            raise BridgeError("--up, --down and --depth need the name of a dataset to start from.")
        return None if self.name is None else find(catalogue, self.name)

    @property
    def directions(self) -> list[bool]:
        """Each as `upstream`."""
        return [True] * self.up + [False] * self.down


def network(store: Store, around: Around, *, columns: bool) -> "networkx.DiGraph[Any]":
    """Nodes are names, or pairs of a dataset and a column. A column's name asks for columns. All is in sorted order."""
    import networkx

    subject = around.subject(store.catalogue)
    graph: networkx.DiGraph[Any] = networkx.DiGraph()
    if columns or (subject and subject.column):
        _add_columns(graph, store, subject, around)
    else:
        _add_datasets(graph, store, subject, around)
    return graph


def excerpt(store: Store, around: Around) -> dict[str, Any]:
    """The JSON export, whole or in part."""
    subject = around.subject(store.catalogue)
    if subject is None:
        return export(store)
    if subject.column:
        raise BridgeError(f"JSON holds whole datasets. Give {subject.dataset}, or another --format for a column.")
    return export_part(store, subject.dataset, {step.process for step in _steps(store.catalogue, subject, around)})


def _steps(catalogue: Catalogue, subject: Subject, around: Around) -> Iterable[Step]:
    """Each from its input to its output."""
    for upstream in around.directions:
        walk = walks.datasets(catalogue, [subject.dataset], upstream=upstream, depth=around.depth)
        inner = [subject.dataset, *(at.dataset for at, reached in walk.items() if reached.distance != around.depth)]
        for near, far, process in catalogue.steps(inner, upstream=upstream):
            yield Step(far, near, process) if upstream else Step(near, far, process)


def _flows(catalogue: Catalogue, starts: list[Subject], around: Around) -> Iterable[Flow]:
    for upstream in around.directions:
        walk = walks.columns(catalogue, starts, upstream=upstream, depth=around.depth)
        inner = [*starts, *(at for at, reached in walk.items() if reached.distance != around.depth)]
        rows = {Subject(at.dataset) for at in inner} if upstream else ()  # and what chooses their rows
        yield from catalogue.flows_at([*inner, *rows], incoming=upstream)


def _add_datasets(graph: "networkx.DiGraph[Any]", store: Store, subject: Subject | None, around: Around) -> None:
    steps = set(_steps(store.catalogue, subject, around) if subject else store.catalogue.all_steps())
    names = {subject.dataset, *(name for step in steps for name in step[:2])} if subject else None
    said = _said(store, names)
    for name, condition in sorted(store.overview.conditions(names).items()):
        graph.add_node(name, kind=condition.kind.value, **said.get(Subject(name), {}))
    labels = store.overview.labels({step.process for step in steps} if subject else None)
    processes = defaultdict(set)
    for source, target, process in steps:
        processes[source, target].add(labels[process].name)
    graph.add_edges_from((*pair, {"processes": sorted(names)}) for pair, names in sorted(processes.items()))


def _add_columns(graph: "networkx.DiGraph[Any]", store: Store, subject: Subject | None, around: Around) -> None:
    """A filter, join, group_by or sort edge ends at the pair of its dataset and "", which stands for the rows."""
    catalogue = store.catalogue
    if subject is None:
        known = catalogue.kinds()
        nodes = {row for row in store.derivations.columns() if row[0] in known}
        flows = set(catalogue.all_flows())
    else:
        dataset = catalogue.dataset(subject.dataset)
        listed = [subject.column] if subject.column else [name for name, _ in dataset.columns] if dataset else []
        nodes = {(subject.dataset, column) for column in listed}
        flows = set(_flows(catalogue, list(map(Subject._make, nodes)), around))
    labels = store.overview.labels({flow.process for flow in flows} if subject else None)
    edges = defaultdict(list)
    for flow in flows:
        edges[(flow.source_dataset, flow.source_column), (flow.target_dataset, flow.target_column or "")].append(flow)
    nodes.update(end for pair in edges for end in pair)
    names = {name for name, _ in nodes} if subject else None
    said, conditions = _said(store, names), store.overview.conditions(names)
    for name, column in sorted(nodes):
        kind = conditions[name].kind.value if name in conditions else "other"
        graph.add_node((name, column), dataset=name, column=column, kind=kind, **said.get(Subject(name, column), {}))
    for pair, some in sorted(edges.items()):
        kinds, processes = {flow.kind for flow in some}, {labels[flow.process].name for flow in some}
        graph.add_edge(*pair, kinds=sorted(kinds), processes=sorted(processes))
    graph.graph["columns"] = True


def _said(store: Store, names: set[str] | None) -> dict[Subject, dict[str, Any]]:
    notebook = store.catalogue.notes
    rows = notebook.all() if names is None else ((n, *pair) for n in names for pair in notebook.of(n).items())
    said = {}
    for name, column, notes in rows:
        facts = {"owner": notes.owner, "tags": [tag.name for tag in notes.tags]}
        said[Subject(name, column or None)] = {key: value for key, value in facts.items() if value}
    return said
