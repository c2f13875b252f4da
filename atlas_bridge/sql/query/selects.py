"""One SELECT: its list, and the clauses that choose and order its rows."""

from sqlglot import exp

from atlas_bridge.model.graph import EdgeKind
from atlas_bridge.sql.query.expressions import items_of, members_of, uses_of, value_of
from atlas_bridge.sql.query.names import column_name, function_name
from atlas_bridge.sql.query.pivots import recognise
from atlas_bridge.sql.query.rows import NOTHING, Field, Item, Shape, through
from atlas_bridge.sql.query.scope import Scope
from atlas_bridge.sql.query.table_functions import generated
from atlas_bridge.sql.query.vocabulary import REUSES_ALIASES, is_aggregate

_LISTS = (exp.Tuple, exp.Rollup, exp.Cube, exp.GroupingSets, exp.Group, exp.Order, exp.Cluster, exp.Paren, exp.Ordered)
_NAMES_GENERATORS = ("hive", "spark", "spark2", "databricks")
_HIERARCHY = ("level", "connect_by_isleaf", "connect_by_iscycle")


def select(node: exp.Expr, scope: Scope) -> Shape:
    """`scope` holds the items of the FROM clause."""
    if match := node.args.get("match"):
        recognise(match, scope)
    if connect := node.args.get("connect"):
        scope.shape.named.update((name, [Field(name)]) for name in _HIERARCHY)  # they are no part of `*`
        scope.indirect |= uses_of(connect.args.get("start"), scope, EdgeKind.FILTER)
        scope.indirect |= uses_of(connect.args.get("connect"), scope, EdgeKind.JOIN)
    scope.windows = {column_name(window.this, scope.dialect): window for window in node.args.get("windows") or ()}
    for key in node.args["group"].expressions if node.args.get("group") else ():
        if (name := function_name(key)) in ("window", "session_window"):  # Spark names such a key after its function
            scope.shape.named[name] = [value_of(key, scope)._replace(name=name, named=True)]
    scope.aliases_first = scope.dialect == "clickhouse"
    reuses = scope.dialect in REUSES_ALIASES
    entries = []
    scope.doubts_aliases = not scope.aliases_first
    for entry in _entries(node):
        entries.append((entry, items := _entry(entry, scope)))
        if reuses and isinstance(entry, exp.Alias):
            scope.aliases.update((item.name, item) for item in items if isinstance(item, Field))
    shape = Shape(item for _, items in entries for item in items)
    if excluded := node.args.get("exclude"):
        shape = Shape(shape.without(column_name(name, scope.dialect) for name in excluded))

    aliases = {i.name: i for entry, items in entries if not entry.is_star for i in items if isinstance(i, Field)}
    if scope.dialect == "sqlite":
        scope.aliases.update(aliases)
    if scope.aliases and node.args.get("where"):  # WHERE comes before any aggregate is computed
        for entry in node.expressions:
            if isinstance(entry, exp.Alias) and _is_summary(entry):
                scope.aliases.pop(column_name(entry.args["alias"], scope.dialect), None)
    _filter(node, ("prewhere", "where"), scope)
    scope.doubts_aliases = False
    scope.aliases.update((name, field) for name, field in aliases.items() if field.named)
    _group(node, entries, shape, scope)
    _filter(node, ("having", "qualify"), scope)
    order(node, shape, scope)
    if node.args.get("kind") == "VALUE" and shape.fields and shape.fields[0].members:
        return shape.fields[0].members
    return shape


def order(node: exp.Expr, shape: Shape, scope: Scope) -> None:
    """The clauses that see a query's output columns before those of its tables."""
    distinct, limit = node.args.get("distinct"), node.args.get("limit")
    groups = [distinct.args.get("on") if isinstance(distinct, exp.Distinct) else None, node.args.get("distribute")]
    groups += limit.expressions if limit else ()
    scope.read_queries(limit, node.args.get("offset"))
    for clause in filter(None, groups):
        _keys(clause, EdgeKind.SORT if isinstance(clause, exp.Order) else EdgeKind.GROUP_BY, shape, scope, first=True)
    for clause in filter(None, map(node.args.get, ("order", "sort", "cluster"))):
        _keys(clause, EdgeKind.SORT, shape, scope, first=True)


