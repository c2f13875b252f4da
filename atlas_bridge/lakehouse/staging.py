"""Rows on their way out. They wait in files that have no name, so memory stays level and a kill leaves nothing."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from functools import cache
from typing import Any

import pyarrow as pa

from atlas_bridge.lakehouse.tables import TABLES, Row
from atlas_bridge.model.clock import DAY
from atlas_bridge.model.records import storable

BATCH_ROWS = 10_000
_BATCH_CHARACTERS = 4_000_000
_TIMES = range(-62_135_596_800_000, 253_402_300_800_000)  # the years 1 to 9999
_DAYS = range(_TIMES.start // DAY, _TIMES.stop // DAY)
_TYPES = {
    "string": pa.string(),
    "long": pa.int64(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us", "UTC"),
    "list": pa.list_(pa.field("element", pa.string())),
}
as_json = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode


@cache
def schema(table: str) -> pa.Schema:
    return pa.schema([(field.name, _TYPES[field.type]) for field in TABLES[table].fields])


class Staged:
    """One table's rows. Its digest does not depend on their order."""

    def __init__(self, table: str) -> None:
        self.table = table
        self.count = 0
        self._hashed = bool(TABLES[table].key)
        self._sum = int(_hash(repr(schema(table).names)), 16)
        self._waiting: list[Row] = []
        self._characters = 0
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._writer = pa.ipc.new_stream(self._file, schema(table), options=pa.ipc.IpcWriteOptions(compression="lz4"))

    def add(self, row: Row) -> None:
        """A null is not hashed, so that a column that is added later changes only the rows that fill it."""
        row = {name: value for name, value in row.items() if value is not None}
        text = as_json(row)
        hashed = _hash(text)
        if self._hashed:
            row["row_hash"] = hashed
        self._sum += int(hashed, 16)
        self._waiting.append(row)
        self.count += 1
        self._characters += len(text)
        if len(self._waiting) >= BATCH_ROWS or self._characters >= _BATCH_CHARACTERS:
            self._flush()

    def extend(self, batch: pa.RecordBatch) -> None:
        """Rows that are no part of the digest."""
        if batch.num_rows:
            self.count += batch.num_rows
            self._writer.write_batch(batch)

    def finish(self) -> None:
        self._flush()
        self._writer.close()

    def close(self) -> None:
        self._file.close()

    @property
    def digest(self) -> str:
        return f"{self._sum % 2**128:032x}"

    def batches(self) -> Iterator[pa.RecordBatch]:
        self._file.seek(0)
        yield from pa.ipc.open_stream(self._file)

    def _flush(self) -> None:
        if self._waiting:
            columns = [_array([row.get(f.name) for row in self._waiting], f.type) for f in schema(self.table)]
            self._writer.write_batch(pa.record_batch(columns, schema=schema(self.table)))
        self._waiting, self._characters = [], 0


def _hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def _array(values: list[Any], type_: pa.DataType) -> pa.Array:
    if type_ == _TYPES["timestamp"]:
        values = [value * 1000 if value is not None and int(value) in _TIMES else None for value in values]
    elif type_ == _TYPES["date"]:
        values = [value if value is not None and value in _DAYS else None for value in values]
    try:
        return pa.array(values, type_)
    except (UnicodeEncodeError, OverflowError):
        return pa.array(map(_mended, values), type_)


def _mended(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_mended, value))
    if isinstance(value, int):
        return value if abs(value) < 2**63 else None
    return storable(value) if isinstance(value, str) else value
