"""The page as one HTML text: its style, its script and its data, under a policy that lets nothing else run or load."""

import hashlib
import json
import re
from base64 import b64encode
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files
from string import Template
from urllib.parse import urlencode

from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.viewer.outline import Json

_STYLES = ("theme", "page", "panel", "graph")
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:const|function|class) (\w+))", re.MULTILINE)


def document(start: str, saved: Json | None = None) -> str:
    """`start` is the view of an address that has none. Without `saved` data the page asks its server."""
    style, script = "".join(_read(f"{name}.css") for name in _STYLES), _script()
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:; "
        f"base-uri 'none'; form-action 'none'; connect-src '{'none' if saved else 'self'}'"
    )
    # With no "<" in it, no name can end the element or open a comment.
    data = to_json({"about": {"start": start, "saved": saved is not None}, "saved": saved}).replace("<", "\\u003c")
    return Template(_read("index.html")).substitute(policy=policy, style=style, script=script, data=data)


def address(subject: Subject | None, depth: int | None = None) -> str:
    """A view, as it stands after the "#"."""
    if subject is None:
        return ""
    view = {"dataset": subject.dataset, "column": subject.column, "up": depth, "down": depth}
    return urlencode({key: value for key, value in view.items() if value is not None})


def to_json(data: object) -> str:
    return json.dumps(data, separators=(",", ":"))


@cache
def _script() -> str:
    """The modules as one script, since a lone file can import nothing. Each keeps its own scope."""
    sources: dict[str, str] = {}
    needs: dict[str, list[str]] = {}
    waiting = ["main"]
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name] = _read(f"{name}.js")
            needs[name] = [other for _, other in _IMPORT.findall(sources[name])]
            waiting += needs[name]
    modules = []
    for name in TopologicalSorter(needs).static_order():
        body = _EXPORT.sub("", _IMPORT.sub(r"const \1 = module_\2;", sources[name]))
        exports = ", ".join(_EXPORT.findall(sources[name]))
        modules.append(f"const module_{name} = (() => {{\n{body}return {{ {exports} }};\n}})();\n")
    return "".join(modules)


def _read(name: str) -> str:
    return (files("atlas_bridge.viewer") / "page" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
