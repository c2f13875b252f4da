"""Judging the graph by the rules of the configuration."""

from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from atlas_bridge.analysis.name_patterns import Datasets
from atlas_bridge.analysis.rules import structure, values
from atlas_bridge.analysis.rules.base import Finding, Rule, Scene, Violation

_TYPES: dict[str, tuple[Callable[[Rule, Scene], Finding], str]] = {
    "must_not_reach": (values.must_not_reach, "{tag} must not reach {datasets}."),
    "max_copies": (values.max_copies, "An origin of {tag} may have at most {max} copies in {datasets}."),
    "no_cycles": (structure.no_cycles, "No cycle may touch {datasets}."),
    "must_not_read": (structure.must_not_read, "{datasets} must not read {inputs}."),
    "min_coverage": (structure.min_coverage, "At least {percent:g}% of the {of} in {datasets} must have lineage."),
    "owners_required": (structure.owners_required, "Every dataset in {datasets} must have an owner."),
}
_ACCEPT = "If that is as it should be, set `may_match_nothing: true`."


class Verdict(NamedTuple):
    rule: Rule
    summary: str  # what holds, if there is no violation
    violations: list[Violation]
    errors: list[str]  # why the rule checks less than it says


def judge(rule: Rule, scene: Scene) -> Verdict:
    summary, violations = _TYPES[rule.type][0](rule, scene)
    violations.sort(key=lambda violation: (violation.dataset or "", violation.column or "", violation.message))
    return Verdict(rule, summary, violations, [] if rule.may_match_nothing else list(_errors(rule, scene)))


def description(rule: Rule) -> str:
    lists = {"datasets": ", ".join(rule.datasets) or "the catalogue", "inputs": ", ".join(rule.inputs)}
    return rule.description or _TYPES[rule.type][1].format_map(vars(rule) | lists)


def _errors(rule: Rule, scene: Scene) -> Iterator[str]:
    """A misspelt name would otherwise make a rule that can never fail."""
    for key, patterns in (("datasets", rule.datasets), ("inputs", rule.inputs)):
        wanted, where = Datasets(patterns), rule.where.get(key, rule.where[""])
        idle = wanted.idle(scene.names)
        for pattern in idle:
            whole = f"{pattern}.*"
            hint = f"For all that is in it, write `{whole}`. " if not Datasets([whole]).idle(scene.names) else ""
            yield f"{where}: `{pattern}` matches no dataset. {hint}{_ACCEPT}"
        if (patterns or key == "datasets") and not idle and not any(name in wanted for name in scene.names):
            yield f"{where}: no dataset is left for `{key}`. {_ACCEPT}"
    if rule.tag and not values.tags_of(rule, scene):
        close = get_close_matches(rule.tag, scene.marks.reasons, 1)
        advice = (
            f"Did you mean `{close[0]}`?"
            if close
            else "Run `atlas-bridge pull` if it is in Atlas, or give it patterns under `sensitive.columns`."
        )
        yield f"{rule.where['tag']}: nothing has the tag `{rule.tag}`. {advice} {_ACCEPT}"
