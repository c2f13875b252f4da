"""Picks the reader of a parsed statement, and adds what it returns or creates."""

from collections.abc import Callable

from sqlglot import exp

from atlas_bridge.model.graph import Column
from atlas_bridge.sql.effects import Analysis, Create, Env, Relation, Select, StatementType, Write
from atlas_bridge.sql.query import Resolver, table_parts
from atlas_bridge.sql.query.ctes import with_ctes
from atlas_bridge.sql.query.expressions import items_of
from atlas_bridge.sql.query.names import column_name, function_name
from atlas_bridge.sql.query.rows import Rows, Shape
from atlas_bridge.sql.query.scope import Range, Scope
from atlas_bridge.sql.writes.changes import delete, merge, update
from atlas_bridge.sql.writes.inserts import insert, insert_many
from atlas_bridge.sql.writes.targets import Target, target_of

_READERS: dict[type, Callable[[exp.Expr, Scope, Resolver], Target]] = {
    exp.Insert: insert,
    exp.Update: update,
    exp.Delete: delete,
    exp.Merge: merge,
}
_INTO_VARIABLES = ("oracle", "mysql", "snowflake", "teradata", "singlestore")


def analyse_tree(tree: exp.Expr, env: Env, brief: bool) -> Analysis | None:
    """None when the tree is neither a query nor a write."""
    resolver = Resolver(env)
    kind = StatementType.DML
    if type(tree) in _READERS:
        with resolver.reading():
            returned = run(tree, resolver.scope(), resolver)
        if returned.inputs and tree.args["returning"].find(exp.Query):
            resolver.effects.append(Select(resolver.relation(returned)))
    elif isinstance(tree, exp.MultitableInserts):
        with resolver.reading():
            insert_many(tree, scope := with_ctes(tree, resolver.scope()), resolver)
        if unread := scope.rows(Shape()).inputs:
            resolver.effects.append(Select(Relation(unread)))
    elif isinstance(tree, exp.Query | exp.Values | exp.Pivot | exp.Table):
        kind = _query(tree, resolver, brief)
    else:
        return None
    return Analysis(kind, tuple(resolver.effects), tuple(resolver.problems))


def run(node: exp.Expr, outer: Scope, resolver: Resolver) -> Rows:
    """Add a write's effects to the resolver's, and give the rows that it returns."""
    scope = with_ctes(node, outer)
    target = _READERS[type(node)](node, scope, resolver)
    returning = node.args.get("returning")
    return _returned(returning, target, scope, resolver) if returning else Rows(Shape())


def _returned(returning: exp.Expr, target: Target, scope: Scope, resolver: Resolver) -> Rows:
    if not scope.shape.items:
        scope.add(target.range)
    for name in ("inserted", "deleted", "old", "new"):
        scope.name(Range((name,), target.range.shape))
    shape = Shape(item for entry in returning.expressions for item in items_of(entry, scope))
    scope.inputs.add(target.place)
    if (sink := returning.args.get("into")) and scope.dialect in ("tsql", "fabric"):
        table, columns = sink, sink.expressions
        if function_name(sink) == "output_into":  # see repairs.py
            table, *columns = columns
        elif isinstance(sink, exp.Func):  # `t (a, b)` is read as a call
            table = exp.to_identifier(sink.this if isinstance(sink, exp.Anonymous) else sink.sql_name())
            columns = list(sink.find_all(exp.Column, bfs=False))
        listed = [column_name(name, scope.dialect) for name in columns]
        other = target_of(table, scope)
        other.give(other.place_rows(shape, listed or other.names, scope, listed=bool(listed)).items)
        other.write("INSERT", scope, resolver)
    return scope.rows(shape)


def _query(tree: exp.Expr, resolver: Resolver, brief: bool) -> StatementType:
    env, first = resolver.env, tree
    while isinstance(first, exp.SetOperation | exp.Subquery):
        first = first.this
    clause = first.args.get("into") if isinstance(first, exp.Select) else None
    named = clause and clause.this and env.dialect not in _INTO_VARIABLES and not clause.find(exp.Parameter)
    parts = table_parts(clause.this, env) if clause and named else None
    rows = resolver.resolve(tree, defines=parts is not None, brief=brief)
    if not clause or parts is None:
        kind = StatementType.DML if resolver.effects else StatementType.SELECT
        resolver.effects.append(Select(rows))
        return kind
    temporary = bool(clause.args.get("temporary"))
    if env.dialect in ("tsql", "fabric") and temporary and not parts[-1].startswith("#"):
        parts = (*parts[:-1], "#" + parts[-1])
    temporary |= parts[-1].startswith("#")
    name = env.new_table(parts, temporary).name
    columns = tuple(Column(column.name) for column in rows.columns) if rows.complete else None
    resolver.effects += [Create(name, columns=columns, temporary=temporary), Write("CTAS", name, rows, replaces=True)]
    return StatementType.DDL
