"""The columns that a node's expressions use, and how. The kinds are those of the SQL package."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from atlas_bridge.model.graph import EdgeKind
from atlas_bridge.sources.spark.spool import Expression, Malformed, Node, Reference
from atlas_bridge.sources.spark.values import (
    NOTHING,
    Outer,
    Rows,
    Scope,
    Use,
    Uses,
    Value,
    cut,
    doubt,
    either,
    through,
    uses_of,
)

IDENTITY, TRANSFORMATION, AGGREGATION = EdgeKind.IDENTITY, EdgeKind.TRANSFORMATION, EdgeKind.AGGREGATION
CONDITIONAL, WINDOW = EdgeKind.CONDITIONAL, EdgeKind.WINDOW
MAX_MEMBER_DEPTH = 8

# What Spark puts around a value of its own accord.
_WRAPPERS = re.compile(
    "Alias|SortOrder|AssertNotNull|Known.*|CheckOverflow.*|UpCast|TempResolvedColumn|NamedArgumentExpression"
    "|DeltaMergeAction"
)
_LENGTH_CHECKS = frozenset({"readSidePadding", "charTypeWriteSideCheck", "varcharTypeWriteSideCheck"})
# These put structs into an array or take them out, unchanged.
_KEEP_MEMBERS = ("CreateArray", "CollectList", "CollectSet", "Explode", "PosExplode", "Inline", "GeneratorOuter")
# The kind of each argument. The last stands for all further ones.
_ARGUMENTS = {
    "If": (CONDITIONAL, TRANSFORMATION),
    "AggregateExpression": (IDENTITY, CONDITIONAL),
    "WindowExpression": (TRANSFORMATION, WINDOW),
    "PivotFirst": (CONDITIONAL, AGGREGATION),
    "ListAgg": (AGGREGATION, AGGREGATION, WINDOW),
    **dict.fromkeys(("Rank", "DenseRank", "PercentRank"), (WINDOW,)),  # their arguments are the window's order
}


class Expressions:
    """Evaluates all of a node's expressions at once, last first, so that depth costs no stack."""

    def __init__(
        self, node: Node, scope: Scope, subquery: Callable[[int], Rows], choices: Collection[int] = ()
    ) -> None:
        """`choices` are the places of the IFs with which Spark has rewritten an UPDATE's WHERE."""
        self.named: dict[str, Value] = {}
        self.subqueries: list[Rows] = []
        self.filters: Uses = NOTHING
        self._scope = scope
        self._subquery = subquery
        self._values: dict[int, Value] = {}
        for at in reversed(range(len(node.expressions))):
            expression = node.expressions[at]
            arguments = [self.value(reference) for reference in expression.of]
            if at in choices and len(arguments) == 3:
                self.filters |= through(EdgeKind.FILTER, arguments[0].uses)
                self._values[at] = arguments[1]
            else:
                self._values[at] = self._evaluate(expression, arguments)
            if expression.type == "Alias" and expression.id:
                self.named[expression.id] = self._values[at]

    def value(self, reference: Reference) -> Value:
        if reference is None:
            return Value()
        if isinstance(reference, str):
            return self._scope.get(reference) or _UNRESOLVED
        if reference not in self._values:
            raise Malformed("an expression refers to one that does not follow it")
        return self._values[reference]

    def uses(self, references: Iterable[Reference], kind: EdgeKind) -> Uses:
        return uses_of(map(self.value, references), kind)

    def _evaluate(self, expression: Expression, arguments: list[Value]) -> Value:
        type_ = expression.type
        if expression.plan is not None:
            return self._nested(expression.plan, gives_values=type_ != "Exists")
        if type_ == "OuterReference":
            return Value(frozenset({Use(Outer(expression.id or ""), "", IDENTITY)}))
        if arguments and (_WRAPPERS.fullmatch(type_) or expression.implicit or expression.name in _LENGTH_CHECKS):
            return arguments[0]
        if expression.kept and arguments:
            arguments = _updated(expression.kept, *arguments)
        ordinal = expression.ordinal
        if ordinal is not None and arguments and ordinal < len(arguments[0].members):
            return arguments[0].members[ordinal]
        kinds = _kinds(expression, len(arguments))
        uses = NOTHING.union(*(through(kind, value.uses) for kind, value in zip(kinds, arguments, strict=True)))
        members = [_shallow(member, MAX_MEMBER_DEPTH).through(kinds[0]) for member in _members(expression, arguments)]
        return Value(uses, _text(expression, [value.text for value in arguments]), tuple(members))

    def _nested(self, plan: int, *, gives_values: bool) -> Value:
        rows = self._subquery(plan)
        values = tuple(Value(self._bound(value.uses), value.text) for value in rows.values)
        self.subqueries.append(Rows(values, rows.inputs, self._bound(rows.indirect)))
        if not gives_values:
            return Value(text="EXISTS (...)")
        return Value(uses_of(values), cut(f"(SELECT {', '.join(value.text for value in values)})"))

    def _bound(self, uses: Uses) -> Uses:
        """A subquery's uses, with the columns that it takes from this level filled in."""
        bound: set[Use] = set()
        for use in uses:
            outer = self._scope.get(use.dataset.attribute) if isinstance(use.dataset, Outer) else None
            bound |= {use} if outer is None else through(use.kind, outer.uses)
        return frozenset(bound)


_UNRESOLVED = Value(doubt("columns-lost", "The plan uses a column that none of its nodes gives, so it has no lineage."))


def _kinds(expression: Expression, count: int) -> Sequence[EdgeKind]:
    if expression.type == "CaseWhen":
        return [TRANSFORMATION if at % 2 or at == count - 1 else CONDITIONAL for at in range(count)]
    kinds = _ARGUMENTS.get(expression.type) or (AGGREGATION if expression.aggregate else TRANSFORMATION,)
    return [kinds[min(at, len(kinds) - 1)] for at in range(count)]


def _updated(kept: Sequence[int | None], struct: Value, *given: Value) -> list[Value]:
    """A struct's fields after `withField` or `dropFields`."""
    new, old = iter(given), dict(enumerate(struct.members))
    return [next(new, Value()) if at is None else old.get(at, struct._replace(members=())) for at in kept]


def _members(expression: Expression, arguments: list[Value]) -> Sequence[Value]:
    type_ = expression.type
    if type_ == "CreateNamedStruct":
        return arguments[1::2]
    if type_ == "ArraysZip" or expression.kept:
        return arguments
    is_kept = type_ in _KEEP_MEMBERS or (type_ == "AggregateExpression" and len(arguments) == 1)
    return either(arguments).members if is_kept else ()


def _shallow(value: Value, depth: int) -> Value:
    return value._replace(members=tuple(_shallow(member, depth - 1) for member in value.members) if depth else ())


def _text(expression: Expression, arguments: list[str]) -> str:
    match expression.type, arguments:
        case _, [left, right] if expression.operator:
            return cut(f"({left} {expression.operator} {right})")
        case "AggregateExpression", [function, *_]:
            return function
        case "WindowExpression", [function, *_]:
            return cut(f"{function} OVER (...)")
        case _:
            return cut(f"{expression.name or expression.type}({', '.join(arguments)})")
