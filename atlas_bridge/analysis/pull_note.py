"""How fresh an answer's knowledge of Atlas is."""

from atlas_bridge.model.clock import iso
from atlas_bridge.store import Store


def pull_note(store: Store) -> str:
    if as_of := store.pulled.mirror.as_of():
        return f"What Atlas says is from the pull of {iso(as_of)}."
    return "Atlas has not been pulled, so what people wrote there is not known. Run `atlas-bridge pull`."
