"""`verify`: the rules over the graph as it is, or as it would be after some SQL."""

from collections.abc import Sequence
from typing import Any

from atlas_bridge.analysis.breakage import Breakage, Breaks
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.recent import RECENT_DAYS, window
from atlas_bridge.analysis.rules import Verdict, description, judge
from atlas_bridge.analysis.rules.base import Rule, Scene, Violation
from atlas_bridge.bridge.questions.asking import policy
from atlas_bridge.bridge.questions.proposing import Sql, proposal_of
from atlas_bridge.bridge.workspace import Workspace
from atlas_bridge.config.loading import Config, suggest
from atlas_bridge.model import clock
from atlas_bridge.model.errors import BridgeError
from atlas_bridge.model.graph import ColumnEdge, EdgeKind, ProcessKind, Run
from atlas_bridge.model.proposal import Proposal
from atlas_bridge.model.records import Ran, Record, Removed, Statement, record_key
from atlas_bridge.store import Store
from atlas_bridge.store.checks import CheckResult, CheckViolation

Data = dict[str, Any]


def verify(workspace: Workspace, names: Sequence[str], *, strict: bool, dry_run: bool) -> Data:
    rules = _rules(workspace.config, names)
    if not rules:
        where = f"{workspace.config.document.path} has" if workspace.config.document else "No atlas-bridge.yml here, so"
        raise BridgeError(f"{where} no `rules`. Add some, as docs/verify.md shows, or give --sql.")
    with Store.open(workspace.store, "read") as store:
        scene = _scene(workspace, store, rules)
        results = [_result(judge(rule, scene)) for rule in rules]
        notes = _idle(scene, rules)
    try:
        if not dry_run:
            _record(workspace, results)
    except BridgeError as error:  # a store that can only be read must still be able to gate a build
        notes.append(f"The results were not kept for the lakehouse. {error}")
    ok = all(result["status"] == "passed" for result in results) and not (strict and notes)
    return {"ok": ok, "rules": results, "notes": notes}


def verify_sql(workspace: Workspace, names: Sequence[str], sql: Sql, *, days: int | None, strict: bool) -> Data:
    if days is not None and days < 1:
        raise BridgeError("--days must be 1 or more.")
    rules = _rules(workspace.config, names)
    Store.require(workspace.store)
    with Store.open(workspace.store, "scratch") as store:
        proposal, recent = proposal_of(sql, workspace, store), window(store, days or RECENT_DAYS)
        breaks = [_break(found) for found in Breaks(store, proposal, recent.since).all()]
        now = _scene(workspace, store, rules)
        before = [judge(rule, now) for rule in rules]
        then = _rehearse(proposal, now) if rules else now
        results = [_result(judge(old.rule, then), old, proposal) for old in before]
        notes = _idle(then, rules)
    notes += [f"Queries count {recent.span}."] if breaks else []
    notes += [] if rules else ["The configuration has no `rules`, so only what would break was looked for."]
    problems = [{"where": p.where, "code": p.code, "message": p.message, "error": p.error} for p in proposal.problems]
    ok = (
        all(result["status"] == "passed" for result in results)
        and not any(found["breaks"] for found in breaks)
        and not any(strict or problem.error for problem in proposal.problems)
    )
    return {"ok": ok, "rules": results, "losses": breaks, "problems": problems, "notes": notes}


def _rules(config: Config, names: Sequence[str]) -> list[Rule]:
    known, document = config.settings.rules, config.document
    for name in names:
        if name not in known:
            listed = f"The rules are: {', '.join(known)}." if known else "The configuration has none."
            raise BridgeError(f"There is no rule `{name}`. {suggest(name, list(known)) or listed}")
    if document is None:
        return []
    config.require("sensitive")
    rules = []
    for name in dict.fromkeys(names or known):
        config.require("rules", name)
        given = known[name].model_dump(exclude_unset=True)
        where = {key: document.where(("rules", name, key)) for key in ("", *given)}
        rules.append(Rule(name, where=where, **given))
    return rules


