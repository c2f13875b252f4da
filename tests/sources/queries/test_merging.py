import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import count

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from atlas_bridge.model.graph import Dataset, DatasetKind, ProcessKind, Run
from atlas_bridge.model.records import Described, Ran, RanOften, Removed, Statement, Withdrawn
from atlas_bridge.sources.queries.merging import Merger
from atlas_bridge.store import Store

TABLES = ["dw.s.t@wh", "dw.s.u@wh"]
FIRST = [Statement(ProcessKind.QUERY, ("dw.s.a@wh",), (table,), (), "INSERT", text="first") for table in TABLES]
STATEMENTS = FIRST + [replace(statement, text="second") for statement in FIRST]
keys, tables, times = st.integers(1, 4), st.sampled_from(TABLES), st.none() | st.integers(1, 3)
runs = st.builds(
    Ran, st.sampled_from(STATEMENTS), keys, st.tuples(times, times, st.sampled_from("ab")).map(lambda run: Run(*run))
)
others = (
    st.builds(Withdrawn, keys, tables, st.none())
    | st.builds(Removed, tables, times, st.booleans())
    | st.builds(Described, tables.map(lambda name: Dataset(name, DatasetKind.VIEW)), times)
)
_STORES = count()


def stored(folder, records):
    path = folder / str(next(_STORES))
    with Store.open(path, "write") as store:
        store.writer("log").write(records)
    with closing(sqlite3.connect(path / "store.db")) as db:
        statements = "SELECT id, text, last_position, last_started, last_user FROM statement"
        return [db.execute(query).fetchall() for query in (statements, "SELECT * FROM run", "SELECT * FROM dataset")]


def merged(records):
    merger = Merger()
    merger.add(records)
    return merger.merged()


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(records=st.lists(runs | runs | others, min_size=5, max_size=25))
def test_merged_records_store_what_single_ones_do(tmp_path, records):
    assert stored(tmp_path, merged(records)) == stored(tmp_path, records)


def test_a_statement_stands_once_with_its_latest_run():
    records = [Ran(STATEMENTS[0], 1, Run(5)), Ran(STATEMENTS[2], 2, Run(7)), Ran(STATEMENTS[0], 3, Run(6))]
    assert merged(records) == [RanOften(STATEMENTS[0], [1, 2, 3], records[1], 2)]
