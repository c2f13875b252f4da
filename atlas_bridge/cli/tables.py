"""Showing a report's answer on a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Sequence

from rich.cells import cell_len

from atlas_bridge.analysis.answer import Answer, Table
from atlas_bridge.analysis.formats import for_people, heading, is_numeric, text
from atlas_bridge.cli import terminal

_GAP = "  "
_NARROWEST = 24  # a column of prose is never wrapped tighter


def show_answer(answer: Answer, limit: int | None = None) -> None:
    """At most `limit` rows of each table."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    terminal.say(_filled(answer.summary, width), "cyan")
    for table in answer.tables if any(table.rows for table in answer.tables) else ():
        terminal.say(f"\n{table.title}" + ("" if table.rows else f": {table.empty}"), "green")
        if table.rows:
            show_table(for_people(table), None if table.record else limit, width)
    if answer.notes:
        terminal.say()
    for note in answer.notes:
        terminal.say(_filled(f"Note: {note}", width))


def show_table(table: Table, limit: int | None = None, width: int | None = None) -> None:
    """Columns with nothing in them are left out. Names are never cut, so that they can be copied."""
    rows = table.rows[:limit]
    shown = [index for index in range(len(table.columns)) if any(text(row[index]) for row in rows)]
    lines = [[heading(table.columns[index]) for index in shown]]
    lines += [[terminal.visible(" ".join(text(row[index]).split())) for index in shown] for row in rows]
    widths = _widths(list(zip(*lines, strict=True)), width)
    right = [is_numeric(table, index) for index in shown]
    for cells in lines:
        parts = [_wrapped(cell, room) for cell, room in zip(cells, widths, strict=True)]
        for line in range(max(map(len, parts), default=0)):
            pieces = ["".join(part[line : line + 1]) for part in parts]
            terminal.say((_GAP + _GAP.join(map(_padded, pieces, widths, right))).rstrip())
    if len(table.rows) > len(rows):
        terminal.say(f"{_GAP}... and {len(table.rows) - len(rows):,} more. --limit 0 shows all.")


def _widths(columns: list[Sequence[str]], width: int | None) -> list[int]:
    """The widest columns give way first, down to their longest word."""
    widths = [max(map(cell_len, column)) for column in columns]
    if width is None:
        return widths
    widths = [min(room, width) for room in widths]
    least = [max(_NARROWEST, *map(cell_len, " ".join(column).split())) for column in columns]
    for _ in range(sum(widths) + len(_GAP) * len(widths) - width):
        if loose := [index for index, room in enumerate(widths) if room > least[index]]:
            widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _wrapped(cell: str, room: int) -> list[str]:
    if cell_len(cell) <= room:
        return [cell]
    return textwrap.wrap(cell, room, break_long_words=False, break_on_hyphens=False)


def _padded(piece: str, room: int, right: bool) -> str:
    spaces = " " * (room - cell_len(piece))
    return spaces + piece if right else piece + spaces


def _filled(prose: str, width: int | None) -> str:
    return "\n".join(_wrapped(prose, width)) if width else prose
