"""Asking Atlas about the entities that changed, before any is written: which it has, and under which type."""

from collections import defaultdict
from collections.abc import Collection

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.entities import COLUMN_LINEAGE, COLUMN_TYPES, Entity, Key, is_ours
from atlas_bridge.atlas.ledger import Ledger
from atlas_bridge.atlas.plan import Plan
from atlas_bridge.atlas.reading import owned, read
from atlas_bridge.model.reports import Progress

_PARTS = COLUMN_TYPES | {COLUMN_LINEAGE}  # these never exist without their parent


class Survey:
    def __init__(self, client: AtlasClient, plan: Plan, ledger: Ledger, types: Collection[str]) -> None:
        self._client = client
        self.plan = plan
        self._ledger = ledger
        self._types = types
        self._dependants = defaultdict(list)
        for entity in plan.values():
            for key in entity.references:
                self._dependants[key].append(entity.key)
        self.found: dict[Key, Json | None] = {}
        self.assumed: dict[Key, Json] = {}  # in a dry run, what would have been renamed to these

    def pending(self, progress: Progress) -> list[Entity]:
        """The entities that Atlas may not have as we want them, in the plan's order. Fills `found` anew."""
        self.found.clear()
        while True:
            pending = [entity for key, entity in self.plan.items() if self._ledger.accepted(key) != entity.digest]
            wanted = dict.fromkeys(entity.key for entity in pending)
            for entity in pending:
                if entity.key in self.found and self.needs_links(entity):
                    wanted.update(dict.fromkeys(entity.references))
            unknown = [key for key in wanted if key not in self.found]
            if not unknown:
                return self._without_idle_holders(pending)
            self._look_up([key for key in unknown if key.type not in _PARTS], progress)
            self._look_up([key for key in unknown if key.type in _PARTS], progress)
            self._adopt_columns([key for key in unknown if key.type == "rdbms_column" and not self.found[key]])
            notes = self._ledger.notes
            self.lost([key for key in unknown if key in notes and notes[key].guid != self.guid(key)])

    def needs_links(self, entity: Entity) -> bool:
        """Whether it is new to Atlas, or a process that may have lost an input or an output there."""
        return not self.found[entity.key] or (bool(entity.ends) and not self._ledger.accepted(entity.key))

    def lost(self, keys: list[Key]) -> None:
        """These entities were deleted or replaced, and so maybe what they owned and the lineage through them."""
        self._ledger.doubt([*keys, *(dependant for key in keys for dependant in self._dependants[key])])

    def guid(self, key: Key) -> str | None:
        return found["guid"] if (found := self.found.get(key)) else None

    def _in_atlas(self, key: Key) -> Key:
        return Key(key.type, found["attributes"]["qualifiedName"]) if (found := self.found.get(key)) else key

    def _look_up(self, keys: list[Key], progress: Progress) -> None:
        asked = [key for key in keys if key.type in self._types and not self._is_orphan(key)]
        self.found.update(dict.fromkeys(keys))
        if asked:
            progress("Comparing with Atlas", len(self.found) - len(keys), None)
        for key, found in read(self._client, asked):
            self.found[key] = found
        self.found.update((key, self.assumed[key]) for key in asked if key in self.assumed)
        aliases = {alias: key for key in asked if not self.found[key] and (alias := self.plan[key].alias)}
        for alias, found in read(self._client, aliases):
            if not is_ours(found):
                self.found[aliases[alias]] = found

    def _is_orphan(self, key: Key) -> bool:
        parent = self.plan[key].parent
        return key.type in _PARTS and parent is not None and self.found.get(parent.key, True) is None

    def _adopt_columns(self, missing: list[Key]) -> None:
        """Atlas has no rule for naming relational columns, so one that somebody else made is known by its `name`."""
        by_table = defaultdict(list)
        for key in missing:
            if (parent := self.plan[key].parent) and not self._is_orphan(key):
                by_table[parent.key].append(key)
        tables = {self._in_atlas(table): keys for table, keys in by_table.items()}
        for table, found in read(self._client, tables, whole=True):
            theirs = defaultdict(list)
            for column in owned(found, "columns"):
                if not is_ours(column) and Key("rdbms_column", column["attributes"]["qualifiedName"]) not in self.plan:
                    theirs[column["attributes"]["name"].lower()].append(column)
            for key in tables[table]:
                if len(alike := theirs[self.plan[key].attributes["name"].lower()]) == 1:
                    self.found[key] = alike.pop()

    def _without_idle_holders(self, pending: list[Entity]) -> list[Entity]:
        """An adopted table may lie in a database of another name. Ours would then stay empty."""
        needed, kept = set(), []
        for entity in reversed(pending):
            if self.found[entity.key]:
                kept.append(entity)
            elif not entity.holder or entity.key in needed:
                kept.append(entity)
                needed.update(entity.references)
        return kept[::-1]
