"""Retiring and pruning, from the logs to what Atlas ends up holding."""

import pytest

from atlas_bridge import Bridge
from atlas_bridge.atlas.upkeep import withdrawal
from atlas_bridge.bridge.upkeep import removals
from tests.atlas.shop import tags
from tests.cli.warehouse import Warehouse, codes_of

OLD, NEW = (f"create or replace view v as select x from {name}" for name in "ab")
BUILD = "create table t as select x from a"


@pytest.fixture
def wh(atlas, monkeypatch):
    return Warehouse(atlas, monkeypatch)


def test_a_redefined_view_loses_its_arrows_and_the_tags_that_only_they_carried(wh):
    wh.mine(
        "create view v as select a.x + both_.x as x from a, both_",
        "create view below as select x from v",
    )
    only_old, by_both, on_table = (wh.tag(wh.get(name)) for name in ("a.x", "both_.x", "a"))
    own = wh.tag(wh.get("v.x"))
    direct = wh.tag(wh.get("a.x"))
    wh.ask("POST", f"/v2/entity/guid/{wh.get('v.x')['guid']}/classifications", [{"typeName": direct}])
    assert tags(wh.get("below.x")) == {only_old, by_both, own, direct}
    assert tags(wh.get("below")) == {on_table}

    wh.mine("create or replace view v as select b.x + both_.x as x from b, both_")

    assert wh.arrows("v") == {("b", "v"), ("both_", "v"), ("v", "below")}
    assert wh.arrows("v.x") == {("b.x", "v.x"), ("both_.x", "v.x"), ("v.x", "below.x")}
    assert tags(wh.get("v.x")) == tags(wh.get("below.x")) == {by_both, own, direct}
    assert tags(wh.get("v")) == tags(wh.get("below")) == set()


def test_a_column_edge_that_is_redefined_leaves_with_its_tag(wh):
    wh.mine("create view v as select x from a")
    wh.tag(wh.get("a.x"))
    wh.mine("create or replace view v as select y as x from a")
    assert (wh.arrows("v.x"), tags(wh.get("v.x"))) == ({("a.y", "v.x")}, set())


def test_a_tag_set_on_a_pruned_table_leaves_what_was_made_from_it(wh):
    wh.mine(BUILD, "create table below as select x from t")
    wh.tag(wh.get("t.x"))
    wh.tag(wh.get("t"))
    wh.mine("drop table t")
    wh.cli("prune", "--yes")
    assert tags(wh.get("below.x")) == tags(wh.get("below")) == set()


def test_a_user_who_may_not_purge_is_told(fresh_atlas, monkeypatch):
    wh = Warehouse(fresh_atlas, monkeypatch)
    wh.mine(OLD, BUILD)
    wh.log_in(without=["purge"])
    assert "this user may not purge" in wh.mine(NEW, "drop table t")
    assert codes_of(wh.json("prune", "--yes")) == {"not-purged"}


@pytest.mark.parametrize("filled", [False, True])
def test_drop_and_then_create_keeps_the_entity(wh, filled):
    wh.mine("create table t (x int)", *["insert into t select x from a"] * filled)
    wh.edit(wh.get("t"), description="Orders")
    tag, guids = wh.tag(wh.get("t.x")), [wh.get(name)["guid"] for name in ("t", "t.x")]
    wh.mine("drop table t")
    assert [one["reason"] for one in wh.json("prune")["gone"]] == ["dropped"]

    wh.mine("create table t (x int)")

    assert "Nothing to prune" in wh.cli("prune", "--yes")
    assert [wh.get(name)["guid"] for name in ("t", "t.x")] == guids
    assert (wh.get("t")["attributes"]["description"], tags(wh.get("t.x"))) == ("Orders", {tag})


def test_an_annotated_process_waits_for_confirmation(wh):
    wh.mine(OLD)
    wh.edit(*wh.writers("rdbms_table", wh.t("v")), description="Agreed with finance")
    assert "stale-process-kept" in wh.mine(NEW)
    assert "stale-process-kept" in wh.cli("publish", "--confirm-withdrawals")
    assert "with its description" in wh.cli("prune", answer="n")
    assert wh.arrows("v") == {("a", "v"), ("b", "v")}

    assert wh.cli("prune", answer="y").endswith("Pruned.\n")

    assert (wh.arrows("v"), wh.arrows("v.x")) == ({("b", "v")}, {("b.x", "v.x")})
    assert "Warning" not in wh.cli("publish")


def test_a_dropped_table_is_listed_and_deleted_only_when_confirmed(wh):
    wh.mine(BUILD)
    wh.mine("drop table t")
    for arguments in ([], ["--dry-run"], ["--dry-run", "--yes"]):
        assert f"{wh.t('t')} (dropped on 2025-01-03, with 1 process)" in wh.cli("prune", *arguments)
    assert not wh.json("prune")["applied"]
    assert wh.arrows("a") == {("a", "t")}

    assert wh.json("prune", "--yes")["applied"]

    assert (wh.get("t"), wh.get("t.x"), wh.arrows("a"), wh.arrows("a.x")) == (None, None, set(), set())
    assert "Nothing to prune" in wh.cli("prune")


