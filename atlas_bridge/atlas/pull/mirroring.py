"""Bringing the store's mirror up to date. Every step is committed, so what a cut-off pull read is not read again."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.pull.copying import TERM, Cleaner, Copier, process_key
from atlas_bridge.atlas.pull.fetching import Fetcher
from atlas_bridge.model import clock
from atlas_bridge.model.problems import Problems
from atlas_bridge.model.reports import Progress
from atlas_bridge.store.mirror import Copy, Mirror, Role

# An edge that is added or deleted through the relationship API shows in no listing, so processes are read in turn.
RECHECKED = 2000
_RECHECK_WITHIN = 24 * 3600 * 1000
_LISTED = ("DataSet", "Process", TERM)
_AT_ONCE = {Role.DATASET: 100, Role.COLUMN: 100, Role.PROCESS: 50, Role.TERM: 20}


@dataclass
class Changes:
    """Counts of entities."""

    read: int = 0
    new: int = 0
    changed: int = 0
    withdrawn: int = 0


class Mirroring:
    _mirror: Mirror
    _published: Collection[str]
    _round: int

    def __init__(self, client: AtlasClient, clean: Cleaner, problems: Problems, progress: Progress) -> None:
        self._fetcher = Fetcher(client, problems)
        self._copier = Copier(self._fetcher.ancestries(), clean)
        self.tag_supertypes = self._fetcher.tag_supertypes()
        self._progress = progress
        self._listed = 0
        self.changes = Changes()

    def run(self, mirror: Mirror, published: Collection[str], *, refresh: bool) -> int:
        """Returns when it began. `published` has the guids of what this store sent to Atlas."""
        self._mirror, self._published = mirror, published
        self._round = mirror.begin(clock.now(), doubting=refresh)
        for type_name in _LISTED:
            for hits in self._fetcher.pages(type_name):
                mirror.found(self._take(hits), self._round)
        for role in Role:  # search proves nothing: only Atlas's answer about the very entity withdraws it
            for guids in mirror.missed(role, self._round):
                self._read(role, guids)
        overdue = self._round - _RECHECK_WITHIN
        for guids in mirror.longest_unread(before=self._round, most=RECHECKED, all_before=overdue):
            self._read(Role.PROCESS, guids)
        return self._round

    def _take(self, hits: list[Json]) -> list[str]:
        """Reads those that changed, and returns the guids of all."""
        stamps = self._mirror.stamps(hit["guid"] for hit in hits)
        stale = [
            hit
            for hit in hits
            # A term's time stands still when it is assigned.
            if stamps.get(hit["guid"]) != self._copier.stamp(hit) or self._copier.role(hit["typeName"]) is Role.TERM
        ]
        own = {hit["guid"]: copy for hit in stale if (copy := self._own_process(hit))}
        self._save(list(own.values()))
        self._follow(hit for hit in stale if hit["guid"] not in own)
        self._listed += len(hits)
        self._progress("Pulling", self._listed, None)
        return [hit["guid"] for hit in hits]

    def _own_process(self, entity: Json) -> Copy | None:
        """The store knows its own processes better than Atlas does, so their names are all that is read."""
        key, guid = process_key(entity), entity["guid"]
        if key and (guid in self._published or self._mirror.has_process(key)):
            return Copy(guid, Role.PROCESS, None, key, self._copier.stamp(entity), {}, mine=True)
        return None

    def _follow(self, references: Iterable[Json]) -> None:
        guids: dict[Role, dict[str, None]] = defaultdict(dict)
        for reference in references:
            guids[self._copier.role(reference["typeName"])][reference["guid"]] = None
        for role in Role:
            self._read(role, list(guids[role]))

    def _read(self, role: Role, guids: list[str]) -> None:
        needed: dict[str, Json] = {}
        size = _AT_ONCE[role]
        for start in range(0, len(guids), size):
            copies, gone = [], []
            # A dataset's relationships can be megabytes, and its columns and processes tell of them anyway.
            for guid, entity in self._fetcher.read(guids[start : start + size], whole=role is not Role.DATASET):
                self.changes.read += 1
                if entity is None:
                    gone.append(guid)
                elif own := self._own_process(entity):
                    copies.append(own)
                else:
                    copy, references = self._copier.copy(entity)
                    copies.append(copy._replace(mine=guid in self._published))
                    needed.update((reference["guid"], reference) for reference in references)
            self._save(copies)
            self._progress("Pulling", self._listed, None)
            self.changes.withdrawn += self._mirror.remove(gone)
        if unknown := needed.keys() - self._mirror.stamps(needed):  # search may not have them yet
            self._follow(needed[guid] for guid in sorted(unknown))

    def _save(self, copies: list[Copy]) -> None:
        new, changed = self._mirror.save(copies, self._round)
        self.changes.new += new
        self.changes.changed += changed
