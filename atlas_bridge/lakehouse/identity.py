"""What an asset is called in the tables. Users keep guids, so the way that they are made can never change."""

import hashlib
from typing import NamedTuple

from atlas_bridge.model.graph import DatasetKind
from atlas_bridge.model.names import is_path, short_name, split_table

TABLE_KINDS = (DatasetKind.TABLE, DatasetKind.VIEW)
_TYPES = {DatasetKind.API: "API"}


class Named(NamedTuple):
    guid: str
    type: str
    name: str
    qualified_name: str


def guid(space: str, *names: str) -> str:
    """A UUID of version 8, from names alone."""
    text = "".join(f"{len(part)}:{part}" for part in (space, *names))
    h = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()
    return f"{h[:8]}-{h[8:12]}-8{h[13:16]}-8{h[17:20]}-{h[20:32]}"


def data_guid(dataset: str, column: str | None = None) -> str:
    return guid("column", dataset, column) if column else guid("dataset", dataset)


def data_name(dataset: str, column: str | None = None) -> str:
    return f"{dataset}#{column}" if column else dataset


def asset_type(kind: DatasetKind) -> str:
    return _TYPES.get(kind) or kind.value.capitalize()


def named_dataset(name: str, kind: DatasetKind) -> Named:
    short = short_name(name) if kind in TABLE_KINDS or is_path(name) else name
    return Named(data_guid(name), asset_type(kind), short, name)


def containers(table: str) -> list[Named]:
    """A table's database and then its schema, as far as its name has them."""
    parts, connection = split_table(table)
    found = []
    for type_, size in (("Database", 1), ("Schema", len(parts) - 1))[: max(0, len(parts) - 1)]:
        name = f"{'.'.join(parts[:size])}@{connection}"
        found.append(Named(guid(type_.lower(), name), type_, short_name(name), name))
    return found
