"""The datasets with the most direct neighbours."""

from collections import Counter
from collections.abc import Sequence

from atlas_bridge.analysis import subjects
from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.question import Question
from atlas_bridge.model.reports import counted

_RATINGS = ((20, "critical"), (10, "high"), (5, "moderate"), (0, "low"))  # by neighbours downstream
_COLUMNS = ("dataset", "kind", "upstream", "downstream", "total", "rating", "owner")


def answer(question: Question) -> Answer:
    store = question.store
    pairs = {(near, far) for near, far, _ in store.catalogue.all_steps() if near != far}
    down, up = Counter(near for near, _ in pairs), Counter(far for _, far in pairs)
    conditions = {name: known for name, known in store.overview.conditions().items() if not known.removed}
    names = sorted(
        (name for name in conditions if name in down or name in up),
        key=lambda name: (-down[name] - up[name], -down[name], name),
    )
    notes = subjects.notes(store, names)
    rows: list[Sequence[Cell]] = []
    for name in names:
        figures = up[name], down[name], up[name] + down[name]
        rating = next(word for least, word in _RATINGS if down[name] >= least)
        rows.append((name, conditions[name].kind.value, *figures, rating, notes[name].owner))
    summary = "No dataset has a neighbour."
    if names:
        top = names[0]
        summary = (
            f"The busiest of {counted(len(names), 'connected dataset')} is {top}: it is made from {up[top]:,} and "
            f"feeds {down[top]:,}, which rates as {rows[0][5]}."
        )
    note = (
        "This rests on live lineage alone. The rating counts the datasets directly downstream: moderate from 5, high "
        "from 10 and critical from 20."
    )
    return Answer(summary, (Table("hubs", "Hubs", _COLUMNS, rows),), (note,))
