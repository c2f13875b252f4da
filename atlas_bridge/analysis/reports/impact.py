"""What a change to a dataset or a column would reach, and who would notice."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from atlas_bridge.analysis import subjects, walks
from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.question import Question
from atlas_bridge.analysis.recent import RECENT_DAYS, window
from atlas_bridge.model.catalogue import Notes
from atlas_bridge.model.clock import iso
from atlas_bridge.model.graph import DatasetKind
from atlas_bridge.model.reports import counted
from atlas_bridge.store.reading.usage import Use

_COLUMNS = ("dataset", "column", "kind", "distance", "priority", "how", "via", "process")
_PRIORITIES = {1: "high", 2: "medium"}
_ADVICE = {1: "direct: update it before the change", 2: "indirect: test it after the change"}
_ROWS = "rows"
_NAMED = 4  # in the summary


def answer(question: Question) -> Answer:
    store = question.store
    start = subjects.subject(store, question.name)
    walk = walks.influence(store.catalogue, start, upstream=False, depth=question.depth)
    names = {start.dataset, *(reached.dataset for reached in walk)}
    recent = window(store, question.days or RECENT_DAYS)
    wholes = {reached.dataset for reached in (start, *walk) if reached.column is None}
    uses = store.usage.readers(wholes, since=recent.since)
    if start.column is not None:
        uses += store.usage.readers(names, columns=True, since=recent.since)
    readers = subjects.by_subject(uses)
    kinds = {name: condition.kind for name, condition in store.overview.conditions(names).items()}
    notes = subjects.notes(store, names)
    labels = store.overview.labels({step.process for step in walk.values()})
    how, dropped = _how(walk, start), store.catalogue.dropped(names)

    rows: list[Sequence[Cell]] = []
    for reached, step in walk.items():
        read = readers[reached]
        priority = "dropped" if reached.dataset in dropped else _PRIORITIES.get(step.distance, "low")
        place = *reached, kinds.get(reached.dataset), step.distance, priority
        way = how[reached], str(step.parent), labels[step.process].name
        rows.append((*place, *way, notes[reached.dataset].owner, subjects.users(read), iso(subjects.latest(read))))
    affected = Table(
        "affected", "Affected", (*_COLUMNS, "owner", "readers", "last_read"), rows, "Nothing is made from it."
    )
    dashboards = _dashboards(walk, kinds, notes)
    people = _readers(question, {reached: readers[reached] for reached in (start, *walk)})

    reach = counted(len({reached.dataset for reached in walk}), "dataset")
    if start.column is not None:
        reach += f", with {counted(sum(reached.column is not None for reached in walk), 'column')} made from it"
    summary = f"A change to {start} reaches {reach}."
    if dashboards.rows:
        summary += f" Dashboards among them: {_some(dashboards)}."
    summary += f" Read {recent.span} by {_some(people)}." if people.rows else " No recent reader is known."
    said = [recent.note]
    if question.depth:
        said.append(f"The walk stops after {counted(question.depth, 'step')}.")
    if walks.UNTRACED in how.values():
        said.append("What is `untraced` lies beyond a process without column lineage, and may not be affected.")
    return Answer(summary, (affected, dashboards, people), tuple(said))


def _some(table: Table) -> str:
    more = f" and {len(table.rows) - _NAMED:,} more" if len(table.rows) > _NAMED else ""
    return ", ".join(str(row[0]) for row in table.rows[:_NAMED]) + more


def _how(walk: walks.Walk, start: Subject) -> dict[Subject, str | None]:
    """Beyond a filter or the like, all rows are affected; beyond an untraced step, that stays in doubt."""
    how: dict[Subject, str | None] = {}
    for reached, step in walk.items():
        doubtful = how.get(step.parent) == walks.UNTRACED
        how[reached] = step.kind or (None if start.column is None else walks.UNTRACED if doubtful else _ROWS)
    return how


def _dashboards(walk: walks.Walk, kinds: Mapping[str, DatasetKind], notes: Mapping[str, Notes]) -> Table:
    rows: dict[str, Sequence[Cell]] = {}
    for (name, _), step in walk.items():
        if name not in rows and kinds.get(name) in (DatasetKind.DASHBOARD, DatasetKind.REPORT):
            rows[name] = name, step.distance, notes[name].owner, _ADVICE.get(step.distance, "distant: watch it")
    columns = ("dashboard", "distance", "owner", "advice")
    return Table("dashboards", "Dashboards", columns, list(rows.values()), "None is known to be downstream.")


def _readers(question: Question, readers: Mapping[Subject, list[Use]]) -> Table:
    by_user = defaultdict(list)
    for uses in readers.values():
        for use in uses:
            if use.user:
                by_user[use.user].append(use)
    rows: list[Sequence[Cell]] = [
        (user, question.policy.is_service(user), len({use.dataset for use in uses}), iso(subjects.latest(uses)))
        for user, uses in sorted(by_user.items(), key=lambda pair: (-(subjects.latest(pair[1]) or 0), pair[0]))
    ]
    return Table("readers", "Recent readers", ("user", "service", "datasets", "last_read"), rows)
