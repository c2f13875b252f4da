"""Writing one Iceberg snapshot of a table, and finding which of our files the table no longer needs.

pyiceberg's `overwrite` holds all rows in memory, and makes two snapshots of which the first is empty. So its
manifest writers are used directly. Every file that we write has the table's UUID in its name: no other is deleted.
"""

import json
import re
import uuid
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import pyarrow as pa
import pyarrow.dataset as ds
from pyarrow.fs import FileSelector, FileSystem, FileType
from pyiceberg.io.pyarrow import PyArrowFileIO, parquet_file_to_data_file, schema_to_pyarrow
from pyiceberg.manifest import (
    ManifestContent,
    ManifestEntry,
    ManifestEntryStatus,
    read_manifest_list,
    write_manifest,
    write_manifest_list,
)
from pyiceberg.table import Table
from pyiceberg.table.refs import MAIN_BRANCH, SnapshotRefType
from pyiceberg.table.snapshots import Operation, Snapshot, SnapshotSummaryCollector, Summary, update_snapshot_summaries
from pyiceberg.table.update import AddSnapshotUpdate, AssertRefSnapshotId, AssertTableUUID, SetSnapshotRefUpdate

from atlas_bridge.lakehouse.lake import scan, write_parquet
from atlas_bridge.lakehouse.staging import Staged, schema

EXPORT_ID = "atlas-bridge.export-id"
SMALL_FILES = 24  # a history's small files are joined when it has so many
_SMALL_BYTES = 4_000_000
_OURS = re.compile(r"/(bridge-(?P<table>[0-9a-f]{32})-(?P<export>\d+)-[0-9a-f]{16})(-list\.avro|\.avro|\.parquet)$")
_METADATA = re.compile(r"/(\d+)-[0-9a-f-]{36}\.metadata\.json$")


def file_system(io: PyArrowFileIO, location: str) -> tuple[FileSystem, str]:
    scheme, netloc, path = io.parse_location(location, io.properties)
    return io.fs_by_scheme(scheme, netloc), path


def parquet_files(table: Table, name: str, locations: Iterable[str]) -> ds.Dataset:
    """A file that was written before a column was added reads as null there."""
    io = arrow_io(table)
    paths = [file_system(io, location)[1] for location in locations]
    return ds.dataset(paths, schema(name), "parquet", file_system(io, table.location())[0])


def export_of(location: str) -> int:
    """Which export wrote a file, or 0 if it is somebody else's."""
    match = _OURS.search(location)
    return int(match["export"]) if match else 0


def listing(io: PyArrowFileIO, folder: str) -> list[str]:
    """The locations of the files directly in a folder."""
    system, path = file_system(io, folder)
    found = system.get_file_info(FileSelector(path, allow_not_found=True))
    return [f"{folder}/{info.base_name}" for info in found if info.type == FileType.File]


def entries(table: Table, snapshot: Snapshot | None) -> list[ManifestEntry]:
    manifests = snapshot.manifests(table.io) if snapshot else []
    data = (manifest for manifest in manifests if manifest.content == ManifestContent.DATA)
    return [entry for manifest in data for entry in manifest.fetch_manifest_entry(table.io)]


def write_snapshot(table: Table, base: Snapshot | None, rows: Staged, export: int, *, append: bool) -> Snapshot:
    """Write the files of a snapshot that follows `base`. Nothing refers to them until it is committed."""
    metadata, io = table.metadata, table.io
    stem = f"bridge-{metadata.table_uuid.hex}-{export:08}-{uuid.uuid4().hex[:16]}"
    before = entries(table, base)
    # Rows that somebody deleted from a history stay deleted.
    deletes = [m for m in base.manifests(io) if m.content == ManifestContent.DELETES] if base and append else []
    kept = [entry for entry in before if append and export_of(entry.data_file.file_path) < export]
    small = [e for e in kept if export_of(e.data_file.file_path) and e.data_file.file_size_in_bytes < _SMALL_BYTES]
    batches: Iterable[pa.RecordBatch] = rows.batches()
    joining = len(small) >= SMALL_FILES and not deletes
    if joining:
        batches = chain(scan(parquet_files(table, rows.table, (e.data_file.file_path for e in small))), batches)
        kept = [entry for entry in kept if entry not in small]
    added = []
    if rows.count or joining:
        location, fields = f"{table.location()}/data/{stem}.parquet", schema_to_pyarrow(table.schema())
        with io.new_output(location).create() as stream:
            write_parquet(stream, pa.schema(map(fields.field, schema(rows.table).names)), batches)
        added.append(parquet_file_to_data_file(io, metadata, location))

    id_, figures, manifests = metadata.new_snapshot_id(), SnapshotSummaryCollector(), deletes
    if added or before:
        output = io.new_output(f"{table.location()}/metadata/{stem}.avro")
        with write_manifest(metadata.format_version, table.spec(), table.schema(), output, id_, "deflate") as writer:
            for file in added:
                writer.add(ManifestEntry.from_args(status=ManifestEntryStatus.ADDED, data_file=file))
                figures.add_file(file, table.schema())
            staying = {entry.data_file.file_path for entry in kept}
            for entry in before:
                if entry.data_file.file_path in staying:
                    writer.existing(entry)
                else:
                    writer.delete(entry)
                    figures.remove_file(entry.data_file, table.schema())
        manifests = [writer.to_manifest_file(), *deletes]
    parent, number = base.snapshot_id if base else None, metadata.next_sequence_number()
    output = io.new_output(f"{table.location()}/metadata/{stem}-list.avro")
    with write_manifest_list(metadata.format_version, output, id_, parent, number, "deflate") as lister:
        lister.add_manifests(manifests)
    operation = Operation.APPEND if len(kept) == len(before) else Operation.OVERWRITE
    summary = Summary(operation, **figures.build(), **{EXPORT_ID: str(export)})
    return Snapshot(
        snapshot_id=id_,
        parent_snapshot_id=parent,
        sequence_number=number,
        manifest_list=output.location,
        summary=update_snapshot_summaries(summary, base.summary if base else None),
        schema_id=metadata.current_schema_id,
    )


