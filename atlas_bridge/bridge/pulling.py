"""Bringing what others put in Atlas into the store."""

import re
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

from atlas_bridge.atlas.client import AtlasClient
from atlas_bridge.atlas.ledger import Ledger
from atlas_bridge.atlas.pull.copying import Cleaner
from atlas_bridge.atlas.pull.joining import join
from atlas_bridge.atlas.pull.mirroring import Changes, Mirroring
from atlas_bridge.atlas.pull.names import Names
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.bridge.findings import Findings
from atlas_bridge.bridge.unattended.tasks import Figures
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.model.reports import counted
from atlas_bridge.sql.text import redact, redact_expression
from atlas_bridge.sql.text.credentials import clean_location, holds_credential
from atlas_bridge.store import Store
from atlas_bridge.store.pulled import Size

_PART = "pull"
_NAMESPACE = re.compile(r"(.*?)(@[\w.-]{1,200})?", re.DOTALL)


@dataclass
class PullFindings(Findings):
    changes: Changes = field(default_factory=Changes)
    size: Size = field(default_factory=Size)
    finished: bool = False

    @property
    def figures(self) -> Figures:
        return {"entities": asdict(self.changes), **self.size._asdict()}

    @property
    def verdict(self) -> str:
        ending = " This was a dry run: nothing was stored." if self.dry_run else ""
        if not self.finished:
            return f"Failed: the pull did not finish, so answers stay as they were.{ending}"
        if errors := sum(group.count for group in self.problems if group.error):
            return f"Failed: {counted(errors, 'error')}.{ending or ' The rest was pulled.'}"
        changed = self.changes.new or self.changes.changed or self.changes.withdrawn or not self.atlas
        warnings = f", with {counted(len(self.problems), 'warning')}" if len(self.problems) else ""
        return f"{'Done' if changed else 'Done: nothing has changed in Atlas'}{warnings}.{ending}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "dry_run": self.dry_run,
            "atlas": self.atlas,
            "pulled": self.figures,
            "problems": self.problems.to_list(),
            "verdict": self.verdict,
        }


def pull(workspace: Workspace, *, problems: Problems, refresh: bool = False, dry_run: bool = False) -> PullFindings:
    atlas, clean = workspace.required_atlas(), _cleaner(workspace.config.settings.keep_literals)
    with AtlasClient(atlas) as client:
        # It reads the types, so a wrong address or login is raised before a store is made.
        mirroring = Mirroring(client, clean, problems, workspace.progress)
        findings = PullFindings(dry_run, problems=problems, atlas=atlas.url, changes=mirroring.changes)
        with Store.open(workspace.store, "scratch" if dry_run else "write", part=_PART) as store:
            try:
                began = mirroring.run(store.pulled.mirror, _published(store, atlas), refresh=refresh)
            except BridgeError as error:
                message = f"{error} The next pull does not read again what this one has read."
                problems.add(Problem("pull-failed", message, error=True))
            else:
                workspace.progress("Joining", 0, None)
                _join(workspace, store, atlas, problems)
                store.pulled.mirror.finish(began, mirroring.tag_supertypes)
                findings.finished = True
            findings.size = store.pulled.size()
    return findings


def scheduled(workspace: Workspace, problems: Problems) -> Figures:
    return pull(workspace, problems=problems).figures


def forget(workspace: Workspace, *, dry_run: bool) -> PullFindings:
    Store.require(workspace.store)
    with Store.open(workspace.store, "scratch" if dry_run else "write", part=_PART) as store:
        return PullFindings(dry_run, changes=Changes(withdrawn=store.pulled.drop()), finished=True)


def _join(workspace: Workspace, store: Store, atlas: AtlasSettings, problems: Problems) -> None:
    surroundings = workspace.surroundings()
    naming, connections = surroundings.naming(problems), surroundings.connections("generic")
    dashboards = workspace.config.settings.dashboard_types
    published = _published(store, atlas)  # again, since a publisher may have run meanwhile
    with store.pulled.replacing():
        join(store.pulled, Names(store.graph, atlas, naming, connections, dashboards, problems), published)


def _published(store: Store, atlas: AtlasSettings) -> set[str]:
    """The guids of all that this store has ever sent."""
    ledger = Ledger(store.ledger(atlas.url), dry_run=True)
    return {note.guid for notes in (ledger.notes, ledger.former()) for note in notes.values()}


def _cleaner(keep_literals: bool) -> Cleaner:
    return Cleaner(
        statement=partial(redact, keep_literals=keep_literals),
        expression=partial(redact, keep_literals=True) if keep_literals else redact_expression,
        address=_without_credentials,
        version=f"literals: {keep_literals}",
    )


def _without_credentials(name: str) -> str:
    """Empty if they cannot be told from the rest. In `s3a://bucket@primary`, the bucket only looks like a login."""
    found = _NAMESPACE.fullmatch(name)
    assert found
    if not holds_credential(found[1]):
        return name
    clean = clean_location(found[1])
    return clean and clean + (found[2] or "")
