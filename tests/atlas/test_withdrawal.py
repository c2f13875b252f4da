import pytest

from atlas_bridge.atlas.client import AtlasClient
from atlas_bridge.atlas.upkeep import withdrawal
from atlas_bridge.model.graph import Run
from atlas_bridge.store import Store
from tests.atlas.shop import STARTED, Shop, tags


def test_a_process_that_left_the_store_leaves_the_lineage_graph(shop, atlas, atlas_proxy):
    t = shop.t
    old = shop.copy("scratch", "b", "id")
    shop.publish()
    shop.take_back(old)
    shop.copy("a", "b", "id")

    planned = shop.publish(dry_run=True)
    result = shop.publish()

    assert [one[1] for one in planned.planned if one[0] == "withdraw"] == ["bridge_query", "bridge_column_lineage"]
    assert (planned.withdrawn, result.withdrawn, shop.codes) == (2, 2, {})
    assert atlas.arrows("rdbms_table", t("b")) == {(t("a"), t("b"))}
    assert atlas.arrows("rdbms_column", t("b.id")) == {(t("a.id"), t("b.id"))}
    assert atlas.entity("rdbms_table", t("scratch")) is not None
    atlas_proxy.clear()
    assert (shop.publish().withdrawn, atlas_proxy.writes) == (0, [])


def test_column_lineage_that_gains_a_source_is_replaced(shop, atlas):
    a, b = shop.t("a"), shop.t("b")
    shop.ran([a], b, (a, "x", "sum"))
    shop.publish()
    tag = shop.tag(atlas.entity("rdbms_column", shop.t("a.x")))
    shop.ran([a], b, (a, "y", "sum"))

    assert shop.publish().withdrawn == 1

    column = atlas.entity("rdbms_column", shop.t("b.sum"))
    assert (len(column["relationshipAttributes"]["outputFromProcesses"]), tags(column)) == (1, {tag})
    assert {source for source, _ in atlas.arrows("rdbms_column", shop.t("b.sum"))} == {shop.t("a.x"), shop.t("a.y")}


def test_tags_that_only_a_withdrawn_process_carried_go_with_it(shop, atlas):
    old = shop.copy("a", "b", "id")
    shop.publish()
    tag = shop.tag(atlas.entity("rdbms_column", shop.t("a.id")))
    assert tags(atlas.entity("rdbms_column", shop.t("b.id"))) == {tag}
    shop.take_back(old)

    assert shop.publish().withdrawn == 2

    assert [tags(atlas.entity("rdbms_column", shop.t(name))) for name in ("a.id", "b.id")] == [{tag}, set()]


def _term(shop, entity):
    glossary = shop.ask("POST", "/v2/glossary", {"name": shop.atlas.unique("words")})
    term = shop.ask("POST", "/v2/glossary/term", {"name": "term", "anchor": {"glossaryGuid": glossary["guid"]}})
    shop.ask("POST", f"/v2/glossary/terms/{term['guid']}/assignedEntities", [{"guid": entity["guid"]}])


def _draw(shop, entity):
    drawn = shop.put("DataSet", shop.t("drawn"), {"name": "drawn"})
    attributes = entity["attributes"]
    links = {"inputs": [*attributes["inputs"], drawn]}
    if owner := entity["relationshipAttributes"].get("process"):
        links["process"] = owner
    shop.put(entity["typeName"], attributes["qualifiedName"], {"name": attributes["name"]}, **links)


ANNOTATIONS = {
    "description": lambda shop, entity: shop.edit(entity, description="Nightly"),
    "name": lambda shop, entity: shop.edit(entity, name="Nightly"),
    "label": lambda shop, entity: shop.ask("PUT", f"/v2/entity/guid/{entity['guid']}/labels", ["keep"]),
    "tag": Shop.tag,
    "term": _term,
    "input": _draw,
}


@pytest.mark.parametrize("annotation", ANNOTATIONS)
@pytest.mark.parametrize(("type_name", "name"), [("rdbms_table", "b"), ("rdbms_column", "b.id")])
def test_a_process_stays_if_it_or_its_column_lineage_is_annotated(shop, atlas, annotation, type_name, name):
    old = shop.copy("a", "b", "id")
    shop.publish()
    ANNOTATIONS[annotation](shop, *shop.writers(type_name, shop.t(name)))
    shop.take_back(old)

    assert (shop.publish().withdrawn, shop.codes) == (0, {"stale-process-kept": 1})
    assert len(shop.writers("rdbms_table", shop.t("b")) + shop.writers("rdbms_column", shop.t("b.id"))) == 2