def test_a_late_file_does_not_bring_a_pruned_table_back_but_a_later_one_does(wh):
    wh.day = 10
    wh.mine(BUILD)
    wh.mine("drop table t")
    wh.cli("prune", "--yes")
    wh.day = 1
    wh.mine(BUILD, "insert into t (x) select x from b")
    assert wh.get("t") is None
    wh.day = 20
    wh.mine("create table t as select x from c")
    assert wh.arrows("t") == {("c", "t")}


def test_scaffolding_that_was_published_before_it_was_put_in_place_is_pruned(wh):
    wh.mine("create table t_new as select x from a")
    wh.day -= 1
    wh.mine("select 1", "alter table t_new rename to t", folder="later")
    assert wh.arrows("a") == {("a", "t")}
    assert [one["name"] for one in wh.json("prune", "--yes")["in_atlas"] if not one["stays"]] == ["t_new"]
    assert (wh.get("t_new"), wh.json("prune")["in_atlas"]) == (None, [])


def test_names_keep_pruning_to_those_datasets_and_their_processes(wh):
    wh.mine(OLD, BUILD, "create table u as select x from a")
    wh.edit(*wh.writers("rdbms_table", wh.t("v")), description="Agreed")
    wh.mine(NEW, "drop table t", "drop table u")
    assert f"Did you mean `{wh.t('t')}`?" in wh.cli("prune", "t", "--yes", status=2)
    wh.cli("prune", "dw.mart.t@*", "--yes")
    assert wh.arrows("a") == {("a", "u"), ("a", "v")}
    wh.cli("prune", wh.t("v"), "--yes")
    assert wh.arrows("a") == {("a", "u")}


def test_what_changes_while_the_question_is_open_stays(wh):
    wh.mine(*(f"create table {name} (x int)" for name in ("again", "noted", "later", "goes")))
    wh.mine("drop table again", "drop table noted", "drop table goes")

    def slowly(_):
        wh.mine("create table again (x int)", "drop table later")
        wh.edit(wh.get("noted"), description="Needed")
        return True

    Bridge().prune(confirm=slowly)

    assert [name for name in ("again", "noted", "later", "goes") if not wh.get(name)] == ["goes"]
    assert {one["name"] for one in wh.json("prune")["in_atlas"] if not one["stays"]} == {"noted", "later"}


def test_a_dropped_table_that_another_hook_reads_stays_in_atlas(wh):
    wh.mine("create table t (x int)")
    wh.foreign_process("t.x")
    wh.mine("drop table t")
    assert "`theirs` uses it" in wh.cli("prune", "--yes")
    assert wh.get("t.x")


def test_retiring_much_of_the_graph_stops_and_asks(wh, monkeypatch):
    monkeypatch.setattr(withdrawal, "_FEW", 2)
    wh.mine(*(f"insert into t{n} (x) select x from a" for n in range(3)))
    wh.configure("retirement: {idle_days: 5}")
    wh.day = 30
    assert "too-many-withdrawals" in wh.mine("select x from a")
    assert len(wh.arrows("a")) == 3
    wh.cli("publish", "--confirm-withdrawals")
    assert wh.arrows("a") == set()


def test_pruning_much_of_the_graph_needs_more_than_yes(wh, monkeypatch):
    monkeypatch.setattr(removals, "_FEW", 2)
    wh.mine(*(f"create table t{n} (x int)" for n in range(3)))
    wh.mine(*(f"drop table t{n}" for n in range(3)))
    assert "too-much-to-prune" in wh.cli("prune", "--yes", status=1)
    assert wh.get("t0")
    wh.cli("prune", "--yes", "--force")
    assert wh.get("t0") is None


def test_a_refused_delete_is_an_error_and_the_next_prune_finishes(fresh_atlas, monkeypatch):
    wh = Warehouse(fresh_atlas, monkeypatch)
    wh.mine(BUILD)
    wh.mine("drop table t")
    wh.log_in(without=["write"])
    assert "not-deleted" in codes_of(wh.json("prune", "--yes", status=1))
    wh.log_in()
    wh.cli("prune", "--yes")
    assert (wh.get("t"), wh.arrows("a")) == (None, set())


def test_what_a_scan_no_longer_finds_is_pruned(wh, bucket):
    scan = ("scan", bucket.url(), "--endpoint", bucket.endpoint)
    for key in ("kept/part-0.csv", "lost/part-0.csv"):
        bucket.put(key, b"id,note\n1,a\n")
    wh.cli(*scan)
    bucket.client.delete_object(Bucket=bucket.name, Key="lost/part-0.csv")
    bucket.put("kept/part-0.csv", b"id,total\n1,25\n")
    wh.cli(*scan)

    gone = wh.json("prune", "--yes")["gone"]

    kept, lost = (bucket.url(f"{name}/") for name in ("kept", "lost"))
    assert [(one["dataset"], one["column"]) for one in gone] == [(lost, None), (kept, "note")]
    wh.cli(*scan)
    assert (wh.folder(lost), wh.columns_of(kept), wh.json("prune")["gone"]) == (None, ["id", "total"], [])
    bucket.put("lost/part-0.csv", b"id,note\n1,a\n")
    wh.cli(*scan)
    assert wh.columns_of(lost) == ["id", "note"]
