"""The names of the SQL dialects."""

from difflib import get_close_matches

from atlas_bridge.model.errors import BridgeError

# They are sqlglot's. Asking it would load it in a process that leaves the parsing to another.
DIALECTS = (
    *("athena", "bigquery", "clickhouse", "databricks", "dax", "doris", "dremio", "drill", "druid", "duckdb", "dune"),
    *("exasol", "fabric", "generic", "hive", "materialize", "mysql", "oracle", "postgres", "presto", "prql"),
    *("redshift", "risingwave", "snowflake", "solr", "spark", "spark2", "sqlite", "starrocks", "tableau", "teradata"),
    *("trino", "tsql"),
)
_ALIASES = {
    "ansi": "generic",
    "aurora-mysql": "mysql",
    "aurora-postgresql": "postgres",
    "awsathena": "athena",
    "hiveql": "hive",
    "mariadb": "mysql",
    "mssql": "tsql",
    "pg": "postgres",
    "postgresql": "postgres",
    "spark-sql": "spark",
    "sparksql": "spark",
    "sql-server": "tsql",
    "sqlserver": "tsql",
    "t-sql": "tsql",
}


def check_dialect(name: str) -> str:
    """The canonical name of a dialect. An unknown one raises BridgeError."""
    plain = name.strip().lower().replace("_", "-").replace(" ", "-")
    if plain in DIALECTS:
        return plain
    if plain in _ALIASES:
        return _ALIASES[plain]
    close = get_close_matches(plain, [*DIALECTS, *_ALIASES], n=1)
    hint = f" Did you mean {_ALIASES.get(close[0], close[0])!r}?" if close else ""
    raise BridgeError(f"Unknown SQL dialect {name!r}.{hint} The dialects are: {', '.join(DIALECTS)}.")
