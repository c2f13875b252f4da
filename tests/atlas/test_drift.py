"""Reconciling, and stores that know different things."""

import random

import pytest

from atlas_bridge.model.declared import Annotation, Declaration, DeclaredDataset
from atlas_bridge.model.graph import DatasetKind, Run
from atlas_bridge.store import Store
from tests.atlas.backups import Restorable
from tests.atlas.shop import STARTED, Shop, labels, live, tags


@pytest.fixture
def server():
    with Restorable() as restorable:
        yield restorable


@pytest.fixture
def other(shop, atlas, tmp_path):
    """Another store with the same names."""
    with Store.open(tmp_path / "other", "write") as store:
        yield Shop(atlas, store, name=shop.name)


def found(result):
    return sorted((one.found, one.type) for one in result.drift)


def chain(shop):
    shop.copy("a", "b", "id")
    shop.copy("b", "c", "id")
    return shop.publish()


def assert_whole(shop):
    t = shop.t
    for type_name, name in (("rdbms_table", t("b")), ("rdbms_column", t("b.id"))):
        entity = shop.atlas.entity(type_name, name)
        assert (len(live(entity, "outputFromProcesses")), len(live(entity, "inputToProcesses"))) == (1, 1)
    assert labels(shop.atlas.entity("rdbms_table", t("b")), "columns") == ["id"]
    again = shop.publish(reconcile=True)
    assert (again.drift, again.created, again.updated, shop.codes) == ([], 0, 0, {})


def test_reconciling_an_atlas_that_is_right_writes_nothing(shop, atlas_proxy):
    first = chain(shop)
    atlas_proxy.clear()
    result = shop.publish(reconcile=True)
    assert (result.drift, result.unchanged, atlas_proxy.writes) == ([], first.created, [])


@pytest.mark.parametrize("purged", [False, True])
def test_a_deleted_table_is_noticed_listed_and_brought_back(shop, atlas, atlas_proxy, purged):
    chain(shop)
    table = atlas.entity("rdbms_table", shop.t("b"))
    shop.delete(table)
    if purged:
        shop.ask("PUT", "/admin/purge", [table["guid"]])
    assert shop.publish().created == 0
    assert shop.codes == {"atlas-drifted": 1}
    atlas_proxy.clear()
    notes = shop.store.ledger(shop.settings.url).load()

    planned = shop.publish(reconcile=True, dry_run=True)
    assert (atlas_proxy.writes, shop.store.ledger(shop.settings.url).load()) == ([], notes)
    done = shop.publish(reconcile=True)

    assert {("missing", "rdbms_table"), ("missing", "rdbms_column"), ("unlinked", "bridge_query")} <= set(found(done))
    assert (found(planned), planned.created) == (found(done), done.created)
    assert_whole(shop)
    shop.publish()
    assert shop.codes == {}


def test_a_deleted_process_is_not_drawn_beside_its_successor_unless_it_was_annotated(shop, atlas):
    chain(shop)
    plain, annotated = (shop.writers("rdbms_table", shop.t(name))[0] for name in "bc")
    shop.edit(annotated, userDescription="Ask Ann")
    shop.delete(plain)
    shop.delete(annotated)

    shop.publish(reconcile=True)

    assert shop.codes == {"not-purged": 1}
    statuses = [atlas.request("GET", f"/v2/entity/guid/{one['guid']}").status_code for one in (plain, annotated)]
    assert statuses == [404, 200]
    assert_whole(shop)


@pytest.mark.parametrize(
    ("type_name", "name", "attribute"),
    [
        ("rdbms_table", "b", "inputToProcesses"),
        ("rdbms_table", "b", "outputFromProcesses"),
        ("rdbms_table", "b", "columns"),
        ("rdbms_column", "b.id", "inputToProcesses"),
    ],
)
def test_a_deleted_relationship_is_drawn_again(shop, atlas, type_name, name, attribute):
    chain(shop)
    (reference,) = live(atlas.entity(type_name, shop.t(name)), attribute)
    shop.ask("DELETE", f"/v2/relationship/guid/{reference['relationshipGuid']}")

    assert [one.found for one in shop.publish(reconcile=True).drift] == ["unlinked"]

    assert [one["guid"] for one in live(atlas.entity(type_name, shop.t(name)), attribute)] == [reference["guid"]]
    assert_whole(shop)


def test_our_attributes_are_repaired_and_what_people_wrote_stays(shop, atlas):
    shop.describe(shop.t("b"), "id:int")
    chain(shop)
    (process,) = shop.writers("rdbms_table", shop.t("b"))
    shop.edit(process, queryText="lost", name="Nightly load", description="Ours")
    shop.edit(atlas.entity("rdbms_column", shop.t("b.id")), data_type="NUMBER(38)")
    tag = shop.tag(process)

    result = shop.publish(reconcile=True)

    assert sorted((one.found, one.detail) for one in result.drift) == [
        ("changed", "queryText"),
        ("edited", "data_type"),
        ("edited", "name"),
    ]
    (process,) = shop.writers("rdbms_table", shop.t("b"))
    texts = [process["attributes"][name] for name in ("queryText", "name", "description")]
    assert (texts, tags(process)) == (["insert ?", "Nightly load", "Ours"], {tag})
    assert atlas.entity("rdbms_column", shop.t("b.id"))["attributes"]["data_type"] == "NUMBER(38)"


