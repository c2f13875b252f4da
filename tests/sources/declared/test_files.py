import json
import re
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_bridge import Bridge, BridgeError, demo
from atlas_bridge.cli import main
from atlas_bridge.model.graph import Column, ColumnEdge, Dataset, DatasetKind, EdgeKind, Outcome, ProcessKind, Run
from atlas_bridge.model.records import Attempted, Described, Ran, Scanned, Statement
from atlas_bridge.store import Store

SALES = """\
datasets:
  - name: Sales overview
    kind: dashboard
    owners: [ann, bo]
  - name: MART.DAILY@wh
    description: One row a day
    columns:
      - {name: Revenue, type: numeric, tags: [Money]}
processes:
  - name: refresh
    inputs: mart.daily@wh
    outputs: [Sales overview]
    columns:
      - {source: revenue, target: no, kind: aggregation}
"""
CSV = """\
source,source_column,target,target_column,kind,process,target_kind,tags
s3a://in/a/dt=2026-03-01/,ID,raw.a@wh,id,identity,load,,PII;Key
s3://in/b.csv,,raw.b@wh,,,load,,
raw.a@wh,,Board,,,,dashboard,
"""


@pytest.fixture(autouse=True)
def configured(isolated):
    Path("atlas-bridge.yml").write_text("connections: {wh: {dialect: snowflake, database: dw}}")


def publish(text, name="lineage.yml", store=None):
    Path(name).write_text(text)
    Bridge(store=store).publish(name)
    return Bridge(store=store).export()


def mistakes(text, name="lineage.yml"):
    with pytest.raises(BridgeError) as raised:
        publish(text, name)
    assert not Path(".atlas-bridge").exists()
    return [(int(line), said) for line, said in re.findall(r"(?m)^\S+:(\d+): (.*)", str(raised.value))]


def test_the_command_needs_no_atlas():
    Path("lineage.yml").write_text(SALES)
    result = CliRunner().invoke(main, ["publish", "lineage.yml"])
    assert (result.exit_code, result.output.splitlines()[-1]) == (0, "Done.")
    graph = Bridge().export()
    assert graph["datasets"] == [
        {"name": "Sales overview", "kind": "dashboard", "columns": [{"name": "no", "type": None}], "owner": "ann, bo"},
        {
            "name": "dw.mart.daily@wh",
            "kind": "table",
            "columns": [{"name": '"Revenue"', "type": "numeric", "tags": ["Money"]}, {"name": "revenue", "type": None}],
            "description": "One row a day",
        },
    ]
    assert "Sales overview" in CliRunner().invoke(main, ["lineage", "Sales overview"]).output
    assert "Sales overview" in CliRunner().invoke(main, ["lineage", "mart.daily.revenue"]).output


@pytest.mark.parametrize("text", [CSV, "\ufeff" + CSV.replace(";", "|").replace(",", ";").replace("\n", "\r\n")])
def test_a_row_joins_only_its_own_ends(text):
    graph = publish(text, "edges.csv")
    assert [(one["name"], *one["inputs"], *one["outputs"], len(one["columns"])) for one in graph["processes"]] == [
        ("write Board", "dw.raw.a@wh", "Board", 0),
        ("load", "s3://in/a/", "dw.raw.a@wh", 1),
        ("load", "s3://in/b.csv", "dw.raw.b@wh", 0),
    ]
    assert graph["datasets"][1]["columns"] == [{"name": "id", "type": None, "tags": ["Key", "PII"]}]
    assert publish("source,target,notes\n,,later\n", "edges.csv")["datasets"] == []
    assert Bridge().publish("edges.csv").verdict == "Done."


def test_every_mistake_is_reported_with_its_line():
    found = mistakes("""\
version: 2
datasets:
  - name: a.b@wh
    kind: dashbord
    descripton: x
    tags: [a-b]
    bytes: many
  - {name: a.c@wh, owner: ann}
  - {name: A.C@wh, owner: bo}
processes:
  - inputs: [orders, "ftp://ann:hunter2@files/x", data/x.csv]
  - inputs: [a.b@wh, a.c@wh]
    outputs: a.d@wh
    columns:
      - {source: x, target: y}
      - {source: {dataset: a.e@wh, column: x}, target: y}
      - {source: {dataset: a.b@wh, column: x}, target: y, kind: filter}
""")
    assert [line for line, _ in found] == [1, 4, 5, 6, 7, 9, 11, 11, 11, 11, 15, 16, 17]
    assert "Did you mean `dashboard`?" in found[1][1]
    assert "hunter2" not in str(found)


