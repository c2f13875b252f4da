"""A user's folder with names of its own: a configuration, logs and events, and all that came of them in Atlas."""

import itertools
import json
import time
import uuid
from pathlib import Path

import yaml

from atlas_bridge import Bridge
from atlas_bridge.atlas.ledger import Ledger
from atlas_bridge.store import Store
from tests.atlas.shop import Shop
from tests.logs import at, codes, line, write


class Estate:
    ask, put, edit, tag, delete = Shop.ask, Shop.put, Shop.edit, Shop.tag, Shop.delete
    hook_table = Shop.hook_table

    def __init__(self, atlas, url=None):
        self.atlas, self.url = atlas, url or atlas.url
        self.name = atlas.unique("estate")  # of the connection, the bucket and the namespace
        self.host = f"{self.name}.example"
        self.folder = Path(self.name).absolute()
        self.settings = {
            "atlas": {"url": self.url, "user": atlas.user, "password": atlas.password, "namespace": self.name},
            "connections": {self.name: {"dialect": "redshift"}},
            "sources": {},
        }
        self.connection = self.settings["connections"][self.name]
        self._serial = itertools.count(1)
        self.published = set()  # guids

    def config(self):
        return write(self.folder / "atlas-bridge.yml", yaml.safe_dump(self.settings))

    def bridge(self, store="store", **more):
        return Bridge(self.config(), store=self.folder / store, **more)

    def t(self, name):
        return f"dw.s.{name}@{self.name}"

    def at_address(self, name):
        """A table's name for as long as no alias says whose address it is at."""
        return f"dw.s.{name}@{self.host}:5439"

    def s3(self, path):
        return f"s3://{self.name}/{path}"

    def sql(self, *statements, **more):
        self.settings["sources"]["log"] = {"connection": self.name, "location": str(self.folder / "log")}
        for sql in statements:
            number = next(self._serial)
            write(self.folder / "log" / f"{number:03}.json", line(sql, str(number), START_TIME=at(number), **more))

    def job(self, name, source, target, *columns):
        """An event of a job that copies columns from one table at our address to another."""
        number = next(self._serial)
        self.settings["sources"]["events"] = {"type": "openlineage", "location": str(self.folder / "events")}
        source, target = ({"namespace": f"redshift://{self.host}:5439", "name": f"dw.s.{t}"} for t in (source, target))
        fields = {column: {"inputFields": [source | {"field": column}]} for column in columns}
        event = {
            "eventType": "COMPLETE",
            "eventTime": at(number),
            "run": {"runId": str(uuid.UUID(int=number))},
            "job": {"namespace": "jobs", "name": name},
            "inputs": [source],
            "outputs": [target | {"facets": {"columnLineage": {"fields": fields}}}],
        }
        write(self.folder / "events" / f"{number:03}.json", json.dumps(event) + "\n")

    def run(self, store="store"):
        report = self.bridge(store).run()
        assert report.exit_status() == 0, report.to_dict()["problems"]
        self.published |= self.guids(store)
        return report

    def guids(self, store="store"):
        with Store.open(self.folder / store, "read") as opened:
            return {note.guid for note in Ledger(opened.ledger(self.url), dry_run=True).notes.values()}

    def in_atlas(self):
        """By guid, all that was ever published from here and all that is joined to it, unless it was purged."""
        found, asked, waiting = {}, set(), set(self.published)
        while waiting:
            asked.add(guid := waiting.pop())
            reply = self.atlas.request("GET", f"/v2/entity/guid/{guid}", params={"minExtInfo": "true"})
            if reply.status_code == 404:
                continue
            found[guid] = entity = reply.json()["entity"]
            for attribute, value in entity["relationshipAttributes"].items():
                references = value if isinstance(value, list) else [value] if value else []
                waiting |= {one["guid"] for one in references if attribute != "meanings"} - asked
        return found

    def assert_as_if_new(self, *others):
        """The store is what the logs give under today's settings, and Atlas has that, once, and only `others` more."""
        fresh = f"fresh{next(self._serial)}"
        sent = self.run(fresh).to_dict()["published"]
        assert self.bridge().export() == self.bridge(fresh).export()
        assert (sent["created"], sent["updated"]) == (0, 0)
        found, wanted = self.in_atlas(), self.guids(fresh)
        extra = sorted(one["attributes"]["qualifiedName"] for guid, one in found.items() if guid not in wanted)
        assert extra == sorted(others)
        for entity in found.values():
            for side in ("inputs", "outputs"):
                ends = entity["relationshipAttributes"].get(side) or []
                assert {end["relationshipStatus"] for end in ends} <= {"ACTIVE"}
                assert len({end["guid"] for end in ends}) == len(ends)
        again = self.bridge().publish(reconcile=True)
        assert (again.to_dict()["published"]["drift"], codes(again)) == ([], {})

    def wait_for_search(self):
        """Atlas's index trails its writes, in their order."""
        name, deadline = self.atlas.unique("marker"), time.monotonic() + 120
        self.put("DataSet", name, {"name": name})
        wanted = {"attributeName": "qualifiedName", "operator": "eq", "attributeValue": name}
        while not self.ask("POST", "/v2/search/basic", {"typeName": "DataSet", "entityFilters": wanted}).get(
            "entities"
        ):
            assert time.monotonic() < deadline
            time.sleep(0.2)

    def term(self, name, *entities, **more):
        """In a glossary of its own, assigned to the entities."""
        glossary = self.ask("POST", "/v2/glossary", {"name": f"{self.name}-{next(self._serial)}"})
        term = self.ask(
            "POST", "/v2/glossary/term", {"name": name, "anchor": {"glossaryGuid": glossary["guid"]}, **more}
        )
        if entities:
            body = [{"guid": one["guid"], "typeName": one["typeName"]} for one in entities]
            self.ask("POST", f"/v2/glossary/terms/{term['guid']}/assignedEntities", body)
        return term

    def business_metadata(self, entity, value):
        """Returns the name of the new group, whose one attribute is `team`."""
        name = self.atlas.unique("facts")
        options = {"applicableEntityTypes": json.dumps([entity["typeName"]]), "maxStrLength": "50"}
        team = {"name": "team", "typeName": "string", "isOptional": True, "cardinality": "SINGLE", "options": options}
        self.ask("POST", "/v2/types/typedefs", {"businessMetadataDefs": [{"name": name, "attributeDefs": [team]}]})
        self.ask("POST", f"/v2/entity/guid/{entity['guid']}/businessmetadata", {name: {"team": value}})
        return name
