"""A networkx graph as CSV, GraphML, DOT or Mermaid. Names come from logs, so in each of them text stays text."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any
from xml.sax.saxutils import escape, quoteattr

from atlas_bridge.analysis.answer import Cell, Table
from atlas_bridge.analysis.formats import to_csv
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.model.graph import DIRECT_KINDS

if TYPE_CHECKING:
    import networkx

    Graph = networkx.DiGraph[Any]

MERMAID_EDGES, MERMAID_CHARACTERS = 500, 50_000  # what it draws unless told otherwise
_LONGEST_LABEL = 300
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MERMAID_SIGN = re.compile(
    r"""[^-_@A-Za-z0-9 ,./\u00a1-\U0010ffff]
    | (?<![A-Za-z0-9])[-_@] | [-_@](?![A-Za-z0-9]) | @(?=.*\.)  # within a word these are safe, but for an address
    | (?<=www)\. | \.(?=\s|$) | (?<=direction)\s  # a link, a list, and a keyword that is seen even in quotes
    | [\ufb02\u00b0\u00b6\u00df]  # its own stand-ins for an entity""",
    re.VERBOSE,
)
_KEYS = {"node": ("dataset", "column", "kind", "owner", "tags"), "edge": ("kinds", "processes")}
_DOT_SHAPES = {"table": "box", "view": "box, style=rounded", "directory": "folder", "file": "note", "topic": "cds"}
_MERMAID_SHAPES = {"table": "[{}]", "view": "({})", "directory": "[({})]", "file": "[({})]", "topic": ">{}]"}


def csv(graph: "Graph") -> str:
    """One row for each edge, and one with no target for each node that has none."""
    columns = bool(graph.graph.get("columns"))
    ends = ("source_dataset", "source_column", "target_dataset", "target_column") if columns else ("source", "target")
    more = _KEYS["edge"] if columns else ("processes",)
    rows: list[list[Cell]] = []
    for node in graph:
        for far, facts in graph[node].items():
            rows.append([*((*node, *far) if columns else (node, far)), *(facts[key] for key in more)])
        if not graph.degree[node]:
            rows.append([*node, None, None, None, None] if columns else [node, None, None])
    return to_csv(Table("edges", "", (*ends, *more), rows))


def graphml(graph: "Graph") -> str:
    ids: dict[Any, str] = {}
    taken = set()
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">']
    for owner, keys in _KEYS.items():
        lines += (f'  <key id="{key}" for="{owner}" attr.name="{key}" attr.type="string"/>' for key in keys)
    lines.append('  <graph edgedefault="directed">')
    for node, facts in graph.nodes(data=True):
        name = _printable(node if isinstance(node, str) else str(Subject(node[0], node[1] or None)))
        while name in taken:  # two names may be shown alike
            name += "'"
        taken.add(name)
        ids[node] = quoteattr(name)
        lines.append(f"    <node id={ids[node]}>{_data(facts)}</node>")
    for near, far, facts in graph.edges(data=True):
        lines.append(f"    <edge source={ids[near]} target={ids[far]}>{_data(facts)}</edge>")
    return "\n".join([*lines, "  </graph>", "</graphml>", ""])


def dot(graph: "Graph") -> str:
    ids = {node: f"n{number}" for number, node in enumerate(graph)}
    lines = ["digraph lineage {", "  rankdir=LR;", '  graph [fontname="Helvetica"];']
    lines += ['  node [fontname="Helvetica"];', '  edge [fontname="Helvetica", fontsize=10];']
    if graph.graph.get("columns"):
        for number, dataset, columns in _by_dataset(graph):
            lines += [f"  subgraph cluster_{number} {{", f"    label={_dot_text(dataset)};"]
            lines += (f"    {ids[node]} [label={_dot_text(label)}, shape=box];" for node, label in columns)
            lines.append("  }")
    else:
        for node, facts in graph.nodes(data=True):
            lines.append(f"  {ids[node]} [label={_dot_text(node)}, shape={_DOT_SHAPES.get(facts['kind'], 'ellipse')}];")
    for near, far, label, is_direct in _edges(graph):
        lines.append(f"  {ids[near]} -> {ids[far]} [label={_dot_text(label)}{'' if is_direct else ', style=dashed'}];")
    return "\n".join([*lines, "}", ""])


def mermaid(graph: "Graph") -> str:
    ids = {node: f"n{number}" for number, node in enumerate(graph)}
    lines = ["flowchart LR"]
    if graph.graph.get("columns"):
        for number, dataset, columns in _by_dataset(graph):
            lines.append(f"  subgraph d{number}[{_mermaid_text(dataset)}]")
            lines += (f"    {ids[node]}[{_mermaid_text(label)}]" for node, label in columns)
            lines.append("  end")
    else:
        for node, facts in graph.nodes(data=True):
            lines.append(f"  {ids[node]}{_MERMAID_SHAPES.get(facts['kind'], '([{}])').format(_mermaid_text(node))}")
    for near, far, label, is_direct in _edges(graph):
        lines.append(f"  {ids[near]} {'-->' if is_direct else '-.->'}|{_mermaid_text(label)}| {ids[far]}")
    return "\n".join([*lines, ""])


WRITERS: dict[str, Callable[["Graph"], str]] = {"csv": csv, "graphml": graphml, "dot": dot, "mermaid": mermaid}


def _by_dataset(graph: "Graph") -> Iterator[tuple[int, str, list[tuple[Any, str]]]]:
    for number, (dataset, nodes) in enumerate(groupby(graph, lambda node: node[0])):
        yield number, dataset, [(node, node[1] or "(rows)") for node in nodes]


def _edges(graph: "Graph") -> Iterator[tuple[Any, Any, str, bool]]:
    for near, far, facts in graph.edges(data=True):
        kinds = facts.get("kinds")
        yield near, far, ", ".join(kinds or facts["processes"]), not (kinds and DIRECT_KINDS.isdisjoint(kinds))


def _data(facts: dict[str, str | list[str]]) -> str:
    texts = {key: value if isinstance(value, str) else ", ".join(value) for key, value in facts.items()}
    return "".join(f'<data key="{key}">{escape(_printable(text))}</data>' for key, text in texts.items())


def _dot_text(text: str) -> str:
    """In a label, Graphviz reads backslashes and HTML's entities."""
    return '"' + _label(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


def _mermaid_text(text: str) -> str:
    """Even in quotes, Mermaid reads HTML, Markdown, icons and formulas. A sign by its number is only that sign."""
    label = _label(text).strip() or "(blank)"
    return '"' + _MERMAID_SIGN.sub(lambda sign: f"#{ord(sign[0])};", label) + '"'


def _label(text: str) -> str:
    text = _printable(text)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 3] + "..."


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
