"""The rows of datasets, of their columns and reads, and of the databases and schemas that hold them."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, Generic, TypeVar

from atlas_bridge.lakehouse import identity
from atlas_bridge.lakehouse.assets import NO_NOTES, Emit, add_asset
from atlas_bridge.lakehouse.domains import Domains, domain_guid
from atlas_bridge.lakehouse.identity import Named, data_guid
from atlas_bridge.model.catalogue import Notes
from atlas_bridge.model.graph import Dataset, DatasetKind
from atlas_bridge.model.names import is_path, split_table
from atlas_bridge.store import Store
from atlas_bridge.store.reading.inventory import DailyReads

RECENT_USERS = 20
_DETAILS = "gold.relational_asset_details"
_DASHBOARDS = (DatasetKind.DASHBOARD, DatasetKind.REPORT, DatasetKind.NOTEBOOK)
_CHILDREN = {"Schema": "database_schemas", "Table": "schema_tables", "View": "schema_views"}
T = TypeVar("T")


@dataclass(slots=True)
class _Use:
    reads: int = 0
    last: dict[str | None, int] = field(default_factory=dict)  # by user

    @property
    def score(self) -> float:
        return round(len(self.last) * math.log1p(self.reads), 2)

    def details(self, prefix: str) -> dict[str, Any]:
        latest = sorted(filter(None, self.last), key=lambda user: (-self.last[user], user))
        return {
            f"{prefix}_total_read_count": self.reads,
            f"{prefix}_recent_users": latest[:RECENT_USERS],
            "last_read_at": max(self.last.values(), default=0) or None,
        }


class _Beside(Generic[T]):
    """A stream that is sorted by dataset, read in step with the datasets."""

    def __init__(self, stream: Iterator[tuple[str, T]]) -> None:
        self._stream = stream
        self._next = next(stream, None)

    def take(self, name: str) -> T | None:
        while self._next and self._next[0] < name:
            self._next = next(self._stream, None)
        return self._next[1] if self._next and self._next[0] == name else None

    def finish(self) -> None:
        for _ in self._stream:
            pass


class DatasetRows:
    def __init__(self, store: Store, emit: Emit, domains: Domains, process_guid: Callable[[str], str]) -> None:
        self._store = store
        self._emit = emit
        self._domains = domains
        self._process_guid = process_guid
        self._dialects = store.graph.dialects()
        self._dropped = store.catalogue.dropped()
        self._lost = store.former().lost_columns()
        self._children: dict[Named, dict[str, list[str]]] = {}
        self._chains: dict[Named, list[Named]] = {}

    def add_all(self) -> None:
        catalogue = self._store.catalogue
        said = groupby(catalogue.notes.all(), lambda row: row[0])
        notes = _Beside((name, {column: one for _, column, one in rows}) for name, rows in said)
        read = groupby(self._store.inventory.reads(), lambda row: row.dataset)
        uses = _Beside((name, self._add_reads(rows)) for name, rows in read)
        for dataset in catalogue.datasets():
            self._add(dataset, notes.take(dataset.name) or {}, uses.take(dataset.name) or {})
        uses.finish()
        for named, chain in self._chains.items():
            parent = chain[-2].guid if chain[:-1] else None
            head = add_asset(self._emit, named, parent=parent, **self._connector(named.qualified_name, True))
            self._emit(_DETAILS, {**head, **_place(chain), **self._children[named]})

    def _add_reads(self, rows: Iterable[DailyReads]) -> dict[str, _Use]:
        uses: dict[str, _Use] = defaultdict(_Use)
        for dataset, column, day, user, runs, last in rows:
            asset = {"asset_guid": data_guid(dataset, column), "dataset_name": dataset, "column_name": column or None}
            self._emit("usage_analytics.reads", {"read_date": day, "user_id": user, "read_count": runs, **asset})
            use = uses[column]
            use.reads += runs
            use.last[user] = max(use.last.get(user, 0), last or 0)
        return uses

    def _add(self, dataset: Dataset, notes: Mapping[str, Notes], uses: Mapping[str, _Use]) -> None:
        name, own, use = dataset.name, notes.get("", NO_NOTES), uses.get("") or _Use()
        named = identity.named_dataset(name, dataset.kind)
        is_table = dataset.kind in identity.TABLE_KINDS and "@" in name and not is_path(name)
        chain = self._file_under(named) if is_table else []
        readers, writers = self._store.inventory.process_keys(name)
        write = self._store.inventory.last_write(name)
        domains = self._domains.assign(name, own.owner)
        deleted = dataset.gone is not None or name in self._dropped
        prefix = "view" if dataset.kind is DatasetKind.VIEW else "table"
        definition = write.text if prefix == "view" and (write.operation or "").endswith("VIEW") else None
        shared = self._connector(name, is_table) | {"domain_guids": list(map(domain_guid, domains))}
        scanned_later = (dataset.modified or 0) > (write.time or 0)
        head = add_asset(
            self._emit,
            named,
            own,
            parent=chain[-1].guid if chain else None,
            deleted=deleted,
            attributes={
                "format": dataset.format,
                "location": dataset.location,
                "partition_keys": dataset.partitions,
                "definition": definition,
                "domains": domains,
            },
            has_lineage=bool(readers or writers),
            popularity_score=use.score,
            source_updated_at=dataset.modified if scanned_later else write.time,
            source_updated_by=None if scanned_later else write.user,
            **shared,
        )
        if readers or writers:
            ends = {"input_guids_to_processes": readers, "output_guids_from_processes": writers}
            guids = {column: sorted(set(map(self._process_guid, keys))) for column, keys in ends.items()}
            self._emit("gold.pipeline_details", {**head, **guids})
        place, columns = _place(chain), []
        linked = self._store.inventory.linked_columns(name) if readers or writers else set()
        for position, (column, type_) in enumerate(dataset.columns, 1):
            if not column:
                continue
            used, gone = uses.get(column) or _Use(), column in dataset.gone_columns or (name, column) in self._lost
            one = Named(data_guid(name, column), "Column", column, identity.data_name(name, column))
            columns += [] if gone else [one.guid]
            start = add_asset(
                self._emit,
                one,
                notes.get(column, NO_NOTES),
                parent=named.guid,
                deleted=deleted or gone,
                attributes={"data_type": type_},
                has_lineage=column in linked,
                popularity_score=used.score,
                **shared,
            )
            order = position if dataset.ordered and not gone else None
            details = {"column_datatype": type_, "column_order": order, f"column_{prefix}_name": named.name}
            self._emit(_DETAILS, {**start, **place, **details, **used.details("column")})
        if dataset.kind in _DASHBOARDS:
            inputs = sorted({data_guid(step.far) for step in self._store.catalogue.steps([name], upstream=True)})
            feeds = {"inputs": inputs, "column_count": len(columns), "last_refreshed_at": write.time}
            self._emit("gold.bi_asset_details", {**head, **feeds})
        else:
            shape = {f"{prefix}_columns": columns, "table_column_count": len(columns), "view_definition": definition}
            self._emit(_DETAILS, {**head, **place, **shape, **_storage(dataset), **use.details(prefix)})

    def _file_under(self, table: Named) -> list[Named]:
        """Note a table as a child of its schema, and that of its database. Returns those."""
        chain = identity.containers(table.qualified_name)
        child = table
        for size in range(len(chain), 0, -1):
            parent = chain[size - 1]
            known = parent in self._chains
            self._chains.setdefault(parent, chain[:size])
            self._children.setdefault(parent, {}).setdefault(_CHILDREN[child.type], []).append(child.guid)
            if known:
                break
            child = parent
        return chain

    def _connector(self, name: str, is_table: bool) -> dict[str, Any]:
        if is_table:
            connection = split_table(name)[1]
            return {"connector_name": self._dialects.get(connection), "connector_qualified_name": connection}
        if is_path(name):
            scheme, _, rest = name.partition("://")
            return {"connector_name": scheme, "connector_qualified_name": f"{scheme}://{rest.partition('/')[0]}"}
        return {}


def _place(chain: list[Named]) -> dict[str, str]:
    place = {f"{named.type.lower()}_name": named.name for named in chain}
    return place | {f"{named.type.lower()}_qualified_name": named.qualified_name for named in chain}


def _storage(dataset: Dataset) -> dict[str, Any]:
    return {
        "table_size_bytes": dataset.bytes,
        "table_object_count": dataset.objects,
        "table_format": dataset.format,
        "table_location": dataset.location,
        "table_partition_keys": dataset.partitions,
    }
