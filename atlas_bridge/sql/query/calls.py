"""How each argument of a function or an operator bears on its value."""

import re
from collections.abc import Callable, Iterable, Iterator

from sqlglot import exp

from atlas_bridge.model.graph import EdgeKind
from atlas_bridge.model.identifiers import spell, spell_dotted
from atlas_bridge.sql.query import vocabulary
from atlas_bridge.sql.query.names import column_name, function_name, path_of, table_parts
from atlas_bridge.sql.query.rows import Field, Use
from atlas_bridge.sql.query.scope import Scope

IDENTITY, TRANSFORMATION, AGGREGATION = EdgeKind.IDENTITY, EdgeKind.TRANSFORMATION, EdgeKind.AGGREGATION
CONDITIONAL, WINDOW = EdgeKind.CONDITIONAL, EdgeKind.WINDOW

Step = tuple[exp.Expr | Field | None, EdgeKind]  # a part of an expression, and its kind within the whole
Rule = Callable[[exp.Expr, Scope], Iterable[Step]]

_PICKS_A_ROW = (exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue, exp.Ntile)


def children(node: exp.Expr, kind: EdgeKind = TRANSFORMATION) -> list[Step]:
    return [(child, kind) for child in node.iter_expressions() if type(child) is not exp.Literal]


def _case(node: exp.Expr, _: Scope) -> Iterator[Step]:
    yield node.args.get("this"), CONDITIONAL
    for key in ("true", "false", "default"):
        yield node.args.get(key) or None, TRANSFORMATION
    yield from ((branch, TRANSFORMATION) for branch in node.args.get("ifs") or ())


def _decode(node: exp.Expr, _: Scope) -> Iterator[Step]:
    yield node.expressions[0], CONDITIONAL
    yield from _branches(node.expressions[1:])


def _branches(arguments: list[exp.Expr]) -> Iterator[Step]:
    """Pairs of a condition and a value, and perhaps a last value."""
    for index, argument in enumerate(arguments):
        yield argument, TRANSFORMATION if index % 2 or index == len(arguments) - 1 else CONDITIONAL


def _window(node: exp.Expr, scope: Scope) -> Iterator[Step]:
    yield node.this, TRANSFORMATION
    definitions = dict(scope.windows)
    window: exp.Expr | None = node
    while window is not None:
        yield from ((key, WINDOW) for key in window.args.get("partition_by") or ())
        yield from ((window.args.get(key), WINDOW) for key in ("order", "spec"))
        base = window.args.get("alias")
        window = definitions.pop(column_name(base, scope.dialect), None) if isinstance(base, exp.Expr) else None


def _within_group(node: exp.Expr, _: Scope) -> Iterator[Step]:
    """A percentile is made of the values that it orders. A list is only ordered by them."""
    yield node.this, AGGREGATION
    is_ordered_only = node.this.find(exp.Column) is not None
    yield from ((key, WINDOW if is_ordered_only else AGGREGATION) for key in node.expression.expressions)


def _ordered(node: exp.Expr, _: Scope) -> Iterable[Step]:
    return [(node.args.get("this"), IDENTITY), *((key, WINDOW) for key in node.expressions)]


def _pair(first: EdgeKind, second: EdgeKind) -> Rule:
    return lambda node, _: [(node.this, first), (node.args.get("expression"), second)]


def _anonymous(node: exp.Expr, scope: Scope) -> Iterable[Step]:
    name, arguments = function_name(node), node.expressions
    if not arguments:
        return ()
    if name == "values":  # in MySQL's upsert, the value that was to be inserted
        return [(scope.column(["excluded", column_name(arguments[0], scope.dialect)]), IDENTITY)]
    if name in ("iff", "iif", "multiif"):
        return _branches(arguments)
    if scope.dialect == "clickhouse" and name.startswith(("dictget", "dicthas", "joinget")):
        return _looked_up(arguments, scope, has_attribute=not name.startswith("dicthas"))
    if name == "get_format":  # its first argument is a type
        arguments = arguments[1:]
    if name in vocabulary.TAKES_DATE_PART and _is_word(arguments[0], vocabulary.DATE_PARTS):
        arguments = arguments[1:]
    return [(argument, AGGREGATION if vocabulary.is_aggregate(name) else TRANSFORMATION) for argument in arguments]


def _looked_up(arguments: list[exp.Expr], scope: Scope, *, has_attribute: bool) -> Iterator[Step]:
    """ClickHouse's dictGet(dictionary, attribute, key) reads the dictionary."""
    first, *others = arguments
    if parts := spell_dotted(first.name, scope.dialect) if first.is_string else table_parts(first, scope.env):
        table = scope.env.table(parts).name
        scope.inputs.add(table)
        if has_attribute and others and others[0].is_string:
            use = Use(table, column_name(others[0], scope.dialect), IDENTITY)
            yield Field("", frozenset({use})), TRANSFORMATION
    yield from ((argument, TRANSFORMATION) for argument in others)


def _combined(node: exp.Expr, _: Scope) -> Iterable[Step]:
    """ClickHouse's sumIf(value, condition) and the like."""
    steps = children(node, AGGREGATION)
    if node.name.endswith("If") and node.expressions and steps and steps[-1][0] is node.expressions[-1]:
        steps[-1] = (node.expressions[-1], CONDITIONAL)
    return steps


