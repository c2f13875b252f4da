"""How much of the catalogue has a description, an owner, tags, terms and business metadata."""

from collections import Counter, defaultdict
from collections.abc import Callable

from atlas_bridge.analysis.answer import Answer, Cell, Table
from atlas_bridge.analysis.pull_note import pull_note
from atlas_bridge.analysis.question import Question
from atlas_bridge.model.catalogue import Notes
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import FREELY_NAMED, DatasetKind
from atlas_bridge.model.names import is_path, split_table
from atlas_bridge.model.reports import counted
from atlas_bridge.store import Store

GROUPINGS = ("type", "database", "owner", "domain")
_MEASURES: dict[str, Callable[[Notes], object]] = {
    "description": lambda notes: (notes.description or "").strip(),
    "owner": lambda notes: _owners(notes),
    "term": lambda notes: notes.terms,
    "tag": lambda notes: any(not tag.inherited for tag in notes.tags),
    "inherited_tag": lambda notes: any(tag.inherited for tag in notes.tags),
    "business_metadata": lambda notes: any(
        value not in (None, "", []) for attributes in notes.business.values() for value in attributes.values()
    ),
}
_SCORED = ("description", "owner", "term")


def answer(question: Question) -> Answer:
    by, store = question.by or GROUPINGS[0], question.store
    if by not in GROUPINGS:
        raise BridgeError(f"The report `completeness` cannot group by {by}. Use one of: {', '.join(GROUPINGS)}.")
    if by == "domain" and not question.policy.domains:
        raise BridgeError('No domain is configured. Add some to atlas-bridge.yml: `domains: {sales: ["dw.sales.*"]}`.')
    vanished = store.derivations.vanished()
    kinds = {name: kind for name, kind in store.catalogue.kinds().items() if name not in vanished}
    said, columns, described = _read(store)

    whole: Counter[str] = Counter()
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    lacking: list[list[Cell]] = []
    for name, kind in kinds.items():
        notes = said.get(name, Notes())
        has = {measure: int(bool(test(notes))) for measure, test in _MEASURES.items()}
        names = _groups(question, by, name, kind, notes) or [f"(no {by})"]
        for counts in (whole, *(groups[group] for group in names)):
            counts.update(has, datasets=1, columns=columns[name], column_description=described[name])
        if lacks := [measure for measure in _SCORED if not has[measure]]:
            lacking.append([name, ", ".join(names), lacks])

    ranked = sorted(groups.items(), key=lambda item: (_score(item[1]), -item[1]["datasets"], item[0]))
    measures = (*_MEASURES, "column_description")
    shares: list[list[Cell]] = [
        [group, counts["datasets"], _score(counts), *_shares(counts)] for group, counts in ranked
    ]
    totals: list[list[Cell]] = [
        [group, *(counts[key] for key in ("datasets", "columns", *measures))] for group, counts in ranked
    ]
    tables = (
        Table("percentages", "Percentage that has each", ("group", "datasets", "score", *measures), shares),
        Table("counts", "Number that has each", ("group", "datasets", "columns", *measures), totals),
        Table("incomplete", "Incomplete datasets", ("dataset", "group", "lacks"), lacking),
    )
    basis = "The score is the mean of the percentages for description, owner and term."
    return Answer(_summary(whole, ranked), tables, (basis, pull_note(store)))


def _read(store: Store) -> tuple[dict[str, Notes], Counter[str], Counter[str]]:
    """By dataset: its own notes, how many columns it has, and how many of those have a description."""
    columns = set(store.derivations.columns())
    said, described = {}, Counter[str]()
    for dataset, column, notes in store.catalogue.notes.all():
        if not column:
            said[dataset] = notes
        elif (dataset, column) in columns and _MEASURES["description"](notes):
            described[dataset] += 1
    return said, Counter(dataset for dataset, _ in columns), described


def _groups(question: Question, by: str, name: str, kind: DatasetKind, notes: Notes) -> list[str]:
    if by == "owner":
        return _owners(notes)
    group = kind.value if by == "type" else question.policy.domain(name) if by == "domain" else _database(name, kind)
    return [group] if group else []


def _owners(notes: Notes) -> list[str]:
    return sorted({owner.strip() for owner in (notes.owner or "").split(",")} - {""})


def _database(name: str, kind: DatasetKind) -> str | None:
    """A bucket or a server stands for one."""
    if is_path(name):
        return "/".join(name.split("/")[:3]) + "/"
    parts, connection = split_table(name)
    return f"{parts[0]}@{connection}" if len(parts) > 1 and kind not in FREELY_NAMED else None


def _shares(counts: Counter[str]) -> list[Cell]:
    shares: list[Cell] = [_percent(counts[measure], counts["datasets"]) for measure in _MEASURES]
    return [*shares, _percent(counts["column_description"], counts["columns"]) if counts["columns"] else None]


def _score(counts: Counter[str]) -> float:
    return _percent(sum(counts[measure] for measure in _SCORED), len(_SCORED) * counts["datasets"])


def _percent(part: int, whole: int) -> float:
    return round(100 * part / whole, 2)


def _summary(whole: Counter[str], ranked: list[tuple[str, Counter[str]]]) -> str:
    if not ranked:
        return "The store has no datasets."
    description, owner, term = (f"{_percent(whole[measure], whole['datasets']):g}%" for measure in _SCORED)
    datasets = counted(whole["datasets"], "dataset")
    found = f"Of {datasets}, {description} have a description, {owner} an owner and {term} a term."
    if _score(ranked[0][1]) == _score(ranked[-1][1]):
        return found
    return f"{found} The least complete: {ranked[0][0]}."
