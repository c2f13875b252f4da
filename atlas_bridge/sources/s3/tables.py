"""The columns of Delta and Iceberg tables, from their metadata: the names in their data files may be other ones."""

import re
import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from atlas_bridge.model.graph import Column
from atlas_bridge.sources.extras import require
from atlas_bridge.sources.s3.bucket import Bucket
from atlas_bridge.sources.sampling.base import MAX_READ, RangedFile, columns
from atlas_bridge.sources.unwrap import Unreadable
from atlas_bridge.sources.unwrap.values import loads

_DELTA_FILE = re.compile(r"(\d{20})\.(?:json|checkpoint(?:\.[\w.-]+)?\.(?:parquet|json))")
_ICEBERG_FILE = re.compile(r"v?(\d+)(?:-[0-9a-f-]{36})?(?:\.gz)?\.metadata\.json(?:\.gz)?")
_MAX_LOG_FILES = 500
_TYPES = {"long": "bigint", "integer": "int", "short": "smallint", "byte": "tinyint"}


class Table(NamedTuple):
    columns: tuple[Column, ...]
    partitions: tuple[str, ...]


def read_table(bucket: Bucket, format_: str, marker: str) -> Table:
    """`marker` is any key of its metadata. Raises OSError or BridgeError."""
    try:
        if format_ == "delta":
            return _delta(bucket, marker[: marker.index("_delta_log/")] + "_delta_log/")
        return _iceberg(bucket, marker[: marker.rindex("/") + 1])
    except (AttributeError, LookupError, TypeError, ValueError, RuntimeError, zlib.error) as error:
        message = f"Its {format_.title()} metadata is damaged or has no schema. Check that an engine reads the table."
        raise Unreadable("cut-off", message) from error


def _delta(bucket: Bucket, log: str) -> Table:
    """Back from the newest commit to the first that has the schema. A checkpoint has it, in one of its parts."""
    sizes = bucket.sizes(log)
    keys = sorted((key for key in sizes if _DELTA_FILE.fullmatch(key, len(log))), reverse=True)
    for key in keys[:_MAX_LOG_FILES]:
        read = _checkpoint if key.endswith(".parquet") else _commit
        for metadata in read(bucket, key, sizes[key]):
            fields = loads(metadata["schemaString"])["fields"]
            return _table(fields, metadata.get("partitionColumns") or ())
    raise ValueError("no schema")


def _commit(bucket: Bucket, key: str, size: int) -> Iterator[Any]:
    lines = _whole(bucket, key, size).splitlines()
    actions = (loads(line) for line in lines if b'"metaData"' in line)
    return (action["metaData"] for action in actions if "metaData" in action)


def _checkpoint(bucket: Bucket, key: str, size: int) -> Iterator[Any]:
    file = RangedFile(size, partial(bucket.read, key))
    with require("pyarrow.parquet", "parquet").ParquetFile(file, pre_buffer=False) as parquet:
        for batch in parquet.iter_batches(columns=["metaData"], use_threads=False):
            if batch.num_columns:
                yield from (row for row in batch["metaData"].drop_null().to_pylist() if row["schemaString"])


def _iceberg(bucket: Bucket, folder: str) -> Table:
    """Only a catalog knows the current version. The highest is taken."""
    sizes = bucket.sizes(folder)
    _, key = max((int(match[1]), key) for key in sizes if (match := _ICEBERG_FILE.fullmatch(key, len(folder))))
    content = _whole(bucket, key, sizes[key])
    if content.startswith(b"\x1f\x8b"):
        content = zlib.decompressobj(31).decompress(content, 4 * MAX_READ)
    metadata = loads(content)
    schemas = {schema["schema-id"]: schema for schema in metadata.get("schemas", ())}
    specs = {spec["spec-id"]: spec["fields"] for spec in metadata.get("partition-specs", ())}
    fields = (schemas.get(metadata.get("current-schema-id")) or metadata["schema"])["fields"]
    spec = specs.get(metadata.get("default-spec-id"), metadata.get("partition-spec", ()))
    names = {field["id"]: field["name"] for field in fields}
    sources = (names.get(part.get("source-id")) for part in spec if part["transform"] != "void")
    return _table(fields, dict.fromkeys(filter(None, sources)))


def _whole(bucket: Bucket, key: str, size: int) -> bytes:
    if size > 4 * MAX_READ:
        raise Unreadable("too-large", f"A file of its metadata is over {4 * MAX_READ >> 20} MiB, so it was not read.")
    return bucket.read(key, 0, size) if size else b""


def _table(fields: Any, partitions: Any) -> Table:
    keys = tuple(key.name for key in columns((name, None) for name in partitions))
    return Table(columns((field["name"], _type(field["type"])) for field in fields), keys)


def _type(found: Any) -> str:
    if isinstance(found, str):
        return _TYPES.get(found, found.replace(" ", ""))
    if "fields" in found:
        return "struct<{}>".format(",".join(f"{field['name']}:{_type(field['type'])}" for field in found["fields"]))
    if found["type"] == "map":
        return "map<{},{}>".format(*(_type(found.get(end) or found[f"{end}Type"]) for end in ("key", "value")))
    return f"array<{_type(found.get('element') or found['elementType'])}>" if found["type"] != "udt" else "udt"
