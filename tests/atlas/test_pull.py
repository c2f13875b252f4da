"""Pulling others' lineage and what people wrote, and the reports on that."""

import itertools
import json
import random
from dataclasses import replace

import pytest

from atlas_bridge.atlas.pull import fetching
from tests.atlas.estate import Estate
from tests.atlas.shop import live
from tests.atlas_double.loopback import Reply
from tests.atlas_double.proxy import RecordingProxy
from tests.logs import codes, write
from tests.operations.running import cli


class Narrowing(RecordingProxy):
    """Lists only what one test made: the server is shared. `failing` may give a reply in its place."""

    estate = None

    def failing(self, request):
        return None

    def answer(self, request):
        if refusal := self.failing(request):
            return refusal
        if request.target.endswith("/search/basic"):
            query = json.loads(request.content)
            tests = [("qualifiedName", "contains", self.estate.name)]
            if query["typeName"] == "Process":  # the names of ours are digests
                tests += [("__guid", "eq", guid) for guid in self.estate.published]
            keys = "attributeName", "operator", "attributeValue"
            mine = {"condition": "OR", "criterion": [dict(zip(keys, test, strict=True)) for test in tests]}
            query["entityFilters"] = {"condition": "AND", "criterion": [query["entityFilters"], mine]}
            request = replace(request, content=json.dumps(query).encode())
        return super().answer(request)


@pytest.fixture
def proxy(atlas):
    with Narrowing(atlas.url) as narrowing:
        yield narrowing


@pytest.fixture
def estate(atlas, proxy):
    estate = Estate(atlas, proxy.url)
    proxy.estate = estate
    return estate


def pull(estate, store="store", **options):
    estate.wait_for_search()
    report = estate.bridge(store).pull(**options)
    assert report.exit_status() == 0, report.to_dict()["problems"]
    return report.to_dict()["pulled"]


def hive(estate, name):
    return f"sales.{name}@{estate.name}"


def hook_query(estate, inputs, outputs, *edges, text="insert into t select 1"):
    """As the Hive hook publishes it. An edge is ("table.column", "table.column")."""

    def references(type_name, names):
        return [{"typeName": type_name, "uniqueAttributes": {"qualifiedName": hive(estate, one)}} for one in names]

    name = f"{estate.atlas.unique('query')}@{estate.name}"
    run = {"startTime": 1000, "endTime": 3000, "userName": "ann", "operationType": "QUERY", "queryId": "1"}
    attributes = {"name": text, "queryText": text, "queryPlan": "none", **run}
    ends = {"inputs": references("hive_table", inputs), "outputs": references("hive_table", outputs)}
    query = estate.put("hive_process", name, attributes, **ends)
    for source, target in edges:
        ends = {"inputs": references("hive_column", [source]), "outputs": references("hive_column", [target])}
        attributes = {"name": target, "depenendencyType": "SIMPLE"}
        estate.put("hive_column_lineage", f"{name}:{source}:{target}", attributes, query=query, **ends)
    return estate.atlas.entity("hive_process", name)


def joined(estate):
    """We load `a`, the Hive hook saw `a` go to `b`, and we read `b`."""
    estate.connection |= {"dialect": "hive", "hive": estate.name}
    for table in "ab":
        estate.hook_table(table, "id email")
    query = hook_query(estate, "a", "b", ("a.id", "b.id"), ("a.email", "b.email"))
    statements = (
        f"insert into sales.{to} (id, email) select id, email from sales.{of}" for of, to in (("raw", "a"), "bc")
    )
    estate.sql(*statements, DATABASE_NAME=None, SCHEMA_NAME=None)
    estate.run()
    return query


def delete_query(estate, query):
    """Before Atlas 2.5, its column lineage outlives it."""
    for part in live(query, "columnLineages"):
        estate.delete(part)
    estate.delete(query)


