"""Making the pulled catalogue from the mirror. It needs no request, so a change of settings renames everything."""

from collections.abc import Collection
from itertools import groupby

from atlas_bridge.atlas.pull.copying import is_bridge_part
from atlas_bridge.atlas.pull.names import Names
from atlas_bridge.model.catalogue import Notes, Origin, Tag, Term
from atlas_bridge.model.graph import ColumnEdge, EdgeKind, Process, ProcessKind, Run
from atlas_bridge.store.mirror import Copy, Role
from atlas_bridge.store.pulled import Asset, Pulled

# Atlas counts these as datasets. For us they are such only if somebody drew lineage through them.
_NO_DATA = frozenset(
    {
        *("rdbms_instance", "rdbms_db", "rdbms_index", "rdbms_foreign_key", "spark_db", "spark_storagedesc"),
        *("trino_instance", "trino_catalog", "trino_schema", "hbase_namespace", "avro_type"),
    }
)


def join(pulled: Pulled, names: Names, published: Collection[str]) -> None:
    """To be called inside `pulled.replacing()`."""
    _assets(pulled, names, published)
    _processes(pulled, published)
    for copy in pulled.mirror.copies(Role.TERM):
        facts = copy.facts
        glossary, glossary_guid = facts["glossary"]
        details = facts["details"] | {"entities": len(facts["assigned"])}  # databases and processes too
        said = facts["name"], facts["description"], tuple(facts["categories"]), details, facts["updated"]
        pulled.add_term(Term(copy.guid, glossary, glossary_guid, *said, tuple(pulled.places(facts["assigned"]))))


def _assets(pulled: Pulled, names: Names, published: Collection[str]) -> None:
    def is_ours(copy: Copy, in_graph: bool) -> bool:
        return bool(copy.facts["bridge"]) and (in_graph or copy.mine or copy.guid in published)

    def add_dataset(copy: Copy) -> tuple[str, str]:
        name, kind = names.dataset(copy.facts)
        only_notes = is_ours(copy, name in names.ours) or not _NO_DATA.isdisjoint(copy.facts["types"])
        pulled.add_asset(Asset(name, "", _notes(copy), kind, ours=only_notes))
        return name, copy.facts["qualified_name"]

    datasets = {copy.guid: add_dataset(copy) for copy in pulled.mirror.copies(Role.DATASET)}
    for parent, copies in groupby(pulled.mirror.copies(Role.COLUMN), lambda copy: copy.parent):
        if parent is None:  # a column of nothing still passes lineage on
            for copy in copies:
                add_dataset(copy)
        elif parent in datasets:
            named = names.columns(*datasets[parent])
            for copy in copies:
                column, in_graph = named(copy.facts)
                shape = {"data_type": copy.facts["data_type"], "position": copy.facts["position"]}
                pulled.add_asset(
                    Asset(datasets[parent][0], column, _notes(copy), ours=is_ours(copy, in_graph), **shape)
                )


def _notes(copy: Copy) -> Notes:
    facts = copy.facts
    origin = Origin(copy.guid, facts["types"][0], facts["qualified_name"], *facts["history"])
    tags = tuple(map(Tag._make, facts["tags"]))
    return Notes(facts["description"], facts["owner"], tags, tuple(facts["labels"]), facts["business"], (), origin)


def _processes(pulled: Pulled, published: Collection[str]) -> None:
    keys: set[str] = set()  # two stores with different settings publish one process twice
    for parent, copies in groupby(pulled.mirror.copies(Role.PROCESS), lambda copy: copy.parent):
        parents_ends = pulled.ends(parent) if parent else set()
        for copy in copies:
            if copy.mine or copy.guid in published or (copy.key and pulled.mirror.has_process(copy.key)):
                continue
            process = _process(copy, pulled)
            ends = {(False, name) for name in process.inputs} | {(True, name) for name in process.outputs}
            if parent and process.edges and ends <= parents_ends:
                pulled.add_edges(copy.guid, parent, process.edges)
            elif process.outputs and not is_bridge_part(copy) and copy.key not in keys:
                keys.update(filter(None, [copy.key]))
                pulled.add_process(process, copy.facts["type"])


def _process(copy: Copy, pulled: Pulled) -> Process:
    """An end that was deleted has no place. One that is a column stands for its dataset too."""
    facts = copy.facts
    inputs, outputs = pulled.places(facts["inputs"]), pulled.places(facts["outputs"])
    edges = tuple(
        ColumnEdge(*source, *target, EdgeKind(facts["edge"]), facts["expression"])
        for source in inputs
        for target in outputs
        if source[1] and target[1]
    )
    return Process(
        copy.guid,
        ProcessKind.PULLED,
        facts["name"],
        tuple(name for name, _ in inputs),
        tuple(name for name, _ in outputs),
        edges,
        facts["operation"],
        facts["text"],
        last_run=Run(*facts["run"]),
    )
