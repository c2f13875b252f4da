import os
import re
import subprocess
import sys
from pathlib import Path

from atlas_bridge import Bridge
from atlas_bridge.store import Store
from tests.operations.running import LOG, STORE, arrive, configure, counts, log_in

PAGE = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()
BACK_UP, RESTORE = re.findall(r"```sh\n(.*?)```", PAGE.partition("## Backup and restore")[2], re.DOTALL)


def shell(script):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    subprocess.run(
        ["sh", "-ec", script], env=os.environ | {"STORE": str(STORE), "BACKUP": "backup", "PATH": path}, check=True
    )


def test_a_backup_taken_during_a_run_restores_what_cannot_be_read_again(atlas, atlas_proxy, monkeypatch):
    log_in(monkeypatch, atlas, atlas_proxy.url)
    name = atlas.unique("backup")
    configure({"log": LOG | {"connection": name}}, connections={name: {"dialect": "snowflake"}})
    with Store.open(STORE, "share") as busy:  # so the commits stay in SQLite's log
        arrive("logs/1")
        Bridge().run()
        busy._db.execute("BEGIN IMMEDIATE")
        busy._db.execute("DELETE FROM run")
        shell(BACK_UP)
    assert Bridge(store="backup").export() == Bridge().export()
    Path("logs/1").unlink()
    arrive("logs/2", "c")
    Bridge().run()
    before = Bridge().export()

    (STORE / "store.db").write_text("damaged")
    atlas_proxy.clear()
    shell(RESTORE)
    assert (Bridge().export(), len(counts()), atlas_proxy.writes) == (before, 2, [])
    assert Bridge().status()["ok"]
