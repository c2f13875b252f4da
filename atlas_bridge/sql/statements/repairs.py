"""Rewrites valid SQL that sqlglot refuses into SQL with the same lineage that it accepts.

A rule is a regular expression over a statement's outline: its tokens, each followed by one space, with words in upper
case, `'` for a string, `0` for a number and `"` for a quoted name. So no rule can match inside a string or a comment.
What it matches is replaced by its template, where `{0}`, `{1}` ... are the SQL that its groups matched.
"""

import re
from bisect import bisect_left
from collections.abc import Collection
from itertools import accumulate
from typing import NamedTuple

from atlas_bridge.sql.effects import Env
from atlas_bridge.sql.statements.cursor import Cursor
from atlas_bridge.sql.text import TokenKind, syntax
from atlas_bridge.sql.text.lexer import skip_comments

# sqlglot accepts these, but not as what they are. A word comes before its look-behind, which makes it quick to find.
_MISREAD_START = re.compile(r"(?:replace|lock|locking|table)\b|(?=with|delete).*top(?<!\wtop)\b", re.DOTALL)
_MISREAD_WORDS = re.compile(r"into(?<=\sinto)\s+temp\s*(?:\.|from\b)"), re.compile(r"stream(?<=\sstream)\.")

_MARKS = {TokenKind.STRING: "'", TokenKind.NUMBER: "0", TokenKind.QUOTED: '"'}
_PIECES = {
    "<any>": r"(?:\S+ )",
    "<word>": r'(?:(?:[\w@#$]\S*|") )',
    "<name>": r'(?:(?:[\w@#$]\S*|") (?>(?:\. )+(?:\w\S*|") )*+)',
    "<group>": r"(?:\( (?>[^()]++|\((?>[^()]++|\((?>[^()]++|\([^()]*+\))*+\))*+\))*+\) )",
    "<before value>": r"(?:(?:[(,=<>+*/-]|<=|>=|<>|!=|\|\||=>|SELECT|AND|OR|IN|LIKE|BETWEEN|WHEN|THEN|ELSE|LIMIT) )",
    "<source>": r"(?><group>|(?!WHEN (?:NOT )?MATCHED |USING )[^() ]+ )",
    "<query>": r"(?=(?>\( )*+(?:SELECT|SEL|WITH|VALUES|FROM|TABLE) )",
}
_HINTS = (
    "NOLOCK|HOLDLOCK|TABLOCKX?|ROWLOCK|PAGLOCK|UPDLOCK|XLOCK|READPAST|READ(?:UN)?COMMITTED|REPEATABLEREAD|"
    "SERIALIZABLE|SNAPSHOT|NOWAIT|NOEXPAND|INDEX|FORCESEEK|FORCESCAN|KEEPIDENTITY|KEEPDEFAULTS|IGNORE_\\w+"
)
_TERADATA_TYPES = "DATE|TIMESTAMP|INTEGER|INT|SMALLINT|BYTEINT|BIGINT|FLOAT|DECIMAL|CHAR|VARCHAR"
_MYSQL, _TSQL = (*syntax.MYSQL, "generic"), (*syntax.TSQL, "generic")
_HIVE = ("hive", "spark", "databricks")
_ORACLE, _TERADATA = ("oracle", "exasol", "generic"), ("teradata",)


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    template: str
    dialects: Collection[str]  # all, if empty


def _rule(pattern: str, template: str = "", dialects: Collection[str] = ()) -> _Rule:
    for name, piece in reversed(_PIECES.items()):  # a piece may hold those before it
        pattern = pattern.replace(name, piece)
    return _Rule(re.compile(rf"(?<!\S)(?:{pattern})"), template, dialects)


