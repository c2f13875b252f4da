"""Where a tag did not reach what derives from it. Each tag is judged alone, so one that arrives hides no other."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache

from atlas_bridge.analysis import walks
from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.pull_note import pull_note
from atlas_bridge.analysis.question import Question
from atlas_bridge.model.catalogue import Tag
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import ARROW_KINDS
from atlas_bridge.model.reports import counted
from atlas_bridge.store.reading.catalogue import Catalogue

OFF, NOT_IN_ATLAS, BLOCKED = "propagation is off", "not in Atlas", "blocked or pending"
_ADVICE = {
    OFF: "switch on Propagate where the tag is set.",
    NOT_IN_ATLAS: "the last pull did not find both ends of the step. Run `atlas-bridge publish`, then `pull`.",
    BLOCKED: "an arrow blocks the tag, the step is not published yet, or Atlas is still propagating.",
}

Holders = Mapping[Subject, Tag]


def answer(question: Question) -> Answer:
    catalogue = question.store.catalogue
    vanished, known = question.store.derivations.vanished(), set(catalogue.names())
    holders: dict[str, dict[Subject, Tag]] = defaultdict(dict)
    in_atlas = set()
    for dataset, column, notes in catalogue.notes.all():
        subject = Subject(dataset, column or None)
        if notes.origin:
            in_atlas.add(subject)
        for tag in notes.tags if dataset in known else ():
            holders[tag.name][subject] = tag

    @cache
    def process_name(key: str) -> str:
        return found.name if (found := catalogue.process(key)) else key

    missing: list[list[Cell]] = []
    untraced: list[list[Cell]] = []
    totals: list[list[Cell]] = []
    for name in _chosen(question.name, sorted(holders)):
        held = holders[name]
        walk = _walk(catalogue, held, question.depth)
        lacking: list[list[Cell]] = [
            [name, str(subject), str(source), walk[subject].distance, reason, process_name(walk[subject].process)]
            for subject, source, reason in _gaps(walk, held, in_atlas)
            if subject.dataset not in vanished
        ]
        unknown = list(_untraced(catalogue, held, walk, question.depth, vanished, process_name))
        inherited = sum(tag.inherited for tag in held.values())
        reach = round(100 * inherited / (inherited + len(lacking)), 2) if inherited or lacking else None
        totals.append([name, len(held) - inherited, inherited, len(lacking), reach, len(unknown)])
        missing += lacking
        untraced += ([name, *row] for row in unknown)

    tables = (
        Table(
            "missing",
            "Derived from something tagged, but without the tag",
            ("tag", "name", "source", "distance", "reason", "process"),
            missing,
        ),
        Table(
            "untraced",
            "Made without column lineage, which a column's tag cannot follow",
            ("tag", "dataset", "source", "process"),
            untraced,
        ),
        Table("tags", "Tags", ("tag", "set", "inherited", "missing", "reach_percent", "untraced"), totals),
    )
    advice = [f"{reason[0].upper()}{reason[1:]}: {text}" for reason, text in _ADVICE.items() if _has(missing, reason)]
    return Answer(_summary(totals, missing, untraced), tables, (*advice, pull_note(question.store)))


def _chosen(typed: str | None, names: list[str]) -> list[str]:
    if typed is None:
        return names
    if found := [name for name in names if name == typed] or [name for name in names if name.lower() == typed.lower()]:
        return found
    close = get_close_matches(typed, names, 8) or names[:8]
    advice = f"Did you mean {', '.join(close)}?" if close else "`atlas-bridge pull` brings the tags that Atlas has."
    raise BridgeError(f"Nothing in the store has the tag {typed}. {advice}")


def _walk(catalogue: Catalogue, held: Holders, depth: int | None) -> walks.Walk:
    """As Atlas would carry it: from dataset to dataset and from column to column, and never between the two."""
    wholes = [subject.dataset for subject in held if subject.column is None]
    parts = [subject for subject in held if subject.column is not None]
    return walks.datasets(catalogue, wholes, upstream=False, depth=depth) | walks.columns(
        catalogue, parts, upstream=False, depth=depth, kinds=ARROW_KINDS
    )


def _gaps(walk: walks.Walk, held: Holders, in_atlas: set[Subject]) -> Iterator[tuple[Subject, Subject, str]]:
    """Each with the nearest thing that has the tag, and why the tag went no further than that."""
    causes: dict[Subject, tuple[Subject, str]] = {}
    for subject, reached in walk.items():
        parent = reached.parent
        if parent in causes:
            causes[subject] = causes[parent]
        elif not held[parent].propagates:
            causes[subject] = parent, OFF
        else:
            causes[subject] = parent, BLOCKED if parent in in_atlas and subject in in_atlas else NOT_IN_ATLAS
        yield subject, *causes[subject]


def _untraced(
    catalogue: Catalogue,
    held: Holders,
    walk: walks.Walk,
    depth: int | None,
    vanished: set[str],
    process_name: Callable[[str], str],
) -> Iterator[list[Cell]]:
    columns: dict[str, Subject] = {}
    for subject in (*held, *(subject for subject, reached in walk.items() if reached.distance != depth)):
        if subject.column is not None:
            columns.setdefault(subject.dataset, subject)
    settled = {subject.dataset for subject in held} | vanished
    for near, far, process in sorted(catalogue.untraced_steps(columns, upstream=False)):
        if far != near and far not in settled:
            settled.add(far)
            yield [far, str(columns[near]), process_name(process)]


def _has(missing: list[list[Cell]], reason: str) -> bool:
    return any(row[4] == reason for row in missing)


def _summary(totals: list[list[Cell]], missing: list[list[Cell]], untraced: list[list[Cell]]) -> str:
    if not totals:
        return "Nothing in the store has a tag."
    short = [str(row[0]) for row in totals if row[3]]
    if short:
        named = ", ".join(short[:3]) + (f" and {len(short) - 3:,} more" if len(short) > 3 else "")
        found = f"{named} did not reach {len({row[1] for row in missing}):,} of the derived datasets and columns."
    else:
        found = "Each tag reached all that is known to derive from it."
    if untraced:
        datasets = counted(len({row[1] for row in untraced}), "dataset")
        found += f" {datasets} made without column lineage may hold tagged data."
    return found
