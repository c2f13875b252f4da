"""What each literal of a statement is for, judged by where it stands.

Whether a literal is `DATA` never depends on the value of any literal: cache keys rely on that.
"""

import re
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

from atlas_bridge.sql.text.lexer import TokenKind, tokens
from atlas_bridge.sql.text.syntax import words


class Role(Enum):
    DATA = 1  # no value of it changes the analysis
    ARGUMENT = 2  # data too, but the parser may spell an expression differently for some values
    NEEDED = 3  # lineage may depend on it, and it may be private
    NAME = 4  # names a table, a column or a type
    LOCATION = 5
    SQL = 6


class _Clause(Enum):
    NONE = 1  # the start of a statement, or one that moves no data
    OPTIONS = 2  # DDL, a load, a setting, or the arguments of a table function
    OUTPUTS = 3
    TABLES = 4
    CONDITION = 5
    ORDINALS = 6


@dataclass(slots=True)
class _Scope:
    """The state of one pair of brackets, or of a statement outside all brackets."""

    clause: _Clause = _Clause.NONE
    owner: str = ""  # the word before the bracket
    argument: int = 0
    in_call: bool = False
    pivoting: bool = False


_CLAUSES = {
    **dict.fromkeys(words("SELECT VALUES UPDATE RETURNING"), _Clause.OUTPUTS),
    **dict.fromkeys(words("WHERE HAVING QUALIFY LIMIT OFFSET FETCH"), _Clause.CONDITION),
    **dict.fromkeys(words("INSERT DELETE MERGE"), _Clause.TABLES),
    **dict.fromkeys(words("OUTFILE DUMPFILE DIRECTORY"), _Clause.OPTIONS),
}
_WITH_OPTIONS = words("CREATE ALTER COPY UNLOAD LOAD EXPORT IMPORT PUT GET BULK SET USE")
_TELLING = words("' 0 ( ) [ ] , ; FROM JOIN ON BY PIVOT UNPIVOT BEGIN") | _WITH_OPTIONS | _CLAUSES.keys()
_COMPARISONS = words("= < > <= >= <> !=")
_OPERATORS = _COMPARISONS | words("+ - * / % || ::")
_BEFORE_VALUE = words(
    "SELECT DISTINCT ALL TOP CASE WHEN THEN ELSE AND OR NOT IN LIKE ILIKE RLIKE REGEXP BETWEEN IS TO FROM "
    "DATE TIME TIMESTAMP TIMESTAMPTZ DATETIME JSON NUMERIC DECIMAL UUID BINARY"
)
_NOT_CALLS = _BEFORE_VALUE | words("WHERE ON BY VALUES ROW ARRAY JOIN AS USING LATERAL CAST COALESCE ROLLUP CUBE SETS")
_ROW_MAKERS = words("UNNEST EXPLODE POSEXPLODE GENERATE_SERIES PARTITION")
_SIZED_TYPE = re.compile(
    r"N?(?:VAR)?CHAR(?:ACTER|2)?|VARYING|(?:VAR)?BINARY|STRING|BYTES|DEC(?:IMAL)?|(?:BIG)?NUMERIC|NUMBER|FLOAT|RAW"
    r"|(?:TINY|SMALL|BIG)?INT|TIMESTAMP\w*|DATETIME\w+"
)
_TAKES_NAMES = words("IDENTIFIER TABLE CREATE_S3_URI TABLE_IMPORT_FROM_S3 QUERY_EXPORT_TO_S3 OBJECT_ID")
_TAKES_SETTINGS = words("SET_CONFIG COLUMNS NEXTVAL GETVARIABLE FROM_JSON FROM_CSV TO_QUERY")
_TAKES_KEYS = re.compile(r"\w*(?:JSON|XML|VARIANT)\w*|GET(?:_PATH|_IGNORE_CASE)?|\w*_EXTRACT|ELEMENT_AT|TRUNC")
_TAKES_PAIRS = re.compile(r"NAMED_STRUCT|OBJECT_CONSTRUCT\w*|JSONB?_(?:BUILD_)?OBJECT")
_TAKES_UNIT = re.compile(r"(?:DATE|TIME|TIMESTAMP|DATETIME)_?(?:TRUNC|PART|ADD|DIFF)|EXTRACT|STACK")
_BEFORE_SETTING = words("INTERVAL ESCAPE ZONE COLLATE AS -> ->>")
_BEFORE_PROSE = words("COMMENT DEFAULT IAM_ROLE DESCRIPTION")
_LABELS = words("QUERY_TAG QUERY_GROUP APPLICATION_NAME")
_BEFORE_PATH = words(
    "LOCATION EXTERNAL_LOCATION PATH URL INPATH INFILE OUTFILE DUMPFILE DIRECTORY S3 FROM TO INTO JOIN"
)
_STORAGE = re.compile(r"(?:s3[an]?(?:-[\w-]+)?|gc?s|hdfs|viewfs|file|dbfs|abfss?|wasbs?|adl|azure|oss|r2):/", re.I)
_PATH = re.compile(r"\A@|[/\\]|\.\w+\Z")
_REST_OF_DASHED_NAME = re.compile(r"[\w-]{0,64}\.[^\W\d]")
_RUNS_SQL = words("IMMEDIATE EXECUTE EXEC SP_EXECUTESQL UNLOAD")
_MAY_RUN_SQL = words("DBLINK DBLINK_EXEC OPENQUERY EXTERNAL_QUERY QUERY_EXPORT_TO_S3 FORMAT TO_QUERY")
_STATEMENT = re.compile(
    r"[\s(]*+(?:select\s.{0,2000}?\bfrom\s|with\s.{0,200}?\bas\s*\(|(?:insert|merge|copy)\s+(?:into|overwrite)\s"
    r"|update\s+\S+\s+set\s|delete\s+from\s|(?:create|drop|alter|truncate)\s+(?:\w+\s+){0,4}(?:table|view)\s)",
    re.IGNORECASE | re.DOTALL,
)
_MARGIN = 3  # how far a rule looks to either side of a token