_PREFIXES = (
    _rule(r"LOCK(?:ING)? <any>{1,6}?(?:FOR |IN )?(?:ACCESS|READ|WRITE|SHARE|EXCLUSIVE) (?:MODE |NOWAIT |OVERRIDE )*",
          "", _TERADATA),
    _rule(r"(?:NONSEQUENCED|SEQUENCED|CURRENT) (?:VALIDTIME|TRANSACTIONTIME) ", "", _TERADATA),
    _rule(r"^USING EXTERNAL FUNCTION <any>+?(?=SELECT |WITH |INSERT )"),
    _rule(r"^WITH SESSION <name>= <any>+?(?=SELECT |WITH )"),
    _rule(r"^WITH (?:FUNCTION|PROCEDURE) <any>+END <word>?; (?=SELECT )", "", _ORACLE),
    _rule(r"WITH XMLNAMESPACES <group>, ", "WITH"),
    _rule(r"WITH XMLNAMESPACES <group>"),
)  # fmt: skip
_WRITES = (
    _rule(r"^(?:REPLACE|UPSERT) (?:LOW_PRIORITY |DELAYED )?(?:INTO )?", "INSERT INTO"),
    _rule(r"^UPD ", "UPDATE"),
    _rule(r"(?<!INSERT )(?<!MERGE )INTO (?=TEMP (?:\. |FROM ))", "INTO TABLE"),  # where that is only a name
    _rule(r"^(INSERT (?>INTO |OVERWRITE |TABLE )++<name>)(<group>)(PARTITION <group>)", "{0} {2} {1}"),
    _rule(r"^(INSERT INTO <name><group>?)VALUES (?=\( SELECT )", "{0}"),
    _rule(r"(USING )(<source>+?JOIN <source>+)(?=ON (?>(?!ON )<source>)++WHEN )", "{0} ({1})"),
    _rule(r"^UPDATE (<group>)(<word>?)SET ", "WITH updated AS {0} UPDATE updated {1} SET", ("oracle",)),
    _rule(r"(OUTPUT <any>{1,999}?INTO )(<name>)(?:\( ([^()]+)\) )?", "{0} OUTPUT_INTO({1}, {2})", syntax.TSQL),
    _rule(r"((?:FROM|,) (?><word>\. )*+(<word>))SET ", "{0} AS {1} SET", _TERADATA),
    _rule(r"^(DELETE <any>+?)(OUTPUT <any>+?)(WHERE <any>+)$", "{0} {2} {1}", _TSQL),
    _rule(r"(INSERT |UPDATE |DELETE )(?:LOW_PRIORITY |HIGH_PRIORITY |DELAYED |QUICK |IGNORE )+", "{0}", _MYSQL),
    _rule(r"(INSERT |UPDATE |DELETE |MERGE )(?:TOP <group>(?:PERCENT )?|WITH SCHEMA EVOLUTION )", "{0}"),
    _rule(rf"WITH (?=\( (?:{_HINTS}) )<group>|OPTION <group>$", "", _TSQL),
    _rule(r"OVERRIDING (?:SYSTEM|USER) VALUE |BY POSITION <query>"),
    _rule(r"(PARTITION <group>)IF NOT EXISTS ", "{0}"),
    _rule(r"((?:INSERT|INS) (?>INTO |OVERWRITE |TABLE )*+<name>(?:PARTITION <group>)?<group>?)AS <query>", "{0}"),
    _rule(r"^(INSERT INTO <name>)REPLACE ON <any>+?(?=SELECT |WITH )", "{0}"),
    _rule(r"^(INSERT INTO <name>)(?:FORMAT <word>)<any>*", "{0} VALUES (NULL)", ("clickhouse",)),
    _rule(r"^(INSERT INTO <name>)(?!VALUES |SELECT |WITH |PARTITION )<word>(?=\( )", "{0}", _ORACLE),
    _rule(r"(?:LOG|LOGGING|LOGGING ALL) ERRORS <any>*$", "", (*_ORACLE, *_TERADATA)),
    _rule(r"WHERE CURRENT OF <any>+$", "WHERE NULL"),
    _rule(r"^DELETE FROM (?=<name>FROM )", "DELETE"),
    _rule(r"(SET |, )(<name>)([-+*/%&|^] )= ", "{0} {1} = {1} {2}", _TSQL),
    _rule(r"DELETE WHERE ((?><group>|(?!WHEN NOT MATCHED )[^() ]+ )++)", "WHEN MATCHED AND {0} THEN DELETE", _ORACLE),
    _rule(r"REMOVE DUPLICATES $", "WHEN NOT MATCHED THEN INSERT ROW"),
)
_VALUES = (
    _rule(r"(<before value>)(?:: 0 |% [SD] |% \( <word>\) [SD] |\? 0 )", "{0} NULL"),
    _rule(r"(<before value>)(?:& )+<word>", "{0} NULL", _ORACLE),
    _rule(r"\{ (?:D|T|TS) (' )\} ", "{0}"),
    _rule(r"! [<>] ", "=", _TSQL),
    _rule(r"(?:TRY_)?PARSE \( ((?:<group>|[^() ]+ )+?)(?:USING ' )?\) ", "CAST({0})", _TSQL),
    _rule(r"(\. )SELECT ", '{0}"select"', ("postgres", "redshift", "generic")),
    _rule(r"(\. )SELECT ", "{0}`select`", ("bigquery", "mysql", "hive", "spark", "databricks")),
    _rule(r"< [#+%~] > |< \?? - > ", "+", ("postgres",)),
    _rule(r"(<word>)\( NAMED (<word>)\) ", "{0} AS {1}", _TERADATA),
    _rule(r"(?:CHARACTER SET <word>|(?:NOT )?CASESPECIFIC )(?=\) )(?<!\( NOT CASESPECIFIC )(?<!\( CASESPECIFIC )",
          "", _TERADATA),
    _rule(r"(?=\( (?:(?:FORMAT|TITLE) ' |(?:NOT )?(?:CS|CASESPECIFIC) \) ))<group>", "", _TERADATA),
    _rule(rf"(?<!\( )(?=\( (?:{_TERADATA_TYPES}) (?:\( 0 (?:, 0 )?\) )?(?:\) |, FORMAT |, TITLE ))<group>",
          "", _TERADATA),
    _rule(r"IN ([0'] (?>, [0'] )*+)", "IN ({0})", _TERADATA),
    _rule(r"RESET WHEN ", ",", _TERADATA),
)  # fmt: skip
_QUERIES = (
    _rule(r"^TABLE ", "SELECT * FROM"),
    _rule(r"STREAM (?=\. )", "`stream`", _HIVE),
    _rule(r"(\) ), (?=SELECT )", "{0}"),  # after the last CTE
    _rule(r"(USING ' AS )(?!\( )((?>(?!FROM |WHERE |ROW FORMAT )[^()]\S* |<group>)++)", "{0} ({1})", _HIVE),
    _rule(r"(?:SQL_(?:CALC_FOUND_ROWS|NO_CACHE|CACHE|\w+_RESULT) )*DISTINCTROW ", "DISTINCT", _MYSQL),
    _rule(r"OPENROWSET \( BULK (' )(?><group>|[^() ]+ )*+\) (?:WITH <group>)?", "READ_FILES({0})", _TSQL),
    _rule(r"(USING <group>)AS <word>", "{0}", ("postgres",)),
    _rule(r"INTO @ <word>(?:, @ <word>)*|PROCEDURE ANALYSE <group>", "", _MYSQL),
    _rule(r"(?:ASC|DESC) (?=WITH ROLLUP )", "", _MYSQL),
    _rule(r"(<before value>|BY )WINDOW (?=\. |\( )", "{0} `window`", ("spark", "databricks")),
    _rule(r"((?:ORDER|GROUP|PARTITION|SORT|CLUSTER|DISTRIBUTE|CONNECT) )BY ", "{0} BY"),  # a comment may part them
    _rule(r"\{ OJ ([^{}]+)\} ", "{0}"),
    _rule(r"USING (?:<|>|<=|>=) "),
    _rule(r"VERSIONS BETWEEN (?:SCN|TIMESTAMP) <any>{1,20}?AND (?:MAXVALUE |0 |<word><group>)", "", _ORACLE),
    _rule(r"(?:SUB)?PARTITION FOR <group>|PARTITION BY <group>(?=(?:LEFT|RIGHT|FULL) )", "", _ORACLE),
    _rule(r"CHANGETABLE \( CHANGES (<name>), (?><group>|[^() ]+ )++\) ", "{0}", _TSQL),
    _rule(r"(?:APPENDS|CHANGES) \( TABLE (<name>)(?><group>|[^() ]+ )*+\) ", "{0}", ("bigquery",)),
    _rule(r"([(,] |=> )TABLE (<name>)(?=[,)] )", "{0} (SELECT * FROM {1})", ("bigquery",)),
    _rule(r"(SELECT )WITH (?:DIFFERENTIAL_PRIVACY|AGGREGATION_THRESHOLD|ANONYMIZATION) (?:OPTIONS <group>)?", "{0}"),
    _rule(r"(, |JOIN )(<word>\. <name>)((?:AS )?<word>?WITH OFFSET )", "{0} UNNEST({1}) {2}", ("bigquery",)),
    _rule(r"((?:FROM|JOIN) <name>)WITH (?=\( \S+ (?:\. \S+ )*= )<group>", "{0}", ("spark", "databricks")),
    _rule(r"(?:MAP|REDUCE) (<name>(?>, <name>)*+)(?=USING ' )", "SELECT TRANSFORM({0})", ("hive", "spark")),
)
_RULES = (*_PREFIXES, *_WRITES, *_VALUES, *_QUERIES)
# Qualifiers that these lists do not need, and that sqlglot refuses there.
_LISTS = (
    (re.compile(r"DELETE (?:FROM )?(.*? )(?:USING|FROM) "), _rule(r"\. \* ")),
    (re.compile(r"INSERT INTO [^(]*(\( (?>\S+ \. \S+ , |\S+ , )*+(?:\S+ \. )?\S+ \) )"), _rule(r"<word>\. ")),
)


