import base64
import json

import pytest

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import Column, DatasetKind
from atlas_bridge.model.paths import Location, PathForm
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.schemas.declared import Declared
from atlas_bridge.sources.schemas.glue import glue_tables
from atlas_bridge.sql.explain import explain
from tests.fixtures.aws_stub import Refusal, page, serving

SYMLINK = "org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat"
RECURSIVE = "WITH RECURSIVE r (a) AS (SELECT a FROM t UNION SELECT a FROM r) SELECT a FROM r"
SPARK_SCHEMA = json.dumps(
    {"fields": [{"name": "Day", "type": "date"}, {"name": "tags", "type": {"type": "array", "elementType": "string"}}]}
)


def only(glue, dialect="athena"):
    [table] = glue_tables(glue.settings, dialect)
    return table


def names(table):
    return [column.name for column in table.columns]


def presto(sql, **fields):
    view = {"originalSql": sql, "catalog": "awsdatacatalog", "schema": "raw", **fields}
    return f"/* Presto View: {base64.b64encode(json.dumps(view).encode()).decode()} */"


def test_partition_keys_come_last(glue):
    glue.add("orders", "Id:bigint dt:string total:DOUBLE", "dt:string", {"Location": "s3a://lake/orders"})
    columns = (Column("id", "bigint"), Column("total", "double"), Column("dt", "string"))
    location = Location("s3://lake/orders", PathForm.FOLDER)
    assert only(glue) == Declared("sales.orders", columns, partitions=1, location=location)


def test_partition_keys_alone_are_not_the_columns(glue):
    glue.add("from_registry", keys="dt:string")
    assert (only(glue).columns, only(glue).complete) == ((), False)


@pytest.mark.parametrize(
    ("url", "input_format", "expected"),
    [
        ("s3://lake/one.csv", "", ("s3://lake/one.csv", "file")),
        ("s3://lake", "", ("s3://lake/", "folder")),
        ("s3a://key:secret@lake/t/", "", ("s3://lake/t/", "folder")),
        ("s3://lake/t/_symlink_format_manifest/", SYMLINK, ("s3://lake/t/", "folder")),
        ("s3://lake/inventory/hive/", SYMLINK, None),
        ("s3://lake/t.manifest", "", None),
        ("s3://lake/t-__PLACEHOLDER__", "", None),
        ("shop.public.orders", "", None),
        ("arn:aws:dynamodb:us-east-1:111122223333:table/orders", "", None),
        ("", "", None),
    ],
)
def test_locations(glue, url, input_format, expected):
    glue.add("t", "a:int", storage={"Location": url, "InputFormat": input_format})
    assert only(glue).location == expected


def test_iceberg_s_dropped_columns_are_left_out(glue):
    flags = {"day": "true", "old": "false", "id": "true"}
    columns = [{"Name": name, "Parameters": {"iceberg.field.current": flag}} for name, flag in flags.items()]
    glue.add("t", keys="day:date", storage={"Columns": columns}, Parameters={"table_type": "ICEBERG"})
    table = only(glue)
    assert (names(table), table.partitions, table.ordered) == (["day", "id"], 0, True)


def test_delta_s_order_is_unknown_when_its_keys_stand_apart(glue):
    glue.add("t", "id:int", "day:date", Parameters={"table_type": "delta"})
    assert (names(only(glue)), only(glue).ordered) == (["id", "day"], False)


@pytest.mark.parametrize(
    ("schema", "columns"),
    [
        ({"": SPARK_SCHEMA}, (Column("day", "date"), Column("tags", "array"))),
        (
            {".part.1": SPARK_SCHEMA[20:], ".part.0": SPARK_SCHEMA[:20]},
            (Column("day", "date"), Column("tags", "array")),
        ),
        ({"": '{"type":"struct","fields":[]}'}, ()),
        ({"": "[1"}, ()),
        ({}, ()),
    ],
)
def test_spark_s_stand_ins_give_way_to_its_own_schema_and_path(glue, schema, columns):
    parameters = {f"spark.sql.sources.schema{key}": text for key, text in schema.items()}
    storage = {"Location": "s3://lake/t-__PLACEHOLDER__", "SerdeInfo": {"Parameters": {"path": "s3://lake/delta/t"}}}
    glue.add(
        "t", "col:array<string>", storage=storage, Parameters={"spark.sql.sources.provider": "delta", **parameters}
    )
    table = only(glue, "spark")
    assert (table.columns, table.complete, table.location.url) == (columns, bool(columns), "s3://lake/delta/t")


