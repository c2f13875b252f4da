"""What a change of the naming settings does to names that were made before it.

A store keeps names, and not the paths and addresses that they were made from. So a join can be worked out, and a
split can only be pointed out.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from atlas_bridge.bridge.surroundings import spelled_connection
from atlas_bridge.config.loading import Config
from atlas_bridge.config.settings import ConnectionSection
from atlas_bridge.model.identifiers import spell_dotted
from atlas_bridge.model.names import DEFAULT_SCHEMAS, Connection, is_path, is_qualified, qualify, split_table
from atlas_bridge.model.naming import Naming
from atlas_bridge.model.paths import UNKNOWN_SERVER, Location, PathForm, by_pattern, fold, split_url

Recorded = dict[str, Any]  # the naming settings as plain data, which the store keeps

_OF_CONNECTIONS = {"dialect", "database", "schema_", "ignore_case", "aliases"}
_NOTHING: Recorded = {"path_patterns": [], "connections": {}, "stages": {}, "folders": {}, "scans": {}, "sources": {}}
_STAMPS = ("2026-03-01", "20260301", "2026/03/01", "dt=2026-03-01")  # what a "*" in a name may have been


class Unclear(NamedTuple):
    dataset: str
    reason: str


class NewNames(NamedTuple):
    moves: dict[str, str]
    unclear: list[Unclear]  # these may be named otherwise from now on, but only the logs can tell how


def recorded(config: Config, earlier: Recorded | None) -> Recorded:
    """Commands with other files, or with none, may share a store. What this one does not mention stays as it was."""
    settings, earlier = config.settings, earlier or _NOTHING
    connections, sources = settings.connections.items(), settings.sources.items()
    now: Recorded = {
        "connections": {name: one.model_dump(include=_OF_CONNECTIONS, by_alias=True) for name, one in connections},
        "stages": {name: {stage: _bare(url) for stage, url in one.stages.items()} for name, one in connections},
        "folders": {name: {folder: _bare(url) for folder, url in one.folders.items()} for name, one in sources},
        "scans": {
            name: [_bare(one.location or ""), [pattern.pattern for pattern in one.patterns], bool(one.objects)]
            for name, one in sources
            if one.type == "s3"
        },
        "sources": {name: one.connection for name, one in sources},
    }
    patterns = [pattern.pattern for pattern in settings.path_patterns] if config.document else earlier["path_patterns"]
    return {part: earlier[part] | values for part, values in now.items()} | {"path_patterns": patterns}


def _bare(url: str) -> str:
    """Without a login or a token."""
    return "".join(split_url(url.partition("?")[0])).rstrip("/") + "/"


class Known(NamedTuple):
    """What the store tells of its names."""

    names: Collection[str]
    dialects: Mapping[str, str]
    mined: Collection[str]
    only_scanned: Collection[str]


def new_names(old: Recorded | None, new: Recorded, known: Known) -> NewNames:
    """`old` is None if the store never recorded it. Then a name moves if the new settings would not leave it alone."""
    before, after = _Namer(old or _NOTHING, known), _Namer(new, known)
    found = NewNames({}, [])
    doubts = dict(_doubts(old, new)) if old else {}
    for name in sorted(known.names):
        was, now = before.name(name), after.name(name)
        if is_path(name) and not name.startswith("kafka://") and (doubt := _path_doubt(name, before, after)):
            found.unclear.extend([Unclear(name, doubt)] if old else [])
        elif now not in (was, name):
            found.moves[name] = now
        elif doubt := next((why for part, why in doubts.items() if _belongs(name, part)), None):
            found.unclear.append(Unclear(name, doubt))
    for name in [name for name, new_name in found.moves.items() if new_name in found.moves]:
        found.unclear.append(Unclear(name, f"its new name, {found.moves.pop(name)}, is renamed too"))
    return found


def _path_doubt(name: str, before: "_Namer", after: "_Namer") -> str | None:
    was, now = before.matched(name), after.matched(name)
    if was != now and now is None:
        return "the pattern that named it no longer does" if was == name else None
    if was != now and now and "*" not in now:
        return None
    samples = [name.replace("*", stamp) for stamp in _STAMPS] if "*" in name else []
    if was != now or any(before.matched(sample, name) != after.matched(sample, name) for sample in samples):
        return "a pattern matches dates or ids that were folded into `*`"
    return None


def _doubts(old: Recorded, new: Recorded) -> Iterator[tuple[str, str]]:
    """Settings that were taken back, by the "@connection" or the folder whose names they made."""
    for name, was in old["connections"].items():
        now = new["connections"][name]
        for key in ("dialect", "database", "schema", "ignore_case"):
            if was[key] and was[key] != now[key] and (now[key] or key != "dialect"):
                yield f"@{name}", f"the `{key}` of {name} has changed"
        for key, aliases in was["aliases"].items():
            kept = now["aliases"][key]
            if any(alias not in kept or (key == "schemas" and kept[alias] != aliases[alias]) for alias in aliases):
                yield f"@{name}", f"one of the `aliases.{key}` of {name} was changed or removed"
    for part in ("stages", "folders"):
        for owner, urls in old[part].items():
            for key, url in urls.items():
                if new[part][owner].get(key) != url:
                    yield url, f"`{key}` in the `{part}` of {owner} was changed or removed"
    for source, connection in old["sources"].items():
        if connection and new["sources"][source] not in (connection, None):
            yield f"@{connection}", f"the source {source} now has the connection {new['sources'][source]}"


def _belongs(name: str, part: str) -> bool:
    if part.startswith("@"):
        return name.startswith(f"kafka://{part[1:]}/") if is_path(name) else name.endswith(part)
    return name.startswith(part)


class _Namer:
    """Names again, under one set of settings, what has a graph name."""

    def __init__(self, settings: Recorded, known: Known) -> None:
        self._settings, self._known = settings, known
        self._sections = {name: ConnectionSection.model_validate(one) for name, one in settings["connections"].items()}
        self._patterns = [re.compile(text) for text in settings["path_patterns"]]
        self._connections = cache(self._spelled)
        self._naming = Naming(self._connections, self._patterns)

    def name(self, name: str) -> str:
        if name.startswith("kafka://"):
            connection, _, topic = name.removeprefix("kafka://").partition("/")
            found = self._aliased(connection, "kafka")
            return f"kafka://{found.name}/{topic}" if found else name
        if not is_path(name):
            return self._table(name)
        if url := self._located(name):
            return fold(Location(url, PathForm.FOLDER if url.endswith("/") else PathForm.FILE), self._patterns)
        return self.matched(name) or name

    def matched(self, path: str, name: str | None = None) -> str | None:
        """The dataset that a pattern puts a path in. A scan's own patterns count for what only scans know."""
        patterns = self._patterns
        if (name or path) in self._known.only_scanned:
            scans = [scan for scan in self._settings["scans"].values() if path.startswith(scan[0])]
            if not path.endswith("/") and any(by_itself for _, _, by_itself in scans):
                return None  # it may be one of their `objects`
            patterns = [*(re.compile(text) for _, texts, _ in scans for text in texts), *patterns]
        return by_pattern(*split_url(path), patterns)

    def _located(self, name: str) -> str | None:
        if name.startswith("stage://"):
            stage, _, rest = name.removeprefix("stage://").partition("/")
            for connection, stages in self._settings["stages"].items():
                for written, url in stages.items():
                    given = ".".join(spell_dotted(written.lstrip("@"), self._dialect(connection)))
                    if f".{stage}".endswith(f".{given}") or given.endswith(f".{stage}"):
                        return f"{url}{rest}"
        folders = {key.rstrip("/"): url for urls in self._settings["folders"].values() for key, url in urls.items()}
        for folder in sorted(folders, key=len, reverse=True):
            if name.startswith(start := f"{UNKNOWN_SERVER}{folder}/"):
                return f"{folders[folder]}{name.removeprefix(start)}"
        return None

    def _table(self, name: str) -> str:
        parts, own = split_table(name)
        if not parts:
            return name
        dialect = self._dialect(own)
        connection = self._aliased(own, dialect) or self._connections(dialect).get(own) or Connection(own, dialect)
        dialect = connection.dialect
        if not is_qualified(parts, dialect) and (connection.database or connection.schema):
            parts = qualify(parts, dialect, connection.database, connection.schema or DEFAULT_SCHEMAS.get(dialect))
        return self._naming.tables(connection).name(".".join(parts))

    def _aliased(self, name: str, dialect: str) -> Connection | None:
        """The connection that has, as an alias, the address or the catalog that another was named after."""
        if name in self._sections or name in self._known.mined:
            return None
        host, _, port = name.rpartition(":")
        host, number = (host, int(port)) if host and port.isdecimal() else (name, None)
        hosts = [host, f"{host}.snowflakecomputing.com"] if dialect == "snowflake" else [host]
        catalog = self._naming.catalog(name, dialect, usual=True)
        return (
            catalog if name in catalog.catalogs else self._naming.configured_at([(h, number) for h in hosts], dialect)
        )

    def _dialect(self, connection: str) -> str:
        section = self._sections.get(connection)
        return (section and section.dialect) or self._known.dialects.get(connection, "generic")

    def _spelled(self, reader: str) -> dict[str, Connection]:
        return {name: spelled_connection(name, section, reader) for name, section in self._sections.items()}
