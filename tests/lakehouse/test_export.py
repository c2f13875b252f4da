import shutil
from pathlib import Path

import duckdb
import pytest
from pyiceberg.exceptions import ForbiddenError

from atlas_bridge import Bridge, BridgeError
from atlas_bridge.lakehouse import snapshots
from atlas_bridge.lakehouse.tables import TABLES
from tests.lakehouse.lakes import (
    FORMATS,
    LAKE,
    assert_no_file_is_missing_or_stray,
    catalog,
    configure,
    declare,
    export,
    files,
    history,
    rows,
    state,
)
from tests.operations.running import cli


@pytest.mark.parametrize("form", FORMATS)
def test_only_what_changed_is_written(form, clock):
    declare("b", "c")
    assert "would write" in cli("lakehouse", "export", "--dry-run").output
    assert not LAKE.exists()
    export(format=form)
    before, clock.days = files(), 30
    assert "nothing was written" in cli("lakehouse", "export").output
    assert files() == before

    declare("b", "d", b="Orders")
    assert export(dry_run=True)["changed"]
    assert files() == before
    done = export()
    assert (done["tables"]["gold.assets"]["changed"], done["tables"]["gold.column_lineage"]["changed"]) == (True, False)
    untouched = {path: facts for path, facts in before.items() if "column_lineage" in path.parts}
    assert untouched
    assert untouched.items() <= files().items()
    assert state() == "bd"
    assert history() == [
        *((1, name, "CREATED") for name in "abc"),
        *[(2, "b", "UPDATED"), (2, "c", "DELETED"), (2, "d", "CREATED")],
    ]


def test_an_export_can_be_read_until_it_has_been_replaced_for_as_long_as_keep_says(clock):
    times = []
    for clock.days, name in ((0, "b"), (20, "c"), (25, "d")):
        declare(name)
        times.append(export()["exported_at"])
    assert [state(as_of=time) for time in times] == ["b", "c", "d"]
    assert [state(as_of=ago) for ago in ("6d", "1h", "0s")] == ["b", "c", "d"]
    [first] = LAKE.glob("gold/assets/data/*-00000001-*")
    theirs = first.with_name("theirs.parquet")
    shutil.copy(first, theirs)

    clock.days = 28
    declare("e")
    assert export()["deleted_files"] > 0
    assert not first.exists()
    theirs.unlink()
    assert_no_file_is_missing_or_stray()
    assert [state(as_of=time) for time in times[1:]] == ["c", "d"]
    assert (1, "b", "CREATED") in history()
    with pytest.raises(BridgeError, match=f"oldest export that is kept is of {times[1]}"):
        state(as_of=times[0])


def test_the_number_of_files_levels_off(clock, monkeypatch):
    monkeypatch.setattr(snapshots, "SMALL_FILES", 3)
    counts = []
    for number, name in enumerate("bcdefghij"):
        clock.days = number * 10
        declare(name)
        export()
        counts.append(len(files()))
    assert counts[-1] == counts[-4]
    assert_no_file_is_missing_or_stray()
    assert (state(), len(history())) == ("j", 2 + 8 * 2)


def test_other_engines_see_one_whole_snapshot_for_each_export_and_their_tags_hold(clock):
    declare("b")
    export()
    with catalog() as opened:
        edges = opened.load_table("gold.lineage_edges")
        edges.manage_snapshots().create_tag(edges.current_snapshot().snapshot_id, "audit").commit()
    for clock.days, names in ((10, "bc"), (20, "bcd"), (30, "bcde")):
        declare(*names)
        export()
    with catalog() as opened:
        edges = opened.load_table("gold.lineage_edges")
        assert [len(edges.scan(snapshot_id=one.snapshot_id).to_arrow()) for one in edges.snapshots()] == [1, 3, 4]
        recorded = rows("select table_name, row_count from observability.exports where export_id = 4")
        assert {name: len(opened.load_table(name).scan().to_arrow()) for name, _ in recorded} == dict(recorded)
        assert len(recorded) == len(TABLES) - 1
    assert_no_file_is_missing_or_stray()


