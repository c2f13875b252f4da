"""What each release stored opens whole: a store of each format, and a spool that Spark's listener wrote."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from atlas_bridge import Bridge
from atlas_bridge.store.database import migrations
from tests.logs import at, column_edges, line, runs, write
from tests.stored.write import ATLAS, FOLDER, HERE, names_in


@pytest.fixture(params=range(1, len(migrations()) + 1), ids="format-{}".format)
def held(request, tmp_path, fresh_atlas):
    """What a store held when it was written. It is in the current folder, with its project."""
    shutil.copytree(HERE / "project", tmp_path, dirs_exist_ok=True)
    dump = (HERE / f"format-{request.param}.sql").read_text()
    Path(".atlas-bridge").mkdir()
    with closing(sqlite3.connect(".atlas-bridge/store.db")) as db:
        db.executescript(dump.replace(FOLDER, str(tmp_path)).replace(ATLAS, fresh_atlas.url))
    return json.loads((HERE / f"format-{request.param}.json").read_text())


def as_then(now, then):
    """Without the keys that were added since."""
    if isinstance(then, dict):
        return {key: as_then(now[key], value) for key, value in then.items()}
    return [as_then(*pair) for pair in zip(now, then, strict=True)] if isinstance(then, list) else now


def test_it_has_the_same_graph_and_its_sources_double_nothing(held):
    assert as_then(Bridge().export(), held["export"]) == held["export"]
    assert Bridge().run(refresh=True).exit_status() == 0
    assert as_then(Bridge().export(), held["export"]) == held["export"]


def test_its_open_session_goes_on(held):
    write("logs/day-2.jsonl", line("commit", "open", START_TIME=at(30)))
    Bridge().run()
    assert runs(Bridge().export()) == runs(held["export"]) | {("orders", "mailing"): 1}
    assert "orders.email > mailing.email" in column_edges(Bridge().export())


def test_its_history_answers_questions(held):
    assert "ETL" in Bridge().report("profile", "spend@wh")["summary"]


def test_its_names_in_atlas_stay(held, fresh_atlas, monkeypatch):
    monkeypatch.setenv("ATLAS_USER", fresh_atlas.user)
    monkeypatch.setenv("ATLAS_PASSWORD", fresh_atlas.password)
    assert Bridge(atlas=fresh_atlas.url).publish(reconcile=True).exit_status() == 0
    assert names_in(fresh_atlas) == held["in_atlas"]


def test_the_spool_is_read():
    Bridge().ingest(HERE / "project" / "spool")
    assert "file:///srv/example/in/.amount > file:///srv/example/totals/.total" in column_edges(Bridge().export())


def test_once_migrated_it_has_the_tables_of_a_new_store(held):
    """So a released migration cannot be edited unnoticed."""

    def schema(store):
        Bridge(store=store).run()
        with closing(sqlite3.connect(Path(store, "store.db"))) as db:
            return set(db.execute("SELECT name, sql FROM sqlite_master"))

    assert schema(".atlas-bridge") == schema("new")