@pytest.mark.parametrize(
    ("dialect", "fields", "inputs"),
    [
        ("athena", {"ViewOriginalText": presto("SELECT a FROM t, other.u")}, ("other.u", "raw.t")),
        ("athena", {"ViewOriginalText": presto("WITH T AS (SELECT a FROM t) SELECT a FROM t")}, ("raw.t",)),
        ("athena", {"ViewOriginalText": presto("SELECT a FROM t, x.u", catalog="pg")}, ("pg.raw.t", "pg.x.u")),
        ("athena", {"ViewOriginalText": presto(RECURSIVE)}, ("raw.t",)),
        ("athena", {"ViewOriginalText": presto("SELECT 1 FROM ((t JOIN t x ON true) JOIN t y ON true)")}, ("raw.t",)),
        ("trino", {"ViewOriginalText": presto('SELECT a FROM "t"')}, ("raw.t",)),
        ("hive", {"ViewExpandedText": "SELECT `t`.`a` FROM `raw`.`t`"}, ("raw.t",)),
        ("spark", {"ViewExpandedText": "SELECT a FROM t", "Parameters": {"view.default.database": "raw"}}, ("raw.t",)),
        ("spark", {"ViewExpandedText": "SELECT a FROM t"}, None),
        ("spark", {"ViewOriginalText": presto("SELECT a FROM t"), "ViewExpandedText": "/* Presto View */"}, None),
        ("athena", {"ViewExpandedText": "SELECT `t`.`a` FROM `raw`.`t`"}, None),
        ("athena", {"ViewOriginalText": "/* Presto View: broken */"}, None),
    ],
)
def test_views(glue, dialect, fields, inputs):
    glue.add("v", "a:int", TableType="VIRTUAL_VIEW", **fields)
    view = only(glue, dialect)
    assert (view.kind, names(view), view.location) == (DatasetKind.VIEW, ["a"], None)
    result = view.definition and explain(view.definition, dialect=dialect)
    assert (result and (result.inputs, result.outputs)) == (inputs and (inputs, ("sales.v",)))


def listed(databases, tables):
    def answer(operation, request):
        if operation == "GetDatabases":
            return page("DatabaseList", databases, request, 2)
        found = tables[request["DatabaseName"]]
        if isinstance(found, str):
            raise Refusal(found)
        return page("TableList", found, request, 2)

    with serving("glue", answer) as endpoint:
        return list(glue_tables(AwsSettings(endpoint=endpoint), "athena"))


def test_all_pages_are_read():
    tables = listed([{"Name": name} for name in "abc"], {key: [{"Name": name} for name in "vwxyz"] for key in "abc"})
    assert [table.table for table in tables] == [f"{database}.{name}" for database in "abc" for name in "vwxyz"]


def test_a_data_catalog_view_is_read_in_athena_s_text():
    texts = [{"Dialect": name, "ViewOriginalText": f"SELECT a FROM x.{name}"} for name in ("REDSHIFT", "ATHENA")]
    view = {"Name": "v", "TableType": "VIRTUAL_VIEW", "ViewDefinition": {"Representations": texts}}
    assert listed([{"Name": "a"}], {"a": [view]})[0].definition == 'CREATE VIEW "a"."v" AS SELECT a FROM x.ATHENA'


def test_a_dropped_database_and_a_dead_link_are_passed_over():
    databases = [{"Name": "gone"}, {"Name": "link", "TargetDatabase": {"DatabaseName": "far"}}, {"Name": "a"}]
    tables = {"gone": "EntityNotFoundException", "link": "AccessDeniedException", "a": [{"Name": "t"}]}
    assert [table.table for table in listed(databases, tables)] == ["a.t"]


def test_a_missing_right_is_named():
    with pytest.raises(BridgeError, match=r"Glue database hr: access is denied\. Allow glue:GetTables"):
        listed([{"Name": "hr"}], {"hr": "AccessDeniedException"})
