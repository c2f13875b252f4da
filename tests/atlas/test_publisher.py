import pytest

from atlas_bridge.atlas.errors import Forbidden
from atlas_bridge.model.graph import ColumnEdge, DatasetKind, EdgeKind, Outcome, ProcessKind, Run
from atlas_bridge.model.records import Attempted, Statement
from atlas_bridge.store import Store
from tests.atlas.shop import STARTED, Shop, labels, live, tags
from tests.fixtures.atlas import running_double


def test_table_and_column_lineage(shop, atlas):
    t = shop.t
    shop.describe(t("films"), "id:int title:text")
    shop.describe(t("good"), "id:int title:text", DatasetKind.VIEW)
    shop.copy("films", "good", "id", "title", name="INSERT good")

    result = shop.publish()

    assert (result.created, result.updated, result.unchanged, result.rejected, shop.codes) == (11, 0, 0, 0, {})
    assert atlas.arrows("rdbms_table", t("good")) == {(t("films"), t("good"))}
    assert atlas.arrows("rdbms_column", t("good.title")) == {(t("films.title"), t("good.title"))}
    good = atlas.entity("rdbms_table", t("good"))
    assert (good["attributes"]["type"], labels(good, "columns")) == ("VIEW", ["id", "title"])
    assert good["relationshipAttributes"]["db"]["qualifiedName"] == f"dw@{shop.name}"
    assert atlas.entity("rdbms_instance", shop.name)["attributes"]["rdbms_type"] == "snowflake"
    assert atlas.entity("rdbms_column", t("good.id"))["attributes"]["data_type"] == "int"
    (process,) = shop.writers("rdbms_table", t("good"))
    expected = {"name": "INSERT good", "operation": "INSERT", "queryText": "insert ?", "source": "logs"}
    expected |= {"lastRunTime": STARTED, "lastRunDurationMs": 1200, "lastRunUser": "etl", "lastRunOutcome": "succeeded"}
    assert expected.items() <= process["attributes"].items()
    assert labels(process, "columnLineages") == ["id (INSERT good)", "title (INSERT good)"]


def test_publishing_again_sends_no_write(shop, atlas_proxy):
    shop.copy("a", "b", "id")
    first = shop.publish()
    atlas_proxy.clear()

    second = shop.publish()

    assert (second.created, second.updated, second.unchanged) == (0, 0, first.created)
    assert [sent.path for sent in atlas_proxy.requests] == ["/api/atlas/v2/types/typedefs", "/api/atlas/v2/entity/bulk"]
    assert not atlas_proxy.writes


def test_a_rebuilt_store_doubles_and_writes_nothing(shop, atlas, atlas_proxy, tmp_path):
    def fill(one):
        one.describe(one.t("b"), "id:int")
        one.ran([f"s3://{one.name}/in/x.csv", one.t("a")], one.t("b"), (f"s3://{one.name}/in/x.csv", "id", "id"))

    fill(shop)
    first = shop.publish()
    atlas_proxy.clear()
    with Store.open(tmp_path / "rebuilt", "write") as store:
        rebuilt = Shop(atlas, store, atlas_proxy.url, shop.name)
        fill(rebuilt)
        assert rebuilt.publish().unchanged == first.created
    assert not atlas_proxy.writes


def test_a_new_run_updates_the_process_alone_and_leaves_its_ends_out(shop, atlas_proxy):
    shop.copy("a", "b", "id")
    shop.publish()
    atlas_proxy.clear()
    shop.copy("a", "b", "id", run=Run(STARTED + 5000, None, None, Outcome.UNKNOWN))

    assert shop.publish().updated == 1

    ((sent,),) = [write.body["entities"] for write in atlas_proxy.writes]
    assert not sent["relationshipAttributes"]
    attributes = shop.writers("rdbms_table", shop.t("b"))[0]["attributes"]
    assert (attributes["lastRunTime"], attributes["lastRunDurationMs"]) == (STARTED + 5000, 0)
    assert not attributes["lastRunUser"]


def test_an_earlier_run_from_another_store_does_not_replace_a_later_one(shop, atlas, tmp_path):
    shop.copy("a", "b")
    shop.publish()
    with Store.open(tmp_path / "other", "write") as store:
        other = Shop(atlas, store, name=shop.name)
        other.copy("a", "b", run=Run(STARTED - 1, 5, "late"))
        assert other.publish().updated == 0
    assert shop.writers("rdbms_table", shop.t("b"))[0]["attributes"]["lastRunUser"] == "etl"


