"""An export cleans up nothing on its way out, so an exception that nothing catches stands for a kill at most steps."""

import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest
from pyiceberg.catalog.sql import SqlCatalog

from atlas_bridge import Bridge, BridgeError
from atlas_bridge.lakehouse import snapshots
from atlas_bridge.lakehouse.plain import ParquetLake
from tests.lakehouse.lakes import (
    FORMATS,
    LAKE,
    assert_no_file_is_missing_or_stray,
    catalog,
    declare,
    export,
    history,
    rows,
    state,
)

COMMIT = {"iceberg": (snapshots, "commit"), "parquet": (ParquetLake, "_move")}
KILLED = """
import os, signal
from atlas_bridge.cli import main
from atlas_bridge.lakehouse import snapshots
def commit(table, *more, real=snapshots.commit):
    if table.name()[-1] == "exports":
        os.kill(os.getpid(), signal.SIGKILL)
    real(table, *more)
snapshots.commit = commit
main(["lakehouse", "export"])
"""


class Stopped(BaseException):
    pass


def stopped(step, owner, name, **options):
    """Export, and stop before that call of a function. False if the export ends first."""
    calls, real = count(), getattr(owner, name)

    def counted(*arguments, **more):
        if next(calls) == step:
            raise Stopped
        return real(*arguments, **more)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, counted)
        try:
            export(**options)
        except Stopped:
            return True
    return False


def test_after_a_kill_readers_have_the_export_before_and_no_history_is_invented():
    declare("b")
    export()
    declare("c")
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == -signal.SIGKILL
    assert state() == "b"
    [(recorded,)] = rows("select snapshot_id from observability.exports where table_name = 'gold.lineage_edges'")
    with catalog() as opened:
        edges = opened.load_table("gold.lineage_edges")
        assert edges.scan(snapshot_id=recorded).to_arrow()["output_name"].to_pylist() == ["dw.s.b@wh"]

    declare("b")
    export()
    assert (state(), history()) == ("b", [(1, "a", "CREATED"), (1, "b", "CREATED")])
    with catalog() as opened:
        assert opened.load_table("gold.lineage_edges").scan().to_arrow()["output_name"].to_pylist() == ["dw.s.b@wh"]
        assert set(opened.load_table("entity_history.entities").scan().to_arrow()["export_id"].to_pylist()) == {1}


@pytest.mark.parametrize("form", FORMATS)
def test_a_stop_at_any_commit_leaves_one_export_or_the_other(form, clock):
    declare("b")
    export(format=form)
    declare("c")
    seen = []
    while stopped(len(seen), *COMMIT[form]):
        seen.append(state())
    assert seen == sorted(seen)
    assert len(seen) > 2
    assert (seen[0], state()) == ("b", "c")
    assert history()[2:] == [(2, "b", "DELETED"), (2, "c", "CREATED")]

    for clock.days, name in ((10, "d"), (20, "e")):
        declare(name)
        export()
    if form == "iceberg":
        assert_no_file_is_missing_or_stray()
        assert list(LAKE.glob("gold/assets/data/*-00000002-*")) == []
    else:
        assert list(LAKE.glob("_atlas-bridge-waiting/*")) == []


def test_a_first_export_that_was_stopped_is_no_export():
    declare("b")
    for step, owner, name in (
        (3, SqlCatalog, "create_table"),
        (13, snapshots, "write_snapshot"),
        (15, *COMMIT["iceberg"]),
    ):
        assert stopped(step, owner, name)
        with pytest.raises(BridgeError, match="There is no export"):
            state()
    declare("c")
    export()
    assert (state(), history()) == ("c", [(1, "a", "CREATED"), (1, "c", "CREATED")])
    assert_no_file_is_missing_or_stray()


def test_an_export_that_another_overtakes_fails_and_harms_nothing(monkeypatch):
    declare("b")
    export()
    declare("c")
    shutil.copytree(LAKE.parent, "other", ignore=shutil.ignore_patterns("lakehouse"))
    real = snapshots.commit

    def overtaken(*arguments):
        monkeypatch.setattr(snapshots, "commit", real)
        Bridge(store="other").lakehouse_export(LAKE)
        real(*arguments)

    monkeypatch.setattr(snapshots, "commit", overtaken)
    with pytest.raises(BridgeError, match="Something else changed the lakehouse"):
        export()
    assert state() == "c"
    assert history()[2:] == [(2, "b", "DELETED"), (2, "c", "CREATED")]