@pytest.mark.filterwarnings("ignore:Delete operation")
def test_tables_that_somebody_emptied_or_dropped_are_written_again():
    declare("b", "c")
    export()
    with catalog() as opened:
        opened.load_table("gold.assets").delete()
        opened.drop_table("entity_metadata.entities")
        opened.drop_table("gold.lineage_edges")
    with pytest.raises(BridgeError, match="Something else has removed"):
        state()
    declare("b")
    export()
    assert state() == "b"
    assert history()[3:] == [(2, "c", "DELETED")]


def test_plain_parquet_can_be_moved_and_read_by_glob():
    configure(location="shared", format="parquet")
    for names in ("bc", "bd"):
        declare(*names)
        first = export()
    Path("shared").rename("moved")
    assert state(location="moved") == "bd"
    for name, facts in first["tables"].items():
        glob = f"moved/{name.replace('.', '/')}/*.parquet"
        assert duckdb.sql(f"select count(*) from '{glob}'").fetchall() == [(facts["rows"],)]
    assert not export("moved")["changed"]
    with pytest.raises(BridgeError, match="holds a plain Parquet export"):
        export("moved", format="iceberg")


def test_places_that_hold_something_else_are_left_alone():
    declare("b")
    export()
    shutil.copytree(LAKE, "copy")
    before = files("copy"), files()
    with pytest.raises(BridgeError, match="cannot be moved or copied"):
        export("copy")
    with pytest.raises(BridgeError, match="no Parquet export"):
        export(format="parquet")
    assert (files("copy"), files()) == before

    with catalog() as opened:
        opened.load_table("gold.assets").transaction().remove_properties("atlas-bridge.format").commit_transaction()
    with pytest.raises(BridgeError, match=r"not atlas-bridge's.*namespace_prefix"):
        export()
    configure(namespace_prefix="atlas_")
    export()
    assert state() == "b"

    (LAKE / "catalog.db").unlink()
    with pytest.raises(BridgeError, match="an export that this catalog does not know"):
        export()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["gs://bucket/x"], "a local folder, or like s3://"),
        ([""], "The location is empty"),
        (["lineage.yml"], "is a file"),
        (["lineage.yml/below"], "Not a directory"),
        (["50%"], "Choose a location without them"),
        (["--catalog", "nowhere"], "PYICEBERG_CATALOG__NOWHERE__URI"),
        (["--store", "none"], "no store"),
    ],
)
def test_bad_input_is_explained(arguments, said):
    declare("b")
    assert said in " ".join(cli("lakehouse", "export", *arguments, status=2).output.split())


def test_a_failed_export_is_among_the_next_ones_jobs():
    declare("b")
    with pytest.raises(BridgeError):
        Bridge().lakehouse_export("lineage.yml")
    export("a folder, ünusual")
    sql = "select job_name, status_code, error_message from job_metrics order by started_at"
    assert rows(sql, location="a folder, ünusual") == [
        ("declared", 200, None),
        ("lakehouse", 500, "lineage.yml is a file. Give the lakehouse a folder."),
    ]


def test_a_table_whose_files_are_shared_loses_none(clock):
    clock.days = -20
    declare("b")
    export()
    with catalog() as opened, opened.load_table("gold.assets").transaction() as change:
        change.set_properties({"gc.enabled": "false"})
    shared, own = files(LAKE / "gold/assets"), files(LAKE / "gold/lineage_edges")
    for clock.days, name in ((-10, "c"), (0, "d")):
        declare(name)
        export()
    assert (shared.keys() <= files().keys(), own.keys() <= files().keys()) == (True, False)
    assert state() == "d"


def test_namespaces_that_exist_take_no_right_to_create_them(monkeypatch):
    def refuse(*_):
        raise ForbiddenError("CREATE_NAMESPACE is not granted")

    declare("b")
    LAKE.mkdir()
    with catalog() as opened:
        for namespace in {name.partition(".")[0] for name in TABLES}:
            opened.create_namespace(namespace)
    monkeypatch.setattr(type(opened), "create_namespace", refuse)
    export()
    assert state() == "b"
