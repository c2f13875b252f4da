"""Datasets that nobody reads: those with no lineage at all, and those that are made but lead nowhere."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from atlas_bridge.analysis import subjects
from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.question import Question
from atlas_bridge.analysis.recent import window
from atlas_bridge.model.catalogue import Notes
from atlas_bridge.model.clock import DAY, iso, iso_day
from atlas_bridge.model.graph import FREELY_NAMED
from atlas_bridge.model.names import is_path
from atlas_bridge.model.paths import covers, folders_above, parent
from atlas_bridge.model.reports import counted
from atlas_bridge.store import Store

_DAYS, _NEW_DAYS, _IDLE_DAYS = 90, 7, 180
_COLUMNS = ("dataset", "kind", "owner", "bytes", "last_changed", "last_read", "advice")


def answer(question: Question) -> Answer:
    store = question.store
    recent = window(store, question.days or _DAYS)
    conditions = {
        name: condition
        for name, condition in store.overview.conditions().items()
        if condition.kind not in FREELY_NAMED and not condition.removed
    }
    readers = subjects.by_subject(store.usage.readers())
    read = {name for (name, _), uses in readers.items() if any(recent.holds(use.last) for use in uses)}
    read |= set(_read_with(read, conditions))
    connected = store.overview.with_lineage()
    alone = [name for name in conditions if name not in connected and name not in read]
    ends = [name for name in _dead_ends(store, read) if name in conditions and name not in read]
    writers = subjects.by_subject(store.usage.writers([*alone, *ends]))
    notes = subjects.notes(store, [*alone, *ends])
    logged = {subjects.system(name) for name, _ in readers if not is_path(name)}

    def rows(names: Collection[str]) -> list[Sequence[Cell]]:
        found = []
        for name in names:
            condition, said, last_read = conditions[name], notes[name], subjects.latest(readers[Subject(name)])
            written = subjects.latest(writers[Subject(name)])
            changed = max(condition.changed or 0, written or 0) or (said.origin and said.origin.updated) or None
            idle = None
            if recent.period and (changed or last_read):
                idle = (recent.period.last - max(changed or 0, last_read or 0)) // DAY
            if is_path(name) or subjects.system(name) not in logged:
                advice = "investigate: no log shows who reads " + ("files directly" if is_path(name) else "its system")
            else:
                advice = _advice(said, idle, loaded=sum(use.runs for use in writers[Subject(name)]) > 1)
            row = (
                name,
                condition.kind.value,
                said.owner,
                condition.bytes,
                iso(changed),
                iso(last_read),
                advice,
            )
            found.append((changed or 0, name, row))
        return [row for _, _, row in sorted(found)]

    tables = (
        Table("orphans", "Orphans, with no lineage and no reader", _COLUMNS, rows(alone)),
        Table("dead_ends", "Dead ends, which are made but never used", _COLUMNS, rows(ends)),
    )
    summary = (
        f"Of {counted(len(conditions), 'dataset')}, {counted(len(alone), 'orphan')} and "
        f"{counted(len(ends), 'dead end')} went unread {recent.span}."
    )
    if first := next((table.rows[0] for table in tables if table.rows), None):
        summary += f" Start with {first[0]} ({first[-1]})."
    said = [recent.note, "Only reads in the logs and in jobs with lineage are seen. Look for others before deleting."]
    if in_use := sum(name not in connected and name in read for name in conditions):
        said.append(f"Left out, since they are being read: {counted(in_use, 'dataset')} with no lineage.")
    if recent.period and recent.period.last - recent.period.first < 31 * DAY:
        said.append(f"The logs start only on {iso_day(recent.period.first)}, so a monthly reader may be missing.")
    return Answer(summary, tables, tuple(said))


def _advice(said: Notes, idle: int | None, *, loaded: bool) -> str:
    marks = {mark.lower() for mark in (*said.labels, *(tag.name for tag in said.tags if not tag.inherited))}
    if "deprecated" in marks:
        return "safe to delete: it is marked as deprecated"
    if idle is not None and idle > _IDLE_DAYS:
        return f"review for deletion: idle for {idle:,} days"
    if idle is not None and idle < _NEW_DAYS:
        return "review: it is still being loaded" if loaded else "keep: it is new or has just changed"
    return "review with its owner" if said.owner else "investigate: it has no owner"


def _dead_ends(store: Store, read: Collection[str]) -> set[str]:
    """A written table stands for its location too, and leads somewhere if either does."""
    links, made, locations = store.overview.links(), set(), {}
    feeds = defaultdict(set)
    for near, far, process in store.catalogue.all_steps():
        if process in links and is_path(far) and not is_path(near):
            locations[near] = far
            continue
        feeds[near].add(far)
        if process not in links or not is_path(far):
            made.add(far)
    return {
        name
        for name in made
        if feeds[name] <= {name}
        and not (name in locations and (locations[name] in read or feeds[locations[name]] - {name}))
    }


def _read_with(read: Collection[str], datasets: Collection[str]) -> Iterator[str]:
    """The paths that hold a path which is read, or that such a one covers."""
    paths = {name for name in read if is_path(name)}
    globs: dict[str, list[str]] = {}
    for name in paths:
        if "*" in name:
            globs.setdefault(parent(name.partition("*")[0] + "*"), []).append(name)
        yield from folders_above(name)
    for name in filter(is_path, datasets):
        if any(
            folder in paths or any(covers(pattern, name) for pattern in globs.get(folder, ()))
            for folder in folders_above(name)
        ):
            yield name
