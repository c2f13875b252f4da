"""In Postgres, a SELECT of one function, or of all from one, is how functions are run as procedures."""

from sqlglot import exp

from atlas_bridge.model.identifiers import spell, spell_dotted
from atlas_bridge.sql.effects import Analysis, Call, Env, Parts, StatementType, Use

_BUILT_IN = (
    *("pg_", "current_", "txid_", "has_", "inet_", "json", "to_", "lo_", "st_", "gen_", "uuid_", "array_", "string_"),
    *("nextval", "currval", "setval", "lastval", "version", "clock_", "obj_description", "format_type", "postgis_"),
    *("regexp_", "generate_", "dblink", "crosstab", "ts_", "aclexplode", "quote_", "hash"),
)


def called(tree: exp.Expr, env: Env) -> Analysis | None:
    if env.dialect != "postgres" or not isinstance(tree, exp.Select) or len(tree.expressions) != 1:
        return None
    call, source = tree.expressions[0].unalias(), tree.find(exp.Table)
    schema: Parts = ()
    if source and isinstance(call, exp.Star) and not tree.args.get("joins"):
        call, qualifier = source.this, source.args.get("db")
        if qualifier and not isinstance(qualifier, exp.Identifier):
            return None
        schema = (spell(qualifier.name, qualifier.quoted, env.dialect),) if qualifier else ()
    if isinstance(call, exp.Dot) and isinstance(call.this, exp.Identifier):
        call, schema = call.expression, (spell(call.this.name, call.this.quoted, env.dialect),)
    if not isinstance(call, exp.Anonymous) or any(
        node is not call.parent for node in tree.find_all(exp.Table, exp.Column)
    ):
        return None
    name = spell(call.name, isinstance(call.this, exp.Identifier) and call.this.quoted, env.dialect)
    if name == "set_config":
        return _set_config(call.expressions, env)
    if name.startswith(_BUILT_IN) or schema in (("pg_catalog",), ("aws_commons",), ("cron",)):
        return None
    return Analysis(StatementType.SELECT, (Call((*schema, name)),))


def _set_config(arguments: list[exp.Expr], env: Env) -> Analysis | None:
    if len(arguments) != 3 or arguments[0].name.lower() != "search_path" or not arguments[1].is_string:
        return None
    path = tuple(spell_dotted(name, env.dialect)[0] for name in arguments[1].name.split(",") if name.strip())
    return Analysis(StatementType.SELECT, (Use(search_path=path, local=arguments[2].this is True),))
