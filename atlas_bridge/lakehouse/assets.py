"""The rows that every asset has, whatever its type."""

from collections.abc import Callable, Mapping
from typing import Any

from atlas_bridge.lakehouse.identity import Named, guid
from atlas_bridge.lakehouse.staging import as_json
from atlas_bridge.lakehouse.tables import Row
from atlas_bridge.model.catalogue import Notes

Emit = Callable[[str, Row], None]  # takes a table's name and one of its rows
NO_NOTES = Notes()
_CERTIFICATES = ("DEPRECATED", "DRAFT", "VERIFIED")  # of several, the most wary counts
_LABELS = "__labels"  # no business metadata in Atlas can have this name


def add_asset(
    emit: Emit,
    named: Named,
    notes: Notes = NO_NOTES,
    *,
    parent: str | None = None,
    deleted: bool = False,
    attributes: Mapping[str, Any] = {},
    **columns: Any,
) -> Row:
    """`columns` are for `gold.assets`. Returns the columns that every table of details starts with."""
    status = "DELETED" if deleted else "ACTIVE"
    head = {"guid": named.guid, "asset_type": named.type, "status": status, "asset_name": named.name}
    both = head | {
        "asset_qualified_name": named.qualified_name,
        "parent_guid": parent,
        "description": notes.description,
        "owner_users": [notes.owner] if notes.owner else [],
    }
    asset = {"has_lineage": False, "domain_guids": [], "term_guids": notes.terms, **both, **columns}
    facts = {name: value for name, value in {**attributes, "terms": notes.terms}.items() if value}
    entity = {**both, "attributes": as_json(facts)}
    if origin := notes.origin:
        asset |= {"atlas_guid": origin.guid, "created_at": origin.created, "created_by": origin.created_by}
        asset |= {"updated_at": origin.updated, "updated_by": origin.updated_by}
        entity |= {"atlas_guid": origin.guid, "atlas_type": origin.type, "atlas_qualified_name": origin.qualified_name}
    if notes.tags or notes.labels or notes.business:
        marks = {name.upper() for name in (*notes.labels, *(tag.name for tag in notes.tags if not tag.inherited))}
        asset["certificate_status"] = next((name for name in _CERTIFICATES if name in marks), None)
        _add_marks(emit, {"asset_guid": named.guid, "asset_type": named.type}, status, notes)
    emit("gold.assets", asset)
    emit("entity_metadata.entities", entity)
    return head


def _add_marks(emit: Emit, asset: dict[str, Any], status: str, notes: Notes) -> None:
    for name, inherited, propagates in notes.tags:
        tag = {"tag_guid": guid("tag", name), "tag_name": name, "propagate": propagates, "inherited": inherited}
        emit("entity_metadata.tags", asset | tag)
    for group, values in {**notes.business, _LABELS: dict.fromkeys(notes.labels)}.items():
        head = asset | {
            "custom_metadata_guid": guid("metadata", group),
            "custom_metadata_name": group,
            "status": status,
        }
        for name, value in values.items():
            text = value if value is None or isinstance(value, str) else as_json(value)
            emit("entity_metadata.custom_metadata", head | {"attribute_name": name, "attribute_value": text})
