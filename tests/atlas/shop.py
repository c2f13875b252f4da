"""A store with names of its own, and short ways to fill it, publish it and act as somebody else in Atlas."""

import itertools
from dataclasses import replace

from atlas_bridge.atlas.publisher import publish
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.model.graph import Column, ColumnEdge, Dataset, DatasetKind, EdgeKind, Outcome, ProcessKind, Run
from atlas_bridge.model.problems import Problems
from atlas_bridge.model.records import Connected, Described, Failed, Ran, Statement

STARTED = 1_772_000_000_000
RUN = Run(STARTED, 1200, "etl", Outcome.SUCCEEDED)


class Shop:
    def __init__(self, atlas, store, url=None, name=None):
        self.atlas, self.store = atlas, store
        self.name = name or atlas.unique("shop")  # of the connection, the bucket and the namespace
        self.settings = AtlasSettings(url or atlas.url, atlas.user, atlas.password, namespace=self.name)
        self.problems = Problems()
        self._keys = itertools.count(1)
        self.write(Connected(self.name, "snowflake"))

    def t(self, name):
        """The graph name of a table, which is also the qualified name of "table" or "table.column"."""
        return f"dw.mart.{name}@{self.name}"

    def write(self, *records):
        self.store.writer("logs").write(records)

    def describe(self, name, columns="", kind=DatasetKind.TABLE, complete=True, **more):
        listed = tuple(Column(*column.split(":")) for column in columns.split())
        self.write(Described(Dataset(name, kind, listed, **{"complete": complete, "ordered": complete, **more})))

    def ran(self, inputs, output, *edges, run=RUN, kind=ProcessKind.QUERY, name="INSERT", text="insert ?"):
        """Edges are (source dataset, source column, target column), then maybe a kind and an expression."""
        made = tuple(ColumnEdge(s, c, output, t, *(rest or [EdgeKind.IDENTITY])) for s, c, t, *rest in edges)
        key = next(self._keys)
        self.write(Ran(Statement(kind, tuple(inputs), (output,), made, name, "INSERT", text), key, run))
        return key

    def copy(self, source, target, *columns, **more):
        """A statement from one table to another that copies columns."""
        return self.ran([self.t(source)], self.t(target), *((self.t(source), c, c) for c in columns), **more)

    def take_back(self, key):
        self.write(Failed(key))

    def publish(self, dry_run=False, progress=lambda *_: None, confirmed=False, reconcile=False, **settings):
        self.problems = Problems()
        settings = replace(self.settings, **settings)
        return publish(
            self.store,
            settings,
            problems=self.problems,
            dry_run=dry_run,
            confirm_withdrawals=confirmed,
            reconcile=reconcile,
            progress=progress,
        )

    @property
    def codes(self):
        return {group.code: group.count for group in self.problems}

    def writers(self, type_name, name):
        """The active processes that write a dataset."""
        references = live(self.atlas.entity(type_name, name), "outputFromProcesses")
        return [self.atlas.entity(reference["typeName"], reference["qualifiedName"]) for reference in references]

    def put(self, type_name, name, attributes, **links):
        """Create or update an entity as somebody else. Returns a reference to it."""
        entity = {"typeName": type_name, "attributes": {"qualifiedName": name, **attributes}}
        self.ask("POST", "/v2/entity", {"entity": {**entity, "relationshipAttributes": links}})
        return {"typeName": type_name, "uniqueAttributes": {"qualifiedName": name}}

    def edit(self, entity, **attributes):
        path = f"/v2/entity/uniqueAttribute/type/{entity['typeName']}"
        body = {"entity": {"typeName": entity["typeName"], "attributes": attributes}}
        self.ask("PUT", path, body, params={"attr:qualifiedName": entity["attributes"]["qualifiedName"]})

    def tag(self, entity):
        name = self.atlas.unique("pii")
        self.ask("POST", "/v2/types/typedefs", {"classificationDefs": [{"name": name}]})
        self.ask("POST", f"/v2/entity/guid/{entity['guid']}/classifications", [{"typeName": name, "propagate": True}])
        return name

    def delete(self, entity):
        self.ask("DELETE", f"/v2/entity/guid/{entity['guid']}")

    def ask(self, method, path, body=None, **more):
        reply = self.atlas.request(method, path, json=body, **more)
        assert reply.ok, reply.text
        return reply.json() if reply.content else None

    def foreign_table(self, name, columns):
        """A relational table as another tool would publish it, under a database of another name."""
        instance = self.put("rdbms_instance", f"theirs-{self.name}", {"name": "theirs", "rdbms_type": "SNOWFLAKE"})
        db = self.put("rdbms_db", f"dw.mart@{self.name}", {"name": "mart"}, instance=instance)
        table = self.put("rdbms_table", self.t(name), {"name": name.upper(), "description": "Theirs"}, db=db)
        for column in columns.split():
            self.put("rdbms_column", self.t(f"{name}.{column}"), {"name": column, "data_type": "TEXT"}, table=table)

    def hook_table(self, name, columns, partitions=""):
        """A table as the Hive hook publishes it."""
        db = self.put("hive_db", f"sales@{self.name}", {"name": "sales", "clusterName": self.name})
        table = self.put("hive_table", f"sales.{name}@{self.name}", {"name": name, "owner": "hive"}, db=db)
        self.put("hive_storagedesc", f"sales.{name}@{self.name}_storage", {"compressed": False}, table=table)
        for relationship, names in (("hive_table_columns", columns), ("hive_table_partitionkeys", partitions)):
            for position, column in enumerate(names.split()):
                attributes = {"name": column, "type": "string", "position": position}
                parent = {**table, "relationshipType": relationship}
                self.put("hive_column", f"sales.{name}.{column}@{self.name}", attributes, table=parent)


def live(entity, attribute):
    references = entity["relationshipAttributes"][attribute]
    return [one for one in references if one["relationshipStatus"] == one["entityStatus"] == "ACTIVE"]


def labels(entity, attribute):
    return sorted(reference["displayText"] for reference in live(entity, attribute))


def tags(entity):
    return {tag["typeName"] for tag in entity.get("classifications") or ()}