def commit(table: Table, snapshot: Snapshot, time: int) -> None:
    """It fails if the table has changed since it was loaded."""
    current = table.current_snapshot()
    requirements = (
        AssertTableUUID(uuid=table.metadata.table_uuid),
        AssertRefSnapshotId(ref=MAIN_BRANCH, snapshot_id=current.snapshot_id if current else None),
    )
    updates = (
        AddSnapshotUpdate(snapshot=snapshot.model_copy(update={"timestamp_ms": time})),
        SetSnapshotRefUpdate.model_validate(
            {"ref-name": MAIN_BRANCH, "type": SnapshotRefType.BRANCH, "snapshot-id": snapshot.snapshot_id}
        ),
    )
    response = table.catalog.commit_table(table, requirements, updates)
    table.metadata, table.metadata_location = response.metadata, response.metadata_location


def unneeded(table: Table, last_export: int) -> Iterator[str]:
    """Our files that no snapshot reaches, and this table's metadata files that have left its log."""
    io, metadata = arrow_io(table), table.metadata
    files = [*listing(io, f"{table.location()}/data"), *listing(io, f"{table.location()}/metadata")]
    live = {match[1] for snapshot in metadata.snapshots if (match := _OURS.search(snapshot.manifest_list))}
    doubtful = [
        match.string
        for match in filter(None, map(_OURS.search, files))
        if match["table"] == metadata.table_uuid.hex and match[1] not in live and int(match["export"]) <= last_export
    ]
    if doubtful:
        reached = _inherited(table, metadata.snapshots)
        yield from (location for location in doubtful if _name(location) not in reached)
    logged = {_name(table.metadata_location), *(_name(entry.metadata_file) for entry in metadata.metadata_log)}
    current = _METADATA.search(table.metadata_location)
    for match in filter(None, map(_METADATA.search, files)) if current else ():
        older = current and int(match[1]) <= int(current[1]) and _name(match.string) not in logged
        if older and _table_uuid(io, match.string) == str(metadata.table_uuid):
            yield match.string


def _inherited(table: Table, snapshots: Sequence[Snapshot]) -> set[str]:
    """A snapshot of ours adds only its own files to its parent's, so most need not be read."""
    ids, names = {snapshot.snapshot_id for snapshot in snapshots}, set()
    for snapshot in snapshots:
        if snapshot.parent_snapshot_id not in ids or not export_of(snapshot.manifest_list):
            for manifest in read_manifest_list(table.io.new_input(snapshot.manifest_list)):
                if _name(manifest.manifest_path) not in names:
                    names.add(_name(manifest.manifest_path))
                    names.update(_name(entry.data_file.file_path) for entry in manifest.fetch_manifest_entry(table.io))
    return names


def _table_uuid(io: PyArrowFileIO, location: str) -> str | None:
    with io.new_input(location).open() as stream:
        try:
            return str(json.loads(stream.read())["table-uuid"])
        except (ValueError, KeyError, TypeError):
            return None


def _name(location: str) -> str:
    return location.rpartition("/")[2]


def arrow_io(table: Table) -> PyArrowFileIO:
    return table.io if isinstance(table.io, PyArrowFileIO) else PyArrowFileIO(table.io.properties)