@pytest.mark.parametrize(
    ("name", "text", "line", "said"),
    [
        ("a.yml", "", 1, "is empty"),
        ("a.yml", "# nothing\n", 1, "is empty"),
        ("a.yml", "version: 1\n", 1, "needs `datasets` or `processes`"),
        ("a.yml", "datasets: []\ndatasets: []\n", 2, "also on line 1"),
        ("a.yml", "datasets: []\n---\nprocesses: []\n", 3, "second YAML document"),
        ("a.yml", "datasets:\n\t- a\n", 2, "not valid YAML"),
        ("a.yml", "datasets: &a [*a]\n", 1, "no anchor"),
        (
            "a.yml",
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 99}]\n" for n in range(5)),
            5,
            "limit",
        ),
        ("a.json", "[" * 500 + "]" * 500, 1, "limit"),
        ("a.json", '{\n\t"datasets": [\n\t\t{"name": "a.b@wh", "format": "\\ud800"}]}', 3, "not text"),
        ("a.csv", "a,b\n1,2\n", 1, "needs a header"),
        ("a.csv", "source,target\na.b@wh,a.c@wh\na.b@wh,a.c@wh,x\n", 3, "header's columns"),
        ("a.csv", "source,target,onwer\na.b@wh,a.c@wh,x\n", 1, "Did you mean `owner`?"),
        ("a.csv", "source,target\n\n,a.c@wh\n", 3, "needs a `source`"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files(name, text, line, said):
    ((at, message),) = mistakes(text, name)
    assert (at, said in message) == (line, True), message


def test_anchors_and_merges():
    graph = publish("datasets:\n- &a {name: a.b@wh, owner: ann}\n- {<<: *a, name: a.c@wh}\n")
    assert [(one["name"], one["owner"]) for one in graph["datasets"]] == [("dw.a.b@wh", "ann"), ("dw.a.c@wh", "ann")]


SCANNED = {"format": "csv", "modified": 5, "gone_columns": {"old": 4}}


def fill(store):
    """Processes of every kind, under names that no rule for typed names would leave alone."""
    file, folder, table, odd = "s3://b/in/a.csv", "s3://b/in/", 'Shop."A.b"@wh', "s3://b/2026-03-01/x"
    edge = ColumnEdge(folder, "Id \N{ROCKET}", table, "No", EdgeKind.IDENTITY)
    moved = Statement(ProcessKind.MOVEMENT, ("ftp://f/a.csv",), (file,), (), "copy", job="copy")
    query = Statement(ProcessKind.QUERY, (table,), ("kafka://bus/T", "stage://wh/S"), (), "null")
    with Store.open(Path(store), "write") as opened:
        opened.writer("made").write(
            [
                Described(Dataset(table, DatasetKind.VIEW, (Column("z", "int"), Column("No")), location="s3://b/t/")),
                Described(Dataset(file, DatasetKind.FILE, (Column("id \N{ROCKET}"),), format="csv", bytes=0)),
                Described(Dataset(odd, DatasetKind.FILE, partitions=("dt",), objects=3)),
                Scanned(Dataset("s3://b/t/", DatasetKind.DIRECTORY, (Column("no"), Column("b")), **SCANNED), fields=2),
                Attempted(moved, 1, Run(5, 1, "ann", Outcome.SUCCEEDED), {"bytes": 12, "checksum": "0012"}),
                Attempted(moved, 2, Run(6, 1, "ann", Outcome.FAILED), {"bytes": 3, "checksum": "12"}),
                Attempted(Statement(ProcessKind.SPARK, (folder,), (table,), (edge,), "etl", job="etl"), 3, Run(), {}),
                *(Ran(query, key, Run(key)) for key in (7, 8, 9)),
            ]
        )


@pytest.mark.parametrize("dump", [json.dumps, lambda graph: json.dumps(graph, indent="\t"), yaml.safe_dump])
def test_an_export_gives_itself_back(dump):
    fill("first")
    graph = publish(SALES, store="first")
    assert {process["kind"] for process in graph["processes"]} == set(ProcessKind) - {ProcessKind.PULLED}
    assert publish(dump(graph), "export", store="second") == graph
    assert publish(dump(graph), "export", store="first") == graph


def test_a_mined_store_gives_itself_back():
    mined = Bridge(Path(demo.__file__).parent / "project" / "atlas-bridge.yml", store="mined", atlas=False)
    mined.run()
    assert len(mined.export()["processes"]) > 5
    assert publish(json.dumps(mined.export()), "export.json") == mined.export()


def test_taking_back_restores_what_was_observed_and_what_other_files_say():
    fill("store")
    before = publish(SALES, store="store")
    more = {
        "exact_names": True,
        "datasets": [{"name": "s3://b/in/a.csv", "format": "tsv", "columns": ["new"]}, {"name": "Sales overview"}],
        "processes": [{"inputs": ["dw.mart.daily@wh"], "outputs": ["s3://b/in/b.csv"]}],
    }
    assert publish(json.dumps(more), "more.json", store="store") != before
    assert publish('{"processes": []}', "more.json", store="store") == before


_NAMES = st.sampled_from(["a.b@wh", "A.C@wh", "s3://b/d/", "s3://b/d/f.csv", "kafka://k/t"])
_NOTES = {"description": st.text("aé :#\n", min_size=1).filter(str.strip), "tags": st.lists(st.sampled_from("AB"))}
_EDGES = st.lists(st.fixed_dictionaries({"source": st.sampled_from("xy"), "target": st.sampled_from("xy")}), max_size=2)
_FILES = st.fixed_dictionaries(
    {
        "datasets": st.lists(st.fixed_dictionaries({"name": _NAMES}, optional=_NOTES), unique_by=lambda d: d["name"]),
        "processes": st.lists(
            st.fixed_dictionaries({"inputs": _NAMES, "outputs": _NAMES, "columns": _EDGES}, optional=_NOTES),
            unique_by=lambda process: (process["inputs"], process["outputs"]),
            max_size=4,
        ),
    }
)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(_FILES, _FILES)
def test_an_edited_file_gives_what_it_would_have_given_at_first(tmp_path_factory, old, new):
    edited, fresh, copy = (tmp_path_factory.mktemp("store") for _ in range(3))
    publish(yaml.safe_dump(old), store=edited)
    graph = publish(yaml.safe_dump(new), store=edited)
    assert graph == publish(yaml.safe_dump(new), store=fresh) == publish(json.dumps(graph), store=copy)
