"""Entities and edges as JSON."""

_TERM_ASSIGNMENT = "AtlasGlossarySemanticAssignment"
_TERM_ASSIGNMENT_FIELDS = ("expression", "createdBy", "steward", "confidence", "description", "source", "status")


def header(graph, entity, *, with_tags=False):
    attributes = {name: entity.attributes.get(name) for name in graph.type_of(entity).header}
    meanings = [_meaning(edge) for edge in entity.edges_at(_TERM_ASSIGNMENT, 1)]
    tags = classifications(entity)
    return {
        "typeName": entity.type_name,
        "attributes": {name: "" if value is None else value for name, value in attributes.items()},
        "guid": entity.guid,
        "status": entity.status,
        "displayText": display_text(graph, entity),
        "classificationNames": [tag["typeName"] for tag in tags],
        **({"classifications": tags} if with_tags else {}),
        "meaningNames": [meaning["displayText"] for meaning in meanings],
        "meanings": meanings,
        "isIncomplete": False,
        "labels": sorted(entity.labels),
    }


def display_text(graph, entity):
    names = graph.type_of(entity).options.get("displayTextAttribute"), "name", "displayName", "qualifiedName"
    return next((entity.attributes[name] for name in names if entity.attributes.get(name) is not None), None)


def classifications(entity):
    return [classification(tag) for tag in (*entity.tags.values(), *entity.inherited)]


def classification(tag):
    return {
        "typeName": tag.name,
        **({"attributes": tag.attributes} if tag.attributes else {}),
        "entityGuid": tag.origin.guid,
        "entityStatus": tag.origin.status,
        "propagate": tag.propagate,
        "removePropagationsOnEntityDelete": tag.leaves_with_origin,
    }


def with_children(graph, entities, *, minimal, bare):
    """The entities in full, and under `referredEntities` all that they own, deleted or not."""
    referred, cut_short = {}, set()
    owners = [] if bare else list(entities)
    for owner in owners:
        if minimal and owner.guid in referred:  # Atlas reuses what it has made of it as a child
            cut_short.add(owner)
            continue
        ends = graph.type_of(owner).owning_ends
        for child in (edge.ends[1 - end.side] for end in ends for edge in owner.edges_at(end.relationship, end.side)):
            if child.guid not in referred:
                referred[child.guid] = _minimal(graph, child) if minimal else _full(graph, child)
                owners.extend([] if minimal else [child])
    for entity in entities:
        referred.pop(entity.guid, None)
    return {
        "referredEntities": referred,
        "entities": [(_bare if bare else _minimal if e in cut_short else _full)(graph, e) for e in entities],
    }


def related(graph, edge, far):
    attributes = dict.fromkeys(_TERM_ASSIGNMENT_FIELDS) if edge.relationship == _TERM_ASSIGNMENT else None
    return {
        "guid": far.guid,
        "typeName": far.type_name,
        "entityStatus": far.status,
        "displayText": display_text(graph, far),
        "relationshipType": edge.relationship,
        "relationshipGuid": edge.guid,
        "relationshipStatus": edge.status,
        "relationshipAttributes": {"typeName": edge.relationship, **({"attributes": attributes} if attributes else {})},
        "qualifiedName": far.attributes.get("qualifiedName"),
    }


def object_id(graph, entity):
    unique = {name: entity.attributes.get(name) for name in graph.type_of(entity).unique}
    return {"guid": entity.guid, "typeName": entity.type_name, "uniqueAttributes": unique}


def attribute(graph, entity, name):
    """A plain value, or for a relationship attribute its object ids, those of dropped edges included."""
    ends = graph.type_of(entity).ends.get(name)
    if ends is None:
        return entity.attributes.get(name)
    return _one_or_many(ends, [object_id(graph, far) for _, far in neighbours(entity, ends)])


def history(element):
    return {
        "status": element.status,
        "createdBy": element.created[0],
        "updatedBy": element.updated[0],
        "createTime": element.created[1],
        "updateTime": element.updated[1],
        "version": 0,
    }


def neighbours(entity, ends):
    """(edge, far entity) for one relationship attribute, in stored order. A single end prefers its live edge."""
    pairs = [(edge, edge.ends[1 - end.side]) for end in ends for edge in entity.edges_at(end.relationship, end.side)]
    if ends[0].many:
        return sorted(pairs, key=lambda pair: (pair[0].position, pair[0].active))
    return sorted(pairs, key=lambda pair: pair[0].active)[-1:]


def _meaning(edge):
    term = edge.ends[0]
    return {
        "termGuid": term.guid,
        "relationGuid": edge.guid,
        "displayText": term.attributes["name"],
        "confidence": 0,
        "qualifiedName": term.attributes["qualifiedName"],
    }


def _body(entity, attributes):
    optional = {"classifications": classifications(entity), "customAttributes": entity.custom}
    return {
        "typeName": entity.type_name,
        "attributes": attributes,
        "guid": entity.guid,
        "isIncomplete": False,
        **history(entity),
        **{key: value for key, value in optional.items() if value},
        "labels": sorted(entity.labels),
    }


def _minimal(graph, entity):
    entity_type = graph.type_of(entity)
    names = *entity_type.header, *entity_type.listed_in("schemaAttributes")
    return _body(entity, {name: entity.attributes[name] for name in names if entity.attributes.get(name) is not None})


def _bare(graph, entity):
    body = _body(entity, {name: attribute(graph, entity, name) for name in graph.type_of(entity).attributes})
    return {**body, "businessAttributes": entity.business} if entity.business else body


def _full(graph, entity):
    entity_type = graph.type_of(entity)
    body = {**_bare(graph, entity), "relationshipAttributes": {}}
    for name, ends in entity_type.ends.items():
        pairs = neighbours(entity, ends)
        body["relationshipAttributes"][name] = _one_or_many(ends, [related(graph, *pair) for pair in pairs])
        if ends[0].legacy and name not in entity_type.attributes:
            shown = [far for edge, far in pairs if edge.active or not far.active]
            body["attributes"][name] = _one_or_many(ends, [{"guid": e.guid, "typeName": e.type_name} for e in shown])
    return body


def _one_or_many(ends, items):
    return items if ends[0].many else next(iter(items), None)