class Reading:
    """A text's tokens without its comments, and the roles of the literals among them."""

    def __init__(self, sql: str, dialect: str) -> None:
        self.sql, self.dialect = sql, dialect
        found = tokens(sql, dialect)
        comment, fixed = TokenKind.COMMENT, _FIXED_KEYS.get
        self.comments = [token for token in found if token.kind is comment]
        self.tokens = [token for token in found if token.kind is not comment] if self.comments else found
        # Padded, so that looking past either end finds "". A string's key is "'", and a number's is "0".
        self.keys = [fixed(token.kind._name_) or token.key for token in self.tokens] + [""] * _MARGIN
        self.roles: dict[int, Role] = {}
        self.calls: dict[int, tuple[str, int]] = {}  # for each literal, its bracket's owner and its place in there
        self._has_sql_body = _has_sql_body(self.keys)
        self._read()

    def _read(self) -> None:
        scopes = [_Scope()]
        for index, key in enumerate(self.keys):
            if key not in _TELLING:
                continue
            scope = scopes[-1]
            if key in ("'", "0"):
                self.roles[index] = self._number(index, scope) if key == "0" else self._string(index, scope)
                self.calls[index] = scope.owner, scope.argument
            elif key == ",":
                scope.argument += 1
            elif key in ("(", "["):
                scopes.append(self._open(index, scope))
            elif key in (")", "]"):
                del scopes[max(len(scopes) - 1, 1) :]
            elif key == ";" or (key == "BEGIN" and scope.clause is _Clause.OPTIONS and len(scopes) == 1):
                scopes = [_Scope()]
            elif self.keys[index - 1] != ".":
                _enter_clause(scope, key, self.keys[index - 1])

    def _open(self, index: int, outer: _Scope) -> _Scope:
        before = self.keys[index - 1]
        owner = before if before[:1].isalpha() else ""
        scope = _Scope(outer.clause, owner, 0, outer.in_call, outer.pivoting)
        if self.keys[index] == "[":
            follows_value = before in (")", "]", '"') or (owner and owner not in _NOT_CALLS)
            scope.owner = "[" if follows_value else "ARRAY"
        elif owner == "ON" and self.keys[index - 2] == "DISTINCT":
            scope.clause = _Clause.ORDINALS
        elif owner in _ROW_MAKERS or (owner in ("IN", "CHECK") and outer.clause is _Clause.OPTIONS):
            scope.clause, scope.in_call = _Clause.CONDITION, True
        elif owner and owner not in _NOT_CALLS:
            scope.in_call = True
            if outer.clause is _Clause.TABLES:
                scope.clause = _Clause.OPTIONS
        return scope

    def _number(self, index: int, scope: _Scope) -> Role:
        token, before, after = self.tokens[index], self.keys[index - 1], self.keys[index + 1]
        is_joined = index > 0 and self.tokens[index - 1].end == token.start
        if is_joined and (
            before == "."
            or (before == ":" and self.dialect == "oracle")
            or (before == "-" and _REST_OF_DASHED_NAME.match(self.sql, token.end))
        ):
            return Role.NAME
        is_ordinal = scope.clause is _Clause.ORDINALS and not scope.in_call and after not in _OPERATORS
        if before in ("BY", ",", "(") and (is_ordinal or _SIZED_TYPE.fullmatch(scope.owner)):
            return Role.NAME if len(token.text) <= 5 and token.text.isdigit() else Role.ARGUMENT
        return self._value(index, scope)

    def _string(self, index: int, scope: _Scope) -> Role:
        token, before, after = self.tokens[index], self.keys[index - 1], self.keys[index + 1]
        if token.unterminated:
            return Role.ARGUMENT
        if self._holds_sql(index, scope):
            return Role.SQL
        if scope.owner in _MAY_RUN_SQL - _TAKES_NAMES or (before == "AS" and scope.clause is _Clause.OPTIONS):
            return Role.ARGUMENT
        if scope.owner in _TAKES_NAMES or (before == "AS" and scope.clause is _Clause.OUTPUTS):
            return Role.LOCATION if "://" in token.text else Role.NAME
        if scope.clause is _Clause.OUTPUTS and not scope.in_call:
            is_alias = before in (")", '"') or (before[:1].isalpha() and before not in _BEFORE_VALUE)
            if is_alias or (after == "=" and before in ("SELECT", ",")):
                return Role.NEEDED
        role = self._value(index, scope)
        if role is Role.NEEDED and scope.clause in (_Clause.OPTIONS, _Clause.TABLES):
            name = self.keys[index - 2] if before == "=" else before
            is_path = name in _BEFORE_PATH or scope.owner.startswith("READ_")
            if _STORAGE.match(token.value) or (is_path and _PATH.search(token.value)):
                return Role.LOCATION
        return role

    def _holds_sql(self, index: int, scope: _Scope) -> bool:
        before, value = self.keys[index - 1], self.tokens[index].value
        if before in ("||", "+"):
            return self.roles.get(index - 2) is Role.SQL and self.tokens[index - 2].value.count("'") % 2 == 0
        if before in _RUNS_SQL or (before == "(" and scope.owner in _RUNS_SQL):
            return True
        if scope.clause not in (_Clause.NONE, _Clause.OPTIONS):
            return scope.owner in _MAY_RUN_SQL and bool(_STATEMENT.match(value))
        if before in ("AS", "DO") or self.keys[index - 3 : index - 1] == ["DO", "LANGUAGE"]:
            return self._has_sql_body
        may_be_sql = before in ("=", ":=", "=>", "DEFAULT", "FROM", "QUERY") or scope.owner in _MAY_RUN_SQL
        return may_be_sql and bool(_STATEMENT.match(value))

    def _value(self, index: int, scope: _Scope) -> Role:
        keys = self.keys
        before = keys[index - 1]
        if scope.clause is _Clause.OPTIONS:
            name = keys[index - 2] if before in ("=", "TO") else before
            if name in _LABELS and keys[index - 3] == "SET":
                return Role.DATA
            return Role.ARGUMENT if name in _BEFORE_PROSE or before == "!=" else Role.NEEDED
        if scope.pivoting or before in _BEFORE_SETTING or _is_structural(scope.owner, scope.argument):
            return Role.NEEDED
        if scope.clause is _Clause.TABLES or (before in ("LIKE", "ILIKE") and keys[index - 2] == "*"):
            return Role.NEEDED
        if before == ">" and keys[index - 2] in ("#", ">"):  # a JSON path
            return Role.NEEDED
        if any(keys[index + side] in _COMPARISONS and keys[index + 2 * side] in ("'", "0") for side in (-1, 1)):
            return Role.NEEDED if keys[index] == "0" else Role.ARGUMENT  # as in WHERE 1 = 0
        if scope.clause is _Clause.CONDITION or (not scope.in_call and scope.clause is not _Clause.NONE):
            return Role.DATA
        return Role.DATA if before in _COMPARISONS or scope.owner == "IN" else Role.ARGUMENT