@pytest.mark.parametrize(("columns", "started"), [(["id", "more"], STARTED), (["id"], STARTED + 1)])
def test_a_process_that_another_store_has_added_to_stays(shop, atlas, tmp_path, columns, started):
    old = shop.copy("a", "b", "id")
    shop.publish()
    with Store.open(tmp_path / "other", "write") as store:
        other = Shop(atlas, store, name=shop.name)
        other.copy("a", "b", *columns, run=Run(started))
        other.publish()
    shop.take_back(old)

    assert (shop.publish().withdrawn, shop.codes) == (0, {"stale-process-kept": 1})
    assert len(shop.writers("rdbms_table", shop.t("b"))) == 1


def test_when_much_of_the_graph_is_lost_only_what_has_a_successor_goes(shop, monkeypatch):
    monkeypatch.setattr(withdrawal, "_FEW", 2)
    keys = [shop.copy("a", name) for name in "bcde"]
    shop.publish()
    for key in keys:
        shop.take_back(key)
    shop.copy("other", "e")

    assert (shop.publish().withdrawn, shop.codes) == (1, {"too-many-withdrawals": 1})

    shop.copy("other", "b")
    assert (shop.publish().withdrawn, shop.codes) == (3, {})


def test_many_withdrawals_can_be_confirmed_but_what_is_annotated_stays(shop, monkeypatch):
    monkeypatch.setattr(withdrawal, "_FEW", 1)
    keys = [shop.copy("a", name) for name in "bcd"]
    shop.publish()
    shop.edit(*shop.writers("rdbms_table", shop.t("d")), description="Nightly")
    for key in keys:
        shop.take_back(key)

    assert shop.publish().withdrawn == 0
    assert (shop.publish(confirmed=True).withdrawn, shop.codes) == (2, {"stale-process-kept": 1})


def test_a_user_who_may_not_purge_is_told_once(fresh_atlas, store):
    shop = Shop(fresh_atlas, store)
    user, password = fresh_atlas.add_user("publisher", without=["purge"])
    old = shop.copy("a", "b")
    shop.publish()
    shop.take_back(old)

    assert (shop.publish(user=user, password=password).withdrawn, shop.codes) == (1, {"not-purged": 1})
    assert shop.writers("rdbms_table", shop.t("b")) == []
    assert (shop.publish(user=user, password=password).withdrawn, shop.codes) == (0, {})


def test_a_run_cut_off_between_delete_and_purge_is_finished_by_the_next(shop, atlas, monkeypatch):
    old = shop.copy("a", "b", "id")
    shop.publish()
    shop.take_back(old)
    call = AtlasClient.call

    def die_at_the_purge(client, method, path, *more, **named):
        if path == "/admin/purge":
            raise KeyboardInterrupt
        return call(client, method, path, *more, **named)

    with monkeypatch.context() as patch:
        patch.setattr(AtlasClient, "call", die_at_the_purge)
        with pytest.raises(KeyboardInterrupt):
            shop.publish()
    assert atlas.arrows("rdbms_table", shop.t("b"))

    shop.publish()

    assert atlas.arrows("rdbms_table", shop.t("b")) == atlas.arrows("rdbms_column", shop.t("b.id")) == set()


def test_an_annotated_process_that_a_person_deleted_is_not_purged(shop, atlas):
    old = shop.copy("a", "b")
    shop.publish()
    [process] = shop.writers("rdbms_table", shop.t("b"))
    shop.edit(process, description="Why it was wrong")
    shop.delete(process)
    shop.take_back(old)
    assert (shop.publish().withdrawn, shop.codes) == (0, {"not-purged": 1})
    assert atlas.arrows("rdbms_table", shop.t("b")) == {(shop.t("a"), shop.t("b"))}


def test_a_process_that_somebody_deleted_is_purged_once_it_is_out_of_date(shop, atlas):
    old = shop.copy("a", "b", "id")
    shop.publish()
    [process] = atlas.entity("rdbms_table", shop.t("b"))["relationshipAttributes"]["outputFromProcesses"]
    shop.delete(process)
    shop.take_back(old)
    shop.copy("c", "b", "id")

    shop.publish()

    assert atlas.request("GET", f"/v2/entity/guid/{process['guid']}").status_code == 404
    assert (atlas.arrows("rdbms_table", shop.t("b")), shop.codes) == ({(shop.t("c"), shop.t("b"))}, {})
