"""What a place for the tables must do, and the record of the exports that it holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple, Protocol

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from atlas_bridge.lakehouse.staging import Staged
from atlas_bridge.lakehouse.tables import EXPORTS, FORMAT, Row


class Version(NamedTuple):
    """One table as of one export."""

    row_count: int
    changed: bool
    digest: str | None  # a history has none
    snapshot_id: int | None = None


@dataclass
class Export:
    id: int
    time: int
    tables: dict[str, Version] = field(default_factory=dict)


class Lake(Protocol):
    """Readers see an export whole or not at all: it exists from the moment when its record is written."""

    description: str

    def exports(self) -> list[Export]:
        """Read the record afresh. Oldest first. It changes nothing, even where there is no lakehouse yet."""

    def read(self, export: Export, table: str) -> ds.Dataset | None:
        """None if its rows are no longer there."""

    def past(self, last: Export, history: str) -> ds.Dataset | None:
        """The rows of a history that the next export adds to."""

    def prepare(self, last: Export | None) -> None:
        """Refuse a place that others use."""

    def is_intact(self, last: Export, table: str) -> bool:
        """Whether other engines see the table as the last export left it."""

    def write(self, export: Export, last: Export | None, staged: Sequence[Staged], kept: Sequence[Export]) -> None:
        """Replace these tables, or add to those that are histories. Then record the export after those kept."""

    def tidy(self, expire_before: int | None) -> int:
        """Delete the files of ours that nothing needs, and count them. With a time, expire snapshots first."""


def record_rows(exports: Iterable[Export]) -> list[Row]:
    return [
        {
            "export_id": one.id,
            "exported_at": one.time,
            "format_version": FORMAT,
            "table_name": name,
            **version._asdict(),
        }
        for one in exports
        for name, version in one.tables.items()
    ]


def staged_record(exports: Iterable[Export]) -> Staged:
    staged = Staged(EXPORTS)
    for row in record_rows(exports):
        staged.add(row)
    staged.finish()
    return staged


def read_record(rows: Iterable[Row]) -> list[Export]:
    ordered = sorted(rows, key=lambda row: row["export_id"])
    return [
        Export(id_, time, {row["table_name"]: _version(row) for row in group})
        for (id_, time), group in groupby(ordered, lambda row: (row["export_id"], row["exported_at"]))
    ]


def write_parquet(stream: object, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    """Small batches are joined, since each write makes a row group."""
    waiting: list[pa.RecordBatch] = []
    # Spark's Iceberg reader fails on the booleans of version 2 pages, which newer pyarrow writes by default.
    with pq.ParquetWriter(stream, schema, compression="zstd", store_schema=False, data_page_version="1.0") as writer:
        for batch in batches:
            waiting.append(batch.select(schema.names).cast(schema))
            if sum(one.nbytes for one in waiting) >= 16_000_000:
                writer.write_table(pa.Table.from_batches(waiting))
                waiting = []
        if waiting:
            writer.write_table(pa.Table.from_batches(waiting))


def scan(dataset: ds.Dataset, columns: Sequence[str] | None = None) -> Iterable[pa.RecordBatch]:
    """In order, and with little read ahead."""
    batches: Iterable[pa.RecordBatch] = dataset.to_batches(
        columns=columns,
        batch_readahead=0,
        fragment_readahead=0,
        use_threads=False,
        fragment_scan_options=ds.ParquetFragmentScanOptions(pre_buffer=False)
        if isinstance(dataset, ds.FileSystemDataset)
        else None,
    )
    return batches


def _version(row: Mapping[str, object]) -> Version:
    return Version._make(row[name] for name in Version._fields)
