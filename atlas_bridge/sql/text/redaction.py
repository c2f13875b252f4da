"""Takes credentials, data and comments out of SQL."""

import re
from enum import StrEnum

from atlas_bridge.sql.text.credentials import (
    clean_location,
    find_credentials,
    find_stray_quote,
    holds_credential,
    mentions_credential,
)
from atlas_bridge.sql.text.lexer import Token, TokenKind, skip_comments
from atlas_bridge.sql.text.lists import shrink
from atlas_bridge.sql.text.roles import Reading, Role, read
from atlas_bridge.sql.text.syntax import syntax, words

MAX_REDACTED = 250_000  # characters; the rest is cut off
_MAX_QUOTING = 4  # SQL in quotes, in SQL in quotes ...
_BARE_SETTINGS = words("hive spark spark2 databricks")
_BEFORE_SIGN = words("( [ , = < > <= >= <> != + - * / SELECT WHEN THEN ELSE AND OR BETWEEN")
_ONLY_NAMES = re.compile(r"(?>[A-Za-z_]\w*+|[ .,()*+=<>])*+")
_TWO_ITEMS = re.compile(r"\?\s*+,\s*+\?")  # much quicker to look for than a list
_LIST = re.compile(r"(\b(?:IN\s*+\(|ARRAY\s*+\[)\s*+\?)(?>\s*+,\s*+\?)++", re.IGNORECASE)
_ROWS = re.compile(
    r"(\((?>[\s,?]++|NULL\b|TRUE\b|FALSE\b)++\))(?>\s*+,\s*+\((?>[\s,?]++|NULL\b|TRUE\b|FALSE\b)++\))++", re.I
)


class _Mode(StrEnum):
    """What to take out. The value stands in for a string that is."""

    ALL = "?"
    CREDENTIALS = "'***'"
    UNNEEDED = "''"


_KEPT = {
    _Mode.ALL: {Role.NAME},
    _Mode.UNNEEDED: {Role.NAME, Role.NEEDED},
    _Mode.CREDENTIALS: {Role.NAME, Role.NEEDED, Role.ARGUMENT, Role.DATA},
}


def redact(sql: str, dialect: str, *, keep_literals: bool = False) -> str:
    """Text that is safe to show: without credentials, and unless they are kept, without literals and comments."""
    if not keep_literals:
        sql = shrink(sql[skip_comments(sql, dialect) :], dialect)
    text = _rewrite(sql[:MAX_REDACTED], dialect, _Mode.CREDENTIALS if keep_literals else _Mode.ALL).strip()
    if not keep_literals and "?" in text:
        text = _LIST.sub(r"\1", text) if _TWO_ITEMS.search(text) else text
        text = _ROWS.sub(r"\1", text)
    return text + " ..." if len(sql) > MAX_REDACTED else text


def redact_expression(sql: str, dialect: str) -> str:
    """The same for an expression, whose literals could be taken for SQL or locations if it stood alone."""
    return sql if _ONLY_NAMES.fullmatch(sql) else redact(f"SELECT {sql}", dialect).removeprefix("SELECT").lstrip()


def conceal(sql: str, dialect: str) -> str:
    """A statement with the same lineage, in which '' and 0 stand for credentials and data. It has no comments."""
    return _rewrite(shrink(sql, dialect), dialect, _Mode.UNNEEDED).strip()


def _rewrite(sql: str, dialect: str, mode: _Mode, quoting: int = 0) -> str:
    reading = read(sql, dialect)
    tokens = reading.tokens
    credentials = find_credentials(reading)
    edits = [_edit_comment(comment, mode) for comment in reading.comments]
    for index in credentials:
        is_continued = index - 1 in credentials and tokens[index].kind is not TokenKind.STRING
        start = tokens[index - 1].end if is_continued else tokens[index].start
        edits.append((start, tokens[index].end, "" if is_continued else _blank(tokens[index], mode)))
    edits += (_edit_literal(reading, index, mode, quoting) for index in reading.roles if index not in credentials)
    if "/" in sql or '"' in reading.keys:
        edits += (_edit_name(token, mode) for token in tokens if _may_hide_credential(token))

    if mode is _Mode.ALL and (value := _bare_setting(reading)):
        edits.append((value.start, len(sql) + 1, mode.value))
    stray = find_stray_quote(reading)
    if stray is not None and (mode is not _Mode.UNNEEDED or tokens[-1].unterminated):
        edits.append((tokens[stray].start, len(sql) + 1, "'" if mode is _Mode.UNNEEDED else mode.value))
    return _apply(sql, edits)


