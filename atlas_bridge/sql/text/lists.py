"""Shortens long lists of constants, which make a statement large and add nothing to its lineage."""

import re
from functools import cache, lru_cache

from atlas_bridge.sql.text.lexer import seek
from atlas_bridge.sql.text.syntax import NUMBER, syntax

MAX_SHRINKABLE = 64_000_000  # characters
WORTH_SHRINKING = 2_000
_OPENER = re.compile(r"(?i:VALUES\b|IN\s*+\(|ARRAY\s*+\[|(?:UN)?PIVOT\b)")


def shrink(sql: str, dialect: str) -> str:
    """The statement with only the first of each run of constant rows or items. A short one stays as it is."""
    if not WORTH_SHRINKING <= len(sql) <= MAX_SHRINKABLE:
        return sql
    return _shrink(sql, dialect)


@lru_cache(maxsize=1)  # a new statement is keyed, analysed and redacted in a row
def _shrink(sql: str, dialect: str) -> str:
    if not _OPENER.search(sql):
        return sql
    rows, items = _patterns(dialect)
    pieces, kept, position, pivoted = [], 0, 0, False
    while opener := _OPENER.match(sql, seek(sql, dialect, position, _OPENER.pattern)):
        word, position = opener[0].upper(), opener.end()
        pivoted |= word.endswith("PIVOT")  # its values name columns
        run = rows.match(sql, position) if word == "VALUES" else None if pivoted else items.match(sql, position)
        # A short array may list partition keys, and one of any length may list files.
        if run and (word[-1] != "[" or (len(run[0]) >= WORTH_SHRINKING and "://" not in run[0])):
            pieces.append(sql[kept : run.start("rest")])
            kept = position = run.end()
    return "".join([*pieces, sql[kept:]])


@cache
def _patterns(dialect: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    rules = syntax(dialect)
    atom = (
        rf"{rules.simple_string}|{NUMBER}|{rules.comment}|[+*?|]|-(?!-)|/(?![*/])|[$:]\d++|%s"
        r"|(?<=' )(?i:YEAR|MONTH|DAY|HOUR|MINUTE|SECOND)\b"
        r"|(?i:NULL|TRUE|FALSE|DEFAULT|SYSDATE|CURRENT_(?:DATE|TIMESTAMP))\b"
        r"|(?i:::|AS\b)\s*+[\w.]++(?i: with(?:out)? time zone| precision| varying)?"
        r"|(?!(?i:SELECT|FROM|TABLE|IDENTIFIER|[nN]?[qQ])\b)\w++(?=[(\[]| ?')"  # a function, or the type of a literal
    )
    group = "(?!)"
    for _ in range(3):
        group = rf"[(\[](?>[\s,]++|{atom}|{group})*+[)\]]"
    gap = rf"(?>\s++|{rules.comment})*+"
    row = rf"{gap}(?i:ROW\s*+)?{group}"
    item = rf"(?>\s*+(?:{atom}|{group}))++(?=\s*+[,)\]])"
    return (
        re.compile(rf"{row}(?P<rest>(?>{gap},{row})*+)"),
        re.compile(rf"{item}(?P<rest>(?>\s*+,{item})*+)"),
    )
