"""The rules on where sensitive values may go."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from atlas_bridge.analysis import walks
from atlas_bridge.analysis.copies import Copy, path_of, walk
from atlas_bridge.analysis.forms import Form
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.name_patterns import glob
from atlas_bridge.analysis.rules.base import Finding, Rule, Scene, Violation
from atlas_bridge.analysis.spread import Gap
from atlas_bridge.model.reports import counted

_NAMED = 10


def tags_of(rule: Rule, scene: Scene) -> list[str]:
    return sorted(filter(glob(rule.tag), scene.marks.reasons))


def must_not_reach(rule: Rule, scene: Scene) -> Finding:
    forbidden, violations = scene.chosen(rule.datasets), []
    for tag in tags_of(rule, scene):
        found = scene.trace(tag)
        counting = [copy for copy in found.values() if _counts(rule, copy.form)]
        ways: dict[Subject, set[Hashable]] = defaultdict(set)  # one more way in, or a more exposing one, is new
        for copy in counting:
            for target, step, _ in scene.spread.onward(copy.at):
                if target.dataset in forbidden and _counts(rule, form := max(copy.form, step)):
                    ways[target] |= {(tag, target, copy.at, less) for less in Form if less >= form}
        for copy in counting:
            if copy.at.dataset in forbidden and scene.exists(copy.at):
                facts = frozenset({(tag, copy.at), *ways[copy.at]})
                violations.append(Violation(*copy.at, _arrival(copy, scene), path_of(copy, found), facts))
        if "unknown" not in rule.allow:
            violations += _doubts(scene, tag, counting, forbidden)
    return Finding(f"{rule.tag} reaches none of {counted(len(forbidden), 'dataset')}.", violations)


def max_copies(rule: Rule, scene: Scene) -> Finding:
    counted_in, violations, most = scene.chosen(rule.datasets), [], 0
    for tag in tags_of(rule, scene):
        old = {at.dataset for at in scene.traced_earlier(tag)}
        for origin, form in [(copy.at, copy.form) for copy in scene.trace(tag).values() if copy.parent is None]:
            found = walk(scene.spread, tag, [origin], {origin: form})
            counting = [copy for copy in found.values() if _counts(rule, copy.form)]
            paths: dict[str, tuple[Copy, Gap | None]] = {}
            for copy in counting:
                if scene.exists(copy.at) and not copy.linked:
                    paths.setdefault(copy.at.dataset, (copy, None))
            for copy in counting if "unknown" not in rule.allow else ():
                for gap in scene.spread.gaps(copy.at):
                    paths.setdefault(gap.write.target, (copy, gap))
            holders = [name for name in paths if name in counted_in and name != origin.dataset]
            most = max(most, len(holders))
            if len(holders) > rule.max:
                names = [f"{name} (may be)" if paths[name][1] else name for name in holders[:_NAMED]]
                more = f" and {len(holders) - _NAMED:,} more" if len(holders) > _NAMED else ""
                message = (
                    f"{origin} ({tag}) has copies in {counted(len(holders), 'dataset')}, over the limit of "
                    f"{rule.max:,}: {', '.join(names)}{more}."
                )
                last, doubt = paths[next((name for name in reversed(holders) if name not in old), holders[-1])]
                path = path_of(last, found) + ([doubt.write.target] if doubt else [])
                facts = frozenset((tag, origin, number) for number in range(len(holders)))
                violations.append(Violation(*origin, message, path, facts))
    return Finding(f"No origin of {rule.tag} has copies in more than {counted(most, 'dataset')}.", violations)


def _counts(rule: Rule, form: Form) -> bool:
    """A hash and a sum are transformations too."""
    return str(form) not in rule.allow and not (form > Form.TRANSFORMED and "transformed" in rule.allow)


def _arrival(copy: Copy, scene: Scene) -> str:
    if copy.write is None:
        return f"{copy.at} is itself {copy.tag} ({scene.marks.reasons[copy.tag][copy.at]})."
    by = f" ({copy.write.user})" if copy.write.user else ""
    return f"{copy.tag} reaches {copy.at}, {copy.form}, through {copy.write.name}{by}."


def _doubts(scene: Scene, tag: str, copies: list[Copy], forbidden: set[str]) -> Iterator[Violation]:
    """Where column lineage ends, the lineage of whole datasets must show that the values cannot arrive."""
    gaps: dict[str, list[Gap]] = defaultdict(list)
    for copy in copies:
        for gap in scene.spread.gaps(copy.at):
            gaps[gap.write.target].append(gap)
    below = walks.datasets(scene.store.catalogue, gaps, upstream=False)
    found = scene.trace(tag)
    for end in [*map(Subject, gaps), *below]:
        if end.dataset in forbidden:
            way = walks.path(below, end)
            source, write, reason = gaps[way[0].dataset][0]
            message = f"{tag} may reach {end}, as column lineage is missing at {write.name}. {reason}"
            facts = {(tag, end), *((tag, end, gap.source) for gap in gaps.get(end.dataset, ()))}
            yield Violation(*end, message, [*path_of(found[source], found), *map(str, way)], frozenset(facts))