_Edit = tuple[int, int, str]  # a start, an end, and the text that goes there


def _apply(sql: str, edits: list[_Edit]) -> str:
    """Of edits that overlap, the first and longest wins."""
    pieces: list[str] = []
    position = 0
    for start, end, text in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if start >= position:
            between = sql[position:start]
            if text == " ":  # a comment takes the space around it along
                between = between.rstrip()
                text = "" if sql[end : end + 1].isspace() else text
            pieces += (between, text)
        position = max(position, end)
    return "".join([*pieces, sql[position:]])


def _bare_setting(reading: Reading) -> Token | None:
    """Where the value of a Hive or Spark setting starts. It needs no quotes, and runs to the end."""
    keys = reading.keys
    if reading.dialect not in _BARE_SETTINGS or keys[0] != "SET" or keys[1] in ("VAR", "VARIABLE") or "=" not in keys:
        return None
    value = keys.index("=") + 1
    return reading.tokens[value] if keys[value] else None


def _edit_comment(comment: Token, mode: _Mode) -> _Edit:
    is_kept = mode is _Mode.CREDENTIALS and not mentions_credential(comment.text)
    return comment.start, comment.end, comment.text if is_kept else " "


def _edit_literal(reading: Reading, index: int, mode: _Mode, quoting: int) -> _Edit:
    token, role = reading.tokens[index], reading.roles[index]
    start = token.start
    if role is Role.LOCATION:
        cleaned = clean_location(token.value)
        text = token.text if cleaned == token.value else _requote(token, cleaned)
    elif role is Role.SQL and quoting < _MAX_QUOTING:
        text = _requote(token, _rewrite(token.value, reading.dialect, mode, quoting + 1))
    elif role in _KEPT[mode] and not token.unterminated and not holds_credential(token.text):
        text = token.text
    else:
        text = _blank(token, mode)
        if mode is _Mode.ALL and reading.keys[index - 1] == "-" and reading.keys[index - 2] in _BEFORE_SIGN:
            start = reading.tokens[index - 1].start
    return start, token.end, text


def _may_hide_credential(token: Token) -> bool:
    return token.kind is TokenKind.QUOTED or ("/" in token.text and token.kind is TokenKind.WORD)


def _edit_name(token: Token, mode: _Mode) -> _Edit:
    """A bare URL, or a quoted name: some dialects take double quotes for strings in their DDL."""
    text = token.text
    if token.kind is TokenKind.WORD:
        text = clean_location(text)
    elif token.unterminated:
        text = _blank(token, mode)
    elif "://" in text and "jdbc:" not in text.lower():
        text = text[0] + clean_location(text[1:-1]) + text[-1]
    elif "=" in text or ":" in text:
        text = _blank(token, mode) if holds_credential(text) else text
    return token.start, token.end, text


def _blank(token: Token, mode: _Mode) -> str:
    if mode is not _Mode.UNNEEDED:
        return mode.value
    if token.unterminated:
        return "'"  # a statement that was cut short must not turn into a whole one
    return "0" if token.kind is TokenKind.NUMBER else mode.value


def _requote(token: Token, value: str) -> str:
    """A string like this one that holds another value."""
    if value == token.value:
        return token.text
    opener, closer = token.quotes
    if len(closer) > 1 or opener[0] in "rR":
        if closer not in value and (closer[0] == "$" or not value.endswith(closer[0])):
            return opener + value + closer
        opener = closer = "'"
    if opener[0] in "eE" or syntax(token.dialect).backslashes:
        value = value.replace("\\", "\\\\")
    if token.dialect == "bigquery":
        return opener + value.replace(closer, "\\" + closer).replace("\n", "\\n") + closer
    return opener + value.replace(closer, closer * 2) + closer
