"""The columns that an expression uses, and how. The walk keeps its own stack, as generated SQL has very long chains."""

from collections.abc import Iterable
from functools import cache

from sqlglot import exp

from atlas_bridge.model.graph import EdgeKind
from atlas_bridge.model.identifiers import spell_dotted
from atlas_bridge.sql.effects import compose
from atlas_bridge.sql.query import vocabulary
from atlas_bridge.sql.query.calls import AGGREGATION, IDENTITY, RULES, TRANSFORMATION, Rule, Step, children
from atlas_bridge.sql.query.methods import receiver
from atlas_bridge.sql.query.names import column_name, constant, function_name, is_dynamic, path_of, postgres_name
from atlas_bridge.sql.query.rows import Field, Item, Rest, Shape, Use, Uses, deepened, doubt, through
from atlas_bridge.sql.query.scope import Scope
from atlas_bridge.sql.query.stars import all_but, expand, matching

_LEAVES = (exp.Literal, exp.Null, exp.Boolean, exp.Identifier, exp.DataType, exp.Var, exp.Placeholder, exp.JSONPath)
_KEEPS_MEMBERS = (exp.Paren, exp.Order, exp.Limit, exp.IgnoreNulls, exp.Filter, exp.Window, exp.HavingMax, exp.Explode)
_GATHERS = (exp.ArrayAgg, exp.AnyValue, exp.ArrayUniqueAgg, exp.First, exp.Last, exp.ArgMax, exp.ArgMin)
_TAKERS = (*_GATHERS, exp.Struct, exp.Limit, exp.HavingMax)  # in BigQuery, these are given whole rows
_AGGREGATE_NAMES = {name for f in exp.ALL_FUNCTIONS if issubclass(f, exp.AggFunc) for name in f.sql_names()}
_CAST_KEEPS_NAME = ("postgres", "redshift", "materialize", "risingwave", "spark", "spark2", "databricks")


def uses_of(node: exp.Expr | None, scope: Scope, kind: EdgeKind = IDENTITY) -> Uses:
    found: set[Use] = set()
    stack: list[Step] = [(node, kind)]
    while stack:
        part, outer = stack.pop()
        if isinstance(part, Field):
            found |= through(outer, part.uses)
        elif part is not None and (rule := _rule(type(part))):  # type: ignore[arg-type]
            stack += [(child, compose(outer, inner)) for child, inner in rule(part, scope)]
    return frozenset(found)


def value_of(node: exp.Expr, scope: Scope) -> Field:
    """An expression as a column, under the name that it has without an alias."""
    node = node.unnest() if isinstance(node, exp.Paren) and not isinstance(node.this, exp.Subquery) else node
    if isinstance(node, exp.Alias | exp.PropertyEQ):
        name, value = (node.args["alias"], node.this) if isinstance(node, exp.Alias) else (node.this, node.expression)
        return value_of(value, scope)._replace(name=column_name(name, scope.dialect), named=True)
    if found := _reference(node, scope):
        is_path = found.node is None and any(use.kind is not IDENTITY for use in found.uses)
        return found._replace(node=node) if is_path else found
    if isinstance(node, exp.Struct) and not any(map(_has_computed_key, node.expressions)):
        members = Shape(item for member in node.expressions for item in items_of(member, scope))
        return Field("", through(TRANSFORMATION, members.uses()), node, deepened(TRANSFORMATION, members), False)
    if isinstance(node, exp.Subquery | exp.Select | exp.SetOperation):
        return _scalar(node, scope)
    uses = uses_of(node, scope)
    inner = node
    while isinstance(inner, exp.Cast | exp.Paren | exp.Window | exp.Filter | exp.Bracket):
        inner = inner.this
    if isinstance(inner, exp.Column) and isinstance(node, exp.Cast) and scope.dialect in _CAST_KEEPS_NAME:
        return Field(column_name(inner, scope.dialect), uses, node)
    if isinstance(inner, exp.Column):
        name = column_name(inner, scope.dialect)
    elif scope.dialect in vocabulary.NAMES_LIKE_POSTGRES:
        name = postgres_name(node, scope.dialect)
    else:
        name = function_name(inner)
    return Field(name, uses, node, _members(node, scope), named=False)


