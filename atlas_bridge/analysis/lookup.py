"""Finding the dataset or column that a person means by a name."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from itertools import islice
from typing import NamedTuple

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.names import is_path
from atlas_bridge.model.paths import Location, PathForm, fold
from atlas_bridge.store.reading.catalogue import Catalogue

_SHOWN = 8


class Unknown(BridgeError):
    """Nothing has the name."""


class Subject(NamedTuple):
    dataset: str
    column: str | None = None

    def __str__(self) -> str:
        """As `find` takes it: `db.schema.table.column@connection`, or `s3://bucket/folder/#column`."""
        if self.column is None:
            return self.dataset
        if is_path(self.dataset) or "@" not in self.dataset:
            return f"{self.dataset}#{self.column}"
        table, _, connection = self.dataset.rpartition("@")
        return f"{table}.{self.column}@{connection}"


def find(catalogue: Catalogue, name: str) -> Subject:
    """Leading parts, the connection, quotes and letter case may be left out where that leaves no doubt."""
    columns_of = partial(_column_names, catalogue)
    if name.isascii():  # most of a large catalogue need not be looked at
        if catalogue.dataset(name):
            return Subject(name)
        for owner, column in _as_column(name):
            is_whole = name == f"{owner}#{column}" if is_path(owner) else "." in owner.rpartition("@")[0]
            if is_whole and column in columns_of(owner):
                return Subject(owner, column)
        if found := _datasets(catalogue.names_with(_telling_part(name)), name):
            return find_among(found, columns_of, name)
        part = min(map(_telling_part, [name, *(owner for owner, _ in _as_column(name))]), key=len)
        with suppress(Unknown):
            return find_among(catalogue.names_with(part), columns_of, name)
    try:
        return find_among(catalogue.names(), columns_of, name)
    except Unknown:
        owners = catalogue.names_with_column(_plain(name)) if name.isascii() and name else []
        columns = (Subject(owner, column) for owner in owners for column in _columns(columns_of(owner), name))
        if shown := list(islice(columns, _SHOWN)):
            listed = _listed(map(str, shown))
            raise Unknown(f"No dataset is named {name}. For a column, give its table too, as in:{listed}") from None
        raise


def find_among(names: list[str], columns_of: Callable[[str], list[str]], name: str) -> Subject:
    found = [Subject(dataset) for dataset in _datasets(names, name)]
    owners = [(dataset, column) for owner, column in _as_column(name) for dataset in _datasets(names, owner)]
    found = found or [
        Subject(dataset, match) for dataset, column in owners for match in _columns(columns_of(dataset), column)
    ]
    if len(found) == 1:
        return found[0]
    if found:
        raise BridgeError(f"{name} could be any of these. Give more of its name:{_listed(map(str, found))}")
    if owners:
        dataset, column = owners[0]
        columns = columns_of(dataset)
        close = get_close_matches(column.lower(), columns, _SHOWN) or columns
        advice = f"Did you mean:{_listed(str(Subject(dataset, known)) for known in close)}"
        raise Unknown(f"{dataset} has no column {column}. {advice if close else 'None of its columns is known.'}")
    close = _similar(names, name) or [dataset for owner, _ in _as_column(name) for dataset in _similar(names, owner)]
    advice = f"Did you mean:{_listed(close)}" if close else "`atlas-bridge export` lists all that there is."
    raise Unknown(f"Nothing in the store is named {name}. {advice}")


def _datasets(names: list[str], typed: str) -> list[str]:
    if typed in names:
        return [typed]
    if is_path(typed):
        folded = (fold(Location(typed, form)) for form in (PathForm.FOLDER, PathForm.FILE, PathForm.PREFIX))
        return [name for name in folded if name in names][:1]
    plain = _plain(typed)
    spelled = {
        name: _plain(name if _split(typed)[1] else name.rpartition("@")[0]) for name in names if not is_path(name)
    }
    whole = [name for name, spelling in spelled.items() if spelling == plain]
    return whole or [name for name, spelling in spelled.items() if spelling.endswith("." + plain)]


def _as_column(typed: str) -> list[tuple[str, str]]:
    """The ways to read a name as (dataset, column)."""
    readings = [typed.rpartition(mark)[::2] for mark in "#."]
    name, connection = _split(typed)
    if connection and not is_path(typed):
        table, _, column = name.rpartition(".")
        readings.insert(0, (f"{table}@{connection}", column))
    return list(dict.fromkeys((owner, column) for owner, column in readings if owner and not _split(column)[1]))


def _telling_part(typed: str) -> str:
    """What is in the name of every dataset that may be meant."""
    if is_path(typed):
        return typed.partition("://")[2].partition("/")[0].rpartition("@")[2].partition(":")[0]
    return _plain(_split(typed)[0])


def _columns(columns: list[str], typed: str) -> list[str]:
    return [typed] if typed in columns else [column for column in columns if _plain(column) == _plain(typed)]


def _column_names(catalogue: Catalogue, name: str) -> list[str]:
    dataset = catalogue.dataset(name)
    return [column.name for column in dataset.columns] if dataset else []


def _similar(names: list[str], typed: str) -> list[str]:
    plain = _plain(_split(typed)[0])
    endings: dict[str, list[str]] = {}
    for name in names:
        ending = name if is_path(name) else ".".join(name.rpartition("@")[0].split(".")[-1 - plain.count(".") :])
        endings.setdefault(_plain(ending), []).append(name)
    close = [name for ending in get_close_matches(plain, list(endings), 3, 0.75) for name in endings[ending]]
    return close or [name for name in names if plain.rpartition(".")[2] in _plain(name)]


def _split(typed: str) -> tuple[str, str]:
    """The name, and the connection if one is given. An @ inside quotes belongs to the name."""
    name, _, connection = typed.rpartition("@")
    return (name, connection) if name and name.count('"') % 2 == 0 else (typed, "")


def _plain(name: str) -> str:
    return name.replace('"', "").replace("`", "").lower()


def _listed(names: Iterable[str]) -> str:
    shown = list(dict.fromkeys(names))
    more = [f"and {len(shown) - _SHOWN} more"] if len(shown) > _SHOWN else []
    return "".join(f"\n  {name}" for name in shown[:_SHOWN] + more)
