"""What the rows say, and that they carry on from one release to the next."""

import pytest

from atlas_bridge import Bridge, BridgeError
from atlas_bridge.lakehouse import identity, snapshots, staging
from tests.atlas.estate import Estate
from tests.lakehouse.lakes import assert_no_file_is_missing_or_stray, catalog, declare, export, history, rows, state
from tests.logs import at, line, write
from tests.operations.running import LOG, cli, configure


def test_guids_never_change():
    assert [identity.data_guid("dw.s.a@wh"), identity.data_guid("dw.s.a@wh", "x")] == [
        "746d4c23-b9d3-835b-8621-66cc648afe7e",
        "80312ee3-c9ae-8fc5-8380-200c58e9a6d3",
    ]


def test_tables_views_columns_and_their_reads():
    statements = [
        ("create table a (id int, x text)", "ann"),
        ("create view v as select upper(x) as y from a where id > 7", "ann"),
        ("select y from v", "bob"),
        ("select y from v", "cat"),
        ("create table gone as select id from a", "ann"),
        ("drop table gone", "ann"),
    ]
    lines = (line(sql, str(n), START_TIME=at(n), USER_NAME=user) for n, (sql, user) in enumerate(statements))
    write("logs/1", *lines)
    configure({"log": LOG})
    cli("run")
    export(format="parquet")
    assert rows(
        """select one.asset_qualified_name, one.asset_type, one.status, one.has_lineage, parent.asset_name
        from assets one left join assets parent on parent.guid = one.parent_guid
        where one.connector_name = 'snowflake' and one.asset_name not in ('id', 'gone') order by 1"""
    ) == [
        ("dw.s.a@wh", "Table", "ACTIVE", True, "s"),
        ("dw.s.a@wh#x", "Column", "ACTIVE", True, "a"),
        ("dw.s.v@wh", "View", "ACTIVE", True, "s"),
        ("dw.s.v@wh#y", "Column", "ACTIVE", True, "v"),
        ("dw.s@wh", "Schema", "ACTIVE", False, "dw"),
        ("dw@wh", "Database", "ACTIVE", False, None),
    ]
    assert rows("select status from assets where asset_qualified_name like 'dw.s.gone@wh%'") == [("DELETED",)] * 2
    details = "from relational_asset_details where asset_name"
    [(definition, *use)] = rows(f"select view_definition, view_total_read_count, view_recent_users {details} = 'v'")
    assert ("upper(x)" in definition.lower(), "7" in definition, use) == (True, False, [2, ["cat", "bob"]])
    assert rows(f"select column_datatype, column_order, column_table_name {details} = 'x'") == [("text", 2, "a")]
    edges = "select input_column, output_column, kind, is_direct from column_lineage where output_dataset = 'dw.s.v@wh'"
    assert sorted(rows(edges)) == [("id", None, "filter", False), ("x", "y", "transformation", True)]


def test_what_people_wrote_in_atlas_and_how_it_changed(fresh_atlas):
    estate = Estate(fresh_atlas)
    estate.sql("insert into b (x) select x from a")
    estate.run()
    table, bridge, tag = fresh_atlas.entity("rdbms_table", estate.t("a")), estate.bridge(), "Verified"
    estate.ask("POST", "/v2/types/typedefs", {"classificationDefs": [{"name": tag}]})
    tags = f"/v2/entity/guid/{table['guid']}/classification"
    estate.ask("POST", f"{tags}s", [{"typeName": tag, "propagate": False}])
    group, term = estate.business_metadata(table, "sales"), estate.term("Order", table)

    def pull_and_ask(*queries):
        assert bridge.pull().exit_status() == 0
        bridge.lakehouse_export(format="parquet")
        return [[tuple(row.values()) for row in bridge.lakehouse_query(sql)["rows"]] for sql in queries]

    assert pull_and_ask(
        "select atlas_guid, certificate_status, term_guids from assets where asset_name = 'a'",
        "select custom_metadata_name, attribute_name, attribute_value from entity_metadata.custom_metadata",
    ) == [[(table["guid"], "VERIFIED", [term["guid"]])], [(group, "team", "sales")]]

    estate.ask("DELETE", f"{tags}/{tag}")
    estate.ask("POST", f"/v2/entity/guid/{table['guid']}/businessmetadata", {group: {"team": "tax"}})
    assert pull_and_ask(
        "select tag_name, propagate, change_type from entity_history.tags order by export_id",
        "select attribute_value, change_type from entity_history.custom_metadata order by export_id",
    ) == [[(tag, False, "CREATED"), (tag, False, "DELETED")], [("sales", "CREATED"), ("tax", "UPDATED")]]


def test_changes_are_found_across_batches(monkeypatch):
    monkeypatch.setattr(staging, "BATCH_ROWS", 2)
    declare(*"bcdefg")
    export(format="parquet")
    declare(*"bdefgh", f="Changed")
    export()
    assert history()[7:] == [(2, "c", "DELETED"), (2, "f", "UPDATED"), (2, "h", "CREATED")]


def test_an_older_table_gains_columns_and_a_newer_one_is_refused():
    declare("b")
    export()
    with catalog() as opened, opened.load_table("gold.assets").update_schema() as update:
        update.delete_column("description")
    declare("b", b="Orders")
    export()
    with catalog() as opened:
        assets = opened.load_table("gold.assets")
        assert assets.scan("asset_name = 'b'").to_arrow()["description"].to_pylist() == ["Orders"]
        assets.transaction().set_properties({"atlas-bridge.format": "2"}).commit_transaction()
    with pytest.raises(BridgeError, match="written by a newer atlas-bridge"):
        export()


def test_an_export_that_cannot_delete_stands_and_the_next_one_deletes(clock):
    def refuse(*_):
        raise PermissionError

    for clock.days, name in ((0, "b"), (10, "c")):
        declare(name)
        export()
    clock.days = 20
    declare("d")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(snapshots, "unneeded", refuse)
        assert [one["code"] for one in Bridge().lakehouse_export()["problems"]] == ["lakehouse-not-tidied"]
    assert state() == "d"
    declare("e")
    assert export()["deleted_files"] > 0
    assert_no_file_is_missing_or_stray()


def test_failed_statements_and_dropped_columns_are_as_in_the_reports():
    load = "insert into b (x) select x from a"
    statements = [("create table b (x int, old int)", "SUCCESS"), (load, "SUCCESS"), (load, "FAIL")]
    statements += [("insert into b (old) select x from c", "SUCCESS"), ("alter table b drop column old", "SUCCESS")]
    lines = (line(sql, str(n), START_TIME=at(n), EXECUTION_STATUS=how) for n, (sql, how) in enumerate(statements))
    write("logs/1", *lines)
    configure({"log": LOG})
    cli("run")
    export(format="parquet")
    assert rows(
        "select run_count, failed_run_count, last_run_status from pipeline_details where sql = '" + load + "'"
    ) == [(2, 1, "failed")]
    assert rows("select asset_name from assets where status = 'DELETED'") == [("old",)]
