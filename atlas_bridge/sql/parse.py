"""Turns a query or a DML statement into sqlglot's tree, repairing the text where sqlglot refuses valid SQL."""

import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ParseError, SqlglotError

from atlas_bridge.sql.effects import Env
from atlas_bridge.sql.statements.cursor import Cursor, Unreadable, unparsable
from atlas_bridge.sql.statements.repairs import is_misread, repair
from atlas_bridge.sql.statements.templates import without_templates
from atlas_bridge.sql.text.lexer import TokenKind, tokens

# Generic SQL is read by the first of these that accepts it. Those that take "x" for a string come last.
_GENERIC = ("", "postgres", "snowflake", "tsql", "oracle", "trino", "duckdb", "databricks", "bigquery", "mysql")
# sqlglot knows no dialect whole, so another that quotes in the same way gets a try.
_RELATIVES = {"athena": ("trino", "hive"), "redshift": ("postgres", "snowflake")}
_BY_QUOTES = {TokenKind.STRING: ("databricks", "mysql"), TokenKind.QUOTED: ("", "snowflake")}
# T-SQL's CONVERT(type, value), which other parsers accept as MySQL's CONVERT(value, type).
_TYPE_FIRST = re.compile(
    r"\bconvert\s*\(\s*(?:\w*int|integer|n?varchar|date|datetime2?|decimal|numeric|float|bit)\b[\d\s(,)]*,"
    r"(?!\s*(?:char|date|datetime|time|decimal|signed|unsigned|binary)\b)",
    re.IGNORECASE,
)
_LONE_HASH = re.compile(r"#(?![\w#>-])")
_PLAIN_REASON = re.compile(r"Invalid expression / Unexpected token|Expecting [()]|Expected table name")
_tools = threading.local()
_analysing = ContextVar("analysing", default=False)
logging.getLogger("sqlglot").addFilter(lambda _: not _analysing.get())


@contextmanager
def quiet() -> Iterator[None]:
    """Silence sqlglot, whose warnings quote SQL, without silencing it for the rest of the program."""
    token = _analysing.set(True)
    try:
        yield
    finally:
        _analysing.reset(token)


def parse(sql: str, env: Env) -> exp.Expr:
    """The tree of one statement. Raises `Unreadable`."""
    if "${" in sql or "{{" in sql:
        sql = without_templates(Cursor(sql, env, []))
    if is_misread(sql, env.dialect):
        sql = repair(sql, env)
    readers = sqlglot_dialects(env.dialect)
    if env.dialect == "generic" and _TYPE_FIRST.search(sql):
        readers = (sqlglot_dialects("tsql")[0], *readers)
    if env.dialect == "generic" and _LONE_HASH.search(sql) and (tree := _with_hash(sql)):
        return tree
    try:
        return _parse_as(sql, readers[0], env.dialect)
    except Unreadable:
        repaired = repair(sql, env)
        for reader in readers[repaired == sql :]:
            try:
                return _parse_as(repaired, reader, env.dialect)
            except Unreadable:
                continue
        raise


def _with_hash(sql: str) -> exp.Expr | None:
    """A lone # begins a comment in MySQL, and is an operator in PostgreSQL. Only one of the two may make sense."""
    marks = (token for token in tokens(sql, "generic") if sql[token.start] == "#")
    if not any(_LONE_HASH.match(sql, token.start) for token in marks):
        return None
    trees = []
    for name in ("mysql", "postgres"):
        with suppress(Unreadable):
            trees.append(_parse_as(sql, sqlglot_dialects(name)[0], "generic"))
    if len(trees) != 1:
        raise unparsable("generic", "its # may begin a comment or be an operator")
    return trees[0]


@cache
def sqlglot_dialects(dialect: str) -> tuple[Dialect, ...]:
    """Its own, and then those that get a try at what that refuses."""
    relatives = _RELATIVES.get(dialect) or _BY_QUOTES[tokens('"x"', dialect)[0].kind]
    names = _GENERIC if dialect == "generic" else dict.fromkeys((dialect, *relatives))
    return tuple(Dialect.get_or_raise(name) for name in names)


def _parse_as(sql: str, reader: Dialect, dialect: str) -> exp.Expr:
    try:
        trees = [tree for tree in _trees(sql, reader) if tree is not None and not isinstance(tree, exp.Semicolon)]
    except ParseError as error:
        raise unparsable(dialect, _reason(error)) from None
    except (SqlglotError, AttributeError, IndexError, KeyError, TypeError, ValueError):
        # sqlglot's function builders raise plain errors when a call has arguments that they do not expect.
        raise unparsable(dialect, "the parser refuses it") from None
    if len(trees) != 1 or isinstance(trees[0], exp.Command):
        raise unparsable(dialect, "the parser does not know this form")
    trees[0].meta["text"] = sql  # sqlglot keeps where a function's name stood, but not the name
    return trees[0]


def _trees(sql: str, reader: Dialect) -> list[exp.Expr | None]:
    """Each thread keeps its tokenizer and parser, which are slow to make. A pair that has failed is dropped."""
    idle = vars(_tools)
    tokenizer, parser = tools = idle.pop(type(reader).__name__, None) or (reader.tokenizer(), reader.parser())
    trees = parser.parse(tokenizer.tokenize(sql), sql)
    idle[type(reader).__name__] = tools
    return trees


def _reason(error: ParseError) -> str:
    """Where the parser stopped. Most of its descriptions quote the SQL, so only known ones are passed on."""
    detail = error.errors[0] if error.errors else {}
    plain = _PLAIN_REASON.match(detail.get("description") or "")
    place = f" at line {detail['line']}, column {detail['col']}" if detail.get("line") else ""
    return (plain[0].lower() if plain else "unexpected text") + place