def walk(estate, name, store="store", **options):
    found = estate.bridge(store).lineage(name, **options)

    def shown(end):
        return end["dataset"].replace("@", f".{end['column']}@") if end["column"] else end["dataset"]

    return {(shown(edge["source"]), shown(edge["target"])) for edge in found["upstream"] + found["downstream"]}


def chain(estate, *names):
    return {(hive(estate, a), hive(estate, b)) for a, b in itertools.pairwise(names)}


def said(estate, name):
    return next(one for one in estate.bridge().export()["datasets"] if one["name"] == name).get("atlas")


def test_a_hooks_lineage_joins_ours_down_to_the_column(estate, proxy):
    joined(estate)
    assert walk(estate, hive(estate, "raw")) == chain(estate, "raw", "a")
    proxy.clear()

    pulled = pull(estate)

    assert walk(estate, hive(estate, "raw")) == chain(estate, "raw", "a", "b", "c")
    assert walk(estate, hive(estate, "raw.email")) == chain(estate, "raw.email", "a.email", "b.email", "c.email")
    assert (pulled["processes"], pulled["column_edges"], proxy.writes) == (1, 2, [])


def test_walks_agree_with_the_lineage_api(estate, atlas):
    """On a random graph with cycles, in which the hook and this store each know some steps."""
    rng, tables = random.Random(7), [f"t{number}" for number in range(8)]
    estate.connection |= {"dialect": "hive", "hive": estate.name}
    for table in tables[:6]:
        estate.hook_table(table, "id")
    for _ in range(6):
        *inputs, output = rng.sample(tables[:6], rng.choice([2, 2, 3]))
        hook_query(estate, inputs, [output], (f"{inputs[0]}.id", f"{output}.id"))
    for source, target in [("t5", "t6"), ("t6", "t7"), *(rng.sample(tables[2:], 2) for _ in range(3))]:
        sql = f"insert into sales.{target} (id) select id from sales.{source}"
        estate.sql(sql, DATABASE_NAME=None, SCHEMA_NAME=None)
    estate.run()

    compared = 0
    for store in ("store", "empty"):  # to which our own steps are another store's
        pull(estate, store)
        for table in tables:
            for type_name, name in (("hive_table", table), ("hive_column", f"{table}.id")):
                for direction, options in (("INPUT", {"down": False}), ("OUTPUT", {"up": False})):
                    for depth in (None, 1):
                        theirs = atlas.arrows(type_name, hive(estate, name), direction, depth or 0)
                        assert walk(estate, hive(estate, name), store, depth=depth, **options) == theirs
                        compared += len(theirs)
    assert compared > 200


def test_nothing_pulled_is_published_anywhere(estate, atlas, proxy, fresh_atlas):
    joined(estate)
    estate.hook_table("theirs", "id")
    hook_query(estate, ["b"], ["theirs"], ("b.id", "theirs.id"))
    estate.edit(atlas.entity("hive_table", hive(estate, "c")), description="From a steward")
    estate.tag(atlas.entity("hive_column", hive(estate, "raw.email")))
    estate.settings["atlas"] |= {"url": fresh_atlas.url, "user": fresh_atlas.user, "password": fresh_atlas.password}
    planned = estate.bridge().publish(dry_run=True).to_dict()["published"]
    elsewhere = dict(estate.settings["atlas"])
    estate.settings["atlas"] |= {"url": estate.url, "user": atlas.user, "password": atlas.password}
    pull(estate)
    proxy.clear()

    estate.run()
    estate.bridge().publish(reconcile=True)

    assert proxy.writes == []
    estate.settings["atlas"] = elsewhere
    assert estate.bridge().publish(dry_run=True).to_dict()["published"] == planned
    estate.bridge("copy").publish(write("export.json", json.dumps(estate.bridge().export())))
    assert fresh_atlas.entity("hive_table", hive(estate, "theirs")) is None
    assert fresh_atlas.arrows("hive_table", hive(estate, "b")) == chain(estate, "b", "c")
    assert not fresh_atlas.entity("hive_table", hive(estate, "c"))["attributes"]["description"]
    assert not fresh_atlas.entity("hive_column", hive(estate, "raw.email")).get("classifications")


