"""Sending Atlas the difference between the store and what that Atlas has accepted."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from atlas_bridge.atlas import typedefs
from atlas_bridge.atlas.annotations import Annotator
from atlas_bridge.atlas.changes import Change, work_out
from atlas_bridge.atlas.client import AtlasClient
from atlas_bridge.atlas.ledger import Ledger
from atlas_bridge.atlas.loose_ends import note_unanswered
from atlas_bridge.atlas.plan import make_plan
from atlas_bridge.atlas.sending import Sender
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.atlas.survey import Survey
from atlas_bridge.atlas.upkeep import leftovers
from atlas_bridge.atlas.upkeep.drift import Difference, Reconciliation, has_lost_writes
from atlas_bridge.atlas.upkeep.withdrawal import Withdrawal
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.reports import Progress, no_progress
from atlas_bridge.store import Store

_ROUNDS = 3  # more than one only if entities are deleted while we publish, or others write the same ones
_REPLACED = (
    "This Atlas has other types than at the last publish, so it was replaced or wiped. Every entity is checked and "
    "sent again. If that is the wrong server, correct the address. What people wrote in the old one is only in its "
    "backup: after restoring that, run `atlas-bridge publish --reconcile`."
)
_DRIFTED = (
    "Atlas has lost entities or runs that it had accepted: it was restored to an earlier state, or they were deleted. "
    "`atlas-bridge publish --reconcile` repairs that, and with --dry-run only lists it."
)


@dataclass
class Published:
    """Counts of entities. In a dry run, of what would happen."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0  # adopted ones too
    rejected: int = 0
    waiting: int = 0  # for one that was rejected
    annotated: int = 0  # whose declared description, owner or tags changed
    withdrawn: int = 0
    types_installed: int = 0
    planned: list[tuple[str, str, str]] = field(default_factory=list)  # a dry run's action, type, qualified name
    drift: list[Difference] | None = None  # what reconciling found


def publish(
    store: Store,
    settings: AtlasSettings,
    *,
    problems: Problems,
    dry_run: bool = False,
    confirm_withdrawals: bool = False,
    reconcile: bool = False,
    progress: Progress = no_progress,
) -> Published:
    """Raises BridgeError if Atlas cannot be used. What it accepted until then is noted, and is not sent again."""
    result = Published()
    ledger = Ledger(store.ledger(settings.url), dry_run=dry_run)
    with AtlasClient(settings) as client:
        types = typedefs.installed(client)
        if type_changes := typedefs.compare(types):
            if dry_run:
                typedefs.check(client, types, type_changes)
            else:
                progress("Installing types", 0, None)
                type_changes = typedefs.install(client)
                types = typedefs.installed(client)
            result.types_installed = len(type_changes)
        if ledger.meet(types.get("bridge_process", {}).get("guid", "")):
            problems.add(Problem("atlas-replaced", _REPLACED, settings.url))

        with store.still() as whole:
            plan = make_plan(store.graph, settings)
            retired = leftovers.retired_in(store.graph, settings) if reconcile and whole else {}
        note_unanswered(client, ledger, types)
        if not dry_run:
            Withdrawal(client, plan, ledger, problems).purge_returning()
        survey = Survey(client, plan, ledger, types)
        sender = Sender(client, survey, ledger, settings.batch_size)
        annotator = Annotator(client, ledger, store.ledger(f"{settings.url} annotations"), problems, dry_run=dry_run)
        repairs = Reconciliation(client, survey, ledger, types, problems, dry_run=dry_run)
        if reconcile:
            ledger.note_drift(True)  # until this has ended
            repairs.begin()
            leftovers.claim(client, retired, plan, ledger, types)
            annotator.doubt()
        elif ledger.drifted or has_lost_writes(client, plan, ledger):
            ledger.note_drift(True)
            problems.add(Problem("atlas-drifted", _DRIFTED, settings.url))
        changes = work_out(client, survey.pending(progress), survey, ledger)
        if reconcile:
            repairs.compare(changes, progress)
            repairs.clear_away(annotator.without_ours)
            result.drift = repairs.differences
        if dry_run:
            _note_unchanged(changes, ledger)
            result.planned = [(one.action, one.type_name, one.entity.key.name) for one in changes if one.needed]
        else:
            send(client, changes, survey, sender, ledger, progress)
            repairs.relink()

        actions = Counter(action for action, _, _ in result.planned) if dry_run else Counter(sender.done.values())
        result.created, result.updated = actions["create"], actions["update"]
        result.rejected, result.waiting = len(sender.rejected), len(sender.waiting)
        result.unchanged = sum(ledger.accepted(key) == plan[key].digest for key in plan.keys() - sender.done.keys())
        for key, reason in sender.rejected.items():
            message = f"Atlas did not take this entity: {reason}. It and what depends on it are sent again next time."
            problems.add(Problem("entity-rejected", message, " ".join(key)[:300], error=True))

        annotated = annotator.annotate(plan, progress)
        result.annotated = len(annotated)
        result.planned += [("annotate", *key) for key in annotated if dry_run]

        # Old lineage goes only once all that replaces it is there. A dry run cannot ask about types that are missing.
        if whole and not sender.rejected and "bridge_process" in types:
            withdrawal = Withdrawal(client, plan, ledger, problems)
            groups = withdrawal.choose(annotator.without_ours, confirmed=confirm_withdrawals)
            if dry_run:
                result.planned += [("withdraw", *key) for group in groups for key in group]
            result.withdrawn = sum(map(len, groups)) if dry_run else withdrawal.carry_out(groups)
        if reconcile:
            ledger.note_drift(False)
    return result


def send(
    client: AtlasClient, changes: list[Change], survey: Survey, sender: Sender, ledger: Ledger, progress: Progress
) -> None:
    """Write the changes, and look again if Atlas turns out to have changed meanwhile."""
    for left in reversed(range(_ROUNDS)):
        _note_unchanged(changes, ledger)
        if not sender.send([change for change in changes if change.needed], progress) or not left:
            break
        changes = work_out(client, survey.pending(progress), survey, ledger)


def _note_unchanged(changes: Iterable[Change], ledger: Ledger) -> None:
    ledger.record(
        {
            change.entity.key: change.note(change.found["guid"], ledger.notes.get(change.entity.key))
            for change in changes
            if change.found and not change.needed
        }
    )
