"""`python -m tests.stored.write` adds the fixture of a new store format. Those of released formats never change."""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from atlas_bridge import Bridge
from tests.fixtures.atlas import running_double

HERE = Path(__file__).parent
FOLDER, ATLAS = "/srv/project", "http://atlas.example.com"  # in place of the writer's own


def names_in(atlas):
    entities = atlas.double.graph.entities.values()
    return sorted(f"{entity.type_name} {entity.attributes['qualifiedName']}" for entity in entities)


def main():
    with tempfile.TemporaryDirectory() as scratch, running_double() as atlas:
        project = shutil.copytree(HERE / "project", Path(scratch, "project"))
        os.environ.update(ATLAS_USER=atlas.user, ATLAS_PASSWORD=atlas.password)
        bridge = Bridge(project / "atlas-bridge.yml", store=project / "store", atlas=atlas.url)
        assert bridge.run().exit_status() == 0
        for later in ("pull", "verify"):  # they leave rows too, in the releases that have them
            getattr(bridge, later, dict)()
        with closing(sqlite3.connect(project / "store" / "store.db")) as db:
            application, number = db.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
            lines = [f"PRAGMA application_id = {application};", f"PRAGMA user_version = {number};", *db.iterdump(), ""]
        dump = "\n".join(lines).replace(str(project), FOLDER).replace(atlas.url, ATLAS)
        (HERE / f"format-{number}.sql").write_text(dump)
        held = {"export": bridge.export(), "in_atlas": names_in(atlas)}
        (HERE / f"format-{number}.json").write_text(json.dumps(held) + "\n")


if __name__ == "__main__":
    main()
