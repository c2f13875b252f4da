"""Bringing the store's mirror up to date. Every step is committed, so a pull that is cut off goes on from there."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from atlas_bridge.atlas.client import AtlasClient, Json
from atlas_bridge.atlas.pull.copying import TERM, Cleaner, Copier, process_key
from atlas_bridge.atlas.pull.fetching import Fetcher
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
    resumed: bool = False


class Mirroring:
    def __init__(
        self,
        client: AtlasClient,
        mirror: Mirror,
        published: Collection[str],
        clean: Cleaner,
        problems: Problems,
        progress: Progress,
    ) -> None:
        """`published` has the guids of what this store sent to Atlas."""
        self._url = client.url
        self._fetcher = Fetcher(client, problems)
        self._copier = Copier(self._fetcher.ancestries(), clean)
        self._mirror = mirror
        self._published = published
        self._progress = progress
        self._round = self._listed = 0
        self.changes = Changes()

    def run(self, *, refresh: bool) -> None:
        mirror, state = self._mirror, self._mirror.state.load()
        self.changes.resumed = "step" in state and state["atlas"] == self._url and not refresh
        if not self.changes.resumed:
            if refresh:
                mirror.doubt()
            # A round is named by its start, which is later than any earlier read even if the clock was set back.
            start = max(int(time.time() * 1000), int(state.get("round", 0)) + 1)
            state = {"atlas": self._url, "round": str(start), "step": "0", "since": "0"}
            mirror.state.save(state)
        self._round, step = int(state["round"]), int(state["step"])
        for number, type_name in list(enumerate(_LISTED))[step:]:
            for hits, since in self._fetcher.pages(type_name, int(state["since"]) if number == step else 0):
                mirror.found(self._take(hits), self._round, {"since": str(since)})
            mirror.state.save({"step": str(number + 1), "since": "0"})
        for role in Role:  # search proves nothing: only Atlas's answer about the very entity withdraws it
            self._read(role, mirror.missed(role, self._round))
        overdue = self._round - _RECHECK_WITHIN
        self._read(Role.PROCESS, mirror.longest_unread(before=self._round, most=RECHECKED, all_before=overdue))
        mirror.state.save({"step": None, "since": None})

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
            self.changes.withdrawn += self._mirror.remove(gone)
        if unknown := needed.keys() - self._mirror.stamps(needed):  # search may not have them yet
            self._follow(needed[guid] for guid in sorted(unknown))

    def _save(self, copies: list[Copy]) -> None:
        new, changed = self._mirror.save(copies, self._round)
        self.changes.new += new
        self.changes.changed += changed
