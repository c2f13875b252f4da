"""Forgetting a source, and what Atlas ends up holding."""

import pytest

from atlas_bridge.atlas.client import AtlasClient
from atlas_bridge.atlas.errors import Unavailable
from tests.atlas.shop import tags
from tests.cli.warehouse import Warehouse, codes_of
from tests.logs import write

BUILD = "create table t as select x from a"


@pytest.fixture
def wh(atlas, monkeypatch):
    return Warehouse(atlas, monkeypatch)


def test_it_asks_then_removes_all_and_mining_again_restores_it(wh):
    wh.mine(BUILD)
    assert wh.t("t") in wh.cli("forget", "logs", "--dry-run")
    assert "not-confirmed" in wh.cli("forget", "logs", status=1)
    wh.cli("forget", "logs", answer="n", status=1)
    assert wh.arrows("t") == {("a", "t")}

    wh.cli("forget", "logs", answer="y")

    assert (wh.get("t"), wh.get("a.x"), wh.atlas.entity("rdbms_instance", wh.name)) == (None, None, None)
    assert "no source" in wh.cli("forget", "logs", status=2)
    wh.mine()
    assert (wh.arrows("t"), wh.arrows("t.x")) == ({("a", "t")}, {("a.x", "t.x")})


def test_what_another_source_has_stays_without_the_arrows_and_their_tags(wh):
    wh.mine(BUILD, "insert into t (x) select x from b")
    wh.mine("insert into u (x) select x from t", "insert into u (x) select x from b", folder="other")
    tag = wh.tag(wh.get("b.x"))

    wh.cli("forget", "logs", "--yes")

    assert (wh.get("a"), wh.arrows("u")) == (None, {("t", "u"), ("b", "u")})
    assert (tags(wh.get("t.x")), tags(wh.get("u.x"))) == (set(), {tag})


DEPENDENTS = {
    "description": lambda wh: wh.edit(wh.get("t"), description="Orders"),
    "tag below": lambda wh: wh.tag(wh.get("t.x")),
    "hook": lambda wh: wh.foreign_process("t"),
    "hook below": lambda wh: wh.foreign_process("t.x"),
    "column by hand": lambda wh: wh.put("rdbms_column", wh.t("t.more"), {"name": "more"}, table=wh.reference("t")),
}


@pytest.mark.parametrize("dependent", DEPENDENTS)
def test_a_dataset_that_others_depend_on_stays_with_all_that_holds_it(wh, dependent):
    wh.mine(BUILD)
    DEPENDENTS[dependent](wh)

    listed, done = wh.json("forget", "logs", "--dry-run"), wh.json("forget", "logs", "--yes")

    assert listed["in_atlas"] == done["in_atlas"]
    assert {one["name"] for one in done["in_atlas"] if one["stays"]} == {"t", "dw", wh.name}
    assert (wh.get("a"), wh.get("t.x")["status"]) == (None, "ACTIVE")
    assert ("a", "t") not in wh.arrows("t")


def test_a_tag_that_only_arrived_keeps_nothing(wh):
    wh.mine(BUILD)
    wh.tag(wh.get("a.x"))
    wh.cli("forget", "logs", "--yes")
    assert (wh.get("t"), wh.get("a.x")["status"]) == (None, "ACTIVE")


def test_an_annotated_process_stays_with_its_datasets(wh):
    wh.mine(BUILD)
    wh.edit(*wh.writers("rdbms_table", wh.t("t")), description="Nightly")
    assert "somebody annotated it (description)" in wh.cli("forget", "logs", "--yes")
    assert wh.arrows("t.x") == {("a.x", "t.x")}


def test_any_attribute_that_somebody_filled_in_is_an_annotation(wh):
    wh.mine(BUILD)
    wh.edit(wh.get("t"), contact_info="The data team")
    assert "somebody annotated it (contact_info)" in wh.cli("forget", "logs", "--yes")
    assert wh.get("t")["attributes"]["contact_info"] == "The data team"


def test_a_table_that_another_tool_published_stays(wh):
    wh.foreign_table("t", "x")
    wh.mine(BUILD)
    wh.cli("forget", "logs", "--yes")
    assert (wh.get("t")["attributes"]["description"], wh.arrows("t"), wh.get("a")) == ("Theirs", set(), None)


def test_what_the_source_itself_declared_is_nobodys_annotation(wh):
    write("own.yml", f"datasets: [{{name: '{wh.t('t')}', description: Ours, owner: me}}]")
    wh.cli("publish", "own.yml")
    wh.cli("forget", "own.yml", "--yes")
    assert wh.get("t") is None


def test_without_atlas_it_says_so_and_finishes_later(wh, monkeypatch):
    wh.mine(BUILD)
    with monkeypatch.context() as patch:
        patch.delenv("ATLAS_URL")
        assert codes_of(wh.json("forget", "logs", "--yes")) == {"atlas-not-given"}
    wh.cli("forget", "logs", "--yes")
    assert wh.get("t") is None


@pytest.mark.parametrize("deletes", [0, 1, 2])
def test_after_an_outage_the_same_command_finishes(wh, monkeypatch, deletes):
    wh.mine(BUILD)
    call, made = AtlasClient.call, []

    def fail_in_time(client, method, *more, **named):
        made.append(method)
        if made.count("DELETE") > deletes:
            raise Unavailable("Atlas is down.")
        return call(client, method, *more, **named)

    with monkeypatch.context() as patch:
        patch.setattr(AtlasClient, "call", fail_in_time)
        assert "Run the same command again" in wh.cli("forget", "logs", "--yes", status=1)
    wh.cli("forget", "logs", "--yes")
    assert (wh.get("t"), wh.get("a"), wh.atlas.entity("rdbms_instance", wh.name)) == (None, None, None)


def test_a_scan_goes_but_for_what_another_scan_found_and_can_be_made_again(wh, bucket):
    scan = ("scan", bucket.url(), "--endpoint", bucket.endpoint)
    for key in ("shared/part-0.csv", "own/part-0.csv"):
        bucket.put(key, b"id,note\n1,a\n")
    shared, own = (bucket.url(f"{name}/") for name in ("shared", "own"))
    wh.cli(*scan)
    wh.cli("scan", shared, *scan[2:])

    wh.cli("forget", f"s3a://{bucket.name}", "--yes")

    assert (wh.folder(own), wh.columns_of(shared)) == (None, ["id", "note"])
    wh.cli(*scan)
    assert wh.columns_of(own) == ["id", "note"]
