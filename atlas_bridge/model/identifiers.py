"""How each SQL dialect treats letter case, and the one spelling that we give an identifier."""

import re
from enum import Enum
from functools import lru_cache


class _Case(Enum):
    IGNORED = 1  # quoted or not
    UPPER = 2  # unquoted names are folded to upper case, quoted ones are exact
    LOWER = 3
    TABLES = 4  # tables and what holds them are exact, quoted or not; columns are not
    EXACT = 5


_CASES = {
    **dict.fromkeys(("snowflake", "oracle", "exasol"), _Case.UPPER),
    **dict.fromkeys(("postgres", "materialize", "risingwave"), _Case.LOWER),
    **dict.fromkeys(("mysql", "bigquery", "doris", "starrocks", "singlestore"), _Case.TABLES),
    "clickhouse": _Case.EXACT,
}
_SEPARATORS = re.compile(r'[.@"]')
_WRITTEN_PART = re.compile(r'\s*(?:"((?:[^"]|"")*)"|`((?:[^`]|``)*)`|\[([^\]]*)\]|([^.]*?))\s*(\.|\Z)', re.DOTALL)
_SPELLED_PART = re.compile(r'"(?:[^"]|"")*"|[^.]+')


@lru_cache(maxsize=65536)
def spell(text: str, quoted: bool, dialect: str, *, column: bool = False) -> str:
    """Our spelling of one identifier: two are the same to the database exactly when their spellings are equal.

    Lower case wherever case does not matter. In double quotes where the database tells it apart from its unquoted
    form, and where a table's part holds a character that separates the parts of a graph name.
    """
    case = _CASES.get(dialect, _Case.IGNORED)
    if quoted and ((case is _Case.UPPER and text != text.upper()) or (case is _Case.LOWER and text != text.lower())):
        return _quote(text)
    if case is not _Case.EXACT and (column or case is not _Case.TABLES):
        text = text.lower()
    return _quote(text) if ('"' in text if column else _SEPARATORS.search(text)) else text


@lru_cache(maxsize=65536)
def spell_reported(text: str, dialect: str, *, column: bool = False) -> str:
    """Spell one name that a log or a person gave outside SQL, where quotes are usually left out.

    Only a name in mixed case is taken to be exact: exports and people write `shop` for SHOP all the time.
    """
    if len(text) > 2 and text[0] == text[-1] and text[0] in '"`':
        return spell(text[1:-1].replace(text[0] * 2, text[0]), True, dialect, column=column)
    return spell(text, text not in (text.upper(), text.lower()), dialect, column=column)


@lru_cache(maxsize=4096)
def spell_dotted(text: str, dialect: str) -> tuple[str, ...]:
    """Spell each part of a table's name as it is written in SQL. An empty part, as in `db..t`, stays empty."""
    parts: list[str] = []
    position = 0
    while match := _WRITTEN_PART.match(text, position):
        double, back, bracket, plain, dot = match.groups()
        if double is not None:
            parts.append(spell(double.replace('""', '"'), True, dialect))
        elif back is not None:
            names = back.split(".") if dialect in ("bigquery", "hive") else [back.replace("``", "`")]
            parts += (spell(name, True, dialect) for name in names)
        else:
            parts.append(spell(plain if bracket is None else bracket, bracket is not None, dialect))
        if not dot:
            break
        position = match.end()
    return tuple(parts)


@lru_cache(maxsize=16384)
def split_spelled(name: str) -> tuple[str, ...]:
    """The parts of a name that was made by joining spelled parts with dots."""
    return tuple(_SPELLED_PART.findall(name))


def same_in_capitals(name: str, dialect: str) -> bool:
    """Whether a table's spelled name, written in capitals, can only mean that table."""
    return all(spell(part.upper(), True, dialect) == part for part in split_spelled(name))


def unquote(spelled: str) -> str:
    """A spelled identifier as people read it."""
    return spelled[1:-1].replace('""', '"') if spelled.startswith('"') else spelled


def _quote(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
