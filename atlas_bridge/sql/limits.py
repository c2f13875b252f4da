"""The limits on one statement. docs/redaction.md states them."""

from atlas_bridge.model.problems import Problem
from atlas_bridge.sql.text.lexer import TokenKind, again, scan
from atlas_bridge.sql.text.lists import MAX_SHRINKABLE

MAX_CHARACTERS = 4_000_000  # once long lists of constants are shortened
MAX_DEPTH = 1_000  # brackets and CASE expressions in one another
MAX_SECONDS = 30.0  # of processor time, so that a busy machine gives the same graph as a quiet one
MAX_MEMORY = 4 * 1024**3  # bytes

# sqlglot's time doubles with each level of some calls, such as DATE(DATE(..)), and with each JOIN that has no
# condition. And any token can be one more level on its stack. Up to these figures neither does harm.
_SAFE_DEPTH = 12
_SAFE_BARE_JOINS = 10
_SAFE_TOKENS = 2_500
_STEPS = {"(": 1, "[": 1, "{": 1, "CASE": 1, ")": -1, "]": -1, "}": -1, "END": -1}
_TELLING = frozenset({*_STEPS, "JOIN", "ON", "USING"})

TOO_LARGE = Problem(
    "too-large",
    f"The statement has more than {MAX_CHARACTERS:,} characters, or {MAX_SHRINKABLE:,} with its lists of constants. "
    "Split it, or declare its lineage.",
)
TOO_DEEP = Problem("too-deep", "The statement is nested too deeply. Flatten it with CTEs, or declare its lineage.")
OUT_OF_MEMORY = Problem("too-large", "Reading the statement takes too much memory. Split it, or declare its lineage.")


def too_slow(seconds: float) -> Problem:
    return Problem("too-slow", f"The statement was not read in {seconds:g} seconds. Split it, or declare its lineage.")


def refusal(sql: str, dialect: str) -> Problem | None:
    """The limit that a statement is past, if its text shows that."""
    if len(sql) > MAX_CHARACTERS:
        return TOO_LARGE
    if len(sql) <= MAX_DEPTH or sum(map(sql.upper().count, ("(", "[", "{", "CASE"))) <= MAX_DEPTH:
        return None
    depth = 0
    for token in scan(sql, dialect):
        depth += _STEPS.get(token.key, 0)
        if depth > MAX_DEPTH:
            return TOO_DEEP
    return None


def is_risky(sql: str, dialect: str) -> bool:
    """Whether a statement has one of the forms on which the parser is known to crash or to take very long."""
    depth = bare_joins = 0
    before = ""
    for count, token in enumerate(again(sql, dialect)):
        key = token.key
        if key not in _TELLING and before != "(" and count <= _SAFE_TOKENS:
            before = key
            continue
        depth = max(0, depth + _STEPS.get(key, 0))
        bare_joins = max(0, bare_joins + (key == "JOIN" and before != "CROSS") - (key in ("ON", "USING")))
        if count > _SAFE_TOKENS or depth > _SAFE_DEPTH or bare_joins > _SAFE_BARE_JOINS:
            return True
        if before == "(" and token.kind is TokenKind.STRING and is_risky(token.value, dialect):  # as in UNLOAD
            return True
        before = key
    return False