def is_misread(sql: str, dialect: str) -> bool:
    text = sql[skip_comments(sql, dialect) :].lower()
    return bool(_MISREAD_START.match(text)) or any(words.search(text) for words in _MISREAD_WORDS)


def repair(sql: str, env: Env) -> str:
    text = _Text(sql, env)
    for rule in _RULES:
        if not rule.dialects or env.dialect in rule.dialects:
            text = text.rewritten(rule, 0, len(text.outline))
    for place, rule in _LISTS:
        if match := place.match(text.outline):
            text = text.rewritten(rule, *match.span(1))
    return text.sql


class _Text:
    """A statement beside its outline."""

    def __init__(self, sql: str, env: Env) -> None:
        self.sql = sql
        self._cursor = cursor = Cursor(sql, env, [])
        marks = [_MARKS.get(token.kind, token.key) + " " for token in cursor.tokens[cursor.position : cursor.end]]
        self.outline = "".join(marks)
        self._starts = [0, *accumulate(map(len, marks))]

    def rewritten(self, rule: _Rule, start: int, end: int) -> "_Text":
        edits = []
        for match in rule.pattern.finditer(self.outline, start, end):
            spans = (self._tokens(match, group + 1) for group in range(rule.pattern.groups))
            groups = [self._cursor.between(*span).text for span in spans]
            edits.append((*self._tokens(match, 0), rule.template.format(*groups)))
        return _Text(self._cursor.edited(edits), self._cursor.env) if edits else self

    def _tokens(self, match: re.Match[str], group: int) -> tuple[int, int]:
        start, end = (self._cursor.position + bisect_left(self._starts, offset) for offset in match.span(group))
        return start, end
