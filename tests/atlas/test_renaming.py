"""New naming settings stop the publishing, and `rename` moves what was published."""

import pytest

from tests.atlas.estate import Estate
from tests.atlas.shop import labels, live, tags
from tests.atlas_double.loopback import Reply
from tests.atlas_double.proxy import RecordingProxy
from tests.logs import codes
from tests.operations.running import cli


@pytest.fixture
def estate(atlas, atlas_proxy):
    return Estate(atlas, atlas_proxy.url)


def add_alias(estate):
    estate.connection["aliases"] = {"addresses": [estate.host]}


def load(estate, path, table="raw"):
    estate.sql(f"copy {table} (id) from '{estate.s3(path)}' iam_role default csv")


def rename(estate, **options):
    report = estate.bridge().rename(confirm=True, **options)
    assert report.exit_status() == 0, report.to_dict()["problems"]
    return report


def actions(report, type_name):
    return {
        step["qualified_name"]: step["action"] for step in report.to_dict()["in_atlas"] if step["type"] == type_name
    }


def test_a_new_alias_stops_the_publishing_until_it_is_taken_back(estate, atlas_proxy):
    estate.job("clean", "a", "b", "id")
    estate.run()
    add_alias(estate)
    estate.sql("insert into d (id) select id from c")
    atlas_proxy.clear()

    report = estate.bridge().run()

    assert (report.exit_status(), codes(report), atlas_proxy.writes) == (1, {"names-changed": 1}, [])
    said = cli("publish", "-c", estate.config(), "--store", str(estate.folder / "store"), status=2).output
    assert all(word in said for word in (estate.at_address("a"), estate.t("a"), "rename"))
    assert [check["name"] for check in estate.bridge().check() if not check["ok"]] == ["names"]
    del estate.connection["aliases"]
    assert all(check["ok"] for check in estate.bridge().check())
    estate.run()
    estate.assert_as_if_new()


def test_settings_that_move_nothing_stop_nothing(estate):
    load(estate, "in/a/")
    estate.run()
    add_alias(estate)
    estate.settings["path_patterns"] = ["/elsewhere/"]
    assert codes(estate.run()) == {}
    assert "Nothing to rename" in rename(estate).to_dict()["verdict"]


def test_nothing_moves_unless_it_is_confirmed(estate, atlas_proxy):
    estate.job("clean", "a", "b", "id")
    estate.run()
    before = estate.bridge().export()
    add_alias(estate)
    atlas_proxy.clear()
    command = ("rename", "-c", estate.config(), "--store", str(estate.folder / "store"))

    assert f"{estate.at_address('a')} -> {estate.t('a')}" in cli(*command, "--dry-run").output
    assert "--yes" in cli(*command, status=1).output

    assert (estate.bridge().export(), atlas_proxy.writes) == (before, [])
    assert "Moved 2 datasets" in cli(*command, "--yes").output


@pytest.mark.parametrize("runs_on", [False, True])
def test_renamed_entities_keep_their_guids_and_what_people_wrote(estate, atlas, runs_on):
    estate.job("clean", "a", "b", "id")
    estate.run()
    table = atlas.entity("rdbms_table", estate.at_address("a"))
    estate.edit(table, description="Orders")
    tag = estate.tag(atlas.entity("rdbms_column", estate.at_address("a.id")))
    before = estate.guids()
    add_alias(estate)
    if runs_on:
        estate.job("clean", "a", "b", "id")
        estate.bridge().run()

    assert codes(rename(estate)) == {}

    now = atlas.entity("rdbms_table", estate.t("a"))
    assert (now["guid"], now["attributes"]["description"]) == (table["guid"], "Orders")
    assert tags(atlas.entity("rdbms_column", estate.t("b.id"))) == {tag}
    assert estate.guids() == before
    assert atlas.entity("rdbms_instance", estate.name)["attributes"]["name"] == estate.name
    estate.assert_as_if_new()


def halves(estate):
    """The log and the events each know the table `b`, under two names."""
    estate.sql("insert into b (id, x) select id, x from a")
    estate.job("clean", "b", "c", "id", "y")
    estate.run()


