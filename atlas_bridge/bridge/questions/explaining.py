"""`explain` for SQL and tables that lie in files."""

import os
import sys
from dataclasses import replace
from pathlib import Path

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.problems import Problems
from atlas_bridge.sources.schemas.declared import declare
from atlas_bridge.sources.schemas.file import read_tables
from atlas_bridge.sources.unwrap.text import decoded
from atlas_bridge.sql.catalog import Catalog
from atlas_bridge.sql.dialects import check_dialect
from atlas_bridge.sql.explain import Explanation, explain_with


def explain_with_files(
    sql: str | None, dialect: str, database: str | None, schema: str | None, tables: Path | None
) -> Explanation:
    """`sql` is SQL, a file's name, or None or "-" for standard input."""
    dialect = check_dialect(dialect)
    catalog, problems = Catalog(), Problems()
    declare(catalog, read_tables(tables, dialect) if tables else ())
    if sql is None or sql == "-":
        sql = "".join(decoded("standard input", iter([sys.stdin.buffer.read()]), problems))
    elif os.path.isfile(sql) or (sql.lower().endswith(".sql") and len(sql.split()) == 1):
        sql = "".join(decoded(sql, iter([Path(sql).read_bytes()]), problems))
    if not sql.strip():
        raise BridgeError("There is no SQL to explain. Give it as an argument, or on standard input.")
    result = explain_with(catalog, sql, dialect, database, schema)
    return replace(result, problems=(*(group.samples[0] for group in problems), *result.problems))
