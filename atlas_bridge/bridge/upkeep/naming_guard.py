"""Noticing that the settings would give other names to what the store and Atlas already have."""

from dataclasses import replace
from typing import Any

from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.bridge.upkeep.new_names import Known, NewNames, new_names, recorded
from atlas_bridge.config.loading import Config
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.reports import counted
from atlas_bridge.store import Store
from atlas_bridge.store.state import State
from atlas_bridge.store.upkeep.renames import GRAPH

_ADVICE = "`atlas-bridge rename` shows the moves and applies them. If that was not meant, change the settings back."


class NamesChanged(BridgeError):
    """Publishing would put the same things in Atlas under second names."""


def notice(store: Store, config: Config, atlas: AtlasSettings | None) -> str | None:
    """Why nothing may be published. Call it before sources add to the store. Settings that move nothing are noted."""
    renames = store.renames
    earlier = renames.settings(GRAPH)
    settings, objection = recorded(config, earlier), None
    if settings != earlier and (config.document or not store.graph.names()):
        moves, unclear = changed_names(store, config)
        if moves:
            old, new = next(iter(moves.items()))
            objection = f"The settings give {counted(len(moves), 'dataset')} a new name, such as {old}, now {new}."
        elif unclear and renames.ledgers():
            objection = f"The settings may give {unclear[0].dataset} another name: {unclear[0].reason}."
        else:
            with renames.at_once():
                renames.accept(GRAPH, settings)
    if atlas and not objection:
        objection = _atlas_objection(store, atlas)
    if objection and not renames.has_outline() and renames.ledgers():
        with renames.at_once():
            renames.keep_outline()
    elif not objection and atlas and config.document and renames.has_outline():
        with renames.at_once():
            renames.drop_outline()
    if atlas and renames.pending(store.ledger(atlas.url).scope):
        return "A rename is done in the store, but not yet in this Atlas. `atlas-bridge rename` finishes it."
    return f"{objection} Atlas would have both names, so nothing is sent. {_ADVICE}" if objection else None


def require_same_names(store: Store, config: Config, atlas: AtlasSettings) -> None:
    if objection := notice(store, config, atlas):
        raise NamesChanged(objection)


def changed_names(store: Store, config: Config) -> NewNames:
    renames = store.renames
    earlier = renames.settings(GRAPH)
    known = Known(renames.names(), store.graph.dialects(), renames.mined(), renames.only_scanned())
    return new_names(earlier, recorded(config, earlier), known)


def published_under(store: Store, ledger: State, atlas: AtlasSettings) -> AtlasSettings:
    """`atlas`, with the naming settings under which a ledger was written."""
    from atlas_bridge.atlas.ledger import Ledger
    from atlas_bridge.atlas.upkeep.moves import naming_seen

    found: dict[str, Any] | None = store.renames.settings(ledger.scope)
    if found is None:
        notes = Ledger(ledger, dry_run=True)
        found = naming_seen(notes, list(store.graph.datasets()) if notes.notes else [], atlas)
    return replace(atlas, **found)


def _atlas_objection(store: Store, atlas: AtlasSettings) -> str | None:
    from atlas_bridge.atlas.ledger import Ledger
    from atlas_bridge.atlas.plan import make_plan
    from atlas_bridge.atlas.upkeep.moves import Mover, naming

    ledger, now = store.ledger(atlas.url), naming(atlas)
    if store.renames.settings(ledger.scope) == now:
        return None
    before = published_under(store, ledger, atlas)
    if changed := [f"`{name}`" for name, value in naming(before).items() if value != now[name]]:
        with store.graph.snapshot():
            mover = Mover({}, before, atlas, make_plan(store.graph, atlas), Ledger(ledger, dry_run=True))
            moves = mover.moves(store.renames.outlines(), {})
        if example := next(((key.name, move.to.name) for key, move in moves.items() if move.to), None):
            count = f"{len(moves):,} of the published entities"
            return f"The setting of {' and '.join(changed)} gives {count} a new name, such as {', now '.join(example)}."
    with store.renames.at_once():
        store.renames.accept(ledger.scope, now)
    return None
