"""The lakehouse's pages are kept true. `UPDATE_DOCS=1 pytest tests/lakehouse/test_manual.py` rewrites the columns."""

import os
import re
from pathlib import Path

import sqlglot

from atlas_bridge.lakehouse.tables import CHANGE, HISTORIES, TABLES
from tests.lakehouse import demo

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLES = dict(re.findall(r"### ([^\n]+)\n.*?```sql\n(.*?)```", (DOCS / "lakehouse.md").read_text(), re.DOTALL))
HEAD = """# The lakehouse's tables

The columns that [`lakehouse export`](lakehouse.md) writes. A `list` holds strings, or guids where it names assets.
A `timestamp` is in UTC. Any column may be null.
"""


def section(title, meaning, fields):
    lines = "".join(f"| `{field.name}` | {field.type} | {field.meaning} |\n" for field in fields)
    return f"\n## {title}\n\n{meaning}\n\n| Column | Type | Meaning |\n|---|---|---|\n{lines}"


def test_the_page_of_columns_is_current():
    own = (section(f"`{name}`", *layout[:2]) for name, layout in TABLES.items() if name not in HISTORIES.values())
    meaning = (
        "The rows that each export changed. Each table has the columns of its namesake in `entity_metadata`, and these."
    )
    current = HEAD + "".join(own) + section(", ".join(f"`{name}`" for name in HISTORIES.values()), meaning, CHANGE)
    page = DOCS / "lakehouse-tables.md"
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(current)
    assert page.read_text() == current


def test_the_demos_tables_agree_with_its_reports_and_answer_the_examples(tmp_path):
    bridge, reported = demo.make(tmp_path / "demo")
    bridge.lakehouse_export()

    def ask(sql):
        return [tuple(row.values()) for row in bridge.lakehouse_query(sql)["rows"]]

    asked = {name: set(ask(sqlglot.transpile(sql, "spark", "duckdb")[0])) for name, sql in demo.QUESTIONS.items()}
    assert asked == {name: set(rows) for name, rows in reported.items()}
    assert all(asked.values())

    unowned, downstream, made, read, terms, broken, changed, health = map(ask, EXAMPLES.values())
    names = [name for name, _ in unowned]
    assert "shop.sandbox.winter_promo@demo-warehouse" in names
    assert demo.ORDERS not in names
    assert {name for (name,) in downstream} == {
        row["dataset"] for row in bridge.report("impact", demo.ORDERS)["tables"]["affected"]
    }
    assert {("shop.raw.customers@demo-warehouse#email",), ("s3://demo-mailer/recipients/#address",)} < set(made)
    assert read[0][:2] == max(reported["reads"], key=lambda row: row[1])
    assert len(terms) == ask("select sum(len(term_guids)) from gold.assets")[0][0] > 0
    assert [row[:2] for row in broken] == [("no-pii-for-the-mailer", "s3://demo-mailer/recipients/#address")]
    assert ("CREATED", "DataQualityRule", len(reported["rules"])) in changed
    assert health == sorted((name, runs, 100) for name, runs, _ in reported["jobs"])

    for name, layout in TABLES.items():
        assert bridge.lakehouse_query(f"from {name} limit 0")["columns"] == [field.name for field in layout.fields]
    assert ask(" union all ".join(_dangling())) == []
    assert ask("select guid from gold.assets group by 1 having count(*) > 1") == []


def _dangling():
    """Queries for the guids that lead to no asset."""
    lists = "inputs|outputs|terms|categories|subdomains|assigned_entities|.*_guids.*|(table|view|schema|database)_.*s"
    for name, layout in TABLES.items():
        for field in layout.fields if name.startswith(("gold", "entity_metadata")) else ():
            if field.type == "list" and re.fullmatch(lists, field.name) and not field.name.endswith(("users", "keys")):
                value = f"unnest({field.name})"
            elif re.fullmatch("((parent|anchor|asset|rule|process|input|output)_)?guid|parent_domain", field.name):
                value = field.name
            else:
                continue
            found = f"(select {value} g from {name})"
            yield f"select '{name}.{field.name}' from {found} where g not in (select guid from gold.assets)"
