"""How far an Atlas is behind the store, worked out without asking it."""

from atlas_bridge.atlas.entities import COLUMN_LINEAGE
from atlas_bridge.atlas.ledger import Ledger
from atlas_bridge.atlas.plan import PROCESS_TYPES, make_plan
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.store import Store


def behind(store: Store, atlas: AtlasSettings) -> dict[str, int]:
    """Counts of entities."""
    with store.graph.snapshot():
        plan = make_plan(store.graph, atlas)
        ledger = Ledger(store.ledger(atlas.url), dry_run=True)
    lineage = {*PROCESS_TYPES.values(), COLUMN_LINEAGE}
    return {
        "to_send": sum(ledger.accepted(key) != entity.digest for key, entity in plan.items()),
        "to_withdraw": sum(key not in plan and key.type in lineage for key in ledger.notes),
    }
