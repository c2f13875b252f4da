"""The addresses of datasets in Atlas's own UI. They come from the store, so Atlas is not asked."""

from dataclasses import dataclass
from urllib.parse import quote

from atlas_bridge.atlas.datasets import map_dataset
from atlas_bridge.atlas.ledger import noted
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.store import Store


@dataclass(frozen=True)
class Pages:
    settings: AtlasSettings

    def of(self, store: Store, name: str) -> str | None:
        """None if the dataset was neither published there nor pulled."""
        guid = self._published(store, name) or self._pulled(store, name)
        return f"{self.settings.servers[0]}/index.html#!/detailPage/{quote(guid, safe='')}" if guid else None

    def _published(self, store: Store, name: str) -> str | None:
        dataset = store.graph.dataset(name)
        if dataset is None:
            return None
        key = map_dataset(dataset, self.settings, store.graph.dialects()).entity.key
        return note.guid if (note := noted(store.ledger(self.settings.url), key)) else None

    def _pulled(self, store: Store, name: str) -> str | None:
        notes = store.catalogue.notes.of(name).get("")
        return notes.origin.guid if notes and notes.origin else None