def items_of(node: exp.Expr, scope: Scope) -> list[Item]:
    """The columns that one entry of a select list gives."""
    if isinstance(node, exp.Star):
        return expand(node, scope.shape, scope, value_of)
    if isinstance(node, exp.Column | exp.Dot) and isinstance(star := node.args.get("expression", node.this), exp.Star):
        return expand(star, _starred(node, scope), scope, value_of)
    if isinstance(node, exp.Column) and (names := all_but(node, scope.dialect)):
        return scope.shape.without(names)
    if isinstance(node, exp.Columns):
        return items_of(node.this, scope) if node.this.is_star else matching(node.this, scope)
    if isinstance(node, exp.Apply):  # ClickHouse's * APPLY(f)
        kind = AGGREGATION if node.expression.name.upper() in _AGGREGATE_NAMES else TRANSFORMATION
        return _each(kind, items_of(node.this, scope), node)
    if (
        isinstance(node, exp.Func)
        and isinstance(node.args.get("this"), exp.Columns)
        and not node.this.args.get("unpack")
    ):
        return _each(AGGREGATION if isinstance(node, exp.AggFunc) else TRANSFORMATION, items_of(node.this, scope), node)
    return [value_of(node, scope)]


def _each(kind: EdgeKind, items: list[Item], node: exp.Expr) -> list[Item]:
    """One function, applied to each of several columns."""
    applied = deepened(kind, Shape(items)).items
    return [item._replace(node=node) if isinstance(item, Field) else item for item in applied]


def members_of(value: Field) -> Shape:
    return value.members or Shape([Rest(value.name or "a struct", uses=through(TRANSFORMATION, value.uses))])


def _starred(node: exp.Expr, scope: Scope) -> Shape:
    if isinstance(node, exp.Dot):
        owner = node.this.unnest()
        if not isinstance(owner, exp.Column):
            return members_of(value_of(owner, scope))
        parts = path_of(owner)
    else:
        parts = path_of(node)[:-1]
    path = [column_name(part, scope.dialect) for part in parts]
    if not path:
        return scope.shape
    if item := scope.range(path) or scope.aliased(path):
        return members_of(item.value) if item.value else item.shape
    return members_of(scope.column(path))


def _reference(node: exp.Expr, scope: Scope) -> Field | None:
    """What a column, a whole row or a member of a struct stands for."""
    if isinstance(node, exp.Column) and not isinstance(node.this, exp.Star):
        if is_dynamic(node.this):
            return _reference(node.this, scope)
        path = [column_name(part, scope.dialect) for part in path_of(node)]
        return (_whole_row(node, path[0], scope) if len(path) == 1 else None) or scope.column(path)
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        owner, members = node.this, [node.expression]
        while isinstance(owner, exp.Dot) and isinstance(owner.expression, exp.Identifier):
            owner, members = owner.this, [owner.expression, *members]
        if isinstance(owner, exp.Identifier):  # a lambda's parameter
            return Field("")
        return scope.members(value_of(owner, scope), [column_name(member, scope.dialect) for member in members])
    if isinstance(node, exp.Parameter) and node.name.isdigit() and scope.dialect in ("snowflake", "generic"):
        return scope.column([f"${node.name}"])._replace(named=False)
    if isinstance(node, exp.PositionalColumn):
        return scope.shape.at(int(node.name) - 1)
    if is_dynamic(node):
        if text := constant(node, scope.env):
            return scope.column(spell_dotted(text, scope.dialect))
        return Field("", doubt("dynamic-sql", "A column's name is computed, so it is not known."), named=False)
    return None


def _whole_row(node: exp.Expr, name: str, scope: Scope) -> Field | None:
    item = scope.range([name])
    if item is None or scope.knows(name):
        return None
    if item.value:
        return item.value._replace(name=name, named=True)
    if scope.dialect not in vocabulary.HAS_ROW_VALUES:
        return None
    user = node.parent.parent if isinstance(node.parent, exp.Order) else node.parent
    is_row = isinstance(user, exp.Paren) and isinstance(user.parent, exp.Dot)
    is_row |= user is not None and function_name(user) in vocabulary.TAKES_ROW
    if scope.shape.may_have(name) and not is_row and not (scope.dialect == "bigquery" and isinstance(user, _TAKERS)):
        return None
    return Field(name, through(TRANSFORMATION, item.shape.uses()), node, item.shape)


def _scalar(node: exp.Expr, scope: Scope) -> Field:
    shape = scope.query(node)
    if len(shape.items) == 1 and not shape.rests and node.unnest().args.get("kind") != "STRUCT":
        return shape.fields[0]._replace(named=shape.fields[0].named and scope.dialect == "postgres")
    return Field("", through(TRANSFORMATION, shape.uses()), node, deepened(TRANSFORMATION, shape), named=False)


