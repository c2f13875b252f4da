"""What a store and an Atlas hold, as sorted lines that two sites can be compared by.

Left out are only row ids, guids, hashes of names, the clock's times, and the record of our own runs.
"""

import json
import re
import sqlite3
from collections import Counter
from contextlib import closing

from atlas_bridge import Bridge

_ENDS = """(SELECT json_group_array(output || name) FROM (
    SELECT output, name FROM any_end JOIN dataset ON id = dataset WHERE process = statement.process ORDER BY 1, 2))"""
_STORE = {
    "dataset": "SELECT name, kind, columns, complete, format, objects, bytes, dropped, pruned NOT NULL FROM dataset",
    "statement": f"""
        SELECT {_ENDS}, name, operation, text, last_started, last_user, last_outcome, retired, retired_at,
            (SELECT count(*) FROM run WHERE statement = id), (SELECT count(*) FROM edge WHERE statement = id),
            (SELECT count(*) FROM retired_edge WHERE statement = id) FROM statement""",
    "history": """SELECT started, user, outcome, text, object.name FROM history
                  JOIN query ON query.id = query JOIN object ON object.id = object""",
    "seen": "SELECT name, count(*) FROM seen JOIN object ON id = object GROUP BY 1",
    "read": "SELECT text, dataset, column FROM query_read JOIN query ON id = query",
    "emptied": "SELECT dataset, operation, time FROM emptied",
    "scan": """SELECT name, scan.columns, scan.partitions, (SELECT group_concat(key) FROM json_each(gone_columns)),
                   gone NOT NULL FROM scan JOIN dataset ON id = dataset""",
    "schema": """SELECT name, time, schema_version.columns FROM schema_version JOIN dataset ON id = dataset
                 WHERE name NOT GLOB 's3:*'""",
    "catalog": "SELECT key FROM state WHERE scope GLOB 'catalog:*'",
}
_CLOCKS = ("modified", "lastModifiedTime", "gone", "goneSince")  # when the trial put an object, or missed it
_SIDES = ("inputs", "outputs")
_HASHED = re.compile(r"(query:|link:|complete, )[0-9a-f:]+")


def in_store(site):
    with closing(sqlite3.connect(site.store / "store.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []
        rows = [[name, *row] for name, query in _STORE.items() for row in db.execute(query)]
    graph = exported(site)
    rows += [["export", _timeless(one)] for one in graph["datasets"]]
    rows += [["export", one | {"key": None}] for one in graph["processes"]]
    return _lines(site, rows)


def exported(site):
    return Bridge(site.folder / "atlas-bridge.yml", atlas=False).export()


def in_atlas(site):
    """Every entity that Atlas made for the site and has not purged, with its links, dropped ones too."""
    entities, rows = _fetch(site.rig.atlas, sorted(site.atlas.guids)), []
    names = {one["guid"]: one["attributes"]["qualifiedName"] for one in entities}
    for one in entities:  # a process's own name is a hash
        if "inputs" in one["attributes"]:
            ends = (
                sorted(names.get(end["guid"], "not ours") for end in one["attributes"][side] or ()) for side in _SIDES
            )
            names[one["guid"]] = " > ".join(map(" ".join, ends))

    def plain(value):
        if isinstance(value, list):
            return sorted(map(plain, value), key=lambda one: _line(site, one))
        if isinstance(value, dict) and "guid" in value:
            return [names.get(value["guid"], "not ours"), value.get("relationshipStatus")]
        return value

    for one in entities:
        fields = _timeless(one["attributes"]) | one.get("relationshipAttributes", {}) | one.get("customAttributes", {})
        fields |= {"status": one["status"]}
        rows += [[one["typeName"], names[one["guid"]], name, plain(value)] for name, value in fields.items() if value]
    return _lines(site, rows)


def differences(ours, theirs):
    return [f"lost {line}" for line in (theirs - ours).elements()] + [
        f"extra {line}" for line in (ours - theirs).elements()
    ]


def _fetch(atlas, guids):
    """A purged entity fails the whole request, so that is halved."""
    if len(guids) <= 20:
        reply = atlas.request("GET", "/v2/entity/bulk", params={"guid": guids})
        if reply.ok:
            return reply.json()["entities"]
        assert reply.status_code == 404, reply.text
        if len(guids) == 1:
            return []
    return _fetch(atlas, guids[: len(guids) // 2]) + _fetch(atlas, guids[len(guids) // 2 :])


def _timeless(fields):
    return {name: bool(value) if name in _CLOCKS else value for name, value in fields.items()}


def _lines(site, rows):
    return Counter(_line(site, row) for row in rows)


def _line(site, row):
    text = json.dumps(row, sort_keys=True).replace(site.connection, "WH").replace(site.bucket.name, "BUCKET")
    return _HASHED.sub(r"\1", text)
