"""Writing an answer as plain data, CSV or Markdown. Names come from logs, so in each of them text stays text."""

import csv
import io
import re
from dataclasses import replace
from typing import Any

from atlas_bridge.analysis.answer import Answer, Cell, Table

# A spreadsheet may split a line at semicolons or tabs too, whatever the quotes, so a formula can start after those.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"]*[-=+@\uff1d\uff0b\uff0d\uff20])|^(?=[\t\r])""")
_MARKUP = re.compile(
    r"""[\\`*\[\]<>|&~$] | (?<![^\W_])_ | _(?![^\W_]) | ^[-+\#]
    | (?:(?<=http)|(?<=https)|(?<=\bftp)):(?=//) | (?<=www)\.  # GitHub makes links of bare addresses""",
    re.VERBOSE | re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](\s|$))")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def limited(answer: Answer, limit: int | None) -> Answer:
    """With at most so many rows in each table, and a note on each that had more."""
    cut = [
        f"Only {limit:,} of the {len(table.rows):,} rows of {table.name} are shown."
        for table in answer.tables
        if limit is not None and len(table.rows) > limit
    ]
    tables = tuple(replace(table, rows=table.rows[:limit]) for table in answer.tables)
    return Answer(answer.summary, tables, (*answer.notes, *cut))


def to_dict(answer: Answer) -> dict[str, Any]:
    tables = {table.name: [dict(zip(table.columns, row, strict=True)) for row in table.rows] for table in answer.tables}
    return {"summary": answer.summary, "tables": tables, "notes": list(answer.notes)}


def to_csv(table: Table) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(table.columns)
    writer.writerows([spreadsheet_safe(cell) for cell in row] for row in table.rows)
    return out.getvalue()


def spreadsheet_safe(cell: Cell) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    if isinstance(cell, str | list):
        return _FORMULA.sub(r"\1'", _visible(text(cell)))
    return str(cell).lower() if isinstance(cell, bool) else text(cell)


def to_markdown(answer: Answer) -> str:
    blocks = [_escaped(answer.summary)]
    for table in map(for_people, answer.tables):
        rule = ["---:" if is_numeric(table, index) else "---" for index in range(len(table.columns))]
        rows = [map(heading, table.columns), rule, *([_escaped(text(cell)) for cell in row] for row in table.rows)]
        drawn = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        blocks += [f"### {_escaped(table.title)}", drawn if table.rows else _escaped(table.empty)]
    if answer.notes:
        blocks.append("\n".join(f"- {_escaped(note)}" for note in answer.notes))
    return "\n\n".join(blocks) + "\n"


def for_people(table: Table) -> Table:
    """A record is turned on its side, and loses what is not known."""
    if not table.record:
        return table
    rows = [(heading(column), text(cell)) for column, cell in zip(table.columns, table.rows[0], strict=True)]
    return Table(table.name, table.title, ("property", "value"), [row for row in rows if row[1]])


def text(cell: Cell) -> str:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else ", ".join(cell) if isinstance(cell, list) else str(cell)


def heading(column: str) -> str:
    return column.replace("_", " ").capitalize()


def is_numeric(table: Table, index: int) -> bool:
    return {type(row[index]) for row in table.rows if row[index] is not None} in ({int}, {float}, {int, float})


def _escaped(plain: str) -> str:
    return _LIST_NUMBER.sub(r"\g<0>\\", _MARKUP.sub(r"\\\g<0>", _visible(" ".join(plain.split()))))


def _visible(plain: str) -> str:
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), plain)
