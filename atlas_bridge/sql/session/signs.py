"""What a statement tells its session besides its effects, read from its keywords."""

import re
from typing import NamedTuple

from atlas_bridge.sql.catalog import OnCommit
from atlas_bridge.sql.text.lexer import TokenKind, scan

_TRUNCATE = re.compile(r"\s*truncate\b", re.IGNORECASE)
_DISCARD = re.compile(r"\s*discard\s+(?:all|temp|temporary)\b", re.IGNORECASE)
_GLOBAL = re.compile(r"\s*create\s+(?:(?:multi)?set\s+)?global\s+temporary\b", re.IGNORECASE)
_ON_COMMIT = re.compile(r"\s*create\b.*?\bon\s+commit\s+(drop|delete|preserve)\b", re.IGNORECASE | re.DOTALL)
_PACKAGE = re.compile(r"\s*create\s+(?:\w+\s+){0,3}?package\b", re.IGNORECASE)
_WHOLE_UPDATE = re.compile(r"\s*update\b(?!.*\b(?:where|from|join|limit|top)\b)", re.IGNORECASE | re.DOTALL)
_DROP_TEMPORARY = re.compile(r"\s*drop\s+temp(?:orary)?\b", re.IGNORECASE)
_MAY_BE_EMPTY = re.compile(r"\b(?:top|limit|where\s+false)\b|\?\s*=\s*\?", re.IGNORECASE)
_NEVER_TRUE = re.compile(r" WHERE (?:FALSE|(\d+) = (?!\1\b)\d+)(?: LIMIT \d+)?\Z")
_LIMIT_ZERO = re.compile(r" LIMIT 0\Z|\ASELECT TOP 0 ")
_SETTING = re.compile(r"\s*(?:set|alter\s+session)\b", re.IGNORECASE)
_AUTOCOMMIT = re.compile(r"\bautocommit\s*(?::?=|to\b)?\s*(0|1|on|off|true|false)\b", re.IGNORECASE)
_IMPLICIT = re.compile(r"\bimplicit_transactions\s+(on|off)\b", re.IGNORECASE)
_LASTING_DEFINITIONS = ("oracle", "teradata")


class Signs(NamedTuple):
    truncates: bool
    discards: bool  # all of the session's temporary tables
    defines_for_all: bool  # a temporary table whose definition lasts, and whose rows are each session's own
    defines_package: bool
    updates_every_row: bool
    drops_only_temporary: bool
    never_true: bool  # its query has a condition such as 1 = 0
    limit_zero: bool
    on_commit: OnCommit
    autocommit: bool | None  # None leaves it as it is


def read_signs(sql: str, redacted: str, dialect: str, *, fills_temp: bool) -> Signs:
    for_all = dialect in _LASTING_DEFINITIONS and bool(_GLOBAL.match(redacted))
    on_commit = OnCommit.DELETE if for_all else OnCommit.PRESERVE
    if "commit" in redacted.lower() and (clause := _ON_COMMIT.match(redacted)):
        on_commit = OnCommit(clause[1].lower())
    query = _outer_query(sql, dialect) if fills_temp and _MAY_BE_EMPTY.search(redacted) else ""
    return Signs(
        truncates=bool(_TRUNCATE.match(redacted)),
        discards=bool(_DISCARD.match(redacted)),
        defines_for_all=for_all,
        defines_package=bool(_PACKAGE.match(redacted)),
        updates_every_row=bool(_WHOLE_UPDATE.match(redacted)) and not redacted.endswith("..."),
        drops_only_temporary=bool(_DROP_TEMPORARY.match(redacted)),
        never_true=bool(_NEVER_TRUE.search(query)),
        limit_zero=bool(_LIMIT_ZERO.search(query)),
        on_commit=on_commit,
        autocommit=_autocommit(sql) if _SETTING.match(redacted) else None,
    )


def _outer_query(sql: str, dialect: str) -> str:
    """A statement's keywords and numbers outside all parentheses but its query's own. Empty for a set operation."""
    keys: list[str] = []
    depth, previous = 0, ""
    for token in scan(sql, dialect):
        if token.kind is TokenKind.COMMENT:
            continue
        if token.key == "(":
            depth += bool(depth) or previous not in ("AS", "TOP") or "WITH" in keys
        elif token.key == ")":
            depth = max(depth - 1, 0)
        elif not depth:
            keys.append(token.key)
        previous = token.key
    return "" if {"UNION", "EXCEPT", "MINUS"} & set(keys) else " ".join(keys)


def _autocommit(sql: str) -> bool | None:
    if setting := _AUTOCOMMIT.search(sql):
        return setting[1].lower() in ("1", "on", "true")
    setting = _IMPLICIT.search(sql)
    return setting[1].lower() == "off" if setting else None