def test_a_restored_atlas_is_brought_up_to_date(server, store):
    shop = Shop(server.atlas, store, server.url)
    t = shop.t
    shop.describe(t("b"), "id:int")
    shop.copy("a", "b", "id")
    outdated = shop.copy("old", "b")
    shop.publish()
    backup = server.backup()
    shop.take_back(outdated)
    shop.describe(t("b"), "id:bigint")
    shop.copy("a", "b", "id", run=Run(STARTED + 5))
    shop.copy("b", "c", "id")
    shop.write(Declaration([DeclaredDataset(t("a"), {}, {}, {"": Annotation("Orders")})], []))
    shop.publish()
    server.restore(backup)

    shop.copy("x", "y")
    shop.publish()
    shop.publish()
    assert shop.codes == {"atlas-drifted": 1}  # though its latest writes are there by now
    result = shop.publish(reconcile=True)

    assert {"missing", "changed", "returned"} == {one.found for one in result.drift}
    assert server.atlas.arrows("rdbms_table", t("b")) == {(t("a"), t("b")), (t("b"), t("c"))}
    assert server.atlas.entity("rdbms_column", t("b.id"))["attributes"]["data_type"] == "bigint"
    assert server.atlas.entity("rdbms_table", t("a"))["attributes"]["description"] == "Orders"
    assert shop.writers("rdbms_table", t("b"))[0]["attributes"]["lastRunTime"] == STARTED + 5
    assert_whole(shop)


def test_a_restore_that_took_only_a_run_is_noticed(server, store):
    shop = Shop(server.atlas, store, server.url)
    chain(shop)
    backup = server.backup()
    shop.copy("a", "b", "id", run=Run(STARTED + 5))
    shop.publish()
    server.restore(backup)
    shop.publish()
    assert shop.codes == {"atlas-drifted": 1}


@pytest.mark.parametrize("reconcile", [False, True])
def test_an_empty_atlas_in_its_place_gets_the_types_and_everything(server, store, reconcile):
    shop = Shop(server.atlas, store, server.url)
    first = chain(shop)
    server.replace()

    planned = shop.publish(reconcile=reconcile, dry_run=True)
    result = shop.publish(reconcile=reconcile)

    assert shop.codes == {"atlas-replaced": 1}
    assert planned.created == result.created == first.created
    assert result.types_installed == first.types_installed
    assert_whole(shop)


@pytest.mark.parametrize("seed", range(4))
def test_any_deletions_are_repaired_in_one_pass(shop, atlas, seed):
    chain(shop)
    shop.ran([f"s3://{shop.name}/in/x/"], shop.t("a"), (f"s3://{shop.name}/in/x/", "id", "id"))
    shop.publish()
    chance = random.Random(seed)
    keys = [key.split(" ", 1) for key in shop.store.ledger(shop.settings.url).load() if " " in key]
    for key in chance.sample(keys, 4):
        if entity := atlas.entity(*key):
            references = [one for end in ("inputs", "outputs") for one in entity["relationshipAttributes"].get(end, ())]
            references = [one for one in references if one["relationshipStatus"] == "ACTIVE"]
            if references and chance.random() < 0.5:
                shop.ask("DELETE", f"/v2/relationship/guid/{chance.choice(references)['relationshipGuid']}")
                continue
            shop.delete(entity)
            if chance.random() < 0.5:
                shop.ask("PUT", "/admin/purge", [entity["guid"]])

    shop.publish(reconcile=True)

    assert all(atlas.entity(*key) for key in keys)
    assert_whole(shop)


def sources(shop, column):
    """With repeats."""
    lineages = shop.writers("rdbms_column", shop.t(column))
    return sorted(label for lineage in lineages for label in labels(lineage, "inputs"))


def feed(shop, *columns):
    shop.ran([shop.t("a")], shop.t("b"), *((shop.t("a"), column, "total") for column in columns))
    shop.publish()


@pytest.mark.parametrize(("first", "second"), [("xy", "x"), ("x", "xy"), ("xy", "yz")])
def test_a_store_that_knows_other_sources_of_a_column_draws_no_arrow_twice(shop, other, first, second):
    feed(shop, *first)
    feed(other, *second)
    assert sources(shop, "b.total") == sorted({*first, *second})
    for one in (shop, other):
        result = one.publish(reconcile=True)
        assert (result.drift, result.created, result.updated, result.withdrawn) == ([], 0, 0, 0)


def test_an_arrow_that_the_other_store_takes_back_returns_with_reconciling(shop, other):
    key = shop.ran([shop.t("a")], shop.t("b"), *((shop.t("a"), column, "total") for column in "xy"))
    shop.copy("a", "b", "id")
    shop.publish()
    feed(other, "x")
    shop.take_back(key)
    shop.publish()
    other.publish(reconcile=True)
    assert sources(shop, "b.total") == ["x"]


def test_a_store_that_knows_less_takes_nothing_away(shop, other, atlas):
    folder = f"s3://{shop.name}/in/"
    shop.describe(folder, "id:int dt:string", DatasetKind.DIRECTORY, partitions=("dt",))
    shop.describe(shop.t("b"), "id:int dt:date")
    shop.copy("b", "c")
    shop.publish()
    other.ran([folder], shop.t("b"), (folder, "dt", "dt"))
    other.publish()

    assert atlas.entity("bridge_column", f"{folder}#dt@{shop.name}")["attributes"]["isPartitionKey"]
    assert atlas.entity("rdbms_table", shop.t("b"))["customAttributes"]["column_list"].startswith("complete")
    assert atlas.arrows("rdbms_table", shop.t("c"), depth=1) == {(shop.t("b"), shop.t("c"))}
    assert [one.publish(reconcile=True).updated for one in (shop, other)] == [0, 0]