def test_a_merged_table_hands_on_its_lineage_and_all_that_people_wrote(estate, atlas):
    halves(estate)
    old, kept = (atlas.entity("rdbms_table", name) for name in (estate.at_address("b"), estate.t("b")))
    estate.edit(old, description="From the job", owner="ann")
    estate.edit(kept, description="From the log")
    estate.ask("PUT", f"/v2/entity/guid/{old['guid']}/labels", ["gold"])
    estate.term("Order", old)
    group = estate.business_metadata(old, "sales")
    tag = estate.tag(atlas.entity("rdbms_column", estate.at_address("b.id")))
    add_alias(estate)

    report = rename(estate)

    assert actions(report, "rdbms_table") == {estate.at_address("b"): "merge", estate.at_address("c"): "rename"}
    now = atlas.entity("rdbms_table", estate.t("b"))
    assert now["guid"] == kept["guid"]
    assert (now["attributes"]["description"], now["attributes"]["owner"]) == ("From the log", "ann")
    assert "From the job" in now["customAttributes"].values()
    assert (now["labels"], labels(now, "meanings")) == (["gold"], ["Order"])
    assert now["businessAttributes"] == {group: {"team": "sales"}}
    assert labels(now, "columns") == ["id", "x", "y"]
    made = atlas.entity("rdbms_column", estate.t("c.id"))
    source = atlas.entity("rdbms_column", estate.t("b.id"))
    assert [(one["typeName"], one["entityGuid"]) for one in made["classifications"]] == [(tag, source["guid"])]
    assert atlas.arrows("rdbms_table", estate.t("b")) == {
        (estate.t("a"), estate.t("b")),
        (estate.t("b"), estate.t("c")),
    }
    estate.assert_as_if_new()


def test_a_long_description_survives_a_merge(estate, atlas):
    halves(estate)
    text = "".join(f"Line {number} says, in prose: «naïve» (really)!\n" for number in range(30))
    estate.edit(atlas.entity("rdbms_table", estate.at_address("b")), description=text)
    estate.edit(atlas.entity("rdbms_table", estate.t("b")), description="Short")
    add_alias(estate)

    rename(estate)

    properties = atlas.entity("rdbms_table", estate.t("b"))["customAttributes"]
    assert "".join(value for name, value in sorted(properties.items()) if name.startswith("merged_")) == text


def test_a_table_that_somebody_drew_lineage_from_stays_beside_its_successor(estate, atlas):
    halves(estate)
    old = {"typeName": "rdbms_table", "uniqueAttributes": {"qualifiedName": estate.at_address("b")}}
    chart = estate.put("DataSet", f"chart@{estate.name}", {"name": "chart"})
    estate.put("Process", f"drawn@{estate.name}", {"name": "drawn"}, inputs=[old], outputs=[chart])
    add_alias(estate)

    report = rename(estate)

    assert "old-entity-kept" in codes(report)
    assert atlas.arrows("rdbms_table", estate.at_address("b")) == {(estate.at_address("b"), f"chart@{estate.name}")}
    assert (estate.t("b"), estate.t("c")) in atlas.arrows("rdbms_table", estate.t("b"))
    assert codes(estate.run()) == {}


def test_a_path_pattern_folds_folders_and_their_processes_into_one(estate, atlas):
    for region in ("north", "south"):
        load(estate, f"in/{region}/")
    estate.run()
    north = atlas.entity("aws_s3_v2_directory", f"{estate.s3('in/north/')}@{estate.name}")
    estate.edit(north, description="Orders as they arrive")
    for process in live(atlas.entity("rdbms_table", estate.t("raw")), "outputFromProcesses"):
        estate.ask("PUT", f"/v2/entity/guid/{process['guid']}/labels", [f"label{process['guid'][:8]}"])
    estate.settings["path_patterns"] = ["in/"]

    assert codes(rename(estate)) == {}

    folder = atlas.entity("aws_s3_v2_directory", f"{estate.s3('in/')}@{estate.name}")
    assert folder["attributes"]["description"] == "Orders as they arrive"
    (process,) = live(atlas.entity("rdbms_table", estate.t("raw")), "outputFromProcesses")
    assert len(estate.in_atlas()[process["guid"]]["labels"]) == 2
    estate.assert_as_if_new()