def _scene(workspace: Workspace, store: Store, rules: list[Rule]) -> Scene:
    return Scene(store, policy(workspace.config).sensitive, [rule.tag for rule in rules if rule.tag])


def _idle(scene: Scene, rules: list[Rule]) -> list[str]:
    idle = scene.marks.idle if any(rule.tag for rule in rules) else []
    return [f"The pattern {pattern} of {tag} matches no column." for tag, pattern in idle]


def _rehearse(proposal: Proposal, now: Scene) -> Scene:
    """Change the store's copy as the SQL would. A renamed column is a copy of what it was."""
    store, records = now.store, list(proposal.records)
    renamed = {Subject(*loss[:2]): loss.new_name for loss in proposal.losses if loss.column and loss.new_name}
    for (table, old), new in renamed.items():
        edge = ColumnEdge(table, old or "", table, new, EdgeKind.IDENTITY)
        statement = Statement(ProcessKind.QUERY, (table,), (table,), (edge,), "RENAME COLUMN", "RENAME")
        records.append(Ran(statement, record_key(f"proposed\0{table}\0{old}"), Run()))
    dropped: list[Record] = [Removed(loss.dataset) for loss in proposal.losses if loss.column is None]
    store.retirement.retire_definitions(proposal.rebuilt)
    store.writer("proposed SQL").write([*records, *dropped])
    lost = {Subject(*loss[:2]) for loss in proposal.losses if loss.column}
    return Scene(store, now.sensitivity, now.tags, lost, now)


def _result(verdict: Verdict, before: Verdict | None = None, proposal: Proposal | None = None) -> Data:
    rule, summary, violations, errors = verdict
    found = [_violation(violation) for violation in violations]
    result = {"name": rule.name, "type": rule.type, "description": description(rule), "where": rule.where[""]}
    more = {}
    if before and proposal:
        old, left = (frozenset().union(*(one.facts for one in side.violations)) for side in (before, verdict))
        lines = {name: step.where for step in proposal.steps for one in step.statements for name in one.outputs}
        for data, violation in zip(found, violations, strict=True):
            data["new"] = not violation.facts <= old
            data["where"] = _cause(violation, lines) if data["new"] else None
        found.sort(key=lambda data: not data["new"])
        more = {"fixed": [_violation(one) for one in before.violations if one.facts.isdisjoint(left)]}
        errors = [error for error in errors if error in before.errors]  # to drop the last match is no misspelling
    status = "failed" if any(data.get("new", True) for data in found) else "error" if errors else "passed"
    holds = summary if status == "passed" and not found else None
    return result | {"status": status, "summary": holds, "errors": errors, "violations": found} | more


def _violation(violation: Violation) -> Data:
    dataset, column, message, path, _ = violation
    return {"dataset": dataset, "column": column, "message": message, "path": list(path)}


def _cause(violation: Violation, lines: dict[str, str]) -> str | None:
    """Where the SQL writes the last dataset on the path that it writes at all."""
    for step in reversed([violation.dataset or "", *violation.path]):
        table, _, connection = step.rpartition("@")
        for name in (step, step.rpartition("#")[0], f"{table.rpartition('.')[0]}@{connection}"):
            if name in lines:
                return lines[name]
    return None


def _break(found: Breakage) -> Data:
    loss = found.loss
    return {
        "dataset": loss.dataset,
        "column": loss.column,
        "renamed_to": loss.new_name,
        "where": loss.where,
        "breaks": [one._asdict() | {"users": list(one.users), "last": clock.iso(one.last)} for one in found.dependents],
        "downstream": found.downstream,
        "downstream_readers": found.downstream_readers,
    }


def _record(workspace: Workspace, results: list[Data]) -> None:
    now, kept = clock.now(), []
    for result in results:
        found = tuple(CheckViolation(v["dataset"], v["column"], v["message"], v["path"]) for v in result["violations"])
        message = found[0].message if found else " ".join(result["errors"]) or result["summary"]
        facts = result["name"], result["type"], result["description"], result["status"]
        kept.append(CheckResult(*facts, message, len(found), now, now, found))
    with Store.open(workspace.store, "share") as store:
        store.checks.record(kept, workspace.config.settings.rules)
