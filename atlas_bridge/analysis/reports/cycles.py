"""Datasets that are made from themselves."""

from collections.abc import Sequence

from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.loops import find_loops
from atlas_bridge.analysis.question import Question
from atlas_bridge.model.reports import counted


def answer(question: Question) -> Answer:
    found, self_loops = find_loops(question.store)
    keys = {key for cycle in found for key in cycle.processes}.union(*self_loops.values())
    labels = question.store.overview.labels(keys)
    rows: list[Sequence[Cell]] = [
        (
            len(cycle.processes),
            "short" if len(cycle.processes) <= 3 else "long",
            " -> ".join(cycle.path),
            [labels[key].name for key in cycle.processes],
            sorted(set(cycle.datasets) - set(cycle.path)),
        )
        for cycle in found
    ]
    own: list[Sequence[Cell]] = [
        (name, sorted({labels[key].name for key in processes})) for name, processes in sorted(self_loops.items())
    ]
    tables = (
        Table("cycles", "Cycles", ("length", "rating", "path", "processes", "also_involved"), rows),
        Table("self_loops", "Self-loops, which are normal for incremental loads", ("dataset", "processes"), own),
    )
    involved = counted(sum(len(cycle.datasets) for cycle in found), "dataset")
    summary = f"{counted(len(found), 'cycle')} through {involved}, and {counted(len(own), 'self-loop')}."
    if found:
        summary += f" {'The largest' if len(found) > 1 else 'It'} goes {rows[0][2]}."
    else:
        summary = f"No cycle, and {counted(len(own), 'self-loop')}."
    note = (
        "This rests on live lineage between whole datasets, so the columns that go round may differ. Datasets that "
        "all reach one another make one row, with one way round."
    )
    return Answer(summary, tables, (note,))