def test_what_people_wrote_is_pulled_and_follows_their_changes(estate, atlas):
    joined(estate)
    pull(estate)
    table = atlas.entity("hive_table", hive(estate, "c"))
    estate.edit(table, description="Cleaned", owner="ann")
    estate.ask("PUT", f"/v2/entity/guid/{table['guid']}/labels", ["gold"])
    group, origin = estate.business_metadata(table, "sales"), atlas.entity("hive_table", hive(estate, "raw"))
    tag = estate.tag(origin)
    estate.term("Order", table)

    pull(estate)

    notes = said(estate, hive(estate, "c"))
    assert (notes["description"], notes["owner"], notes["labels"]) == ("Cleaned", "ann", ["gold"])
    assert notes["business_metadata"] == {group: {"team": "sales"}}
    assert [(one["name"], one["inherited"]) for one in notes["tags"]] == [(tag, True)]
    assert len(notes["terms"]) == 1

    estate.ask("DELETE", f"/v2/entity/guid/{origin['guid']}/classification/{tag}")
    estate.ask("POST", f"/v2/entity/guid/{table['guid']}/businessmetadata", {group: {"team": "tax"}})
    pull(estate)
    notes = said(estate, hive(estate, "c"))
    assert (notes.get("tags"), notes["business_metadata"]) == (None, {group: {"team": "tax"}})


def test_a_second_pull_reads_only_what_a_listing_cannot_vouch_for(estate):
    joined(estate)
    first = pull(estate)["entities"]
    before = estate.bridge().export()
    assert pull(estate)["entities"] == {"read": 3, "new": 0, "changed": 0, "withdrawn": 0}  # the hook's processes
    assert pull(estate, refresh=True)["entities"]["read"] == first["read"] > 10
    assert estate.bridge().export() == before


@pytest.mark.parametrize("how", ["deleted", "purged", "unlinked"])
def test_lineage_that_ended_in_atlas_is_withdrawn_and_ours_stays(estate, how):
    query = joined(estate)
    pull(estate)
    if how == "unlinked":
        parts = (estate.ask("GET", f"/v2/entity/guid/{one['guid']}")["entity"] for one in live(query, "columnLineages"))
        for process in (query, *parts):
            estate.ask("DELETE", f"/v2/relationship/guid/{live(process, 'inputs')[0]['relationshipGuid']}")
    else:
        delete_query(estate, query)
    if how == "purged":
        estate.ask("PUT", "/admin/purge", [query["guid"]])

    pull(estate)

    assert walk(estate, hive(estate, "raw")) == chain(estate, "raw", "a")
    assert walk(estate, hive(estate, "c")) == chain(estate, "b", "c")


def test_our_own_lineage_neither_leaves_nor_returns_with_a_pull(estate, atlas):
    estate.sql("create view v as select id from a", "insert into c (id) select id from v")
    estate.run()
    estate.sql("create or replace view v as select id from b")
    estate.bridge(atlas=False).run()  # Atlas still has the old definition
    before = estate.bridge().export()["processes"]
    pull(estate)
    estate.delete(atlas.entity("rdbms_table", estate.t("c")))
    pull(estate)
    assert estate.bridge().export()["processes"] == before


def test_forgetting_and_a_dry_run_leave_the_store_as_it_was(estate):
    joined(estate)
    before = estate.bridge().export()
    assert pull(estate, dry_run=True)["processes"] == 1
    assert estate.bridge().export() == before
    pull(estate)
    estate.bridge(atlas=False).pull(forget=True)
    assert estate.bridge().export() == before