def _dated(node: exp.Expr, scope: Scope) -> Iterable[Step]:
    """DATEDIFF(day, a, b), read by a dialect that expects the unit last, has `day` for a column and `b` for a unit."""
    unit = node.args.get("unit")
    first, words = node.args.get("this"), vocabulary.DATE_PARTS
    if column := _unit_column(node, scope):
        return [*children(node), (column, TRANSFORMATION)]
    # Where both could be the unit, as in DATEDIFF(day, a, d), it is the one that is spelled out.
    is_unit = unit is not None and unit.name.lower() in words and not unit.args.get("table")
    is_first = _is_word(first, words) or (first is not None and first.is_string and first.name.lower() in words)
    is_swapped = is_first and not (is_unit and (len(node.text("unit")) > 2 or len(node.this.name) <= 2))
    may_swap = scope.dialect == "generic" or (scope.dialect == "postgres" and "expression" in node.arg_types)
    if unit is None or not (is_swapped and may_swap and _is_name(unit)) or (is_unit and unit.is_string):
        return [step for step in children(node) if step[0] is not unit or not _is_word(unit, words)]
    is_name = isinstance(unit, exp.Var) or unit.is_string
    last = scope.column([spell(unit.name, False, scope.dialect, column=True)]) if is_name else unit
    return [(node.args.get("expression"), TRANSFORMATION), (last, TRANSFORMATION)]


def _is_name(unit: exp.Expr) -> bool:
    """sqlglot gives a unit in one form, whether it was written as a string or as a name."""
    if not (isinstance(unit, exp.Var) or unit.is_string):
        return True
    return not re.search(
        rf"(?i)(?:date|time)\w{{0,30}}+\s*+\(\s*'{re.escape(unit.name)}'", unit.root().meta.get("text", "")
    )


def _unit_column(node: exp.Expr, scope: Scope) -> Field | None:
    """Where a unit is a string, a name in its place is a column."""
    unit = node.args.get("unit")
    if unit is None or scope.dialect not in vocabulary.UNITS_ARE_STRINGS or unit.name.lower() in vocabulary.DATE_PARTS:
        return None
    call = rf"""(?i)date\w{{1,30}}+\s*+\(\s*("?)({re.escape(unit.name)})\1\s*,"""
    written = (isinstance(unit, exp.Var) or unit.is_string) and re.search(call, unit.root().meta.get("text", ""))
    return scope.column([spell(written[2], bool(written[1]), scope.dialect, column=True)]) if written else None


def _truncated(node: exp.Expr, scope: Scope) -> Iterable[Step]:
    """Generic SQL expects DATE_TRUNC's unit first, so BigQuery's DATE_TRUNC(a, MONTH) has `a` for a unit."""
    unit = node.args.get("unit")
    is_swapped = scope.dialect == "generic" and _is_word(node.this, vocabulary.DATE_PARTS)
    if unit is None or not is_swapped or unit.name.lower() in vocabulary.DATE_PARTS or not _is_name(unit):
        return [*children(node), (_unit_column(node, scope), TRANSFORMATION)]
    name = spell(unit.name, False, scope.dialect, column=True)
    return [(scope.column([name]) if unit.is_string else unit, TRANSFORMATION)]


def _equal(node: exp.Expr, scope: Scope) -> Iterable[Step]:
    """A subquery's names are taken for its own. But of two that it compares, one is mostly the outer query's."""
    sides = (node.this, node.expression)
    if not all(isinstance(side, exp.Column) and len(path_of(side)) == 1 for side in sides):
        return children(node)
    return [(scope.correlated(column_name(side, scope.dialect)) or side, TRANSFORMATION) for side in sides]


def _lambda(node: exp.Expr, scope: Scope) -> Iterable[Step]:
    """sqlglot reads the JSON operator in f(doc -> 'key') as a lambda."""
    body = node.this
    while isinstance(body, exp.Binary | exp.Cast):
        body = body.this
    has_lambdas = scope.dialect not in vocabulary.HAS_NO_LAMBDAS
    if has_lambdas and not (scope.dialect in ("duckdb", "generic") and body.is_string and node.arg_key != "expression"):
        return [(node.this, TRANSFORMATION)]
    documents = (scope.column([column_name(name, scope.dialect)]) for name in node.expressions)
    return [(node.this, TRANSFORMATION), *((document, TRANSFORMATION) for document in documents)]


def _is_word(node: object, words: frozenset[str]) -> bool:
    return isinstance(node, exp.Column | exp.Var) and not node.args.get("table") and node.name.lower() in words


RULES: tuple[tuple[tuple[type, ...], Rule], ...] = (
    ((exp.Paren, exp.Alias, exp.Ordered, exp.Where), lambda node, _: [(node.this, IDENTITY)]),
    ((exp.Collate,), lambda node, _: [(node.this, TRANSFORMATION)]),
    ((exp.Case, exp.If, exp.Nvl2), _case),
    ((exp.DecodeCase,), _decode),
    ((exp.Nullif, exp.Filter), _pair(TRANSFORMATION, CONDITIONAL)),
    ((exp.HavingMax,), _pair(IDENTITY, WINDOW)),
    ((exp.Kwarg,), lambda node, _: [(node.expression, TRANSFORMATION)]),
    ((exp.EQ,), _equal),
    ((exp.Lambda,), _lambda),
    ((exp.Window,), _window),
    ((exp.WithinGroup,), _within_group),
    ((exp.Order,), _ordered),
    ((exp.Anonymous,), _anonymous),
    ((exp.CombinedAggFunc,), _combined),
    ((exp.NextValueFor, exp.Table), lambda *_: ()),
    ((exp.Grouping, exp.GroupingId), lambda *_: ()),  # it tells a row's grouping set, whatever the column holds
    (_PICKS_A_ROW, lambda node, _: children(node)),
    ((exp.AggFunc,), lambda node, _: children(node, AGGREGATION)),
    ((exp.DateTrunc,), _truncated),
    ((exp.TimeUnit,), _dated),
)
