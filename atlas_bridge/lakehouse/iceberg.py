"""The tables in an Iceberg catalog. Catalogs commit one table at a time, so the record of exports goes last."""

from collections.abc import Callable, Sequence
from contextlib import closing

import pyarrow as pa
import pyarrow.dataset as ds
from pyiceberg.catalog import Catalog
from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.table import Table
from pyiceberg.table.snapshots import Snapshot, ancestors_of

from atlas_bridge.lakehouse import snapshots
from atlas_bridge.lakehouse.lake import Export, read_record, staged_record
from atlas_bridge.lakehouse.staging import Staged, schema
from atlas_bridge.lakehouse.tables import EXPORTS, FORMAT, HISTORIES, TABLES, require_format
from atlas_bridge.model import clock
from atlas_bridge.model.errors import BridgeError

FORMAT_PROPERTY = "atlas-bridge.format"
_PROPERTIES = {FORMAT_PROPERTY: str(FORMAT), "format-version": "2", "write.metadata.previous-versions-max": "4"}


class IcebergLake:
    """`connect(create)` gives the catalog, or None if there is none yet. With no `location` the catalog chooses."""

    def __init__(
        self,
        connect: Callable[[bool], Catalog | None],
        location: str | None,
        io: PyArrowFileIO,
        prefix: str,
        description: str,
    ) -> None:
        self.description = description
        self._connect = connect
        self._location = location
        self._io = io
        self._prefix = prefix
        self._tables: dict[str, Table | None] = {}
        self._record: list[Export] = []

    def exports(self) -> list[Export]:
        self._tables, self._record = {}, []
        if (table := self._table(EXPORTS)) and (snapshot := table.current_snapshot()):
            rows = _rows(table, EXPORTS, snapshot).to_table()
            times = rows["exported_at"].cast(pa.timestamp("ms", "UTC")).cast(pa.int64())
            rows = rows.drop_columns("exported_at").append_column("exported_at", times)
            self._record = read_record(rows.to_pylist())
        return self._record

    def read(self, export: Export, table: str) -> ds.Dataset | None:
        found = self._table(table)
        return _rows(found, table, snapshot) if found and (snapshot := self._recorded(export, table)) else None

    def past(self, last: Export, history: str) -> ds.Dataset | None:
        table, base = self._table(history), self._base(last, history)
        return _rows(table, history, base, last.id) if table and base else None

    def prepare(self, last: Export | None) -> None:
        for name in TABLES:
            table = self._table(name)
            if table and (table.format_version > 2 or not table.spec().is_unpartitioned()):
                raise BridgeError(f"{self._prefix}{name} must stay unpartitioned, and in Iceberg's format 2.")
            if table and not last and (current := table.current_snapshot()) and _export_id(current) > 1:
                raise BridgeError(
                    f"{self._prefix}{EXPORTS} is missing or empty, and so the other tables cannot be carried on. "
                    "Restore it, or export to another location or `namespace_prefix`."
                )
            if not table and self._location and name in (EXPORTS, *HISTORIES.values()):
                folder = f"{self._folder(name)}/data"
                if any(map(snapshots.export_of, snapshots.listing(self._io, folder))):
                    raise BridgeError(
                        f"{folder} holds an export that this catalog does not know. Use the catalog that wrote it, "
                        "or choose another location. Nothing was changed."
                    )

    def is_intact(self, last: Export, table: str) -> bool:
        found = self._table(table)
        return bool(found and found.metadata.current_snapshot_id == last.tables[table].snapshot_id)

    def write(self, export: Export, last: Export | None, staged: Sequence[Staged], kept: Sequence[Export]) -> None:
        written = [self._files(rows, export, self._base(last, rows.table)) for rows in staged]
        for rows, (_, snapshot) in zip(staged, written, strict=True):
            export.tables[rows.table] = export.tables[rows.table]._replace(snapshot_id=snapshot.snapshot_id)
        with closing(staged_record([*kept, export])) as record:
            written.append(self._files(record, export, self._base(None, EXPORTS)))
        for table, snapshot in written:
            snapshots.commit(table, snapshot, max(clock.now(), table.metadata.last_updated_ms))
        self._record = [*kept, export]

    def tidy(self, expire_before: int | None) -> int:
        count = 0
        for name in TABLES:
            if not (table := self._table(name)):
                continue
            table.refresh()
            if table.properties.get("gc.enabled", "true").lower() != "true":  # another table or branch shares its files
                continue
            if expire_before is not None:
                needed = {export.tables[name].snapshot_id for export in self._record if name in export.tables}
                needed |= {ref.snapshot_id for ref in table.refs().values()}
                old = [one.snapshot_id for one in table.snapshots() if self._is_old(one, expire_before)]
                if expired := [id_ for id_ in old if id_ not in needed]:
                    table.maintenance.expire_snapshots().by_ids(expired).commit()
            for location in snapshots.unneeded(table, self._record[-1].id):
                table.io.delete(location)
                count += 1
        return count

    def _is_old(self, snapshot: Snapshot, cutoff: int) -> bool:
        return snapshot.timestamp_ms < cutoff or 0 < _export_id(snapshot) < self._record[0].id

    def _files(self, rows: Staged, export: Export, base: Snapshot | None) -> tuple[Table, Snapshot]:
        table = self._table(rows.table) or self._create(rows.table)
        if not set(schema(rows.table).names) <= set(table.schema().column_names):
            with table.update_schema() as update:
                update.union_by_name(schema(rows.table))
        return table, snapshots.write_snapshot(table, base, rows, export.id, append=rows.table in HISTORIES.values())

    def _recorded(self, export: Export | None, name: str) -> Snapshot | None:
        table, version = self._table(name), export.tables.get(name) if export else None
        return table.snapshot_by_id(version.snapshot_id) if table and version and version.snapshot_id else None

    def _base(self, last: Export | None, name: str) -> Snapshot | None:
        """The snapshot to follow: the current one, unless an export that did not finish lies behind it."""
        table = self._table(name)
        current = table.current_snapshot() if table else None
        if table and last and any(_export_id(one) > last.id for one in ancestors_of(current, table.metadata)):
            return self._recorded(last, name) or current
        return current

    def _table(self, name: str) -> Table | None:
        if name not in self._tables:
            self._tables[name] = self._load(name)
        return self._tables[name]

    def _load(self, name: str) -> Table | None:
        if not (catalog := self._connect(False)):
            return None
        try:
            table = catalog.load_table(self._prefix + name)
        except (NoSuchTableError, NoSuchNamespaceError):
            return None
        if not table.properties.get(FORMAT_PROPERTY, "").isdecimal():
            raise BridgeError(
                f"The catalog has a table {self._prefix}{name} that is not atlas-bridge's. Set "
                "`lakehouse.namespace_prefix`, such as `atlas_`, to keep apart from it. Nothing was changed."
            )
        require_format(int(table.properties[FORMAT_PROPERTY]), f"The table {self._prefix}{name}")
        if self._location and table.location() != self._folder(name):
            raise BridgeError(
                f"The table {self._prefix}{name} lies in {table.location()}, and not under {self._location}. Iceberg "
                "tables cannot be moved or copied. Give their own location, or start anew in an empty one with "
                "a catalog or a `namespace_prefix` of its own."
            )
        return table

    def _create(self, name: str) -> Table:
        catalog = self._connect(True)
        assert catalog
        namespace = self._prefix + name.partition(".")[0]
        if not catalog.namespace_exists(namespace):  # creating takes a right, even for one that exists
            catalog.create_namespace_if_not_exists(namespace)
        location = self._folder(name) if self._location else None
        properties = _PROPERTIES | {"comment": TABLES[name].meaning}
        table = catalog.create_table(self._prefix + name, schema(name), location, properties=properties)
        self._tables[name] = table
        return table

    def _folder(self, name: str) -> str:
        return f"{self._location}/{self._prefix}{name.replace('.', '/')}"


def _export_id(snapshot: Snapshot) -> int:
    return snapshots.export_of(snapshot.manifest_list)


def _rows(table: Table, name: str, snapshot: Snapshot, up_to: int | None = None) -> ds.Dataset:
    scan = table.scan(snapshot_id=snapshot.snapshot_id)
    tasks = list(scan.plan_files())
    if any(task.delete_files for task in tasks):  # another engine deleted rows
        rows = pa.concat_tables([schema(name).empty_table(), scan.to_arrow()], promote_options="permissive")
        return ds.dataset(rows.select(schema(name).names).cast(schema(name)))
    files = [task.file.file_path for task in tasks]
    return snapshots.parquet_files(table, name, (f for f in files if up_to is None or snapshots.export_of(f) <= up_to))