def test_small_pages_miss_nothing_of_what_was_made_in_one_moment(estate, monkeypatch):
    estate.sql(*(f"insert into t{number} (x, y) select x, y from a" for number in range(3)))
    estate.run()
    monkeypatch.setattr(fetching, "PAGE", 4)
    pulled = pull(estate, "empty")
    assert (pulled["columns"], pulled["processes"], pulled["column_edges"]) == (8, 3, 6)


def test_a_pull_that_fails_changes_no_answer_and_the_next_one_goes_on(estate, proxy, pauses):
    query = joined(estate)
    pull(estate)
    before = estate.bridge().export()
    delete_query(estate, query)
    estate.hook_table("new", "id")
    estate.wait_for_search()
    proxy.failing = lambda request: b'"Process"' in request.content and Reply(503)

    report = estate.bridge().pull()

    assert (report.exit_status(), codes(report), estate.bridge().export()) == (1, {"pull-failed": 1}, before)
    proxy.failing = lambda request: None
    assert pull(estate)["entities"]["new"] == 0
    assert said(estate, hive(estate, "new"))["owner"] == "hive"
    assert walk(estate, hive(estate, "raw")) == chain(estate, "raw", "a")


def test_what_may_no_longer_be_read_is_kept_and_reported(estate, proxy):
    query = joined(estate)
    pull(estate)
    before = estate.bridge().export()
    refusal = json.dumps({"errorCode": "ATLAS-403-00-001", "errorMessage": "not authorized"}).encode()
    proxy.failing = lambda request: query["guid"] in request.target and Reply(403, refusal)
    assert list(codes(estate.bridge().pull())) == ["pull-forbidden"]
    assert estate.bridge().export() == before


def test_others_secrets_do_not_reach_the_store(estate):
    estate.hook_table("a", "id")
    hook_query(estate, "a", "a", text="insert into a select id from a where ssn = 'hunter2'")
    url = f"s3a://AKIAIOSFODNN7EXAMPLE:hunter2@{estate.name}/in@{estate.name}"
    estate.put("hdfs_path", url, {"name": url, "path": url})
    pull(estate)
    assert estate.s3("in/") in [one["name"] for one in estate.bridge().export()["datasets"]]
    assert not any(b"hunter2" in path.read_bytes() for path in (estate.folder / "store").iterdir() if path.is_file())


def test_a_dashboard_is_known_by_its_type(estate, atlas):
    joined(estate)
    type_name = f"{estate.name}_workbook"
    estate.ask("POST", "/v2/types/typedefs", {"entityDefs": [{"name": type_name, "superTypes": ["DataSet"]}]})
    board = estate.put(type_name, f"sales@{estate.name}", {"name": "Sales"})
    table = {"typeName": "hive_table", "uniqueAttributes": {"qualifiedName": hive(estate, "c")}}
    estate.put("Process", f"refresh@{estate.name}", {"name": "refresh"}, inputs=[table], outputs=[board])
    pull(estate)
    (row,) = estate.bridge().report("impact", hive(estate, "raw"))["tables"]["dashboards"]
    assert (f"{type_name}:sales@{estate.name}" in row.values(), row["distance"]) == (True, 4)


def test_the_tags_report_judges_each_tag_alone_and_says_why_it_stopped(estate, atlas):
    joined(estate)
    estate.hook_table("dump", "line")
    hook_query(estate, ["b"], ["dump"])
    email = atlas.entity("hive_column", hive(estate, "a.email"))
    flows, stops = estate.tag(email), estate.tag(email)
    estate.ask("PUT", f"/v2/entity/guid/{email['guid']}/classifications", [{"typeName": stops, "propagate": False}])
    estate.sql("insert into sales.d (email) select email from sales.c", DATABASE_NAME=None, SCHEMA_NAME=None)
    estate.bridge(atlas=False).run()
    pull(estate)

    tables = estate.bridge().report("tags")["tables"]

    assert {(row["tag"], row["name"], row["reason"]) for row in tables["missing"]} == {
        (flows, hive(estate, "d.email"), "not in Atlas"),
        *((stops, hive(estate, f"{table}.email"), "propagation is off") for table in "bcd"),
    }
    assert {(row["tag"], row["reach_percent"]) for row in tables["tags"]} == {(flows, 66.67), (stops, 0)}
    assert {row["dataset"] for row in tables["untraced"]} == {hive(estate, "dump")}


