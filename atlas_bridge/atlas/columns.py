"""The tables that Atlas already has, as a source of column lists."""

from collections.abc import Iterator

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import COLUMN_LIST, UNKNOWN, Key, complete_list, is_ours
from atlas_bridge.atlas.reading import owned, read, related
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.model.graph import Column, Dataset, DatasetKind
from atlas_bridge.model.identifiers import same_in_capitals, spell_reported

_PAGE = 1000


def known_tables(
    client: AtlasClient, settings: AtlasSettings, connection: str, *, dialect: str = "generic"
) -> Iterator[Dataset]:
    """A connection's tables that have columns. They are found by search, which trails writes by some seconds."""
    places = [("rdbms_table", connection)]
    if connection in settings.hive:
        places.append(("hive_table", settings.hive[connection]))
    for type_name, suffix in places:
        for key, table in read(client, _search(client, type_name, f"@{suffix}"), whole=True):
            dataset = _dataset(table, key.name.removesuffix(f"@{suffix}"), connection, dialect)
            if dataset.columns and not table["attributes"].get("temporary"):
                yield dataset


def _search(client: AtlasClient, type_name: str, suffix: str) -> list[Key]:
    query = {
        "typeName": type_name,
        "excludeDeletedEntities": True,
        "entityFilters": {"attributeName": "qualifiedName", "operator": "endsWith", "attributeValue": suffix},
        "limit": _PAGE,
    }
    names: set[str] = set()
    marker = "*"
    while marker != "-1":
        reply = client.call("POST", "/v2/search/basic", query | {"marker": marker})
        # A hit that the user may not read comes without its attributes.
        names.update((hit.get("attributes") or {}).get("qualifiedName", "") for hit in reply.get("entities") or ())
        marker = reply.get("nextMarker") or "-1"
    return [Key(type_name, name) for name in sorted(names) if name.endswith(suffix)]


def _dataset(table: Json, path: str, connection: str, dialect: str) -> Dataset:
    if path.isupper() and same_in_capitals(path.lower(), dialect):
        path = path.lower()
    plain, partitions = (sorted(owned(table, name), key=_place) for name in ("columns", "partitionKeys"))
    found = plain + partitions
    placed = all(
        [column["attributes"].get("position") for column in group] == list(range(len(group)))
        for group in (plain, partitions)
    )
    names = [column["attributes"]["qualifiedName"] for column in found]
    complete = (
        not any(map(is_ours, found))
        or (table.get("customAttributes") or {}).get(COLUMN_LIST) == complete_list(names)
        or (placed and bool(related(table, "sd")))  # the Hive hook has since described a table that we made
    )
    columns = tuple(_column(column, path, dialect) for column in found)
    kind = table["attributes"].get("type") or table["attributes"].get("tableType") or ""
    return Dataset(
        f"{path}@{connection}",
        DatasetKind.VIEW if "VIEW" in kind.upper() else DatasetKind.TABLE,
        columns,
        complete=complete,
        ordered=complete and placed,
        partitions=tuple(column.name for column in columns[len(plain) :]),
    )


def _place(column: Json) -> tuple[int, str]:
    return column["attributes"].get("position") or 0, column["attributes"]["name"]


def _column(found: Json, table: str, dialect: str) -> Column:
    attributes = found["attributes"]
    if is_ours(found):  # its qualified name has our spelling
        name = attributes["qualifiedName"].rpartition("@")[0].removeprefix(f"{table}.")
    else:
        name = spell_reported(attributes["name"], dialect, column=True)
    type_ = attributes.get("data_type") or attributes.get("type")
    return Column(name, None if type_ == UNKNOWN else type_ or None)
