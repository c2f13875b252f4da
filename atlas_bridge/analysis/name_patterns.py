"""Patterns of the names of datasets and columns, as people write them in the configuration."""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import translate

from atlas_bridge.model.names import is_path

Matcher = Callable[[str], object]


def glob(pattern: str) -> Matcher:
    """Only `*` and `?` are special. Letter case and quotes do not count."""
    match = re.compile(translate(plain(pattern).replace("[", "[[]"))).match
    return lambda name: match(plain(name))


def plain(name: str) -> str:
    return name.replace('"', "").replace("`", "").lower()


def dataset_pattern(pattern: str) -> Matcher:
    """A table's leading parts and its connection may be left out. A path also stands for all that is below it."""
    if "://" in pattern:
        pattern = re.sub(r"^s3[an]://", "s3://", pattern)
        whole, below = glob(pattern.rstrip("/")), glob(pattern.rstrip("/") + "/*")
        return lambda name: whole(name) or below(name)
    if not pattern.strip("*"):
        return lambda _: True
    full = pattern if "@" in pattern else f"{pattern}@*"
    whole, ending = glob(full), glob(f"*.{full}")
    return lambda name: not is_path(name) and (whole(name) or ending(name))


class Datasets:
    """The names that match any of the patterns, and none of those that start with `!`."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._wanted = {pattern: dataset_pattern(pattern) for pattern in patterns if not pattern.startswith("!")}
        self._unwanted = [dataset_pattern(pattern[1:]) for pattern in patterns if pattern.startswith("!")]

    def __contains__(self, name: str) -> bool:
        wanted = not self._wanted or any(match(name) for match in self._wanted.values())
        return wanted and not any(match(name) for match in self._unwanted)

    def idle(self, names: Iterable[str]) -> list[str]:
        """The patterns that match none of these names, which can be iterated more than once."""
        return [pattern for pattern, match in self._wanted.items() if not any(map(match, names))]


class ColumnPattern:
    """`*email*` in any dataset; `crm.people.name@prod` or `s3://landing/people/#name` in some."""

    def __init__(self, pattern: str) -> None:
        self.text = pattern
        self.excludes = pattern.startswith("!")
        pattern = pattern.removeprefix("!")
        if "#" in pattern:
            dataset, _, column = pattern.rpartition("#")
        else:
            name, at, connection = pattern.partition("@")
            dataset, _, column = name.rpartition(".")
            dataset = (dataset or "*") + at + connection
        self.dataset = dataset_pattern(dataset)
        self.column = glob(column)
