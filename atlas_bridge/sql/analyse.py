"""What one statement does. Its first word picks its reader, and what no reader can read becomes a problem."""

import re
from collections.abc import Callable

from atlas_bridge.model.problems import Problem
from atlas_bridge.sql.effects import Analysis, Env, StatementType
from atlas_bridge.sql.parse import parse, quiet
from atlas_bridge.sql.statements import alter, compounds, copies, functions, loads, objects, routines, settings
from atlas_bridge.sql.statements.batches import next_statement
from atlas_bridge.sql.statements.cursor import Cursor, Unreadable, unparsable
from atlas_bridge.sql.statements.inert import INERT
from atlas_bridge.sql.statements.partial import partial_effects
from atlas_bridge.sql.statements.variables import SCRIPTED, without_script_variables
from atlas_bridge.sql.text import TokenKind, looks_truncated
from atlas_bridge.sql.text.lexer import scan
from atlas_bridge.sql.text.syntax import TSQL, words
from atlas_bridge.sql.writes import analyse_tree

_READERS: dict[str, Callable[[Cursor], Analysis]] = {
    "CREATE": objects.create,
    "ALTER": objects.alter,
    "DROP": objects.drop,
    "CACHE": objects.cache,
    "RENAME": alter.rename,
    "EXCHANGE": alter.exchange,
    "TRUNCATE": alter.truncate,
    **dict.fromkeys(("UNDROP", "FLASHBACK"), alter.restore),
    "COPY": copies.copy,
    "UNLOAD": copies.unload,
    "LOAD": loads.load,
    "EXPORT": loads.export,
    "IMPORT": loads.import_,
    "BULK": loads.bulk_insert,
    "USE": settings.use,
    "SET": settings.set_,
    "EXPLAIN": routines.explain,
    "BEGIN": routines.begin,
    "DECLARE": routines.declare,
    "DO": routines.do,
    "PREPARE": routines.prepare,
    "DEALLOCATE": routines.deallocate,
    "CALL": routines.call,
    "DATABASE": settings.use,
    **dict.fromkeys(("CT", "CV"), objects.create),
    **dict.fromkeys(("LOCK", "LOCKING"), compounds.locking),
    **dict.fromkeys(("EXECUTE", "EXEC"), routines.execute),
    **dict.fromkeys(words("IF WHILE FOR LOOP REPEAT CASE <"), routines.block),
    **dict.fromkeys(("RESET", "UNSET", "DISCARD"), settings.reset),
    **dict.fromkeys(words("START COMMIT END ROLLBACK ABORT SAVEPOINT SAVE RELEASE BT ET"), settings.transaction),
}
_TYPES = {
    **dict.fromkeys(
        words("SELECT SEL WITH VALUES TABLE FROM ( PIVOT UNPIVOT USING NONSEQUENCED SEQUENCED"), StatementType.SELECT
    ),
    **dict.fromkeys(words("INSERT INS UPDATE UPD DELETE DEL MERGE REPLACE UPSERT"), StatementType.DML),
    **dict.fromkeys(words("CREATE ALTER DROP RENAME TRUNCATE CT CV"), StatementType.DDL),
    **dict.fromkeys(words("COPY LOAD IMPORT BULK"), StatementType.COPY),
    **dict.fromkeys(words("UNLOAD EXPORT"), StatementType.UNLOAD),
}
_FILE_SIGNS = ("directory", "outfile", "dumpfile", "_s3")
_COMPOUNDS = {"teradata": (compounds.teradata, ("else",))} | dict.fromkeys(
    TSQL, (compounds.tsql, ("(@", "exec", "bulk", "statistics"))
)
_REPLACED_OBJECTS = words("TABLE VIEW RECURSIVE MACRO PROCEDURE FUNCTION")
_FORGIVEN_END = re.compile(r"(?:[,.]|\b(?:as|by|in|select|set|using))\s*\Z")  # sqlglot lets a statement end so
_HOLDS_BODY = re.compile(r"\b(?:PROC|PROCEDURE|FUNCTION|TRIGGER|VIEW)\b")
_TRUNCATED = Problem("truncated", "The statement is cut short. Export the log with each statement's whole text.")


