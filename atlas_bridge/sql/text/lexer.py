"""Tokens of any text, whether or not it is valid SQL."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache, lru_cache
from typing import NamedTuple

from atlas_bridge.sql.text.syntax import NUMBER, TSQL, syntax

_OPENER = re.compile(r"""([A-Za-z&]*)(\$\w*\$|'''|\"\"\"|.)""", re.DOTALL)
_MAX_REMEMBERED = 50_000  # characters
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class TokenKind(Enum):
    WORD = 1  # also `$1`, `s3://bare/url`, Snowflake's `@stage/path`, and T-SQL's `@name` and `#name`
    QUOTED = 2  # a quoted name
    STRING = 3
    NUMBER = 4
    COMMENT = 5
    SYMBOL = 6  # one character, or one of :: := => <= >= <> != || -> ->>


class Token(NamedTuple):
    kind: TokenKind
    text: str
    start: int
    end: int
    unterminated: bool  # its closing quote or mark is missing, so it runs to the end of the text
    dialect: str
    key: str  # the text to compare with keywords and symbols: a word is in upper case

    @property
    def quotes(self) -> tuple[str, str]:
        """What opens a string or a quoted name, with any prefix, and what should close it."""
        match = _OPENER.match(self.text)
        assert match
        prefix, quote = match.groups()
        if len(quote) == 3 and quote[0] != "$" and self.dialect != "bigquery":
            quote = quote[0]
        if prefix.endswith(("q", "Q")):
            mark = self.text[len(prefix) + 1 : len(prefix) + 2]
            return prefix + quote + mark, mark.translate(str.maketrans("[{(<", "]})>")) + quote
        return prefix + quote, "]" if quote == "[" else quote

    @property
    def value(self) -> str:
        """What a string or a quoted name holds, unescaped. Any other token's text."""
        if self.kind not in (TokenKind.STRING, TokenKind.QUOTED):
            return self.text
        opener, closer = self.quotes
        body = self.text[len(opener) : None if self.unterminated else -len(closer)]
        prefix = opener.lower()
        if closer[0] == "$" or prefix.startswith(("r", "br", "q", "nq")):
            return body
        if self.kind is TokenKind.STRING and (prefix[0] == "e" or syntax(self.dialect).backslashes):
            return re.sub(rf"\\([\s\S])|{closer * 2}", lambda m: _ESCAPES.get(m[1], m[1] or closer), body)
        return body.replace(closer * 2, closer)


_KINDS = {kind.name: (kind, False) for kind in TokenKind} | {f"OPEN_{kind.name}": (kind, True) for kind in TokenKind}
_KINDS |= {"PLAIN_WORD": _KINDS["WORD"], "PLAIN_SYMBOL": _KINDS["SYMBOL"]}


@cache
def _pattern(dialect: str) -> re.Pattern[str]:
    rules = syntax(dialect)
    money = r"\$?" if dialect in TSQL else ""
    return re.compile(
        r"\s*+(?:(?P<PLAIN_WORD>[A-Za-z_][A-Za-z0-9_]*+(?=[ ,.()\n]))|(?P<PLAIN_SYMBOL>[,()])"  # they only save time
        rf"|(?P<STRING>{rules.string})|(?P<OPEN_STRING>(?:{rules.open_string})[\s\S]*)"
        rf"|(?P<NUMBER>{money}{NUMBER})|(?P<WORD>{rules.word})"
        rf"|(?P<QUOTED>{rules.quoted})|(?P<OPEN_QUOTED>(?:{rules.open_quoted})[\s\S]*)"
        rf"|(?P<COMMENT>{rules.comment})|(?P<OPEN_COMMENT>/\*[\s\S]*)"
        r"|(?P<SYMBOL>::|:=|=>|<=|>=|<>|!=|\|\||->>?|\S)|\Z)"
    )


def scan(sql: str, dialect: str, start: int = 0) -> Iterator[Token]:
    """The tokens from a position on, one at a time."""
    new = tuple.__new__  # twice as quick as the constructor
    word = TokenKind.WORD
    for match in _pattern(dialect).finditer(sql, start):
        if group := match.lastgroup:
            kind, unterminated = _KINDS[group]
            text, end = match[group], match.end()
            key = text.upper() if kind is word else text
            yield new(Token, (kind, text, end - len(text), end, unterminated, dialect, key))


def tokens(sql: str, dialect: str) -> list[Token]:
    """All tokens, comments included. Only white space lies between them."""
    return list(again(sql, dialect))


def again(sql: str, dialect: str) -> Iterable[Token]:
    """Like `scan`, for a text that several parts look at in turn."""
    return scan(sql, dialect) if len(sql) > _MAX_REMEMBERED else _remembered(sql, dialect)


@lru_cache(maxsize=4)
def _remembered(sql: str, dialect: str) -> tuple[Token, ...]:
    return tuple(scan(sql, dialect))


@cache
def padding(dialect: str) -> re.Pattern[str]:
    return re.compile(rf"(?>\s++|{syntax(dialect).comment})*+")


def skip_comments(sql: str, dialect: str, start: int = 0) -> int:
    """Where the next token that is no comment starts, or the text ends."""
    match = padding(dialect).match(sql, start)
    assert match
    return match.end()


@lru_cache(maxsize=128)
def _stretch(dialect: str, stop: str) -> re.Pattern[str]:
    # Python's possessive repeats garble the groups in them, and a plain one takes memory for each turn.
    return re.compile(rf"(?:(?!{stop})(?:[A-Za-z_]\w*+[ ,()]|[ \t]++|[\s,()]|{syntax(dialect).token})){{1,1000}}")


def seek(sql: str, dialect: str, start: int, stop: str) -> int:
    """The first place between tokens where the pattern `stop` matches, or else the end. Much faster than `scan`."""
    pattern = _stretch(dialect, stop)
    while match := pattern.match(sql, start):
        start = match.end()
    return start
