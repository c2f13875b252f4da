"""The glossaries' terms, and what they are assigned to."""

from difflib import get_close_matches

from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.pull_note import pull_note
from atlas_bridge.analysis.question import Question
from atlas_bridge.model import clock
from atlas_bridge.model.catalogue import Term
from atlas_bridge.model.clock import DAY
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.reports import counted

_TEXTS = ("abbreviation", "long_description", "usage")
_LISTS = ("examples", "synonyms", "antonyms", "see_also", "replaced_by")


def answer(question: Question) -> Answer:
    catalogue, now = question.store.catalogue, clock.now()
    terms = _chosen(question.name, list(catalogue.notes.terms()))
    kinds = catalogue.kinds()
    rows: list[list[Cell]] = []
    assignments: list[list[Cell]] = []
    details: list[list[Cell]] = []
    for term in terms:
        own = [term.glossary, term.name]
        age = None if term.updated is None else max(0, (now - term.updated) // DAY)
        rows.append([*own, term.description, list(term.categories), _entities(term), clock.iso(term.updated), age])
        assignments += (
            [*own, str(Subject(dataset, column or None)), "column" if column else kinds[dataset].value]
            for dataset, column in term.assigned
            if dataset in kinds
        )
        said = [(key, term.details[key]) for key in (*_TEXTS, *_LISTS) if term.details.get(key)]
        details += ([*own, key, value] for key, value in said if value != term.description)
    columns = ("glossary", "term", "description", "categories", "assigned", "updated", "days_since_update")
    tables = (
        Table("terms", "Terms", columns, rows),
        Table("assignments", "Datasets and columns with a term", ("glossary", "term", "name", "kind"), assignments),
        Table("details", "More about the terms", ("glossary", "term", "field", "value"), details),
    )
    return Answer(_summary(terms), tables, (pull_note(question.store),))


def _chosen(typed: str | None, terms: list[Term]) -> list[Term]:
    """A glossary's terms, or those of that name."""
    if typed is None:
        return terms
    wanted = typed.lower()
    if found := [term for term in terms if wanted in map(str.lower, _names(term))]:
        return found
    close = get_close_matches(typed, sorted({name for term in terms for name in _names(term)[:2]}))
    advice = f"Did you mean {', '.join(close)}?" if close else "`atlas-bridge pull` brings those that Atlas has."
    raise BridgeError(f"No glossary or term is named {typed}. {advice}")


def _names(term: Term) -> tuple[str, str, str]:
    return term.glossary, term.name, f"{term.name}@{term.glossary}"


def _entities(term: Term) -> int:
    """A term that only a database or a process has is in use all the same."""
    return int(term.details.get("entities", len(term.assigned)))


def _summary(terms: list[Term]) -> str:
    if not terms:
        return "The store has no glossary terms."
    glossaries = len({term.glossary_guid for term in terms})
    where = "1 glossary" if glossaries == 1 else f"{glossaries:,} glossaries"
    unused, blank = sum(not _entities(term) for term in terms), sum(not term.description for term in terms)
    return f"{counted(len(terms), 'term')} in {where}: {unused:,} assigned to nothing, {blank:,} without a description."