def _entries(node: exp.Expr) -> list[exp.Expr]:
    """In TRANSFORM (...) USING 'script' AS a, b, sqlglot takes `b` for one more entry."""
    first = node.expressions[0] if node.expressions else None
    if isinstance(first, exp.Alias) and isinstance(first.this, exp.QueryTransform):
        first.this.set("schema", exp.Schema(expressions=[first.args["alias"], *node.expressions[1:]]))
        node.set("expressions", [first.this])
    return node.expressions


def _entry(node: exp.Expr, scope: Scope) -> list[Item]:
    if type(node) in (exp.Column, exp.Alias):  # as nearly all are
        return items_of(node, scope)
    if isinstance(node, exp.Aliases):
        names = [column_name(name, scope.dialect) for name in node.expressions]
        if node.this.is_star:
            return Shape(items_of(node.this, scope)).renamed(names, whole=True).items
        return generated(node.this, names, scope).items
    if isinstance(node, exp.QueryTransform):
        uses = NOTHING.union(*(uses_of(argument, scope, EdgeKind.TRANSFORMATION) for argument in node.expressions))
        schema = node.args.get("schema")
        names = [column_name(name, scope.dialect) for name in schema.expressions] if schema else ["key", "value"]
        return [Field(name, uses) for name in names]
    if isinstance(node, exp.Posexplode) or (type(node) is exp.Explode and scope.dialect in _NAMES_GENERATORS):
        return generated(node, [], scope).items
    if isinstance(node, exp.Inline):
        return members_of(value_of(node.this, scope)).items
    if isinstance(node, exp.EQ) and scope.dialect in ("tsql", "fabric"):
        if node.this.is_string:  # 'alias' = value
            return [value_of(node.expression, scope)._replace(name=column_name(node.this, scope.dialect), named=True)]
        node = node.expression if isinstance(node.this, exp.Parameter) else node
    return items_of(node, scope)


def _filter(node: exp.Expr, clauses: tuple[str, ...], scope: Scope) -> None:
    for clause in filter(None, map(node.args.get, clauses)):
        scope.indirect |= uses_of(clause.this, scope, EdgeKind.FILTER)


def _group(node: exp.Expr, entries: list[tuple[exp.Expr, list[Item]]], shape: Shape, scope: Scope) -> None:
    group = node.args.get("group")
    if group is None:
        return
    _keys(group, EdgeKind.GROUP_BY, shape, scope, first=False)
    if group.args.get("all") and not group.expressions:
        for entry, items in entries:
            if not _is_summary(entry):
                scope.indirect |= through(EdgeKind.GROUP_BY, Shape(items).uses())


def _is_summary(entry: exp.Expr) -> bool:
    nodes = entry.walk(prune=lambda node: isinstance(node, exp.Query))
    return any(isinstance(node, exp.AggFunc | exp.Window) or is_aggregate(function_name(node)) for node in nodes)


def _keys(clause: exp.Expr, kind: EdgeKind, shape: Shape, scope: Scope, *, first: bool) -> None:
    """A key is a position in the select list, a name in it, or an expression."""
    stack = [clause]
    while stack:
        key = stack.pop()
        name = column_name(key, scope.dialect) if isinstance(key, exp.Column) and not key.table else None
        if isinstance(key, _LISTS):
            stack += key.iter_expressions()
        elif isinstance(key, exp.Literal) and key.is_int:
            scope.indirect |= through(kind, shape.at(int(key.name) - 1).uses)
        elif first and name in shape.named:
            scope.indirect |= through(kind, shape.named[name][0].uses)
        elif first and isinstance(key, exp.Var | exp.Column) and key.sql().upper() == "ALL":
            scope.indirect |= through(kind, shape.uses())
        else:
            scope.indirect |= uses_of(key, scope, kind)
