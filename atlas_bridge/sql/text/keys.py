"""Keys under which statements that differ only in their data meet.

One regular expression cuts a statement into a skeleton and its holes: the literals and comments. Which holes matter
is worked out from tokens, once for each skeleton.
"""

import hashlib
import re
from bisect import bisect_left
from functools import cache

from atlas_bridge.sql.text.lexer import skip_comments
from atlas_bridge.sql.text.lists import WORTH_SHRINKING, shrink
from atlas_bridge.sql.text.roles import Reading, Role, read
from atlas_bridge.sql.text.syntax import syntax, words

_MAX_SKELETON = 50_000  # characters; a longer statement is its own key
_MAX_REMEMBERED = 8_000_000  # characters in all skeletons
_QUERIES = words("SELECT WITH INSERT UPDATE DELETE MERGE VALUES REPLACE FROM ( SET ALTER")
_HOLD_STATEMENTS = words("PROCEDURE PROC FUNCTION TASK PIPE TRIGGER EVENT RULE MACRO ALERT PACKAGE")
_STAMP = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}|\d{4,}(?:[-/_:T.]\d+)*|(?<==)\d+")
_CONSTANT = r"(?:\?|NULL|TRUE|FALSE)"
_CONSTANTS = re.compile(rf"([(\[] ){_CONSTANT}(?> , {_CONSTANT})*+(?= [)\]])")
_REPEATED_ROW = re.compile(r"(\((?>[^()]|\([^()]{0,200}+\)){0,2000}+\))(?> , \1)++")


class _Skeletons:
    """Which holes matter in the skeletons that were seen lately."""

    def __init__(self) -> None:
        self.known: dict[tuple[str, str], tuple[str, tuple[int, ...]]] = {}
        self._size = 0

    def add(self, skeleton: str, sql: str, dialect: str) -> tuple[str, tuple[int, ...]]:
        self._size += len(skeleton)
        if self._size > _MAX_REMEMBERED:
            self.known, self._size = {}, len(skeleton)
        known = self.known[dialect, skeleton] = skeleton, _holes_that_matter(sql, dialect)
        return known


_SKELETONS = _Skeletons()


def cache_key(sql: str, dialect: str) -> str:
    """Equal for two statements only if their analysis and redacted text are. It may hold secrets: never store it."""
    if not sql[:1].isalpha():
        sql = sql[skip_comments(sql, dialect) :]
    if len(sql) >= WORTH_SHRINKING:
        sql = shrink(sql, dialect)
    if len(sql) > _MAX_SKELETON or "\0" in sql or "\1" in sql:
        return "\1" + sql
    parts = _cutter(dialect).split(sql)
    values = parts[3::4]
    del parts[3::4]
    skeleton = "\0".join(parts)
    known = _SKELETONS.known.get((dialect, skeleton)) or _SKELETONS.add(skeleton, sql, dialect)
    # The first skeleton of its kind is handed on, as its hash is known and it equals itself at once.
    skeleton, holes = known
    return "\1".join([skeleton, *[values[hole] for hole in holes]]) if holes else skeleton


def pieces(sql: str, dialect: str) -> list[tuple[str, bool]]:
    """A statement that `cache_key` takes as it is, cut up. Each piece says whether the key has it."""
    parts = _cutter(dialect).split(sql)
    skeleton = "\0".join(part for index, part in enumerate(parts) if index % 4 != 3)
    _, holes = _SKELETONS.known.get((dialect, skeleton)) or _SKELETONS.add(skeleton, sql, dialect)
    return [
        (part, index % 4 != 3 or index // 4 in holes) for index, part in enumerate(parts) if part and index % 4 != 2
    ]


def shape(redacted: str, dialect: str) -> str:
    """A digest that literals, list lengths, comments, layout, the case of words and dates in locations leave alone."""
    texts = [
        (_STAMP.sub("*", text) if "/" in text else text) if text[-1] in "'\"`]" or "/" in text else text.upper()
        for text, *_ in _texts(dialect).findall(redacted)
        if text
    ]
    text = " ".join(texts).removesuffix(" ;")
    if "?" in text:
        text = _CONSTANTS.sub(r"\1?", text)
        text = _REPEATED_ROW.sub(r"\1", text) if ") , (" in text else text
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


@cache
def _texts(dialect: str) -> re.Pattern[str]:
    rules = syntax(dialect)
    return re.compile(rf"(?>\s++|{rules.comment})*+([A-Za-z_]++(?=[ ,.()])|{rules.token}|\Z)()")


@cache
def _cutter(dialect: str) -> re.Pattern[str]:
    """Matches a piece of skeleton, a mark for the kind of the hole that follows, and that hole.

    It does not read words, for speed. So where a token may have begun earlier or be of a rare kind (a prefixed or
    dollar-quoted string, a bare path), all the rest of the text is skeleton.
    """
    rules = syntax(dialect)
    string = rf"(?=['\"])(?:(?<![\w&])|(?<=\WN)(?='))(?:{rules.simple_string})"
    number = r"(?:[1-9][0-9]*+|0(?=\.))(?>\.[0-9]++)?+(?![\w.])"  # a 0 stays in the skeleton, for LIMIT 0
    literal = rf"(?:{string}|{number})"
    in_list = (
        rf"(?<=\()(?i:(?<=\WIN \()|(?<=\WIN\()){literal}(?>, [1-9][0-9]*+(?![\w.]))*+"
        rf"(?>\s*+,\s*+(?:{literal}|0(?![\w.])))*+(?=\s*+\))"
    )
    plain = r"[^0-9'\"`\[$@#/-]"
    usual_hole = r"[1-9][0-9]*+[ ,)]|(?<=[ (])'[^'\\]*+'[ ,)]|\Z"  # it only saves trying all the rest
    skeleton = (
        rf"{plain}*+(?>(?<=[\w$#@.])[0-9]++{plain}*+|(?!{usual_hole})(?:{plain}++|(?!{number})[0-9]++|{rules.quoted}"
        rf"|\$(?=[0-9])|(?!{rules.comment}|{rules.open_quoted}|/\*|(?<=:)//)[\[#/-]"
        rf"|@(?<={'(?!)' if '@(' in rules.word else '@'})"
        rf"|(?!{string}|{number}|(?<![:\w])(?:{rules.comment}))[\s\S]++))*+"
    )
    return re.compile(rf"({skeleton})(?=(['\"/#-]?))({in_list}|{literal}|{rules.comment}|\Z)")


def _holes_that_matter(sql: str, dialect: str) -> tuple[int, ...]:
    reading = read(sql, dialect)
    data = {index for index, role in reading.roles.items() if role is Role.DATA} if _is_plain(reading) else set()
    starts = [token.start for token in reading.tokens]
    comments = {(comment.start, comment.end) for comment in reading.comments}
    holes = []
    for hole, match in enumerate(_cutter(dialect).finditer(sql)):
        start, end = match.span(3)
        first = bisect_left(starts, start - (sql[start - 1 : start + 1] == "N'"))
        inside = range(first, bisect_left(starts, end), 2)
        is_data = inside and reading.tokens[inside[-1]].end == end and data.issuperset(inside)
        if start < end and not is_data and (start, end) not in comments:
            holes.append(hole)
    return tuple(holes)


def _is_plain(reading: Reading) -> bool:
    """Whether this is one statement whose analysis does not quote others, literals and all."""
    keys = reading.keys
    if ";" in keys[: len(reading.tokens) - 1]:
        return False
    if keys[0] in ("CREATE", "ALTER"):
        return _HOLD_STATEMENTS.isdisjoint(keys[:8])
    return keys[0] in _QUERIES
