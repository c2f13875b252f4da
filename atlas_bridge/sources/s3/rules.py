"""Which keys a scan takes, and the group of each: `fold`, with its work on folders and on names done once."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from atlas_bridge.model.paths import (
    NULL_PARTITION,
    Folder,
    Location,
    PathForm,
    by_pattern,
    fold,
    fold_folder,
    fold_name,
    is_partition,
    partition_key,
)
from atlas_bridge.sources.unwrap import passed_over

_CACHED = 1 << 16
_MARKED_ROOT = re.compile(r"(.*?/|)(_delta_log|\.hoodie)/", re.DOTALL)
_MARKERS = {"_delta_log": "delta", ".hoodie": "hudi"}
_ICEBERG_METADATA = re.compile(r"(?:v\d+|\d+-[0-9a-f-]{36})(?:\.gz)?\.metadata\.json(?:\.gz)?")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_OWN_RULE = ("pattern", "object")


class Group(NamedTuple):
    """Keys that are alike to the scan. Table roots may be found last, so groups become datasets only at the end."""

    name: str
    within: str = ""  # the folded folder, by which a table root claims it
    role: str = ""  # "pattern", "object", or the table format that these keys mark `name` as the root of

    @property
    def is_marker(self) -> bool:
        return bool(self.role) and self.role not in _OWN_RULE


class Place(NamedTuple):
    """What a folder means for its keys. With neither a folder nor a marker, they are hidden."""

    folder: Folder | None = None
    marker: Group | None = None
    by_key: bool = False  # a name means something else here than elsewhere


class Rules:
    def __init__(
        self,
        bucket: str,
        prefix: str,
        patterns: Sequence[re.Pattern[str]] = (),
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        objects: Sequence[str] = (),
    ) -> None:
        self.bucket, self.prefix, self.patterns = bucket, prefix, patterns
        self.unmatched = set(patterns)  # by any key so far
        self.root = f"s3://{bucket.lower()}/"
        self._base = prefix[: prefix.rfind("/") + 1]
        # Regular expressions that Python and Arrow read alike.
        self.include, self.exclude, self.objects = map(self._expression, (include, exclude, objects))
        self.starts = self._starts(include)
        self.place = lru_cache(_CACHED)(self._place)
        self.name = lru_cache(_CACHED)(_name)

    def takes(self, key: str) -> bool:
        return (
            key.startswith(self.prefix)
            and not (self.include and not re.match(self.include, key))
            and not (self.exclude and re.match(self.exclude, key))
        )

    def groups(self, key: str) -> list[Group]:
        """None for a hidden key, and a second for one that is catalogued by itself too."""
        cut = key.rfind("/") + 1
        path, name = key[:cut], key[cut:]
        place = self.place(path)
        if place.marker:
            return [place.marker] if name else []
        if not place.folder or self.name(name) is None:
            return []
        if place.by_key and path and _ICEBERG_METADATA.fullmatch(name):
            return [self._marker(path.removesuffix("metadata/"), "iceberg")]
        if self.patterns and (chosen := self._by_pattern(key + "/" * is_partition(name))):
            group = Group(chosen, role="pattern")
        elif path:
            group = self.group(place.folder, self.name(name) or "")
        else:
            group = Group(fold(Location(self.root + key, PathForm.FILE)), self.root)
        if self.objects and group.name != self.root + key and re.match(self.objects, key):
            return [group, Group(self.root + key, role="object")]
        return [group]

    @staticmethod
    def group(folder: Folder, name: str) -> Group:
        return Group(folder.inner + name if name and not folder.partition else folder.dataset, folder.inner)

    def _by_pattern(self, path: str) -> str | None:
        chosen = by_pattern(self.root, path, self.patterns)
        if chosen and self.unmatched:  # over a copy, as an inventory is read in threads
            self.unmatched.difference_update(
                [one for one in tuple(self.unmatched) if by_pattern(self.root, path, [one])]
            )
        return chosen

    def _place(self, path: str) -> Place:
        """`path` ends in "/", or is empty."""
        below = path[len(self._base) :]  # a hidden folder that was asked for is not hidden
        if below.startswith(("_", ".")) or "/_" in below or "/." in below:
            marked = _MARKED_ROOT.match(path)
            if marked and not _hides(marked[1][len(self._base) :]):
                return Place(marker=self._marker(marked[1], _MARKERS[marked[2]]))
            if _hides(below):
                return Place()
        folders = path.split("/")[:-1]
        folder = fold_folder(self.root, folders)
        if folder.partition:  # so that all partitions are one place
            folder = Folder(folder.dataset, folder.dataset, True)
        return Place(folder, None, not folders or folders[-1] == "metadata")

    def _marker(self, path: str, format_: str) -> Group:
        name = fold(Location(self.root + path, PathForm.FOLDER), self.patterns)
        return Group(name, fold_folder(self.root, path.split("/")[:-1]).inner, format_)

    def _expression(self, choices: Sequence[str]) -> str | None:
        return f"(?s)^(?:{'|'.join(map(self._choice, choices))})" if choices else None

    def _choice(self, text: str) -> str:
        """A prefix, or a glob for a key or for a folder. One with no "/" fits at any depth."""
        key = self._key(text)
        own = key.removeprefix(self._base)
        pieces = re.split(r"(\*\*/?|[*?])", own)
        base = _escaped(key[: len(key) - len(own)])
        if len(pieces) == 1:
            return base + _escaped(own)
        glob = "".join(_WILDCARDS.get(piece) or _escaped(piece) for piece in pieces)
        return base + ("" if "/" in own else "(?:.*/)?") + glob + ("" if own.endswith("/") else "(?:/|$)")

    def _key(self, text: str) -> str:
        return text[len(self.root) :] if text.startswith(self.root) else self._base + text

    def _starts(self, include: Sequence[str]) -> list[str]:
        """The prefixes that have to be listed."""
        starts: list[str] = []
        for start in sorted(re.split(r"[*?]", self._key(text))[0] if "/" in text else "" for text in include or [""]):
            start = max(start, self.prefix, key=len) if self.prefix.startswith(start) else start
            if start.startswith(self.prefix) and not start.startswith(tuple(starts)):
                starts.append(start)
        return starts


def _name(name: str) -> str | None:
    """What is left of a file's name in its dataset's, anywhere but at the top of the bucket. None if it is hidden."""
    if not name or name.startswith(("_", ".")) or passed_over(name):
        return None
    return "" if is_partition(name) else fold_name(name, PathForm.FILE, at_root=False)


def _hides(path: str) -> bool:
    return any(
        folder.startswith(("_", ".")) and folder != NULL_PARTITION and not partition_key(folder)
        for folder in path.split("/")
    )


def _escaped(text: str) -> str:
    return re.sub(r"[\\.^$|?*+()\[\]{}]", r"\\\g<0>", text)
