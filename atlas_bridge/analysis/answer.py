"""What every report returns: tables of plain values, which one piece of code writes in every format."""

from collections.abc import Sequence
from dataclasses import dataclass

Cell = str | int | float | bool | list[str] | None  # a time is ISO 8601 text, in UTC


@dataclass(frozen=True)
class Table:
    name: str  # its key in JSON, in snake_case
    title: str
    columns: tuple[str, ...]  # keys in JSON and headers in CSV, in snake_case
    rows: Sequence[Sequence[Cell]]
    empty: str = "None."  # said in place of a table without rows
    record: bool = False  # it has one row, which people read better from top to bottom


@dataclass(frozen=True)
class Answer:
    summary: str  # the finding, in a sentence or two
    tables: tuple[Table, ...]  # the main one first
    notes: tuple[str, ...] = ()  # what the answer rests on, and what it cannot know
