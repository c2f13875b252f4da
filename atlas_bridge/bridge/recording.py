"""Recording work that other code has done, in a way that cannot break that code."""

import logging
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import NamedTuple

from atlas_bridge.bridge import pending
from atlas_bridge.bridge.delivery import deliver
from atlas_bridge.bridge.findings import Findings
from atlas_bridge.bridge.transferring import publish_waiting
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.model import clock
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import Outcome, Run
from atlas_bridge.model.names import is_path
from atlas_bridge.model.problems import Problem, Problems
from atlas_bridge.sources.sampling import Sample
from atlas_bridge.sources.transfers.address import local, refuse_lookalike
from atlas_bridge.sources.transfers.copying import landing
from atlas_bridge.sources.transfers.local import LocalSite
from atlas_bridge.sources.transfers.movements import same_dataset, sampled
from atlas_bridge.sources.transfers.notes import Note, local_user
from atlas_bridge.sources.transfers.stream import reader

log = logging.getLogger("atlas_bridge")
_WAITING = "It is kept, but not yet stored or published. `atlas-bridge publish`, or any later run, finishes that."


class RecordedFindings(Findings):
    def _headline(self) -> str:
        return "Not recorded" if self._count("not-recorded") or self._count("same-dataset") else "Done"


def record(
    workspace: Workspace, note: Callable[[Problems], Note | None], *, strict: bool, dry_run: bool = False
) -> Findings:
    """With `strict`, every fault is raised. Otherwise it is a warning in the findings, and the wait is short."""
    findings = RecordedFindings(dry_run)
    try:
        notes = list(filter(None, [note(findings.problems)]))
        if strict:
            _raise(problem for group in findings.problems if group.error for problem in group.samples)
        pending.leave(workspace.store, [] if dry_run else notes)
        work = partial(_publish, workspace, notes if dry_run else [], dry_run)
        done = work() if strict or dry_run else deliver((workspace.store, workspace.atlas_url), work)
    except Exception as error:
        if strict:
            raise
        done = Findings(problems=_only(_fault(error)))
    done = done or Findings(problems=_only(Problem("run-waiting", _WAITING)))
    found = [problem for part in (findings, done) for group in part.problems for problem in group.samples]
    if strict:
        _raise(problem for problem in found if problem.error or problem.code == "run-waiting")
    warnings = _only(*(replace(problem, error=False) for problem in found))
    return RecordedFindings(dry_run, [], warnings, done.graph, done.atlas, done.published)


def warn(findings: Findings) -> None:
    for group in findings.problems:
        for problem in group.samples:
            where = f" ({problem.where})" if problem.where else ""
            log.warning("atlas-bridge: %s: %s%s", group.code, problem.message, where)


class Moved(NamedTuple):
    workspace: Workspace
    source: str | os.PathLike[str]
    target: str | os.PathLike[str]
    size: int | None = None
    checksum: str | None = None
    seconds: float | None = None
    user: str | None = None

    def note(self, problems: Problems) -> Note | None:
        """No server is asked. Only a local end tells its size and columns."""
        source = _url(self.source)
        target = landing(source, _url(self.target))
        naming = self.workspace.surroundings().naming(problems)
        names = naming.typed(source), naming.typed(target)
        if names[0] == names[1]:
            problems.add(same_dataset(names[0]))
            return None
        if not all(isinstance(number, Real | None) and (number or 0) >= 0 for number in (self.size, self.seconds)):
            raise BridgeError("`size` and `seconds` must be numbers, 0 or more.")
        duration = None if self.seconds is None else round(self.seconds * 1000)
        run = Run(clock.now() - (duration or 0), duration, self.user or local_user(), Outcome.SUCCEEDED)
        size, found = _look(target, problems) or _look(source, problems) or (None, None)
        details = {"bytes": size if self.size is None else int(self.size), "checksum": self.checksum}
        told = {name: value for name, value in details.items() if value is not None}
        return Note(inputs=names[:1], outputs=names[1:], run=run, details=told, samples=[found] if found else [])


def _url(given: str | os.PathLike[str]) -> str:
    if not os.fspath(given):
        raise BridgeError("A path is empty. Give a URL or a local path.")
    if isinstance(given, str):
        if is_path(given):
            return given
        refuse_lookalike(given)
    return local(given).url


def _look(url: str, problems: Problems) -> tuple[int, Sample | None] | None:
    if url.startswith(LocalSite.root):
        site, path = LocalSite(""), url.removeprefix(LocalSite.root)
        with suppress(BridgeError):
            if (entry := site.stat(path)) and not entry.is_folder:
                return entry.size or 0, sampled(url, entry.size or 0, reader(site, path), problems)
    return None


def _publish(workspace: Workspace, notes: list[Note], dry_run: bool) -> Findings:
    findings = Findings(dry_run)
    try:
        publish_waiting(workspace, findings, notes)
    except Exception as error:
        findings.problems.add(_fault(error))
    return findings


def _fault(error: Exception) -> Problem:
    """Another exception's text could hold anything."""
    other = f"Recording failed with {type(error).__name__}. Check the arguments; strict=True raises it."
    return Problem("not-recorded", str(error) if isinstance(error, BridgeError) else other, error=True)


def _only(*found: Problem) -> Problems:
    problems = Problems()
    for problem in found:
        problems.add(problem)
    return problems


def _raise(problems: Iterable[Problem]) -> None:
    if message := "\n".join(problem.message for problem in problems):
        raise BridgeError(message)