@pytest.mark.parametrize("setting", ["namespace", "s3_scheme"])
def test_another_namespace_or_scheme_renames_paths_in_place(estate, setting):
    load(estate, "in/a/")
    load(estate, "in/rates.csv", "rates")
    estate.run()
    before = estate.guids()
    estate.settings["atlas"][setting] = "s3a" if setting == "s3_scheme" else f"{estate.name}b"
    assert codes(estate.bridge().run()) == {"names-changed": 1}

    assert codes(rename(estate)) == {}

    assert estate.guids() == before
    estate.assert_as_if_new()


def test_tables_that_become_hive_tables_are_merged_into_the_hooks(estate, atlas):
    estate.connection["dialect"] = "hive"
    estate.sql("insert into sales.b (id) select id from sales.a", DATABASE_NAME=None, SCHEMA_NAME=None)
    estate.run()
    estate.hook_table("a", "id")
    tag = estate.tag(atlas.entity("rdbms_column", f"sales.a.id@{estate.name}"))
    estate.connection["hive"] = estate.name

    assert codes(rename(estate)) == {}

    assert tags(atlas.entity("hive_column", f"sales.b.id@{estate.name}")) == {tag}
    assert atlas.entity("hive_table", f"sales.a@{estate.name}")["attributes"]["owner"] == "hive"
    estate.assert_as_if_new(f"sales.a@{estate.name}_storage")


def test_keeping_the_names_moves_nothing_and_lets_the_publishing_go_on(estate, atlas):
    estate.job("clean", "a", "b", "id")
    estate.run()
    add_alias(estate)
    rename(estate, keep_names=True)
    estate.job("clean", "c", "d", "id")
    assert codes(estate.run()) == {}
    assert atlas.entity("rdbms_table", estate.at_address("a"))
    assert atlas.entity("rdbms_table", estate.t("c"))


def test_a_rename_without_atlas_is_finished_there_later(estate, atlas_proxy):
    halves(estate)
    add_alias(estate)
    assert codes(estate.bridge(atlas=False).rename(confirm=True)) == {"atlas-not-given": 1}
    atlas_proxy.clear()
    assert (codes(estate.bridge().run()), atlas_proxy.writes) == ({"names-changed": 1}, [])
    rename(estate)
    estate.assert_as_if_new()


def test_a_second_store_follows_a_rename_that_the_first_has_made(estate):
    halves(estate)
    estate.run("second")
    add_alias(estate)
    rename(estate)
    assert codes(estate.bridge("second").rename(confirm=True)) == {}
    assert estate.guids("second") == estate.guids()
    estate.assert_as_if_new()


class Cutting(RecordingProxy):
    """Carries out one write more, withholds the reply, and then refuses everything."""

    left = None

    def answer(self, request):
        if self.left != 0:
            reply = super().answer(request)
            if self.left is None or not self.requests[-1].is_write:
                return reply
            self.left -= 1
            if self.left:
                return reply
        return Reply(503, b"", [])


@pytest.mark.parametrize("writes", range(1, 18))
def test_a_rename_that_is_cut_off_and_run_again_ends_as_an_undisturbed_one(atlas, pauses, writes):
    with Cutting(atlas.url) as proxy:
        estate = Estate(atlas, proxy.url)
        halves(estate)
        for name in ("b", "c"):
            estate.edit(atlas.entity("rdbms_table", estate.at_address(name)), description=name)
        moved = atlas.entity("rdbms_table", estate.at_address("c"))["guid"]
        tag = estate.tag(atlas.entity("rdbms_column", estate.at_address("b.id")))
        add_alias(estate)

        proxy.left = writes
        assert estate.bridge().rename(confirm=True).exit_status() == 1
        proxy.left = None
        rename(estate)

        now = [atlas.entity("rdbms_table", estate.t(name)) for name in ("b", "c")]
        assert ([one["attributes"]["description"] for one in now], now[1]["guid"]) == (["b", "c"], moved)
        assert tags(atlas.entity("rdbms_column", estate.t("c.id"))) == {tag}
        estate.assert_as_if_new()
