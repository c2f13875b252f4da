"""From the bytes of a log file to its entries: unwrap it, find its format, and let the format read it."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import chain, islice
from typing import Any, BinaryIO

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.problems import Problem
from atlas_bridge.sources.extras import MissingExtra
from atlas_bridge.sources.queries.entries import FIELDS, Entry, Reading
from atlas_bridge.sources.queries.formats import CONTAINERS, FORMATS, candidates, format_name
from atlas_bridge.sources.queries.formats.base import Format, Row, RowFormat, TextFormat
from atlas_bridge.sources.queries.formats.mapped import MILLISECONDS, Mapped, list_keys
from atlas_bridge.sources.queries.formats.script import SQL_NAME, Script
from atlas_bridge.sources.times import zone
from atlas_bridge.sources.unwrap import Deliveries, Document, Unreadable, documents, is_tabular, passed_over

__all__ = ["LogReader", "passed_over"]

_SEARCHED_ROWS = 10_000  # for one that has SQL, before the file is given up
_NO_HEADER = (
    "These rows have no header line, so nothing says which column is which. Export them with one (Snowflake: "
    "HEADER = TRUE; Redshift: HEADER), or put a line such as QUERY_ID,QUERY_TEXT,DATABASE_NAME above them."
)
_UNKNOWN = (
    "This is not a query log in a format that we know. A CSV file needs a header line (unload it with HEADER); "
    "for anything else, name the format with --format."
)


class LogReader:
    """Serves one run. Call `finish` after the last file."""

    def __init__(self, reading: Reading) -> None:
        _check(reading)
        self._reading = reading
        name = format_name(reading.options.format or "auto")
        formats = candidates(reading, name if name in FORMATS else None)
        self._forced = formats.get(name)
        self._formats = list(formats.values())
        self._text_formats = [each for each in self._formats if isinstance(each, TextFormat)]
        self._row_formats = [each for each in self._formats if isinstance(each, RowFormat)]
        if "sql" in reading.options.keys and not self._forced:
            self._row_formats = [each for each in self._row_formats if isinstance(each, Mapped)]
        self._archives: dict[str, str] = {}  # member -> the object that holds it
        self._deliveries = Deliveries(reading.state, reading.left_out)
        self._joins_files = False

    @property
    def joins_files(self) -> bool:
        """Whether what was read so far needs one reader for all files, in their order."""
        return self._joins_files or self._deliveries.met

    def read(self, name: str, stream: BinaryIO) -> Iterator[Entry]:
        """Faults in the content become problems. An OSError of the stream is raised."""
        try:
            for document in documents(name, stream, self._reading.problems, self._deliveries):
                if document.name == name:
                    yield from self._entries(document)
                else:
                    self._archives[document.name] = name
                    yield from map(self._in_object, self._entries(document))
        except Unreadable as error:
            self._reading.problems.add(Problem(error.code, str(error), name, error=error.code != "unknown-format"))
            if error.passing:
                self._reading.unfinished.add(name)
        except MissingExtra as error:
            self._reading.problems.add(Problem("missing-extra", str(error), name, error=True))
            self._reading.unfinished.add(name)

    def finish(self) -> Iterator[Entry]:
        for each in self._formats:
            yield from map(self._in_object, each.finish())
        self._deliveries.save()
        unfinished = self._reading.unfinished
        unfinished.update([self._archives[name] for name in unfinished if name in self._archives])

    def _in_object(self, entry: Entry) -> Entry:
        """Results are kept and withdrawn by object, so a member's entries belong to its archive."""
        return entry._replace(object=self._archives[entry.object]) if entry.object in self._archives else entry

    def _entries(self, document: Document) -> Iterator[Entry]:
        name = document.name
        # SQL may quote another log's lines, so a header or a script's name counts for more than they do.
        if not document.structured and not document.starts_with_header(self._is_header):
            scripts = [each for each in self._text_formats if isinstance(each, Script) and SQL_NAME.search(name)]
            for each in scripts or self._text_formats:
                if each.recognises(name, document.head):
                    self._note(each)
                    return each.read(name, document.lines())
            if isinstance(self._forced, TextFormat):
                return self._insist(self._forced, name, self._forced.read(name, document.lines()))
        rows = document.rows(self._is_header, self._unescaped) if self._row_formats else None
        if rows is not None:
            return self._from_rows(name, rows)
        document.require_whole()
        if is_tabular(document.head):
            self._reading.problems.add(Problem("no-header", _NO_HEADER, name))
        elif self._forced:
            self._wrong_format(self._forced, name)
        else:
            self._reading.problems.add(Problem("unknown-format", _UNKNOWN, name))
        return iter(())

    def _is_header(self, names: list[str]) -> bool:
        return self._format_of(dict.fromkeys(names)) is not None

    def _unescaped(self, names: list[str]) -> str | None:
        found = self._format_of(dict.fromkeys(names))
        return found.unescaped(names) if found else None

    def _format_of(self, row: Mapping[str, Any]) -> RowFormat | None:
        return next((each for each in self._row_formats if each.recognises(row)), None)

    def _from_rows(self, name: str, rows: Iterator[Row]) -> Iterator[Entry]:
        passed: list[int] = []
        sample: Mapping[str, Any] = {}
        for line, row in islice(rows, _SEARCHED_ROWS):
            if found := self._format_of(row):
                for earlier in passed:
                    message = "This record has no SQL where the later ones have it, so it was skipped."
                    self._reading.problems.add(Problem("no-sql", message, f"{name}:{earlier}"))
                self._note(found)
                return found.read(name, chain([(line, row)], rows))
            passed.append(line)
            sample = max(sample, row, key=len)
        if passed:
            self._reading.problems.add(Problem("unknown-key", self._no_key(sample), name))
        return iter(())

    def _no_key(self, sample: Mapping[str, Any]) -> str:
        has = f"The file has: {list_keys(sample)}."
        if self._forced and not isinstance(self._forced, Mapped):
            return f"No record is in the format {self._forced.name}. {has} Leave --format out to have it found."
        default = (self._forced if isinstance(self._forced, Mapped) else Mapped).keys["sql"].upper()
        wanted = self._reading.options.keys.get("sql", default)
        if "_col_0" in sample or "col1" in sample:
            return f"No record has the key {wanted}. {has} Unload it with HEADER = TRUE to keep the columns' names."
        return f"No record has the key {wanted}. {has} Name the one that holds the SQL, as in --key sql=NAME."

    def _insist(self, forced: Format, name: str, entries: Iterator[Entry]) -> Iterator[Entry]:
        """Read a file that does not look like the format that the user named. It must not give nothing in silence."""
        self._note(forced)
        empty, problems = True, len(self._reading.problems)
        for entry in entries:
            empty = False
            yield entry
        if empty and len(self._reading.problems) == problems:
            self._wrong_format(forced, name)

    def _wrong_format(self, forced: Format, name: str) -> None:
        need = " (CSV needs a header line)" if isinstance(forced, RowFormat) else ""
        message = f"This does not look like the format {forced.name}{need}. Leave --format out to have it found."
        self._reading.problems.add(Problem("unknown-format", message, name))

    def _note(self, found: Format) -> None:
        self._joins_files |= found.joins_files
        if found.dialect:
            self._reading.dialects.add(found.dialect)


def _check(reading: Reading) -> None:
    options = reading.options
    zone(options.timezone)
    choices: list[tuple[str, str, list[str]]] = [("duration unit", options.duration_unit, list(MILLISECONDS))]
    choices += [("field", field, list(FIELDS)) for field in options.keys]
    if options.format:
        choices.append(("log format", format_name(options.format), sorted([*FORMATS, *CONTAINERS])))
    for what, given, known in choices:
        if given not in known:
            hint = "".join(f" Did you mean {close!r}?" for close in get_close_matches(given, known, n=1))
            raise BridgeError(f"Unknown {what} {given!r}.{hint} The choices are: {', '.join(known)}.")
