"""Why a dataset or a column may be wrong: itself and all upstream of it, ranked by the evidence against each."""

from collections.abc import Sequence

from atlas_bridge.analysis import subjects, walks
from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.evidence import gather
from atlas_bridge.analysis.question import Question
from atlas_bridge.analysis.recent import window
from atlas_bridge.model.clock import iso
from atlas_bridge.model.reports import counted

_DAYS = 7
_COLUMNS = ("dataset", "columns", "distance", "score", "evidence", "last_written", "owner", "feeds")


def answer(question: Question) -> Answer:
    store = question.store
    start = subjects.subject(store, question.name)
    walk = walks.influence(store.catalogue, start, upstream=True, depth=question.depth)
    nearest: dict[str, tuple[int, str | None]] = {start.dataset: (0, None)}
    columns = {start.dataset: [start.column]}
    for reached, step in walk.items():
        nearest.setdefault(reached.dataset, (step.distance, step.parent.dataset))
        columns.setdefault(reached.dataset, []).append(reached.column)
    recent = window(store, question.days or _DAYS)
    found = gather(store, columns, recent)
    scores = {name: sum(sign.weight for sign in found.signs[name]) for name in nearest}
    notes = subjects.notes(store, nearest)

    def rank(name: str) -> tuple[int, int, str]:
        """Trouble flows downstream, so of two equal suspects the farther is the likelier cause."""
        return -scores[name], -nearest[name][0] if scores[name] else nearest[name][0], name

    ranked = sorted(nearest, key=rank)
    rows: list[Sequence[Cell]] = []
    for name in ranked:
        distance, feeds = nearest[name]
        place = name, sorted(filter(None, columns[name])), distance
        evidence = "; ".join(sign.text for sign in found.signs[name]) or None
        rows.append((*place, scores[name], evidence, iso(found.written.get(name)), notes[name].owner, feeds))

    first, upstream = ranked[0], counted(len(nearest) - 1, "dataset")
    if scores[first]:
        where = f"{counted(nearest[first][0], 'step')} upstream" if nearest[first][0] else "the dataset itself"
        summary = f"The likeliest cause of trouble in {start} is {first}, {where}: {found.signs[first][0].text}."
    else:
        summary = f"The logs show nothing wrong with {start}, or with the {upstream} upstream of it, {recent.span}."
    said = [recent.note, "The evidence is that of the logs. Wrong values in a run that succeeded leave none."]
    if unseen := sum(name not in found.written for name in nearest):
        said.append(f"No dated write is known for {unseen:,} of these {len(nearest):,} datasets.")
    if question.depth:
        said.append(f"The walk stops after {counted(question.depth, 'step')}.")
    return Answer(summary, (Table("suspects", "Suspects", _COLUMNS, rows),), tuple(said))
