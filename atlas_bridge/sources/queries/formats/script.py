"""Plain SQL files. Each is one session."""

import re
from collections.abc import Generator, Iterator

from atlas_bridge.sources.queries.entries import Entry
from atlas_bridge.sources.queries.formats.base import Line, TextFormat
from atlas_bridge.sources.unwrap import is_tabular
from atlas_bridge.sources.unwrap.limits import MAX_RECORD, Unreadable, record_too_large
from atlas_bridge.sql.text import split

_WINDOW = 4 << 20  # characters; a longer file is split a window at a time
_PACKED = r"(\.(gz|bz2|zst|xz))*$"
SQL_NAME = re.compile(rf"\.(sql|ddl|dml|hql|psql|pgsql|bq){_PACKED}", re.IGNORECASE)
_TABLE_NAME = re.compile(rf"\.(csv|tsv|psv){_PACKED}", re.IGNORECASE)
_COMMENTS = re.compile(r"(?>\s+|--.*|/\*(?s:.*?)\*/)*+")
_DELIMITER = re.compile(r"^[ \t]*DELIMITER[ \t]+([^\s\w'\"]{1,8})[ \t]*(?:--.*)?$", re.IGNORECASE | re.MULTILINE)
_FIRST_WORD = re.compile(
    r"(select|with|insert|update|delete|merge|create|alter|drop|truncate|copy|unload|use|set|begin|call|declare|"
    r"grant|delimiter|start\s+transaction|(load|export)\s+data|replace\s+into|(rename|refresh)\s+(table|materialized))"
    r"[\s;(]",
    re.IGNORECASE,
)


class Script(TextFormat):
    name = "sql"
    joins_files = False

    def recognises(self, name: str, head: str) -> bool:
        if SQL_NAME.search(name):
            return True
        return bool(_FIRST_WORD.match(head, _after_comments(head))) and not (
            _TABLE_NAME.search(name) or is_tabular(head)
        )

    def read(self, name: str, lines: Iterator[Line]) -> Iterator[Entry]:
        window: list[str] = []
        first, size, due = 1, 0, _WINDOW
        try:
            for _, line in lines:
                window.append(line)
                size += len(line) + 1
                if size > due:
                    first, rest = yield from self._statements(name, first, "\n".join(window), whole=False)
                    if len(rest) > MAX_RECORD:
                        raise record_too_large(first)
                    window, size, due = [rest], len(rest), min(_WINDOW + 2 * len(rest), MAX_RECORD + _WINDOW)
        except Unreadable as error:
            if error.passing:
                yield from self._statements(name, first, "\n".join(window), whole=False)
            raise
        yield from self._statements(name, first, "\n".join(window), whole=True)

    def _statements(self, name: str, line: int, text: str, *, whole: bool) -> Generator[Entry, None, tuple[int, str]]:
        """Unless the text is whole, its last statement may go on, and is returned with its line instead."""
        statements = split(text, self.reading.options.dialect or "generic")
        position = 0
        for statement in statements if whole else statements[:-1]:
            start = text.find(statement, position)
            start, end = (start, start + len(statement)) if start >= 0 else (position, position)
            yield Entry(
                name, line + text.count("\n", position, start + _after_comments(statement)), statement, session=name
            )
            line += text.count("\n", position, end)
            position = end
        return _resumed(line, text, position)


def _resumed(line: int, text: str, position: int) -> tuple[int, str]:
    """The rest of a window, under a line that repeats MySQL's DELIMITER if one is in force."""
    delimiters = _DELIMITER.findall(text, 0, position)
    if delimiters and delimiters[-1] != ";":
        return line - 1, f"DELIMITER {delimiters[-1]}\n{text[position:]}"
    return line, text[position:]


def _after_comments(text: str) -> int:
    found = _COMMENTS.match(text)
    return found.end() if found else 0
