"""Graph names for Atlas's entities: the way back of atlas/datasets.py, and for what only other hooks write."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase

from atlas_bridge.atlas.client import Json
from atlas_bridge.atlas.datasets import map_dataset
from atlas_bridge.atlas.entities import Key
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.model.graph import FREELY_NAMED, Dataset, DatasetKind
from atlas_bridge.model.identifiers import spell, spell_reported, split_spelled, unquote
from atlas_bridge.model.names import Connection, is_path, split_table
from atlas_bridge.model.naming import Naming
from atlas_bridge.model.paths import Location, PathForm, split_url
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.store.graph import Graph

_FOLDERS = frozenset({"aws_s3_v2_directory", "aws_s3_v2_bucket", "aws_s3_pseudo_dir", "aws_s3_bucket"})
_OBJECTS = frozenset({"aws_s3_v2_object", "aws_s3_object"})
_TABLES = ("_table", "_view")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_KINDS = {kind.value: kind for kind in FREELY_NAMED - {DatasetKind.OTHER}} | dict.fromkeys(
    ("workbook", "worksheet", "liveboard", "dossier", "chart", "look", "tile", "visualization"), DatasetKind.DASHBOARD
)

Named = tuple[str, DatasetKind]


class Names:
    def __init__(
        self,
        graph: Graph,
        settings: AtlasSettings,
        naming: Naming,
        connections: Mapping[str, Connection],
        dashboard_types: Sequence[str],
        problems: Problems,
    ) -> None:
        self._dashboard_types = [pattern.lower() for pattern in dashboard_types]
        self._graph = graph
        self._settings = settings
        self._naming = naming
        self._connections = connections
        self._problems = problems
        mined = graph.dialects()
        self._dialects = mined | {name: one.dialect for name, one in connections.items() if one.dialect != "generic"}
        self.ours = graph.kinds()
        self._published: dict[Key, str] = {}
        self._aliases: dict[Key, str] = {}
        for name, kind in self.ours.items():
            entity = map_dataset(Dataset(name, kind), settings, mined).entity
            self._published.setdefault(entity.key, name)
            if entity.alias:
                self._aliases[entity.alias] = name
        self._in_use = {*connections, *mined, *(split_table(name)[1] for name in self.ours if not is_path(name))}
        self._reported: set[str] = set()

    def dataset(self, facts: Json) -> Named:
        types, name = facts["types"], facts["qualified_name"]
        keys = [Key(type_name, name) for type_name in types]
        for known in (self._published,) if facts["bridge"] else (self._published, self._aliases):
            if found := next((known[key] for key in keys if key in known), None):
                return found, self.ours[found]
        if "bridge_dataset" in types:
            return name, DatasetKind(facts["kind"]) if facts["kind"] in FREELY_NAMED else _stand_in_kind(name)
        if shown := self._kind_by_type(types):
            return f"{types[0]}:{name}", shown  # two types may use one qualified name for two things
        path, at, namespace = name.rpartition("@")
        if not at or "/" in namespace:
            path, namespace = name, ""
        if "kafka_topic" in types and namespace:
            return f"kafka://{namespace}/{facts['name'] or path}", DatasetKind.TOPIC
        if is_path(path) or ("fs_path" in types and path.startswith(("/", "file:/"))):
            return self._path(path, facts)
        if path and namespace and any(type_name.lower().endswith(_TABLES) for type_name in types):
            is_view = "view" in (facts["kind"] or types[0].rpartition("_")[2]).lower()
            return self._table(path, namespace, facts), DatasetKind.VIEW if is_view else DatasetKind.TABLE
        return f"{types[0]}:{name}", DatasetKind.OTHER

    def columns(self, dataset: str, owner: str) -> Callable[[Json], tuple[str, bool]]:
        """Gives the name of a column of the entity named `owner`, and whether our graph has that column."""
        found = self._graph.dataset(dataset) if dataset in self.ours else None
        ours = {column.name for column in found.columns} if found else set()
        alike = defaultdict(list)
        for name in ours:
            alike[unquote(name).lower()].append(name)
        dialect = "generic" if is_path(dataset) else self._dialects.get(split_table(dataset)[1], "generic")

        def named(facts: Json) -> tuple[str, bool]:
            name = _as_we_spelled(facts, owner) or spell_reported(
                facts["name"] or facts["qualified_name"], dialect, column=True
            )
            is_exact = facts["bridge"] and "hive_column" not in facts["types"]
            if name not in ours and not is_exact and len(adopted := alike[unquote(name).lower()]) == 1:
                name = adopted[0]
            return name, name in ours

        return named

    def _kind_by_type(self, types: Sequence[str]) -> DatasetKind | None:
        """By the last word of the nearest type that has a telling one, or by the setting."""
        words = (word.lower() for name in types for word in _WORDS.findall(name)[-1:])
        kind = next((_KINDS[word] for word in words if word in _KINDS), None)
        is_set = any(fnmatchcase(name.lower(), pattern) for name in types for pattern in self._dashboard_types)
        return DatasetKind.DASHBOARD if is_set and kind is not DatasetKind.REPORT else kind

    def _path(self, url: str, facts: Json) -> Named:
        types = facts["types"]
        is_file = not _FOLDERS.intersection(types) and (facts["is_file"] or bool(_OBJECTS.intersection(types)))
        if facts["bridge"]:  # folded already
            name = "".join(split_url(url))
            name = name if is_file else name.removesuffix("/") + "/"
        else:
            name = self._naming.path(Location(url, PathForm.FILE if is_file else PathForm.FOLDER))
            # The Hive hook calls every location a folder.
            as_file = self._naming.path(Location(url.removesuffix("/"), PathForm.FILE))
            if name not in self.ours and as_file in self.ours and not as_file.endswith("/"):
                name = as_file
        return name, _stand_in_kind(name)

    def _table(self, path: str, namespace: str, facts: Json) -> str:
        if "hive_table" in facts["types"]:
            parts = [spell(part, True, "hive") for part in path.split(".", 1)]
            return f"{'.'.join(parts)}@{self._metastore(namespace)}"
        dialect = self._dialects.get(namespace)
        if facts["bridge"] or not dialect:  # only a dialect could tell whether case matters
            return f"{path}@{namespace}"
        spelled = ".".join(spell_reported(part, dialect) for part in split_spelled(path))
        connection = self._connections.get(namespace) or Connection(namespace, dialect)
        return self._naming.tables(connection).name(spelled)

    def _metastore(self, namespace: str) -> str:
        """The connection whose tables the Hive hook publishes under a namespace."""
        if configured := [name for name, hive in self._settings.hive.items() if hive == namespace]:
            return min(configured)
        if namespace not in self._in_use:
            return namespace
        if namespace not in self._reported:
            self._reported.add(namespace)
            message = (
                f"No connection has `hive: {namespace}`, so that namespace's Hive tables end in @hive-{namespace}. "
                f"If they are the tables of the connection {namespace}, give it that setting."
            )
            self._problems.add(Problem("unknown-namespace", message))
        return f"hive-{namespace}"


def _stand_in_kind(name: str) -> DatasetKind:
    if not is_path(name) or name.startswith("stage://"):
        return DatasetKind.OTHER
    return DatasetKind.DIRECTORY if name.endswith("/") else DatasetKind.FILE


def _as_we_spelled(facts: Json, owner: str) -> str | None:
    """The qualified name of a column that an atlas-bridge made has the column's graph name in it."""
    name: str = facts["qualified_name"]
    if not facts["bridge"] or "hive_column" in facts["types"]:
        return None
    if name.startswith(f"{owner}#"):
        return name.removeprefix(f"{owner}#")
    path, _, namespace = owner.rpartition("@")
    if name.lower().startswith((f"{path}.".lower(), f"{path}#".lower())) and name.endswith(f"@{namespace}"):
        return name[len(path) + 1 : -len(namespace) - 1]
    return None
