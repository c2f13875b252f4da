"""`report sensitive --tag`, against Atlas."""

import time

import pytest

from atlas_bridge import BridgeError
from tests.analysis.small import built, command, configured, rows
from tests.operations.running import cli, log_in

LOG = (
    "create table {0}.s.people (id int, email text, phone text)",
    "create table {0}.s.copy as select id, email as contact from {0}.s.people",
)


class Site:
    def __init__(self, atlas, folder):
        self.atlas, self.folder = atlas, folder
        self.database, self.tag = atlas.unique("tagged"), atlas.unique("pii")
        built(folder, *(sql.format(self.database) for sql in LOG))
        self.bridge = self.opened(atlas.user)

    def opened(self, user):
        sensitive = {"columns": {self.tag: ["*email*", "phone"]}}
        return configured(self.folder, atlas={"url": self.atlas.url, "user": user}, sensitive=sensitive)

    def column(self, name):
        return self.atlas.entity("rdbms_column", f"{self.database}.s.{name}@wh")

    def tags(self, name):
        """Each with whether it is the column's own."""
        entity = self.column(name)
        return {one["typeName"]: one["entityGuid"] == entity["guid"] for one in entity.get("classifications") or ()}


@pytest.fixture
def site(atlas, tmp_path, monkeypatch):
    monkeypatch.setenv("ATLAS_PASSWORD", atlas.password)
    return Site(atlas, tmp_path)


def results(data):
    return dict(rows(data, "tagged", "column", "result"))


def test_matched_columns_are_tagged_once_and_other_tags_stay(site):
    assert site.bridge.publish().exit_status() == 0
    theirs, guid = site.atlas.unique("theirs"), site.column("people.email")["guid"]
    site.atlas.request("POST", "/v2/types/typedefs", json={"classificationDefs": [{"name": theirs}]}).raise_for_status()
    tag = {"typeName": theirs, "propagate": False}
    site.atlas.request("POST", f"/v2/entity/guid/{guid}/classifications", json=[tag]).raise_for_status()

    site.bridge.report("sensitive")
    assert results(site.bridge.tag_sensitive(dry_run=True)) == {"email": "would be tagged", "phone": "would be tagged"}
    assert site.atlas.request("GET", f"/v2/types/classificationdef/name/{site.tag}").status_code == 404

    assert results(site.bridge.tag_sensitive("people.email")) == {"email": "tagged"}
    assert site.tags("people.phone") == {}
    done = site.bridge.tag_sensitive()
    assert done["ok"]
    assert results(done) == {"email": "already tagged", "phone": "tagged"}
    assert site.tags("people.email") == {site.tag: True, theirs: True}
    for _ in range(120):  # Atlas may spread a tag in the background
        if site.tags("copy.contact"):
            break
        time.sleep(0.5)
    assert site.tags("copy.contact") == {site.tag: False}
    assert site.tags("copy.id") == {}


def test_what_is_not_published_fails_with_the_fix(site):
    result = command(site.folder, "report", "sensitive", "--tag")
    assert result.exit_code == 1
    assert "Run `atlas-bridge publish` first" in result.output


def test_a_user_who_may_not_create_the_tag_is_told(fresh_atlas, tmp_path, monkeypatch):
    monkeypatch.setenv("ATLAS_PASSWORD", fresh_atlas.password)
    site = Site(fresh_atlas, tmp_path)
    site.bridge.publish()
    user, password = fresh_atlas.add_user("clerk", without=["type"])
    monkeypatch.setenv("ATLAS_PASSWORD", password)
    done = site.opened(user).tag_sensitive()
    assert not done["ok"]
    assert ["Have an admin add it" in why for why in rows(done, "tagged", "why")] == [True, True]


def test_tagging_needs_patterns(tmp_path):
    with pytest.raises(BridgeError, match="nothing to tag"):
        built(tmp_path, "create table t (x int)").tag_sensitive()


def test_in_the_demo_only_columns_are_tagged(fresh_atlas, monkeypatch):
    log_in(monkeypatch, fresh_atlas, fresh_atlas.url)
    cli("demo", "here", "--atlas", fresh_atlas.url)
    cli("report", "sensitive", "--tag", "-c", "here/atlas-bridge.yml")
    assert not fresh_atlas.entity("rdbms_table", "shop.raw.customers@demo-warehouse").get("classifications")
    assert fresh_atlas.entity("rdbms_column", "shop.raw.customers.email@demo-warehouse")["classifications"]
