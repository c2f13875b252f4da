"""A store that is lost, and several that publish at once."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.atlas.estate import Estate
from tests.atlas.shop import labels, live, tags

PUBLISH_ON_A_SIGN = """
import json, sys
import atlas_bridge, atlas_bridge.atlas.publisher
bridge = atlas_bridge.Bridge(sys.argv[1], store=sys.argv[2])
print(flush=True)
sys.stdin.readline()
print(json.dumps(bridge.publish().to_dict()))
"""


@pytest.fixture
def estate(atlas, atlas_proxy):
    return Estate(atlas, atlas_proxy.url)


def fill(estate):
    estate.sql(
        f"copy a (id, x) from '{estate.s3('in/a/')}' iam_role default csv",
        "create view v as select id, x + 1 as y from a",
        "insert into b (id, y) select id, y from v",
        "insert into b (id, y) select id, y from v",
    )
    estate.job("clean", "c", "d", "id")


def test_a_lost_store_is_rebuilt_from_the_logs_without_a_write(estate, atlas, atlas_proxy):
    fill(estate)
    estate.run()
    estate.edit(atlas.entity("rdbms_table", estate.t("b")), name="Bookings", description="Ours")
    tag = estate.tag(atlas.entity("rdbms_column", estate.t("a.id")))
    graph, guids = estate.bridge().export(), estate.guids()
    shutil.rmtree(estate.folder / "store")
    atlas_proxy.clear()

    estate.run()

    assert (estate.bridge().export(), estate.guids(), atlas_proxy.writes) == (graph, guids, [])
    assert estate.in_atlas().keys() == guids
    assert tags(atlas.entity("rdbms_column", estate.t("b.id"))) == {tag}


def test_a_rebuilt_store_retires_what_the_lost_one_published(estate, atlas):
    estate.sql("create view v as select id from a")
    estate.run()
    shutil.rmtree(estate.folder / "store")
    estate.run()
    estate.sql("create or replace view v as select id from b")
    estate.run()
    assert atlas.arrows("rdbms_table", estate.t("v")) == {(estate.t("b"), estate.t("v"))}


@pytest.mark.parametrize("now", ["id from b", "x as id from a", "id + x as id from a"])
def test_reconciling_withdraws_what_was_replaced_while_the_store_was_lost(estate, atlas, now):
    estate.sql("create view v as select id + y as id from a")
    estate.run()
    shutil.rmtree(estate.folder / "store")
    estate.sql(f"create or replace view v as select {now}")
    estate.run()

    estate.bridge().publish(reconcile=True)

    *columns, table = re.findall(r"\b(?:id|x|a|b)\b", now.replace("as id", ""))
    assert atlas.arrows("rdbms_table", estate.t("v")) == {(estate.t(table), estate.t("v"))}
    lineages = live(atlas.entity("rdbms_column", estate.t("v.id")), "outputFromProcesses")
    found = estate.in_atlas()
    assert sorted(name for one in lineages for name in labels(found[one["guid"]], "inputs")) == columns
    assert {source for source, _ in atlas.arrows("rdbms_column", estate.t("v.id"))} == {
        estate.t(f"{table}.{column}") for column in columns
    }


@pytest.mark.parametrize("reason", ["annotated", "ran later"])
def test_reconciling_leaves_a_lost_stores_process_that_somebody_has_a_claim_to(estate, atlas, reason):
    estate.sql("create view v as select id from a")
    estate.run()
    (process,) = live(atlas.entity("rdbms_table", estate.t("v")), "outputFromProcesses")
    said = {"description": "Checked"} if reason == "annotated" else {"lastRunTime": 1_790_000_000_000}
    estate.edit(estate.in_atlas()[process["guid"]], **said)
    shutil.rmtree(estate.folder / "store")
    estate.sql("create or replace view v as select id from b")
    estate.run()
    estate.bridge().publish(reconcile=True)
    assert (estate.t("a.id"), estate.t("v.id")) in atlas.arrows("rdbms_column", estate.t("v.id"))


def test_a_store_rebuilt_from_fewer_logs_takes_nothing_away(estate):
    fill(estate)
    estate.run()
    before = estate.in_atlas()
    shutil.rmtree(estate.folder / "store")
    for number in ("001", "002", "004"):
        (estate.folder / "log" / f"{number}.json").unlink()

    estate.run()

    after = estate.in_atlas()
    assert {guid: one["status"] for guid, one in after.items()} == dict.fromkeys(before, "ACTIVE")
    runs = [{guid: one["attributes"].get("lastRunTime") for guid, one in found.items()} for found in (before, after)]
    assert runs[0] == runs[1]


def test_stores_that_publish_the_same_things_at_once_double_nothing(atlas):
    estate, stores = Estate(atlas), ["store", "second", "third"]
    fill(estate)
    for store in stores:
        estate.bridge(store, atlas=False).run()
    publishers = [
        subprocess.Popen(
            [sys.executable, "-c", PUBLISH_ON_A_SIGN, estate.config(), estate.folder / store],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for store in stores
    ]
    for publisher in publishers:
        publisher.stdout.readline()
    for publisher in publishers:
        publisher.stdin.write(b"\n")
        publisher.stdin.flush()
    reports = [json.loads(publisher.communicate()[0]) for publisher in publishers]

    assert [report["problems"] for report in reports] == [[], [], []]
    # One that finds all its tables there has no need to look at their database.
    assert [estate.bridge(store).publish().to_dict()["published"]["created"] for store in stores] == [0, 0, 0]
    assert estate.guids("second") == estate.guids("third") == estate.guids()
    estate.assert_as_if_new()


def test_reconciling_reports_an_entity_that_atlas_has_twice(fresh_atlas):
    estate = Estate(fresh_atlas)
    estate.sql("insert into b (id) select id from a")
    estate.run()
    first, graph = fresh_atlas.entity("rdbms_instance", estate.name), fresh_atlas.double.graph
    graph._release_names(graph.get(first["guid"]))  # as when a second request overwrites its entry in the index
    estate.put("rdbms_instance", estate.name, {"name": estate.name, "rdbms_type": "redshift"})

    report = estate.bridge().publish(reconcile=True)

    (problem,) = report.to_dict()["problems"]
    assert (report.exit_status(), problem["code"]) == (1, "entity-doubled")
    assert first["guid"] in problem["samples"][0]["message"]


def test_reconciling_finds_nothing_wrong_with_folders_in_folders(estate):
    estate.sql(f"copy a (id) from '{estate.s3('in/crm/eu/a/')}' iam_role default csv")
    estate.run()
    assert estate.bridge().publish(reconcile=True).to_dict()["published"]["drift"] == []
