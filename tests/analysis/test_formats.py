"""Names come from logs. Whatever they hold, each format's own reader must find only that text."""

import csv
import html
import io
import json
import re

import networkx
import pytest
from markdown_it import MarkdownIt

from atlas_bridge.analysis import formats, graph_formats
from atlas_bridge.analysis.answer import Answer, Table
from tests.analysis.small import built, command, flow, full

NAMES = [
    '=HYPERLINK("x","y")',
    "+1+1",
    "-2+3",
    "@SUM(A1)",
    "a;=1+1",
    "a,=1+1",
    'a"; n0 -> n1; "b',
    'a"] --> x["b',
    "back\\slash\\",
    "\\N \\G \\l",
    "<script>alert(1)</script>",
    "<b>&amp; &#60; #60; ]]>",
    "a | b \\| c",
    "`code` **bold** _it_ ~~gone~~ $$x$$",
    "[link](x) ![image](x) <x:y>",
    "https://example.com/a www.example.com",
    "# title",
    "1. one",
    "> quote",
    "---",
    "%%{init: {}}%% end",
    "direction TB",
    "fa:fa-car",
    "snake_case naïve 日本語",
]
UNPRINTABLE = {"two\nlines": "two\\nlines", "\x1b[31mred\x00": "\\x1b[31mred\\x00", "a\u202eb": "a\\u202eb"}
SHOWN = [*NAMES, *UNPRINTABLE.values()]


def chain():
    names = [*NAMES, *UNPRINTABLE]
    graph = networkx.DiGraph()
    graph.add_nodes_from((name, {"kind": "table", "owner": name}) for name in names)
    graph.add_edges_from((near, far, {"processes": [near]}) for near, far in networkx.utils.pairwise(names))
    return graph


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_cell_of_a_csv_is_a_formula_however_it_is_split(delimiter):
    names = [*NAMES, " =1", "\t=1", "\r=1", "a\n=1", "a\t=1", '"=1', 'a;"=1', "\uff1d1"]
    table = Table("t", "", ("first", "name", "list"), [(name, name, [name, name]) for name in names])
    for text in (formats.to_csv(table), graph_formats.csv(chain())):
        cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for cell in row]
        assert len(cells) > len(NAMES)
        assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@\uff1d"))] == []


def test_csv_keeps_numbers_and_ordinary_names():
    table = Table("t", "", tuple("abcdef"), [("s3://b/dt=1/a-b@c", -2, 0.5, True, None, "=1")])
    assert formats.to_csv(table) == "a,b,c,d,e,f\r\ns3://b/dt=1/a-b@c,-2,0.5,true,,'=1\r\n"


@pytest.mark.parametrize("name", NAMES)
def test_markdown_has_only_text(name):
    answer = Answer(name, (Table("t", name, ("a", "b"), [(name, 1)]),), (name,))
    text = formats.to_markdown(answer)
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text"}
    assert ["".join(child.content for child in children) for children in inline] == [
        name,
        name,
        "A",
        "B",
        name,
        "1",
        name,
    ]
    assert not re.search(r"https?://|www\.", text)  # GitHub would make links of these


def test_graphml_is_read_back_by_networkx():
    graph = networkx.parse_graphml(graph_formats.graphml(chain()))
    assert list(graph.nodes(data="owner")) == [(name, name) for name in SHOWN]
    assert list(graph.edges(data="processes")) == [(a, b, a) for a, b in networkx.utils.pairwise(SHOWN)]


def test_each_line_of_dot_is_one_node_or_edge_with_its_label():
    statement = re.compile(r'  n\d+(?: -> n\d+)? \[label="((?:[^"\\]|\\["\\])*)"(?:, shape=box)?\];')
    labels = [statement.fullmatch(line)[1] for line in graph_formats.dot(chain()).split("\n")[5:-2]]
    assert [html.unescape(re.sub(r"\\(.)", r"\1", label)) for label in labels] == SHOWN + SHOWN[:-1]


