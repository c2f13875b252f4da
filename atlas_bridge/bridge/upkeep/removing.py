"""`prune` and `forget`. Each is tried on a copy of the store, so that no lock is held while somebody decides."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Literal

from atlas_bridge.atlas.client import AtlasClient
from atlas_bridge.atlas.upkeep.removal import Removal
from atlas_bridge.bridge import pending
from atlas_bridge.bridge.findings import PUBLISH_FAILED
from atlas_bridge.bridge.report import Report
from atlas_bridge.bridge.upkeep.naming_guard import require_same_names
from atlas_bridge.bridge.upkeep.removals import Removals
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.config.loading import suggest
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.problems import Problem
from atlas_bridge.store import Store
from atlas_bridge.store.upkeep.leaving import PRUNED

Confirm = bool | Callable[[Report], bool]
_Step = Callable[[Store, Removals, Removals | None], None]  # changes the store, within what was agreed, if anything
_LISTED = 20


def prune(workspace: Workspace, names: Sequence[str], confirm: Confirm, *, force: bool, dry_run: bool) -> Removals:
    limits = workspace.config.settings.retirement.limits

    def step(store: Store, found: Removals, agreed: Removals | None) -> None:
        chosen = found.among = _matching(names, store.pruning.names()) if names else None
        found.history = [
            one for one in store.retirement.retired() if chosen is None or chosen & {*one.inputs, *one.outputs}
        ]
        found.gone = [one for one in store.pruning.gone() if chosen is None or one.dataset in chosen]
        if agreed:
            shown = {(one.dataset, one.column) for one in agreed.gone if not one.stays}
            found.gone = [one for one in found.gone if one.stays or (one.dataset, one.column) in shown]
        store.pruning.delete([one for one in found.gone if not one.stays], limits)

    trial = _try(workspace, step, dry_run=dry_run)
    if confirm is True and trial.is_large and not (force or dry_run):
        message = (
            "That is too much of the graph to delete unseen. Check the list, the sources and the settings. If they are "
            "right, confirm it on a terminal, or add --force."
        )
        trial.problems.add(Problem("too-much-to-prune", message, error=True))
        return trial
    return _apply(workspace, step, trial) if _is_agreed(trial, confirm) else trial


def forget(workspace: Workspace, given: str, confirm: Confirm, *, dry_run: bool) -> Removals:
    limits = workspace.config.settings.retirement.limits

    def step(store: Store, found: Removals, agreed: Removals | None) -> None:
        sources = store.forgetting.sources()
        unfinished = store.departures.causes() - {PRUNED}
        found.source = agreed.source if agreed else _source_named(given, sorted({*sources, *unfinished}))
        if found.source in sources:
            found.forgotten = store.forgetting.forget(found.source, limits)

    trial = _try(workspace, step, dry_run=dry_run)
    if _is_agreed(trial, confirm):
        done = _apply(workspace, step, trial)
        if done.source in workspace.config.settings.sources:
            message = "It is still in the configuration, so the next `run` reads it again from the start."
            done.problems.add(Problem("still-configured", message, done.source))
        return done
    if not (dry_run or trial.is_empty):
        trial.problems.add(Problem("not-confirmed", "Confirm it on a terminal, or add --yes.", error=True))
    return trial


def _is_agreed(trial: Removals, confirm: Confirm) -> bool:
    if trial.dry_run or trial.is_empty:
        return False
    return confirm(Report(trial)) if callable(confirm) else confirm


def _try(workspace: Workspace, step: _Step, *, dry_run: bool) -> Removals:
    found = Removals(dry_run)
    with _stepped(workspace, "scratch", step, found, None) as (_, removal):
        if removal:
            found.fates = removal().foresee()
    return found


def _apply(workspace: Workspace, step: _Step, agreed: Removals) -> Removals:
    """The store goes first, and notes what Atlas has yet to lose: the same command finishes what was cut off."""
    found = Removals(applied=True)
    try:
        with _stepped(workspace, "write", step, found, agreed) as (store, removal):
            if removal:
                found.fates = removal().carry_out(agreed.fates)
                unfinished = any(fate.stays and fate.key in agreed.fates.going for fate in found.fates.datasets)
                unfinished |= found.problems.has_errors
            else:
                unfinished = store.departures.was_published()
            if not unfinished:
                store.departures.finish(found.source or PRUNED, found.among)
        if removal:  # links were derived anew, and a statement that a forgotten one had outdated is back
            sent = workspace.publish(dry_run=False, confirm_withdrawals=False)
            found.published = sent.published
            for problem in (problem for group in sent.problems if group.error for problem in group.samples):
                found.problems.add(problem)
    except BridgeError as error:
        if not found.atlas:  # the store is as it was
            raise
        message = f"{error} The store is changed. Run the same command again for Atlas to follow."
        found.problems.add(Problem(PUBLISH_FAILED, message, error=True))
    return found


@contextmanager
def _stepped(
    workspace: Workspace, mode: Literal["scratch", "write"], step: _Step, found: Removals, agreed: Removals | None
) -> Iterator[tuple[Store, Callable[[], Removal] | None]]:
    atlas = workspace.atlas()
    if not pending.waiting(workspace.store):
        Store.require(workspace.store)
    with Store.open(workspace.store, mode) as store:
        pending.take_in(workspace.store, store, found.problems, dry_run=mode == "scratch")
        if atlas:
            require_same_names(store, workspace.config, atlas)
        store.retirement.settle(workspace.config.settings.retirement.limits)
        found.before = store.graph.size()
        step(store, found, agreed)
        found.graph = store.graph.size()
        cause = found.source or PRUNED
        if atlas is None:
            if store.departures.was_published() and cause in store.departures.causes():
                message = "This store was published, but no Atlas is given. Run the same command with --atlas too."
                found.problems.add(Problem("atlas-not-given", message))
            yield store, None
            return
        found.atlas = atlas.url
        workspace.progress("Asking Atlas what depends on it", 0, None)
        with AtlasClient(atlas) as client:
            yield store, lambda: Removal(client, store, atlas, cause, found.problems, found.among)


def _matching(patterns: Sequence[str], names: list[str]) -> set[str]:
    found = set()
    for pattern in patterns:
        matched = [pattern] if pattern in names else [name for name in names if fnmatchcase(name, pattern)]
        if not matched:
            ending = [name for name in names if re.search(rf"[./]{re.escape(pattern.lower())}(@|/?$)", name)]
            advice = f"Did you mean `{ending[0]}`?" if ending else "Write it as `prune --dry-run` shows it, or with *."
            raise BridgeError(f"The store has no dataset `{pattern}`. {advice}")
        found.update(matched)
    return found


def _source_named(given: str, known: list[str]) -> str:
    """A source of the configuration has its name there. Any other is named by its location."""
    url = re.sub(r"(?i)^s3[an]?://", "s3://", given)
    located = [url, url.rstrip("/"), f"{url}/"] if "://" in url else [os.path.abspath(os.path.expanduser(given))]
    if name := next((name for name in (given, *located) if given and name in known), None):
        return name
    if not known:
        raise BridgeError(f"The store has no source `{given}`, nor any other.")
    close = suggest(given, known) if "/" not in given else ""
    more = f", and {len(known) - _LISTED:,} more" if len(known) > _LISTED else ""
    advice = close or f"It has: {', '.join(known[:_LISTED])}{more}."
    raise BridgeError(f"The store has no source `{given}`. {advice}")
