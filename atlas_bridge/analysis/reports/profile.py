"""One dataset: what it is, whose it is likely to be, and who writes and reads it with which statements."""

import re
from collections.abc import Sequence

from atlas_bridge.analysis import subjects
from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.name_patterns import plain
from atlas_bridge.analysis.question import Question
from atlas_bridge.analysis.recent import window
from atlas_bridge.model.catalogue import Notes
from atlas_bridge.model.clock import iso
from atlas_bridge.model.graph import Dataset
from atlas_bridge.model.names import short_name
from atlas_bridge.model.reports import counted
from atlas_bridge.store.reading.usage import Use


def answer(question: Question) -> Answer:
    name = subjects.subject(question.store, question.name).dataset
    return profile_of(question, name, question.store.usage.writers([name]))


def profile_of(question: Question, name: str, all_writers: Sequence[Use]) -> Answer:
    """Finding writers takes a pass over the history, so whoever wants many profiles finds them all at once."""
    store = question.store
    dataset, said = store.catalogue.dataset(name), store.catalogue.notes.of(name)
    own = said.get("", Notes())
    recent = window(store, question.days)
    writers = all_writers if recent.since is None else store.usage.writers([name], since=recent.since)
    readers = store.usage.readers([name], since=recent.since)
    likely, reason = (own.owner, "named as its owner") if own.owner else _likely_owner(question, name, all_writers)
    condition = store.overview.conditions([name]).get(name)
    sources, targets = (
        {step.far for step in store.catalogue.steps([name], upstream=up)} - {name} for up in (True, False)
    )
    facts: dict[str, Cell] = {
        "name": name,
        "kind": dataset.kind.value if dataset else None,
        "description": own.description,
        "domain": question.policy.domain(name),
        "tags": [tag.name for tag in own.tags],
        "owner": own.owner,
        "likely_owner": likely,
        "because": reason,
        "location": dataset.location if dataset else None,
        "format": dataset.format if dataset else None,
        "bytes": dataset.bytes if dataset else None,
        "made_from": sorted(sources),
        "feeds": sorted(targets),
        "writes": sum(use.runs for use in writers),
        "last_written": iso(subjects.latest(all_writers)),
        "reads": sum(use.runs for use in readers),
        "last_read": iso(subjects.latest(readers)),
        "removed": iso(condition.removed_at) if condition else None,
    }
    writing: list[Sequence[Cell]] = [
        (one.runs or None, iso(one.last), ", ".join(one.users) or None, one.retired, one.text)
        for one in (*store.activity.writing(name), *store.activity.changing(name))
    ]
    reading: list[Sequence[Cell]] = [
        (one.runs, iso(one.last), one.users, one.text) for one in store.activity.reading(name, since=recent.since)
    ]
    changes: list[Sequence[Cell]] = [
        (iso(change.time), *change[2:]) for change in reversed(store.schemas.changes([name], since=recent.since))
    ]
    tables = (
        Table("dataset", "Dataset", tuple(facts), [tuple(facts.values())], record=True),
        _columns(question, name, dataset, said, recent.since),
        _users(question, "writers", writers),
        _users(question, "readers", readers),
        Table("writing", "Written by", ("runs", "last_run", "last_user", "retired", "statement"), writing),
        Table("reading", "Read by", ("runs", "last_run", "users", "statement"), reading),
        Table("changes", "Schema changes", ("time", "column", "change", "old_type", "new_type"), changes),
    )
    if own.owner:
        whose = f"{name} is owned by {own.owner}."
    else:
        whose = f"{name} has no named owner" + (f"; the likeliest is {likely}, who {reason}." if likely else ".")
    writes, reads = (sum(use.runs for use in uses) for uses in (writers, readers))
    use = f"It had {counted(writes, 'write')} and {counted(reads, 'read')} {recent.span}."
    notes = [recent.note, "A read of a view counts for the view, and not for the tables under it."]
    if dataset is None:
        notes.append("Statements only read it, so it is not in the graph.")
    return Answer(f"{whose} {use}", tables, tuple(notes))


def _likely_owner(question: Question, name: str, writers: Sequence[Use]) -> tuple[str | None, str | None]:
    store = question.store
    creates = re.compile(
        rf"\s*create\b[^(]*?\b(table|view)\s+(if not exists )?(\S*\.)?{re.escape(plain(short_name(name)))}(?![\w$.])"
    )
    creators = [user for text, user in store.activity.definitions(name) if creates.match(plain(" ".join(text.split())))]
    for candidates, reason in (
        (creators, "created it"),
        (subjects.users(writers), "writes it most"),
        (subjects.users(store.usage.readers([name])), "reads it most"),
    ):
        for user in candidates:
            if not question.policy.is_service(user):
                return user, reason
    return None, None


def _columns(
    question: Question, name: str, dataset: Dataset | None, said: dict[str, Notes], since: int | None
) -> Table:
    readers = subjects.by_subject(question.store.usage.readers([name], columns=True, since=since))
    types = dict(dataset.columns) if dataset else {}
    rows: list[Sequence[Cell]] = []
    for column in dict.fromkeys([*types, *(read.column or "" for read in readers)]):
        notes, uses = said.get(column, Notes()), readers[Subject(name, column)]
        figures = sum(use.runs for use in uses), len(subjects.users(uses))
        rows.append((column, types.get(column), [tag.name for tag in notes.tags], *figures, notes.description))
    return Table("columns", "Columns", ("column", "type", "tags", "reads", "users", "description"), rows, "Not known.")


def _users(question: Question, name: str, uses: Sequence[Use]) -> Table:
    rows: list[Sequence[Cell]] = [
        (use.user, question.policy.is_service(use.user) if use.user else None, use.runs, *map(iso, use[-2:]))
        for use in uses
    ]
    return Table(name, name.capitalize(), ("user", "service", "runs", "first", "last"), rows)