def analyse(sql: str, env: Env, brief: bool = False) -> Analysis:
    """The effects of one statement. Bad SQL gives a problem, never an exception.

    If `brief`, a query whose rows go to the client may have one nameless column, with the sources of all.
    """
    keys = (token.key for token in scan(sql, env.dialect) if token.kind is not TokenKind.COMMENT)
    word = next((key for key in keys if key not in (";", "\ufeff")), "")
    if not word:
        return Analysis(StatementType.OTHER)
    if word == "REPLACE" and next(keys, "") in _REPLACED_OBJECTS:
        word = "CREATE"
    with quiet():
        try:
            return _read(sql, word, env, brief)
        except Unreadable as error:
            return _salvage(sql, _TYPES.get(word, StatementType.OTHER), error.problem, env)


def _read(sql: str, word: str, env: Env, brief: bool) -> Analysis:
    if env.dialect in TSQL and _is_batch(cursor := Cursor(sql, env, [])):
        return routines.block(cursor)
    if word in INERT:
        return Analysis(INERT[word])
    if env.dialect in SCRIPTED and word in _TYPES:
        sql = without_script_variables(sql, env)
    if reader := _READERS.get(word):
        return _read_tokens(sql, env, reader) or Analysis(StatementType.OTHER)
    if word not in _TYPES:
        return _labelled(sql, env)
    lower = sql.lower()
    if any(sign in lower for sign in _FILE_SIGNS) and (analysis := _read_tokens(sql, env, loads.embedded)):
        return analysis
    compound, signs = _COMPOUNDS.get(env.dialect, (None, ()))
    if compound and any(sign in lower for sign in signs) and (analysis := _read_tokens(sql, env, compound)):
        return analysis
    if (_FORGIVEN_END.search(lower[-20:]) or sql.count("(") > sql.count(")")) and looks_truncated(sql, env.dialect):
        raise unparsable(env.dialect, "it is cut short")
    tree = parse(sql, env)
    if analysis := functions.called(tree, env) or analyse_tree(tree, env, brief):
        return analysis
    raise unparsable(env.dialect, "it is not a whole statement")


def _read_tokens(sql: str, env: Env, reader: Callable[[Cursor], Analysis | None]) -> Analysis | None:
    cursor = Cursor(sql, env, [])
    if not cursor.balanced:
        raise unparsable(env.dialect, "a quote or a bracket is not closed")
    analysis = reader(cursor)
    return analysis and analysis._replace(problems=tuple(dict.fromkeys(cursor.problems)))


def _labelled(sql: str, env: Env) -> Analysis:
    cursor = Cursor(sql, env, [])
    if cursor.key(1) == ":" and cursor.key(2) in ("BEGIN", "LOOP", "WHILE", "REPEAT", "FOR"):
        return routines.block(cursor)
    raise unparsable(env.dialect, "it does not start like a statement")


def _is_batch(cursor: Cursor) -> bool:
    """Whether T-SQL text holds several statements with nothing between them."""
    if cursor.at("CREATE", "ALTER") and _HOLDS_BODY.search(" ".join(cursor.keys[:4])):
        return False
    rest = cursor.rest()
    next_statement(rest)
    return not rest.done and cursor.key() in (*_READERS, *_TYPES, *INERT)


def _salvage(sql: str, kind: StatementType, problem: Problem, env: Env) -> Analysis:
    if problem.code != "unparsable" or (kind is StatementType.OTHER and not looks_truncated(sql, env.dialect)):
        return Analysis(kind, problems=(problem,))
    truncated = looks_truncated(sql, env.dialect)
    effects = partial_effects(Cursor(sql, env, []), truncated=truncated)
    if truncated:
        problem = _TRUNCATED
    elif effects:
        problem = Problem("partial", f"{problem.message} Only its tables were read, without columns.")
    return Analysis(kind, effects, (problem,))