@lru_cache(maxsize=1)
def read(sql: str, dialect: str) -> Reading:
    """The last reading is remembered, as a new statement is keyed and then redacted."""
    return Reading(sql, dialect)


_FIXED_KEYS = {TokenKind.STRING.name: "'", TokenKind.NUMBER.name: "0", TokenKind.QUOTED.name: '"'}


def _has_sql_body(keys: list[str]) -> bool:
    """Whether the text makes or runs a routine, and names no language but SQL."""
    if "DO" not in keys and "PROCEDURE" not in keys and "FUNCTION" not in keys:
        return False
    return all(keys[index + 1] in ("SQL", "PLPGSQL", "'") for index, key in enumerate(keys) if key == "LANGUAGE")


def _enter_clause(scope: _Scope, key: str, before: str) -> None:
    clause = scope.clause
    in_query = clause not in (_Clause.NONE, _Clause.OPTIONS)
    if key in _CLAUSES:
        scope.clause = _CLAUSES[key]
        if key == "SELECT":
            scope.owner, scope.in_call = "", False
        scope.pivoting &= key != "WHERE"
    elif key in ("PIVOT", "UNPIVOT"):
        scope.pivoting = True
    elif key in _WITH_OPTIONS and clause is _Clause.NONE:
        scope.clause = _Clause.OPTIONS
    elif key == "SET" and in_query:
        scope.clause = _Clause.OUTPUTS
    elif key == "BY" and before in ("GROUP", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE") and in_query:
        scope.clause = _Clause.ORDINALS
    elif key in ("FROM", "JOIN") and clause is not _Clause.OPTIONS and not scope.in_call and before != "DISTINCT":
        scope.clause = _Clause.TABLES
    elif key == "ON" and clause is _Clause.TABLES:
        scope.clause = _Clause.CONDITION


@lru_cache(maxsize=1024)
def _is_structural(function: str, argument: int) -> bool:
    """Whether an argument is a key, a path, a unit or a setting."""
    if function == "[" or function in _TAKES_SETTINGS or function in ("OFFSET", "ORDINAL"):
        return True
    if _TAKES_PAIRS.fullmatch(function):
        return argument % 2 == 0
    return bool((_TAKES_KEYS if argument else _TAKES_UNIT).fullmatch(function))
