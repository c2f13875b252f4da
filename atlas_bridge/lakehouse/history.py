"""The rows that changed since the last export. Only keys and hashes are held in memory."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds

from atlas_bridge.lakehouse.lake import Export, scan
from atlas_bridge.lakehouse.staging import Staged, schema
from atlas_bridge.lakehouse.tables import HISTORIES, TABLES
from atlas_bridge.model.clock import DAY


def changes(new: Staged, old: ds.Dataset | None, export: Export) -> Staged:
    staged, key = Staged(HISTORIES[new.table]), TABLES[new.table].key
    if old is None:
        for batch in new.batches():
            staged.extend(_marked(batch, pa.repeat("CREATED", batch.num_rows), export, staged.table))
    else:
        keys, hashes = _marks(new.batches(), key)
        old_keys, old_hashes = _marks(scan(old, [*key, "row_hash"]), key)
        changed = pc.invert(pc.is_in(hashes, old_hashes))
        del hashes, old_hashes
        known, gone = pc.is_in(keys, old_keys), pc.invert(pc.is_in(old_keys, keys))
        for batch, at in _placed(new.batches()):
            kinds = pc.if_else(known[at], "UPDATED", "CREATED")
            staged.extend(_marked(batch, kinds, export, staged.table).filter(changed[at]))
        for batch, at in _placed(scan(old) if gone.true_count else ()):
            staged.extend(_marked(batch, pa.repeat("DELETED", batch.num_rows), export, staged.table).filter(gone[at]))
    staged.finish()
    return staged


def replayed(history: ds.Dataset, table: str) -> ds.Dataset:
    """A table as its history last had it, for when somebody else has taken away the table's own rows."""
    key = list(TABLES[table].key)
    last = history.to_table(columns=[*key, "export_id"]).group_by(key).aggregate([("export_id", "max")])
    wanted = _keys(last.rename_columns({"export_id_max": "export_id"}), (*key, "export_id"))
    batches = [
        batch.filter(pc.is_in(_keys(batch, (*key, "export_id")), wanted))
        .filter(pc.field("change_type") != "DELETED")
        .select(schema(table).names)
        for batch in scan(history)
    ]
    return ds.dataset(pa.Table.from_batches(batches, schema(table)))


def _keys(rows: pa.RecordBatch | pa.Table, key: tuple[str, ...]) -> pa.Array:
    return pc.binary_join_element_wise(*(rows[name].cast(pa.string()) for name in key), " ")


def _marks(batches: Iterable[pa.RecordBatch], key: tuple[str, ...]) -> tuple[pa.Array, pa.Array]:
    keys, hashes = [pa.array([], pa.string())], [pa.array([], pa.string())]
    for batch in batches:
        keys.append(_keys(batch, key))
        hashes.append(pa.concat_arrays([batch["row_hash"]]))  # a copy, which lets go of the batch
    return pa.concat_arrays(keys), pa.concat_arrays(hashes)


def _placed(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[pa.RecordBatch, slice]]:
    start = 0
    for batch in batches:
        yield batch, slice(start, start + batch.num_rows)
        start += batch.num_rows


def _marked(batch: pa.RecordBatch, kinds: pa.Array, export: Export, history: str) -> pa.RecordBatch:
    fields = schema(history)
    same = {
        "export_id": export.id,
        "snapshot_timestamp": export.time * 1000,
        "snapshot_date": export.time // DAY,
    }
    columns = {name: pa.repeat(pa.scalar(value, fields.field(name).type), len(kinds)) for name, value in same.items()}
    columns["change_type"] = kinds
    return pa.record_batch([columns[name] if name in columns else batch[name] for name in fields.names], schema=fields)
