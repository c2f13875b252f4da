"""Lists of names seldom say which were quoted, so the SQL settles the letter case of those that it mentions."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from atlas_bridge.model.graph import Column
from atlas_bridge.model.identifiers import spell, unquote
from atlas_bridge.sql.effects import Effect, Place, Relation, Reshape, Select, Source, Write
from atlas_bridge.sql.text.lexer import TokenKind, again, skip_comments
from atlas_bridge.sql.text.lists import shrink

Spellings = Mapping[str, set[str]]  # by the name in lower case
Listed = Mapping[Place, Mapping[str, str]]  # for each table, its list's name for each column that was respelled
_MAX_TOKENS = 200_000
_QUOTE = re.compile(r'["`\[]')
_WORD = TokenKind.WORD


@lru_cache(maxsize=1)
def spellings(sql: str, dialect: str) -> Spellings:
    """The columns that each word of the SQL would stand for. An alias is no mention of a stored name."""
    found: dict[str, set[str]] = {}
    if spell("Aa", True, dialect, column=True) == "aa":
        return found
    before, met = "", set()
    for token in islice(again(shrink(sql[skip_comments(sql, dialect) :], dialect), dialect), _MAX_TOKENS):
        kind, text, _, _, _, _, key = token
        if before != "AS" and text not in met:
            met.add(text)
            if kind is _WORD:
                found.setdefault(text.lower(), set()).add(_spelled(text, dialect))
            elif kind is TokenKind.QUOTED:
                found.setdefault(token.value.lower(), set()).add(spell(token.value, True, dialect, column=True))
        before = key
    return found


@lru_cache(maxsize=4096)
def _spelled(word: str, dialect: str) -> str:
    return spell(word, False, dialect, column=True)


@lru_cache(maxsize=1)
def is_plain(sql: str, dialect: str) -> bool:
    """Whether every name in the SQL surely stands for its lower case."""
    return _spelled("Aa", dialect) == "aa" and not _QUOTE.search(sql, skip_comments(sql, dialect))


def are_plain(columns: tuple[Column, ...]) -> bool:
    names = "".join([name for name, _ in columns])
    return names == names.lower() and '"' not in names


def respelled(columns: tuple[Column, ...], sql: str, dialect: str) -> tuple[Column, ...]:
    if are_plain(columns) and is_plain(sql, dialect):
        return columns
    written = spellings(sql, dialect)
    odd = {
        name: found
        for name, _ in columns
        if (found := written.get((unquote(name) if '"' in name else name).lower())) and name not in found
    }
    if not odd:
        return columns
    taken = {column.name for column in columns}
    new = {name: min(found) for name, found in odd.items() if len(found) == 1 and found.isdisjoint(taken)}
    return tuple(Column(new.get(name, name), type_) for name, type_ in columns)


def as_listed(effect: Effect, listed: Listed) -> Effect:
    """Statements may settle a name differently, or not at all. Going back to the list keeps it one column."""
    match effect:
        case Select():
            return Select(_rows(effect.rows, listed, {}))
        case Write():
            return replace(effect, rows=_rows(effect.rows, listed, listed.get(effect.target, {})))
        case Reshape(columns=tuple(columns)) if names := listed.get(effect.table):
            renamed = tuple((names.get(old, old), new) for old, new in effect.renamed)
            return Reshape(effect.table, tuple(Column(names.get(n, n), type_) for n, type_ in columns), renamed)
    return effect


def _rows(rows: Relation, listed: Listed, own: Mapping[str, str]) -> Relation:
    def sources(found: frozenset[Source]) -> frozenset[Source]:
        return frozenset(Source(place, listed.get(place, {}).get(name, name), kind) for place, name, kind in found)

    columns = (c._replace(name=own.get(c.name, c.name), sources=sources(c.sources)) for c in rows.columns)
    return rows._replace(columns=tuple(columns), indirect=sources(rows.indirect))