def _members(node: exp.Expr, scope: Scope) -> Shape | None:
    """The members of a struct that is only gathered into an array, or picked from one."""
    kind, inner = TRANSFORMATION, node
    while True:
        if isinstance(inner, _GATHERS):
            kind, inner = AGGREGATION, inner.this
        elif isinstance(inner, _KEEPS_MEMBERS) or (isinstance(inner, exp.Bracket) and not _has_key(inner)):
            inner = inner.this
        elif isinstance(inner, exp.Array | exp.Distinct) and len(inner.expressions) == 1:
            inner = inner.expressions[0]
        else:
            break
    if isinstance(inner, exp.Array) and inner.expressions and isinstance(inner.expressions[0], exp.Struct):
        return _members_of_all(inner.expressions, scope)
    if inner is node or not isinstance(inner, exp.Struct | exp.Column | exp.Select):
        return None
    members = value_of(inner, scope).members
    return members and deepened(kind, members)


def _members_of_all(structs: list[exp.Expr], scope: Scope) -> Shape | None:
    """An array's structs are matched by position, under the first one's names."""
    from atlas_bridge.sql.query.sets import stacked  # which reads expressions in turn

    if not all(isinstance(struct, exp.Struct | exp.Tuple) for struct in structs):
        return None
    shapes = [Shape(item for member in struct.expressions for item in items_of(member, scope)) for struct in structs]
    return deepened(TRANSFORMATION, stacked(shapes))


def _has_computed_key(member: exp.Expr) -> bool:
    return isinstance(member, exp.PropertyEQ) and not isinstance(member.this, exp.Identifier | exp.Literal)


def _has_key(node: exp.Expr) -> bool:
    return any(key.is_string for key in node.expressions)


def _name(node: exp.Expr, scope: Scope) -> Iterable[Step]:
    if node.is_star:
        is_counted = isinstance(node.parent, exp.Count) or function_name(node.parent or node) == "count_big"
        return [] if is_counted else [(Field("", Shape(items_of(node, scope)).uses()), IDENTITY)]
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Func):
        return [(receiver(node, scope), TRANSFORMATION), (node.expression, IDENTITY)]
    found = _reference(node, scope)
    return [(found, IDENTITY)] if found else children(node)


def _columns(node: exp.Expr, scope: Scope) -> Iterable[Step]:
    return [(Field("", Shape(items_of(node, scope)).uses()), IDENTITY)]


def _subquery(node: exp.Expr, scope: Scope) -> Iterable[Step]:
    return [(Field("", scope.query(node).uses()), IDENTITY)]


def _exists(node: exp.Expr, scope: Scope) -> Iterable[Step]:
    if not isinstance(node.this, exp.Query):  # Spark's function of an array
        return children(node)
    scope.query(node.this)
    return []


def _in(node: exp.Expr, scope: Scope) -> Iterable[Step]:
    """ClickHouse's `a IN t` reads a table or a CTE."""
    name = node.args.get("field")
    if scope.dialect != "clickhouse" or not isinstance(name, exp.Column) or scope.knows(name.name):
        return children(node)
    scope.query(exp.Table(this=name.this.copy(), db=name.args.get("table")))
    return [(node.this, TRANSFORMATION)]


def _comprehension(node: exp.Expr, scope: Scope) -> Iterable[Step]:
    """DuckDB's [f(x) FOR x IN list IF condition]."""
    level, name = scope.inner(), column_name(node.expression, scope.dialect)
    level.aliases[name] = Field(name)
    uses = uses_of(node.this, level) | uses_of(node.args.get("condition") or None, level, EdgeKind.CONDITIONAL)
    return [(node.args.get("iterator"), TRANSFORMATION), (Field("", uses), TRANSFORMATION)]


_RULES: tuple[tuple[tuple[type, ...], Rule], ...] = (
    ((exp.Column, exp.Dot, exp.Star, exp.Parameter, exp.PositionalColumn, exp.DynamicIdentifier), _name),
    ((exp.Columns,), _columns),
    ((exp.Subquery, exp.Select, exp.SetOperation, exp.Values), _subquery),
    ((exp.Exists,), _exists),
    ((exp.In,), _in),
    ((exp.Comprehension,), _comprehension),
    *RULES,
)


@cache
def _rule(kind: type) -> Rule | None:
    if issubclass(kind, _LEAVES):
        return None
    return next((rule for kinds, rule in _RULES if issubclass(kind, kinds)), lambda node, _: children(node))
