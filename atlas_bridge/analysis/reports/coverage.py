"""How much of the catalogue has lineage."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from atlas_bridge.analysis import subjects
from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.question import Question
from atlas_bridge.analysis.subjects import percent
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.names import is_path, split_table
from atlas_bridge.model.reports import counted

_FIGURES = ("datasets", "with_lineage", "percent", "with_column_lineage", "column_percent")


def answer(question: Question) -> Answer:
    store = question.store
    kinds = {name: known.kind.value for name, known in store.overview.conditions().items() if not known.removed}
    notes = subjects.notes(store, kinds if question.by == "owner" else ())
    groupings: dict[str, Callable[[str], str | None]] = {
        "system": subjects.system,
        "database": _database,
        "domain": question.policy.domain,
        "owner": lambda name: notes[name].owner,
    }
    by = question.by or "system"
    if by not in groupings:
        raise BridgeError(f"Coverage cannot be grouped by `{by}`. Choose one of: {', '.join(groupings)}.")
    connected, traced = store.overview.with_lineage(), store.overview.with_column_lineage()

    def figures(names: Collection[str]) -> tuple[Cell, ...]:
        some, fine = sum(name in connected for name in names), sum(name in traced for name in names)
        return len(names), some, percent(some, len(names)), fine, percent(fine, len(names))

    groups = defaultdict(list)
    for name, kind in kinds.items():
        groups[groupings[by](name) or "", kind].append(name)
    rows: list[Sequence[Cell]] = [(key or None, kind, *figures(own)) for (key, kind), own in sorted(groups.items())]
    gaps: list[Sequence[Cell]] = [
        (name, kinds[name], "column lineage" if name in connected else "lineage")
        for name in sorted(kinds.keys() - traced, key=lambda name: (name in connected, name))
    ]
    overall = figures(kinds)
    tables = (
        Table("coverage", f"By {by} and kind", (by, "kind", *_FIGURES), rows),
        Table("overall", "Overall", _FIGURES, [overall]),
        Table("gaps", "Gaps", ("dataset", "kind", "lacks"), gaps),
    )
    summary = "The store has no datasets."
    if kinds:
        summary = f"Of {counted(len(kinds), 'dataset')}, {overall[2]}% have lineage and {overall[4]}% column lineage."
    if gaps:
        summary += f" The first of {counted(len(gaps), 'gap')}: {gaps[0][0]} has no {gaps[0][2]}."
    said = ["Every dataset that a source described or that was pulled counts, unless it is dropped or gone."]
    if only_read := len(set(store.activity.read_names()) - kinds.keys()):
        said.append(f"Not counted: {counted(only_read, 'more dataset')} that statements name only to read.")
    return Answer(summary, tables, tuple(said))


def _database(name: str) -> str | None:
    """A table's first part with its connection, or a path's bucket."""
    if is_path(name):
        return "/".join(name.split("/")[:3])
    parts, connection = split_table(name) if "@" in name else ((), "")
    return f"{parts[0]}@{connection}" if len(parts) > 1 else None
