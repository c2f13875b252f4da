"""Glossaries and terms: enough to put a term on an entity and see whether it stays there."""

from tests.atlas_double import links, views
from tests.atlas_double.errors import AtlasError, shaped
from tests.atlas_double.mutations import Mutations

_ASSIGNMENT = "AtlasGlossarySemanticAssignment"
_TEXTS = ("shortDescription", "longDescription", "abbreviation", "usage")


def create_glossary(graph, sent):
    name = _checked_name(sent)
    if graph.find("AtlasGlossary", {"qualifiedName": name}):
        raise AtlasError("409-00-007", f"Glossary with name {name} already exists")
    glossary = _add(graph, "AtlasGlossary", name, name)
    return {"guid": glossary.guid, **glossary.attributes}


def create_term(graph, sent):
    name = _checked_name(sent)
    glossary = graph.get(shaped(sent.get("anchor"), dict).get("glossaryGuid"))
    qualified_name = f"{name}@{glossary.attributes['qualifiedName']}"
    if graph.find("AtlasGlossaryTerm", {"qualifiedName": qualified_name}):
        raise AtlasError("409-00-009", f"Glossary term with qualifiedName {qualified_name} already exists")
    term = _add(graph, "AtlasGlossaryTerm", name, qualified_name)
    graph.write(term, {key: sent[key] for key in _TEXTS if key in sent})
    anchor = links.connect(Mutations(graph), "AtlasGlossaryTermAnchor", (glossary, term))
    return {
        "guid": term.guid,
        **term.attributes,
        "anchor": {"glossaryGuid": glossary.guid, "relationGuid": anchor.guid},
        "glossaryTermHeader": {"termGuid": term.guid, "qualifiedName": qualified_name},
    }


def assign(graph, term, references):
    graph.user.require("write", f"add-relationship: type={_ASSIGNMENT}")
    for reference in references:
        ends = term, graph.get(reference.get("guid"))
        if not links.active_edge(_ASSIGNMENT, ends):
            links.connect(Mutations(graph), _ASSIGNMENT, ends)


def assigned(graph, term):
    return [views.related(graph, edge, edge.ends[1]) for edge in term.edges_at(_ASSIGNMENT, 0) if edge.active]


def _checked_name(sent):
    if set(sent["name"]) & set("@.<>"):
        raise AtlasError("400-00-083", "name cannot contain following special chars (@, ., <, >)")
    return sent["name"]


def _add(graph, type_name, name, qualified_name):
    graph.user.require("write", f"create entity: type={type_name}")
    return graph.add_entity(type_name, {"name": name, "qualifiedName": qualified_name})
