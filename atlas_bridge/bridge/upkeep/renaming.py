"""`rename`. It is tried on a copy of the store, so that no lock is held while somebody decides."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from atlas_bridge.atlas.client import AtlasClient
from atlas_bridge.atlas.ledger import Ledger
from atlas_bridge.atlas.plan import make_plan
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.atlas.upkeep import moves
from atlas_bridge.atlas.upkeep.renaming import Renaming, Step
from atlas_bridge.bridge import pending
from atlas_bridge.bridge.findings import PUBLISH_FAILED, Findings
from atlas_bridge.bridge.report import Report
from atlas_bridge.bridge.upkeep.naming_guard import changed_names, published_under
from atlas_bridge.bridge.upkeep.new_names import NewNames, recorded
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.problems import Problem
from atlas_bridge.model.reports import counted
from atlas_bridge.store import Store
from atlas_bridge.store.upkeep.renames import GRAPH

_ANY_ATLAS = AtlasSettings("http://atlas.invalid")  # never called: it carries the naming settings of a ledger


@dataclass
class Renames(Findings):
    applied: bool = False
    names: NewNames = field(default_factory=lambda: NewNames({}, []))
    shared: set[str] = field(default_factory=set)  # new names that more than one dataset ends up with
    steps: list[Step] = field(default_factory=list)
    waiting: int = 0  # entities that are still to move in the Atlas that is given

    @property
    def is_empty(self) -> bool:
        return not (self.names.moves or self.names.unclear or self.waiting or self.steps)

    @property
    def verdict(self) -> str:
        if self.is_empty and not self.problems.has_errors:
            return "Nothing to rename: the names fit the settings."
        what = f"{counted(len(self.names.moves), 'dataset')} in the store and {len(self.steps):,} in Atlas"
        if not self.applied:
            return f"To move: {what}. {'This was a dry run' if self.dry_run else 'Not confirmed'}: nothing was changed."
        return "Failed: the store is renamed, but Atlas not yet." if self.waiting else f"Moved {what}."

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "applied": self.applied,
            "moves": [{"from": old, "to": new, "merges": new in self.shared} for old, new in self.names.moves.items()],
            "unclear": [one._asdict() for one in self.names.unclear],
            "in_atlas": [step._asdict() for step in self.steps],
        }


def rename(
    workspace: Workspace, confirm: bool | Callable[[Report], bool], *, keep_names: bool, dry_run: bool
) -> Renames:
    Store.require(workspace.store)
    atlas, trial = workspace.atlas(), Renames(dry_run)
    with Store.open(workspace.store, "scratch") as store:
        _move_store(workspace, store, trial, keep_names=keep_names)
        if atlas and trial.waiting:
            with AtlasClient(atlas) as client:
                trial.steps = _renaming(client, workspace, store, atlas, trial).steps()
    if dry_run or (trial.is_empty and not keep_names):
        return trial
    if not (confirm(Report(trial)) if callable(confirm) else confirm):
        trial.problems.add(Problem("not-confirmed", "Confirm it on a terminal, or add --yes.", error=True))
        return trial

    done = Renames(applied=True)
    with Store.open(workspace.store, "write") as store:
        _move_store(workspace, store, done, keep_names=keep_names)
        if atlas and done.waiting:
            try:
                _move_atlas(workspace, store, atlas, done)
            except BridgeError as error:
                message = f"{error} `atlas-bridge rename` goes on from there."
                done.problems.add(Problem(PUBLISH_FAILED, message, error=True))
                return done
        for ledger in store.renames.ledgers():
            if store.renames.pending(ledger.scope):
                address = ledger.scope.removeprefix("atlas:")
                message = f"This Atlas has the old names until you run `atlas-bridge rename --atlas {address}`."
                done.problems.add(Problem("atlas-not-given", message, address))
    if atlas:
        _publish(workspace, done)
    return done


def _move_store(workspace: Workspace, store: Store, found: Renames, *, keep_names: bool) -> None:
    """One transaction, which also notes what each Atlas has yet to do."""
    config, atlas, renames = workspace.config, workspace.atlas(), store.renames
    pending.take_in(workspace.store, store, found.problems, dry_run=not found.applied)
    own = atlas and store.ledger(atlas.url).scope
    with renames.at_once():
        if not keep_names:
            found.names = changed_names(store, config)
        names = found.names.moves
        targets = Counter([*names.values(), *store.graph.names()])
        found.shared = {name for name, count in targets.items() if count > 1}
        outlines = renames.outlines()
        ledgers = [(ledger, published_under(store, ledger, atlas or _ANY_ATLAS)) for ledger in renames.ledgers()]
        if names:
            dialects = {name: one.dialect for name, one in config.settings.connections.items() if one.dialect}
            renames.move(names, dialects, config.settings.retirement.limits)
        for ledger, before in ledgers:
            after = atlas if atlas and ledger.scope == own else before
            if not keep_names and (names or after != before):
                mover = moves.Mover(names, before, after, make_plan(store.graph, after), Ledger(ledger, dry_run=True))
                unfinished = moves.loads(renames.pending(ledger.scope))
                renames.set_pending(ledger.scope, moves.dumps(mover.moves(outlines, unfinished)))
            renames.accept(ledger.scope, moves.naming(after))
        renames.accept(GRAPH, recorded(config, renames.settings(GRAPH)))
        renames.drop_outline()
    found.graph, found.atlas = store.graph.size(), atlas.url if atlas else None
    found.waiting = len(renames.pending(own)) if own else 0


def _renaming(
    client: AtlasClient, workspace: Workspace, store: Store, atlas: AtlasSettings, found: Renames
) -> Renaming:
    waiting = moves.loads(store.renames.pending(store.ledger(atlas.url).scope))
    return Renaming(client, store, atlas, waiting, found.problems, workspace.progress)


def _move_atlas(workspace: Workspace, store: Store, atlas: AtlasSettings, done: Renames) -> None:
    with AtlasClient(atlas) as client:
        renaming = _renaming(client, workspace, store, atlas, done)
        renaming.carry_out()
    scope = store.ledger(atlas.url).scope
    with store.renames.at_once():
        store.renames.set_pending(scope, {})
    done.steps, done.waiting = renaming.steps(), 0


def _publish(workspace: Workspace, done: Renames) -> None:
    try:
        sent = workspace.publish(dry_run=False, confirm_withdrawals=False)
    except BridgeError as error:
        done.problems.add(Problem(PUBLISH_FAILED, f"{error} `atlas-bridge publish` sends the rest.", error=True))
        return
    done.published = sent.published
    for problem in (problem for group in sent.problems for problem in group.samples):
        done.problems.add(problem)
