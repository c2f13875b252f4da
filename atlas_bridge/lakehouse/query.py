"""SQL over one export, on DuckDB. It sees these tables and nothing else: no file, no network and no extension."""

import math
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds

from atlas_bridge.lakehouse.lake import Export, Lake, staged_record
from atlas_bridge.lakehouse.staging import schema
from atlas_bridge.lakehouse.tables import EXPORTS, TABLES
from atlas_bridge.model import clock
from atlas_bridge.model.clock import DAY, HOUR
from atlas_bridge.model.errors import BridgeError

_TRIES = 3
_UNITS = {"s": 1000, "m": 60_000, "h": HOUR, "d": DAY}
_ONE_SELECT = 'Give one SELECT statement. The tables can only be read; "SHOW TABLES" lists them.'
_PIVOT = " A PIVOT must list its values, as in ON status IN ('ACTIVE', 'DELETED')."
_SOURCES = {name: f"_{name.replace('.', '_')}" for name in TABLES}  # what each table's view reads
_OFFLINE = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}


class Result:
    def __init__(self, export: Export, table: pa.Table) -> None:
        self.export_id = export.id
        self.exported_at = clock.iso(export.time, exact=True)
        self.columns = _distinct(table.column_names)
        self.count: int = table.num_rows
        self._table = table

    def rows(self) -> Iterator[list[Any]]:
        """As JSON can hold them."""
        for batch in self._table.to_batches(10_000):
            yield from map(list, zip(*(map(_plain, _values(column)) for column in batch.columns), strict=True))

    def to_dict(self) -> dict[str, Any]:
        rows = [dict(zip(self.columns, row, strict=True)) for row in self.rows()]
        return {"export_id": self.export_id, "exported_at": self.exported_at, "columns": self.columns, "rows": rows}


def query(lake: Lake, sql: str, as_of: str | datetime | None) -> Result:
    """An export that ends meanwhile may take files away, so then the query is run again."""
    moment = None if as_of is None else _moment(as_of)
    exports = lake.exports()
    for _ in range(_TRIES):
        export = _chosen(lake, exports, moment)
        outcome: Result | Exception
        try:
            outcome = Result(export, _run(lake, exports, export, sql))
        except (BridgeError, OSError, pa.ArrowException) as error:
            outcome = error
        before, exports = exports, lake.exports()
        if isinstance(outcome, Result) and export.id in [one.id for one in exports]:
            return outcome
        if isinstance(outcome, Exception) and not isinstance(outcome, _Unread | OSError) and exports == before:
            break
    raise outcome if isinstance(outcome, Exception) else BridgeError("Exports keep overtaking the query. Try again.")


class _Unread(BridgeError):
    """A table's files could not be read."""


def _chosen(lake: Lake, exports: list[Export], moment: int | None) -> Export:
    if not exports:
        raise BridgeError(f"There is no export in {lake.description}. `atlas-bridge lakehouse export` writes one.")
    if earlier := [export for export in exports if moment is None or export.time <= moment]:
        return earlier[-1]
    oldest = clock.iso(exports[0].time, exact=True)
    raise BridgeError(
        f"The oldest export that is kept is of {oldest}. Give a later time, or ask `entity_history`. "
        "`lakehouse.keep` says how long Iceberg exports stay; plain Parquet keeps only the newest."
    )


def _run(lake: Lake, exports: list[Export], export: Export, sql: str) -> pa.Table:
    with tempfile.TemporaryDirectory() as spill, duckdb.connect(config={**_OFFLINE, "temp_directory": spill}) as db:
        try:
            statements = db.extract_statements(sql)
            if [one.type for one in statements] not in ([duckdb.StatementType.SELECT], [duckdb.StatementType.EXPLAIN]):
                raise BridgeError(_ONE_SELECT + (_PIVOT if re.search(r"\bpivot\b", sql, re.IGNORECASE) else ""))
            for name, source in _SOURCES.items():
                needed = _may_read(sql, name)
                db.register(source, _dataset(lake, exports, export, name) if needed else schema(name).empty_table())
                db.execute(f"CREATE SCHEMA IF NOT EXISTS {name.partition('.')[0]}; CREATE VIEW {name} AS FROM {source}")
            path = ",".join(dict.fromkeys(name.partition(".")[0] for name in TABLES))
            db.execute(f"SET search_path = '{path}'; SET TimeZone = 'UTC'; SET enable_progress_bar = false")
            db.execute("SET enable_external_access = false; SET lock_configuration = true")
            if re.fullmatch(r"\s*show\s+(all\s+)?tables\s*;?\s*", sql, re.IGNORECASE):  # without what the views read
                return pa.table({"name": sorted(TABLES)})
            return db.sql(sql).to_arrow_table()
        except duckdb.Error as error:
            text = str(error).strip()
            for name, source in _SOURCES.items():
                text = text.replace(f'"{source}"', f'"{name}"')
            raise (_Unread if "arrow_scan" in text else BridgeError)(f"The query failed. {text}") from None
        except RuntimeError as error:
            if isinstance(error.__cause__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise


def _may_read(sql: str, table: str) -> bool:
    """Opening a table takes several requests, so those that the SQL cannot mean stay shut.

    `query` and `query_table` can compute a name, and U& can spell one in escapes.
    """
    return bool(re.search(rf"{table.partition('.')[2]}|query|u&", sql, re.IGNORECASE))


def _dataset(lake: Lake, exports: list[Export], export: Export, name: str) -> ds.Dataset:
    if name == EXPORTS:
        with closing(staged_record(one for one in exports if one.id <= export.id)) as record:
            return ds.dataset(pa.Table.from_batches(record.batches(), schema(name)))
    if name not in export.tables:  # an earlier release wrote it
        return ds.dataset(schema(name).empty_table())
    if found := lake.read(export, name):
        return found
    when = clock.iso(export.time, exact=True)
    raise _Unread(f"Something else has removed {name} as of {when}. `atlas-bridge lakehouse export` writes it anew.")


def _moment(given: str | datetime) -> int:
    if isinstance(given, str):
        if match := re.fullmatch(r"(\d{1,6}) ?([smhd])", given.strip()):
            return clock.now() - int(match[1]) * _UNITS[match[2]]
        try:
            given = datetime.fromisoformat(given.strip())
        except ValueError:
            raise BridgeError("Write the time like 2026-03-01, 2026-03-01T14:30Z, or 2h for two hours ago.") from None
    return clock.milliseconds(given if given.tzinfo else given.replace(tzinfo=UTC))


def _distinct(names: list[str]) -> list[str]:
    """A join can give two columns one name, and a row as a dict would lose one."""
    found: list[str] = []
    for name in names:
        spelling, number = name, 1
        while spelling in found or (spelling != name and spelling in names):
            number += 1
            spelling = f"{name}_{number}"
        found.append(spelling)
    return found


def _values(column: pa.Array) -> list[Any]:
    try:
        return list(column.to_pylist())
    except (OverflowError, ValueError):  # such as a date of 'infinity'
        return list(column.cast(pa.string()).to_pylist())


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, date | time):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, pa.MonthDayNano):
        return f"P{value.months}M{value.days}DT{Decimal(value.nanoseconds).scaleb(-9).normalize():f}S"
    if isinstance(value, dict):
        return {name: _plain(one) for name, one in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.hex() if isinstance(value, bytes) else str(value)
