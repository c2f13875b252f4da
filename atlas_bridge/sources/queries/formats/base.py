"""The two kinds of log format. One instance of a format serves a whole run, so it can join records across files."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from atlas_bridge.sources.queries.entries import Entry, Reading

Line = tuple[int, str]  # its number, and its text without the line break
Row = tuple[int, Mapping[str, Any]]  # the line that it starts on, and its values under lower-case keys


class Format(ABC):
    name: ClassVar[str]  # as --format takes it
    dialect: ClassVar[str | None] = None
    joins_files: ClassVar[bool] = True  # whether what one file gives can depend on the others
    named = False  # by the user, so it needs less proof that a file is in it

    def __init__(self, reading: Reading) -> None:
        self.reading = reading

    def finish(self) -> Iterator[Entry]:
        """What was held back in case a later file had more to say."""
        return iter(())


class TextFormat(Format):
    """A log with a layout of its own."""

    @abstractmethod
    def recognises(self, name: str, head: str) -> bool:
        """Whether a file that starts with this text is in this format."""

    @abstractmethod
    def read(self, name: str, lines: Iterator[Line]) -> Iterator[Entry]: ...


class RowFormat(Format):
    """Records with named fields, whether they came as JSON, as separated values under a header, or as Parquet."""

    def unescaped(self, names: list[str]) -> str | None:
        """The column under this header that may hold the separator with no quotes or escapes, if there is one."""
        return None

    @abstractmethod
    def recognises(self, row: Mapping[str, Any]) -> bool:
        """Whether a file with this record is in this format."""

    @abstractmethod
    def read(self, name: str, rows: Iterator[Row]) -> Iterator[Entry]: ...