def test_completeness_and_the_glossary(estate, atlas):
    joined(estate)
    a, c = (atlas.entity("hive_table", hive(estate, name)) for name in "ac")
    estate.edit(a, comment="Orders")
    estate.edit(c, userDescription="Cleaned", owner="ann")
    estate.edit(atlas.entity("hive_column", hive(estate, "c.id")), description="The key")
    estate.tag(a)
    estate.term(
        "Order", c, atlas.entity("hive_column", hive(estate, "a.id")), shortDescription="A sale", abbreviation="O"
    )
    estate.term("Unused")
    estate.settings["domains"] = {"marts": ["sales.c@*"]}
    pull(estate)
    bridge = estate.bridge()

    (row,) = bridge.report("completeness")["tables"]["percentages"]
    assert row == {
        "group": "table",
        "datasets": 4,
        "score": 50,
        "description": 50,
        "owner": 75,
        "term": 25,
        "tag": 25,
        "inherited_tag": 50,
        "business_metadata": 0,
        "column_description": 12.5,
    }
    for by, scores in (
        ("owner", {"(no owner)": 0, "hive": 50, "ann": 100}),
        ("domain", {"(no domain)": 33.33, "marts": 100}),
        ("database", {f"sales@{estate.name}": 50}),
    ):
        rows = bridge.report("completeness", by=by)["tables"]["percentages"]
        assert {row["group"]: row["score"] for row in rows} == scores

    tables = bridge.report("glossary")["tables"]
    terms = sorted((row["term"], row["description"], row["assigned"]) for row in tables["terms"])
    assert terms == [("Order", "A sale", 2), ("Unused", None, 0)]
    assert [row["name"] for row in tables["assignments"]] == [hive(estate, "a.id"), hive(estate, "c")]
    assert [(row["field"], row["value"]) for row in tables["details"]] == [("abbreviation", "O")]


def test_a_rename_takes_the_pulled_notes_along(estate, atlas):
    estate.job("clean", "a", "b", "id")
    estate.run()
    estate.edit(atlas.entity("rdbms_table", estate.at_address("a")), description="Orders")
    pull(estate)
    estate.connection["aliases"] = {"addresses": [estate.host]}
    estate.bridge().rename(confirm=True)
    before = estate.bridge().export()
    assert said(estate, estate.t("a"))["description"] == "Orders"
    pull(estate)
    assert estate.bridge().export() == before


def test_the_command_says_what_it_pulled(estate):
    joined(estate)
    estate.wait_for_search()
    command = ("pull", "-c", estate.config(), "--store", str(estate.folder / "store"))
    assert "4 datasets, 8 columns, 1 process, 2 column edges, 0 terms" in cli(*command).output
    assert "nothing has changed" in cli(*command).output


def test_a_tag_is_also_each_of_its_supertypes(estate, atlas):
    joined(estate)
    personal, contact, email = (atlas.unique(name) for name in ("personal", "contact", "email"))
    for name, parents in ((personal, []), (contact, [personal]), (email, [contact])):
        estate.ask("POST", "/v2/types/typedefs", {"classificationDefs": [{"name": name, "superTypes": parents}]})
    column = atlas.entity("hive_column", hive(estate, "a.email"))
    estate.ask("POST", f"/v2/entity/guid/{column['guid']}/classifications", [{"typeName": email, "propagate": False}])
    pull(estate)
    estate.settings["sensitive"] = {"tags": [personal]}

    copies = estate.bridge().report("sensitive")["tables"]["copies"]

    assert {(row["tag"], row["dataset"]) for row in copies} == {(personal, hive(estate, name)) for name in "bc"}
