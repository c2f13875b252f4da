"""Taking out of an export what `pull` brought, which belongs to others and is never published."""

from atlas_bridge.model.graph import ProcessKind
from atlas_bridge.sources.declared.checking import Checker
from atlas_bridge.sources.declared.nodes import Node

_MARKS = ("pulled", "atlas")


def without_pulled(root: Node, check: Checker) -> tuple[Node, int]:
    """Also how many datasets, columns and processes were left out."""
    left_out = 0

    def own(parent: Node, key: str) -> Node:
        nonlocal left_out
        if not isinstance(parent.value, dict) or key not in parent.value:
            return parent
        items = check.items(parent.value[key])
        kept = [_unmarked(item) for item in items if not _is_pulled(item, check)]
        left_out += len(items) - len(kept)
        kept = [own(item, "columns") for item in kept] if key == "datasets" else kept
        if kept == items:
            return parent
        return parent._replace(value=parent.value | {key: Node(kept, parent.value[key].line)})

    cleaned = own(own(root, "datasets"), "processes")
    return cleaned, left_out


def _is_pulled(item: Node, check: Checker) -> bool:
    fields = item.value if isinstance(item.value, dict) else {}
    mark, kind = (str(fields[key].value).strip().lower() if key in fields else "" for key in ("pulled", "kind"))
    if mark not in ("", "true", "false"):
        check.mistake(fields["pulled"].line, "`pulled` is true or false.")
    return mark == "true" or kind == ProcessKind.PULLED


def _unmarked(item: Node) -> Node:
    if not isinstance(item.value, dict) or item.value.keys().isdisjoint(_MARKS):
        return item
    return item._replace(value={key: value for key, value in item.value.items() if key not in _MARKS})
