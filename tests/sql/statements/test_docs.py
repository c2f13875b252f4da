"""Holds docs/sql.md to the cases. To print its table anew: python -m tests.sql.statements.test_docs"""

import re
from pathlib import Path

from atlas_bridge.model.graph import EdgeKind
from tests.sql.lineage_cases import load_cases

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs" / "sql.md").read_text(encoding="utf-8")
HEADINGS = {
    "athena": "Athena",
    "bigquery": "BigQuery",
    "databricks": "Databricks",
    "hive": "Hive",
    "mysql": "MySQL",
    "oracle": "Oracle",
    "postgres": "PostgreSQL",
    "redshift": "Redshift",
    "snowflake": "Snowflake",
    "spark": "Spark",
    "teradata": "Teradata",
    "trino": "Trino",
    "tsql": "T-SQL",
}


def table():
    """A row for each `statement` of the cases in these files, with a mark where a case proves it."""
    proven = {}
    for name in ("repairs", "tables", "files", "scripts"):
        for case in load_cases(name):
            if case.statement:
                proven.setdefault(case.statement, set()).add(case.dialect)
    rows = [["Statement", *HEADINGS.values()], ["---", *[":-:"] * len(HEADINGS)]]
    rows += ([statement, *("✓" * (name in found) for name in HEADINGS)] for statement, found in proven.items())
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def test_the_table_of_statements_is_what_the_cases_prove():
    assert re.search(r"^\| Statement \| Athena .*\n(?:\|.*\n)+", PAGE, re.MULTILINE)[0] == table()


def test_every_edge_kind_is_explained():
    assert [kind for kind in EdgeKind if f"| `{kind.value}` |" not in PAGE] == []


if __name__ == "__main__":
    print(table())