def test_each_line_of_mermaid_is_one_node_or_edge_with_no_sign_that_it_reads():
    label = r'"((?:[\w ,./@-]|#\d+;)*)"'
    statement = re.compile(rf"  n\d+(?:\[{label}\]| -->\|{label}\| n\d+)")
    text = graph_formats.mermaid(chain())
    labels = ["".join(statement.fullmatch(line).groups("")) for line in text.split("\n")[1:-1]]
    assert [re.sub(r"#(\d+);", lambda sign: chr(int(sign[1])), one) for one in labels] == SHOWN + SHOWN[:-1]
    assert "direction TB" not in text


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("formats")
    built(
        made,
        "create table b as select x + 1 as y from a where z",
        "create table c as select y from b",
        "create table sibling as select x from a",
        "create table lone (x int)",
        datasets=[{"name": "=cmd |x", "kind": "dashboard", "owner": "\x1b[2J"}],
        processes=[flow("c", "=cmd |x")],
    )
    return made


def printed(folder, *arguments):
    result = command(folder, *arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_a_report_without_rows_is_only_its_summary(folder):
    shown = printed(folder, "report", "sensitive")
    assert shown.startswith("No column is marked as sensitive.")
    assert "Copies" not in shown


def test_a_report_in_each_format(folder):
    asked = "report", "impact", "b"
    data = json.loads(printed(folder, *asked, "--json"))
    assert [row["dataset"] for row in data["tables"]["affected"]] == [full("c"), "=cmd |x"]
    sheet = csv.DictReader(io.StringIO(printed(folder, *asked, "--format", "csv", "--table", "dashboards")))
    assert [row["dashboard"] for row in sheet] == ["'=cmd |x"]
    assert "| =cmd \\|x | 2 |" in printed(folder, *asked, "--format", "markdown")
    assert "\\x1b[2J" in printed(folder, *asked)
    cut = json.loads(printed(folder, *asked, "--json", "--limit", "1"))
    assert len(cut["tables"]["affected"]) == 1
    assert "Only 1 of the 2 rows of affected are shown." in cut["notes"]


@pytest.mark.parametrize(
    ("arguments", "edges"),
    [
        ((), [("a", "b"), ("a", "sibling"), ("b", "c"), ("c", "=cmd |x")]),
        (("b",), [("a", "b"), ("b", "c"), ("c", "=cmd |x")]),
        (("b", "--up"), [("a", "b")]),
        (("b", "--down", "--depth", "1"), [("b", "c")]),
    ],
)
def test_an_export_whole_or_around_a_dataset(folder, arguments, edges):
    expected = {(full(near), full(far)) for near, far in edges}
    texts = {form: printed(folder, "export", *arguments, "--format", form) for form in ("json", *graph_formats.WRITERS)}
    assert set(networkx.parse_graphml(texts["graphml"]).edges) == expected
    assert {(*one["inputs"], *one["outputs"]) for one in json.loads(texts["json"])["processes"]} == expected
    sheet = [(row["source"], row["target"].lstrip("'")) for row in csv.DictReader(io.StringIO(texts["csv"]))]
    assert set(sheet) == expected | (set() if arguments else {(full("lone"), "")})
    assert texts["dot"].count(" -> ") == texts["mermaid"].count(" -->") == len(edges)


def test_a_part_of_the_json_is_as_in_the_whole(folder):
    whole, part = (json.loads(printed(folder, "export", *more)) for more in ((), ("c", "--depth", "1")))
    assert part["datasets"] == [one for one in whole["datasets"] if one["name"] in ("=cmd |x", full("b"), full("c"))]
    assert part["processes"] == [one for one in whole["processes"] if full("c") in one["inputs"] + one["outputs"]]


def test_an_export_of_columns(folder):
    assert printed(folder, "export", "b.y", "--format", "csv").splitlines() == [
        "source_dataset,source_column,target_dataset,target_column,kinds,processes",
        "dw.s.a@wh,x,dw.s.b@wh,y,transformation,CTAS b",
        "dw.s.a@wh,z,dw.s.b@wh,,filter,CTAS b",
        "dw.s.b@wh,y,dw.s.c@wh,y,identity,CTAS c",
    ]
    assert printed(folder, "export", "b.y", "--format", "dot").count("style=dashed") == 1
    assert printed(folder, "export", "b.y", "--format", "mermaid").count("-.->") == 1
