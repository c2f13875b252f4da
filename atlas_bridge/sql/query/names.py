"""The spelled names in sqlglot's nodes."""

import re

from sqlglot import exp

from atlas_bridge.model.identifiers import spell, spell_dotted
from atlas_bridge.sql.effects import Env, Parts

_DECORATOR = re.compile(r"(?:\$(?:\d+|__\w+__)|@-?\d[-\d]*)\Z")  # BigQuery's name for a partition or a past state
_WRAPPERS = (
    *(exp.Cast, exp.Paren, exp.Window, exp.Filter, exp.WithinGroup),
    *(exp.Bracket, exp.Collate, exp.IgnoreNulls, exp.RespectNulls),
)
_OPERATORS = (exp.Binary, exp.Unary, exp.Literal, exp.Null, exp.In, exp.Between)
_SPECIAL_FORMS: dict[type, str] = {
    exp.Array: "array",
    exp.AtTimeZone: "timezone",
    exp.CurrentDate: "current_date",
    exp.Exists: "exists",
    exp.JSONArrayAgg: "json_agg",
    exp.StrPosition: "position",
    exp.Substring: "substring",
    exp.Tuple: "row",
}


def column_name(node: exp.Expr, dialect: str) -> str:
    """Of a column, an alias or a CTE."""
    if type(node) is exp.Identifier and type(name := node.args.get("this")) is str:  # as nearly all are
        return spell(name, bool(node.args.get("quoted")), dialect, column=True)
    while isinstance(node, exp.Column | exp.ColumnDef | exp.Ordered | exp.Paren):
        node = node.this
    if isinstance(node, exp.Parameter):
        return f"${node.name}"
    quoted = node.is_string or bool(node.args.get("quoted"))
    return spell(node.name, quoted, dialect, column=True)


def alias_of(node: exp.Expr, dialect: str) -> tuple[str | None, list[str]]:
    """The name that a FROM item is given, and the names that its columns are given."""
    alias = node.args.get("alias")
    if not isinstance(alias, exp.TableAlias):
        return (column_name(alias, dialect) if isinstance(alias, exp.Expr) else None), []
    return (column_name(alias.this, dialect) if alias.this else None), [column_name(c, dialect) for c in alias.columns]


def path_of(node: exp.Expr) -> list[exp.Expr]:
    """The parts of a dotted name."""
    if isinstance(node, exp.Dot):
        return [*path_of(node.this), node.expression]
    if not isinstance(node, exp.Column) and not isinstance(node, exp.Table):
        return [node]
    path: list[exp.Expr] = []
    for part in map(node.args.get, ("catalog", "db", "table", "this")):
        if type(part) is exp.Identifier:
            path.append(part)
        elif part is not None:
            path += path_of(part) if isinstance(part, exp.Expr) else [exp.Identifier(this="")] * (part == "")
    return path


def table_parts(table: exp.Expr, env: Env) -> Parts | None:
    """A table's name as written. None when it is computed, or the node is a function or a file."""
    parts: list[str] = []
    for part in path_of(table):
        if env.dialect in ("bigquery", "hive") and isinstance(part, exp.Identifier) and part.name:
            dotted = _DECORATOR.sub("", part.name) if env.dialect == "bigquery" else part.name
            parts += (spell(name, True, env.dialect) for name in dotted.split("."))
        elif isinstance(part, exp.Identifier):
            prefix = "##" if part.args.get("global_") else "#" if part.args.get("temporary") else ""
            parts.append(spell(prefix + part.name, part.quoted, env.dialect))
        elif isinstance(part, exp.Parameter) and env.dialect in ("tsql", "fabric", "generic"):
            parts.append(spell(f"@{part.name}", False, env.dialect))
        elif is_dynamic(part) and (text := constant(part, env)):
            parts += spell_dotted(text, env.dialect)
        else:
            return None
    return tuple(parts) if parts and parts[-1] else None


def is_dynamic(node: exp.Expr) -> bool:
    """Whether it is IDENTIFIER(...) or TABLE(...) around a name in a string or a variable."""
    if isinstance(node, exp.TableFromRows):
        return isinstance(node.this, exp.Literal | exp.RawString | exp.Parameter | exp.Placeholder)
    return isinstance(node, exp.DynamicIdentifier) or (
        isinstance(node, exp.Anonymous) and node.name.upper() == "IDENTIFIER"
    )


def constant(node: exp.Expr, env: Env) -> str | None:
    """The text of a string, of a session variable, or of several joined by ||."""
    if is_dynamic(node):
        return constant(node.expressions[0] if node.expressions else node.this, env)
    if node.is_string or isinstance(node, exp.RawString):
        return node.name
    if isinstance(node, exp.Parameter | exp.Placeholder | exp.Column | exp.Identifier):
        return env.variable(node.name)
    if isinstance(node, exp.DPipe | exp.Concat):
        pieces = [constant(piece, env) for piece in node.iter_expressions()]
        return None if None in pieces else "".join(filter(None, pieces))
    return None


def postgres_name(node: exp.Expr, dialect: str) -> str:
    """What PostgreSQL calls a column that has no alias. Empty where that is not certain."""
    is_cast = False
    while isinstance(node, _WRAPPERS) or (isinstance(node, exp.Dot) and isinstance(node.expression, exp.Func)):
        is_cast |= isinstance(node, exp.Cast)
        node = node.expression if isinstance(node, exp.Dot) else node.this
    if isinstance(node, exp.Column):
        return column_name(node, dialect)
    if isinstance(node, exp.Case):  # ELSE lends it a column's or a function's name
        name = postgres_name(default, dialect) if (default := node.args.get("default")) else "?column?"
        name = "case" if name == "?column?" else name
        return "" if is_cast and name == "case" else name
    if dialect == "redshift" and isinstance(node, exp.Coalesce | exp.DecodeCase | exp.Nvl2):
        return "coalesce" if isinstance(node, exp.Coalesce) and not node.args.get("is_nvl") else ""  # it rewrites these
    if isinstance(node, exp.Trim):
        return {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(node.text("position").upper(), "btrim")
    if "start" in node.meta and not isinstance(node, exp.Literal):
        word = node.root().meta.get("text", "")[node.meta["start"] : node.meta["end"] + 1]
        return word.lower() if word.isidentifier() else ""
    if isinstance(node, _OPERATORS) and not is_cast:  # a cast of these is named after its type
        return "?column?"
    return _SPECIAL_FORMS.get(type(node), "")


def function_name(node: exp.Expr) -> str:
    if isinstance(node, exp.Anonymous | exp.AnonymousAggFunc | exp.CombinedAggFunc | exp.ParameterizedAgg):
        return node.name.lower()
    return node.sql_name().lower() if isinstance(node, exp.Func) else ""
