"""What several reports say of the datasets in their rows."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from atlas_bridge.analysis.lookup import Subject, Unknown, find, find_among
from atlas_bridge.model.catalogue import Notes
from atlas_bridge.model.names import is_path
from atlas_bridge.store import Store
from atlas_bridge.store.reading.usage import Use

_ONE_BY_ONE = 5000  # above so many datasets, reading all notes is quicker


def subject(store: Store, name: str | None) -> Subject:
    """As for `lineage`; failing that, among the tables and columns that statements only read."""
    try:
        return find(store.catalogue, name or "")
    except Unknown:
        read = store.activity.read_names()
        try:
            return find_among(sorted({*store.catalogue.names(), *read}), store.activity.read_columns, name or "")
        except Unknown:
            pass
        raise


def notes(store: Store, datasets: Collection[str]) -> defaultdict[str, Notes]:
    """Of the datasets themselves."""
    book = store.catalogue.notes
    if len(datasets) > _ONE_BY_ONE:
        return defaultdict(Notes, {name: said for name, column, said in book.all() if not column})
    return defaultdict(Notes, {name: said[""] for name in datasets if "" in (said := book.of(name))})


def by_subject(uses: Iterable[Use]) -> defaultdict[Subject, list[Use]]:
    grouped: defaultdict[Subject, list[Use]] = defaultdict(list)
    for use in uses:
        grouped[Subject(use.dataset, use.column)].append(use)
    return grouped


def users(uses: Iterable[Use]) -> list[str]:
    return list(dict.fromkeys(use.user for use in uses if use.user))


def latest(uses: Iterable[Use]) -> int | None:
    return max((use.last for use in uses if use.last is not None), default=None)


def system(dataset: str) -> str:
    """A table's connection, or a path's scheme. A dashboard and its like have none."""
    return dataset.partition("://")[0] if is_path(dataset) else dataset.rpartition("@")[2] if "@" in dataset else ""


def percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def one_line(text: str, length: int = 200) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 3] + "..."