def test_columns_learned_later_are_added_and_typed(shop, atlas):
    shop.copy("a", "b", "id")
    shop.publish()
    shop.describe(shop.t("a"), "id:int note:text")

    result = shop.publish()

    assert (result.created, result.updated) == (1, 2)
    assert labels(atlas.entity("rdbms_table", shop.t("a")), "columns") == ["id", "note"]
    assert atlas.entity("rdbms_column", shop.t("a.id"))["attributes"]["data_type"] == "int"
    shop.describe(shop.t("a"), "id:bigint note:text")
    assert shop.publish().updated == 1
    assert atlas.entity("rdbms_column", shop.t("a.id"))["attributes"]["data_type"] == "bigint"


def test_only_arrow_kinds_are_drawn_so_a_tag_reaches_the_right_columns(shop, atlas):
    a, b = shop.t("a"), shop.t("b")
    on_columns = [EdgeKind.IDENTITY, EdgeKind.TRANSFORMATION, EdgeKind.AGGREGATION, EdgeKind.CONDITIONAL]
    edges = [(a, "email", kind.value, kind, f"{kind}(email)") for kind in (*on_columns, EdgeKind.WINDOW)]
    shop.ran([a], b, *edges, (a, "email", None, EdgeKind.FILTER), (a, "id", "id"), (a, "id", "conditional"))
    shop.publish()

    tag = shop.tag(atlas.entity("rdbms_column", shop.t("a.email")))

    names = [*on_columns, "window", "id"]
    assert [name for name in names if tag in tags(atlas.entity("rdbms_column", shop.t(f"b.{name}")))] == on_columns
    (lineage,) = shop.writers("rdbms_column", shop.t("b.conditional"))
    assert labels(lineage, "inputs") == ["email", "id"]
    assert lineage["attributes"]["kinds"] == ["conditional", "identity"]
    assert lineage["attributes"]["expression"] == "conditional(email)"


@pytest.mark.parametrize("size", [1, 4])
def test_batches_keep_to_their_size_and_to_dependency_order(shop, atlas, atlas_proxy, size):
    shop.copy("a", "b", "x", "y")

    assert shop.publish(batch_size=size).created == 11

    sizes = [len(sent.body["entities"]) for sent in atlas_proxy.writes if sent.path.endswith("/bulk")]
    assert (max(sizes), sum(sizes)) == (size, 11)
    assert atlas.arrows("rdbms_column", shop.t("b.y")) == {(shop.t("a.y"), shop.t("b.y"))}


@pytest.mark.parametrize(
    ("kind", "type_name"),
    [
        (ProcessKind.SPARK, "bridge_spark_job"),
        (ProcessKind.MOVEMENT, "bridge_movement"),
        (ProcessKind.DECLARED, "bridge_declared_job"),
    ],
)
def test_each_kind_of_process_has_its_type(shop, kind, type_name):
    shop.copy("a", "b", kind=kind)
    shop.publish()
    assert [process["typeName"] for process in shop.writers("rdbms_table", shop.t("b"))] == [type_name]


def test_a_table_that_feeds_itself(shop, atlas):
    shop.copy("a", "a", "n")
    shop.publish()
    assert atlas.arrows("rdbms_column", shop.t("a.n")) == {(shop.t("a.n"), shop.t("a.n"))}


def test_long_texts_are_cut(shop):
    shop.copy("a", "b", name="n" * 40_000, text="é" * 40_000)
    assert shop.publish().rejected == 0
    attributes = shop.writers("rdbms_table", shop.t("b"))[0]["attributes"]
    assert (attributes["name"], attributes["queryText"]) == ("n" * 255, "é" * 15_000 + " [cut]")


def test_a_dry_run_plans_what_a_real_one_does_and_leaves_no_trace(shop, atlas, atlas_proxy):
    shop.copy("a", "b", "id")

    planned = shop.publish(dry_run=True)

    assert not atlas_proxy.writes
    assert shop.store.ledger(shop.settings.url).load() == {}
    assert atlas.entity("rdbms_table", shop.t("a")) is None
    assert ("create", "rdbms_column", shop.t("b.id")) in planned.planned
    assert len(planned.planned) == planned.created == shop.publish().created
    assert shop.publish(dry_run=True).planned == []


def test_the_first_publish_installs_the_types_and_a_dry_run_does_not(fresh_atlas, store):
    shop = Shop(fresh_atlas, store)
    shop.ran([f"s3://{shop.name}/in/"], shop.t("b"), (f"s3://{shop.name}/in/", "id", "id"))

    planned = shop.publish(dry_run=True)
    done = shop.publish()

    assert (planned.types_installed, planned.created) == (done.types_installed, done.created) == (20, 9)
    assert shop.publish().types_installed == 0


