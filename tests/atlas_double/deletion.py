"""Soft deletes and purges, and how far they cascade."""

from tests.atlas_double import tags
from tests.atlas_double.errors import invalid_parameters
from tests.atlas_double.mutations import Mutations

_OUTPUTS = "process_dataset_outputs"


def delete(graph, guids):
    mutations = Mutations(graph)
    entities = _known(graph, guids)
    for entity in entities:
        graph.user.require("write", f"delete entity: guid={entity.guid}")
    soft_delete(mutations, entities)
    return mutations.reply()


def soft_delete(mutations, entities):
    graph = mutations.graph
    doomed = _cascade(graph, entities, active=True)
    for entity in doomed:
        mutations.record("DELETE", entity)
    for entity in doomed:
        graph.soft_delete(entity)
        for tag in entity.tags.values():
            if tag.leaves_with_origin:
                tags.withdraw(graph, tag)


def purge(graph, guids):
    graph.user.require("purge", f"purge entity: guids=[{', '.join(guids)}]")
    mutations = Mutations(graph)
    doomed = _cascade(graph, _known(graph, guids), active=False)
    for entity in doomed:
        mutations.record("PURGE", entity)
    for entity in doomed:
        graph.purge(entity)  # its tags stay where they have flowed to
    return mutations.reply()


def _known(graph, guids):
    if not guids:
        raise invalid_parameters("Guid(s) not specified")
    return [graph.entities[guid] for guid in guids if guid in graph.entities]


def _cascade(graph, roots, *, active):
    """The roots and all that goes with them. A delete takes only active entities, and a purge only deleted ones."""
    doomed, named = {}, set()
    for root in roots:
        named.add(root)
        if root.active != active:
            continue
        # Only a direct supertype counts here, and only that of a root: not of what the root owns.
        supertypes = graph.type_of(root).definition["superTypes"]
        writers = _sole_writers(root, named) if "DataSet" in supertypes else []
        named.update(writers)
        for entity in (root, *writers):
            doomed.update(dict.fromkeys(_with_owned(graph, entity, active)))
        for process in [root] if "Process" in supertypes else writers:
            doomed.update(dict.fromkeys(_column_lineages_pointing_at(graph, process)))
    return list(doomed)


def _with_owned(graph, root, active):
    found = {root} if root.active == active else set()
    waiting = list(found)
    for entity in waiting:
        for end in graph.type_of(entity).owning_ends:
            for edge in entity.edges_at(end.relationship, end.side):
                # Atlas takes an edge's head for the child, so it misses the children of a container that is end 2.
                child = edge.ends[1]
                if edge.active == child.active == active and child not in found:
                    found.add(child)
                    waiting.append(child)
    return waiting


def _sole_writers(dataset, named):
    """The processes that ever wrote the dataset, and whose other outputs are gone."""
    writers = []
    for edge in dataset.edges_at(_OUTPUTS, 1):
        writer = edge.ends[0]
        outputs = [output.ends[1] for output in writer.edges_at(_OUTPUTS, 0)]
        others = [output for output in outputs if output is not dataset]
        if any(output.active for output in others):
            continue
        if dataset.active or (not writer.active and named.issuperset(others)):
            writers.append(writer)
    return writers


def _column_lineages_pointing_at(graph, process):
    ends = graph.type_of(process).ends.get("columnLineages", [])
    return [edge.ends[0] for end in ends[:1] for edge in process.edges_at(end.relationship, 1)]
