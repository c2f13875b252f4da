"""Tables, views and their S3 locations from the AWS Glue Data Catalog."""

import base64
import re
from collections.abc import Iterator, Mapping
from typing import Any

from botocore.exceptions import ClientError

from atlas_bridge.model.graph import Column, DatasetKind
from atlas_bridge.model.identifiers import spell
from atlas_bridge.sources.aws import client, explained
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.schemas.declared import Declared
from atlas_bridge.sources.schemas.locations import table_location
from atlas_bridge.sources.schemas.views import create_view
from atlas_bridge.sources.unwrap.values import loads

Json = Mapping[str, Any]

_PRESTO_VIEW = re.compile(r"/\* Presto View: (.*?) ?\*/", re.DOTALL)
_SPARK_SCHEMA = "spark.sql.sources.schema"
_SPARK_STAND_IN = [Column("col", "array<string>")]  # what Spark stores when Hive could not read the table


def glue_tables(aws: AwsSettings, dialect: str) -> Iterator[Declared]:
    glue = client("glue", aws)
    with explained("list Glue's databases", "glue:GetDatabases"):
        databases = list(glue.get_paginator("get_databases").paginate().search("DatabaseList[]"))
    for database in databases:
        with explained(f"list the tables of the Glue database {database['Name']}", "glue:GetTables"):
            for table in _tables(glue, database):
                yield _declared(database["Name"], table, dialect)


def _tables(glue: Any, database: Json) -> Iterator[Json]:
    try:
        for page in glue.get_paginator("get_tables").paginate(DatabaseName=database["Name"]):
            yield from page["TableList"]
    except ClientError as error:
        # A database may be dropped meanwhile, and a link may lead to one that is no longer shared.
        code = error.response.get("Error", {}).get("Code")
        if code != "EntityNotFoundException" and not (code == "AccessDeniedException" and "TargetDatabase" in database):
            raise


def _declared(database: str, table: Json, dialect: str) -> Declared:
    name = ".".join(_spelled(part, dialect) for part in (database, table["Name"]))
    columns, partitions, ordered = _columns(table)
    spelled = tuple(Column(_spelled(column.name, dialect, column=True), column.type) for column in columns)
    declared = Declared(name, spelled, partitions=partitions, complete=bool(columns), ordered=ordered)
    if table.get("TableType") in ("VIRTUAL_VIEW", "MATERIALIZED_VIEW"):
        return declared._replace(kind=DatasetKind.VIEW, definition=_definition(database, table, dialect))
    storage = table.get("StorageDescriptor", {})
    url = storage.get("Location")
    if "spark.sql.sources.provider" in table.get("Parameters", {}):
        url = storage.get("SerdeInfo", {}).get("Parameters", {}).get("path", url)
    return declared._replace(location=table_location(url, storage.get("InputFormat")))


def _spelled(name: str, dialect: str, *, column: bool = False) -> str:
    """Glue ignores case, so its names are those that SQL writes without quotes."""
    return spell(name, False, dialect, column=column)


def _columns(table: Json) -> tuple[list[Column], int, bool]:
    """All columns or none, how many of the last are partition keys, and whether their order is the table's."""
    parameters = table.get("Parameters", {})
    kinds = {parameters.get(key, "").lower() for key in ("table_type", "spark.sql.sources.provider", "classification")}
    own = _current(table.get("StorageDescriptor", {}).get("Columns", ()))
    keys = _current(table.get("PartitionKeys", ()))
    key_names = {key.name.lower() for key in keys}
    ordered = True
    if not own or own == _SPARK_STAND_IN:
        columns = _spark_columns(parameters)
    elif kinds.isdisjoint(("iceberg", "delta")):
        columns = [column for column in own if column.name.lower() not in key_names] + keys
    else:
        # These formats keep a partition column where it was defined. Glue does not say where, if it lists it apart.
        apart = [key for key in keys if key.name.lower() not in {column.name.lower() for column in own}]
        columns, ordered = own + apart, not apart
    at_end = bool(keys) and {column.name.lower() for column in columns[-len(keys) :]} == key_names
    return columns, len(keys) if at_end and ordered else 0, ordered


def _current(columns: list[Json]) -> list[Column]:
    """Iceberg leaves its dropped and renamed columns in Glue."""
    return [
        Column(column["Name"], column.get("Type", "").lower() or None)
        for column in columns
        if column.get("Parameters", {}).get("iceberg.field.current") != "false"
    ]


def _spark_columns(parameters: Mapping[str, str]) -> list[Column]:
    """Spark keeps the real schema as JSON in the table's parameters, a long one in parts."""
    parts = (parameters.get(f"{_SPARK_SCHEMA}.part.{index}", "") for index in range(len(parameters)))
    try:
        return [
            Column(str(field["name"]), field["type"] if isinstance(field["type"], str) else field["type"]["type"])
            for field in loads(parameters.get(_SPARK_SCHEMA) or "".join(parts))["fields"]
        ]
    except (ValueError, KeyError, TypeError):
        return []


def _definition(database: str, table: Json, dialect: str) -> str | None:
    """A view's statement, if the view was written in this connection's SQL."""
    name = (database, table["Name"])
    presto = _PRESTO_VIEW.match(table.get("ViewOriginalText", ""))
    if dialect in ("athena", "trino", "presto"):
        query, defaults = _presto_query(presto[1], dialect) if presto else (_athena_query(table), (database,))
    elif dialect in ("hive", "spark", "spark2", "databricks") and not presto:
        # Hive's expanded text has full names. Spark's is as written, in the database that a parameter names.
        parameters = table.get("Parameters", {})
        default = parameters.get("view.catalogAndNamespace.part.1") or parameters.get("view.default.database")
        query, defaults = table.get("ViewExpandedText", ""), (default,) if default else ()
    else:
        return None

    def complete(parts: tuple[str, ...]) -> tuple[str, ...] | None:
        return (defaults or None) if len(parts) == 1 else defaults[:-1] if len(parts) == 2 else ()

    return create_view(name, query, dialect, complete) if query else None


def _presto_query(encoded: str, dialect: str) -> tuple[str, tuple[str, ...]]:
    """The query, and the catalog and schema that it was written in. Glue's own catalog goes without saying."""
    try:
        view = loads(base64.b64decode(encoded))
        query, catalog, schema = str(view["originalSql"]), str(view.get("catalog") or ""), view.get("schema")
    except (ValueError, KeyError, TypeError):
        return "", ()
    if not schema:
        return query, ()
    federated = dialect == "athena" and catalog.lower() not in ("", "awsdatacatalog", "hive")
    return query, (catalog, str(schema)) if federated else (str(schema),)


def _athena_query(table: Json) -> str:
    """A Data Catalog view has a text for each engine."""
    texts = table.get("ViewDefinition", {}).get("Representations", ())
    return next((text.get("ViewOriginalText", "") for text in texts if text.get("Dialect") == "ATHENA"), "")