def test_a_user_who_may_not_install_types_is_told_what_an_admin_must_run(fresh_atlas, store):
    shop = Shop(fresh_atlas, store)
    shop.copy("a", "b")
    user, password = fresh_atlas.add_user("publisher", without=["type"])

    with pytest.raises(Forbidden, match=f"atlas-bridge typedefs install --atlas {fresh_atlas.url}"):
        shop.publish(user=user, password=password)

    assert fresh_atlas.entity("rdbms_table", shop.t("a")) is None


def test_a_user_who_may_not_write_gets_one_error(fresh_atlas, store):
    shop = Shop(fresh_atlas, store)
    shop.publish()
    shop.copy("a", "b")
    user, password = fresh_atlas.add_user("reader", without=["write"])
    with pytest.raises(Forbidden, match=r"reader is not authorized.*Ask its admin"):
        shop.publish(user=user, password=password)


def test_a_deleted_table_comes_back_with_its_columns_and_lineage_when_it_is_next_needed(shop, atlas):
    t = shop.t
    shop.copy("a", "b", "id")
    shop.copy("b", "c", "id")
    shop.publish()
    shop.delete(atlas.entity("rdbms_table", t("b")))
    shop.copy("b", "d")

    assert shop.publish().rejected == 0

    table, column = atlas.entity("rdbms_table", t("b")), atlas.entity("rdbms_column", t("b.id"))
    assert (len(live(table, "outputFromProcesses")), len(live(table, "inputToProcesses"))) == (1, 2)
    assert (len(live(column, "outputFromProcesses")), len(live(column, "inputToProcesses"))) == (1, 1)
    assert {(t("a.id"), t("b.id")), (t("b.id"), t("c.id"))} <= atlas.arrows("rdbms_column", t("b.id"))


def test_a_process_that_an_update_turns_out_to_create_is_sent_again_whole(shop, atlas):
    shop.copy("a", "b", "id")
    shop.publish()
    shop.copy("a", "b", "id", run=Run(STARTED + 1))
    doomed = shop.writers("rdbms_table", shop.t("b"))

    def delete_at_the_last_moment(stage, done, total):
        if stage == "Publishing" and doomed:
            shop.delete(doomed.pop())

    result = shop.publish(progress=delete_at_the_last_moment)

    assert (result.created, result.updated) == (2, 0)
    (process,) = shop.writers("rdbms_table", shop.t("b"))
    assert (labels(process, "inputs"), labels(process, "columnLineages")) == (["a"], ["id (INSERT)"])


def test_a_reference_that_vanishes_during_a_publish_is_made_again(shop, atlas):
    shop.copy("a", "b")
    shop.publish()
    shop.copy("a", "c")
    doomed = [atlas.entity("rdbms_table", shop.t("a"))]

    def delete_at_the_last_moment(stage, done, total):
        if stage == "Publishing" and doomed:
            shop.delete(doomed.pop())

    assert shop.publish(progress=delete_at_the_last_moment).rejected == 0
    assert len(live(atlas.entity("rdbms_table", shop.t("a")), "inputToProcesses")) == 2


def test_an_atlas_that_was_wiped_gets_everything_again(fresh_atlas, store):
    shop = Shop(fresh_atlas, store)
    shop.copy("a", "b", "id")
    first = shop.publish()
    with running_double() as wiped:
        store.ledger(wiped.url).save(store.ledger(fresh_atlas.url).load())
        assert shop.publish(url=wiped.url).created == first.created
        assert wiped.arrows("rdbms_column", shop.t("b.id")) == {(shop.t("a.id"), shop.t("b.id"))}


def test_a_job_s_details_and_its_topic(shop, atlas, store):
    topic = f"kafka://{shop.name}/Orders"
    edge = ColumnEdge(topic, "value", shop.t("b"), "body", EdgeKind.IDENTITY)
    job = Statement(ProcessKind.SPARK, (topic,), (shop.t("b"),), (edge,), "load", job="load")
    details = {"application_id": "app-1", "spark_version": "4.1.0"}
    store.writer("spool").write([Attempted(job, 1, Run(STARTED, outcome=Outcome.SUCCEEDED), details)])

    shop.publish()

    assert atlas.arrows("kafka_topic", f"orders@{shop.name}") == {(f"orders@{shop.name}", shop.t("b"))}
    assert atlas.arrows("rdbms_column", shop.t("b.body")) == {(f"orders#value@{shop.name}", shop.t("b.body"))}
    attributes = shop.writers("rdbms_table", shop.t("b"))[0]["attributes"]
    assert (attributes["applicationId"], attributes["sparkVersion"]) == ("app-1", "4.1.0")
