"""The rules on the shape of the graph, and on how much is known of it."""

from collections import defaultdict

from atlas_bridge.analysis import walks
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.loops import find_loops
from atlas_bridge.analysis.name_patterns import Datasets
from atlas_bridge.analysis.rules.base import Finding, Rule, Scene, Violation
from atlas_bridge.model.reports import counted

_NAMED = 10


def no_cycles(rule: Rule, scene: Scene) -> Finding:
    """As in the report, a dataset that reads itself is no cycle."""
    chosen, violations = scene.chosen(rule.datasets), []
    cycles = [cycle for cycle in find_loops(scene.store)[0] if not chosen.isdisjoint(cycle.datasets)]
    numbers = {name: number for number, cycle in enumerate(cycles) for name in cycle.datasets}
    edges = defaultdict(set)
    for near, far, _ in scene.steps if cycles else ():
        if near in numbers and numbers[near] == numbers.get(far):
            edges[numbers[near]].add((near, far))
    for number, (datasets, path, _) in enumerate(cycles):
        message = f"{path[0]} is made from itself, among {counted(len(datasets), 'dataset')} that feed each other."
        violations.append(Violation(path[0], None, message, path, frozenset(edges[number])))
    return Finding(f"No cycle touches any of {counted(len(chosen), 'dataset')}.", violations)


def must_not_read(rule: Rule, scene: Scene) -> Finding:
    readers, wanted = scene.chosen(rule.datasets), Datasets(rule.inputs)
    forbidden = {name for name in scene.names if name in wanted}
    below = walks.datasets(scene.store.catalogue, forbidden, upstream=False) if rule.indirect else {}
    violations = []
    for near, far, process in {step[:2]: step for step in scene.steps}.values():
        # What an offender passes on within its own layer is the same fault.
        is_tainted = near in forbidden or (Subject(near) in below and near not in readers)
        if far in readers and is_tainted:
            path = [*map(str, walks.path(below, Subject(near))), far]
            name = next(write.name for write in scene.spread.writes(near) if write.process == process)
            by = "" if near in forbidden else f", by way of {near}"
            message = f"{far} reads {path[0]}{by}, in {name}."
            violations.append(Violation(far, None, message, path, frozenset({(near, far)})))
    return Finding(f"None of {counted(len(readers), 'dataset')} reads {', '.join(rule.inputs)}.", violations)


def min_coverage(rule: Rule, scene: Scene) -> Finding:
    chosen = scene.chosen(rule.datasets)
    if rule.of == "columns":
        every = {Subject(*row) for row in scene.store.derivations.columns() if row[0] in chosen} - {*scene.lost}
        every |= set(map(Subject, chosen - {at.dataset for at in every}))  # one with no known column counts as one
        lacking = every - set(map(Subject._make, scene.store.derivations.columns(traced=True)))
    else:
        every = set(map(Subject, chosen))
        lacking = set(map(Subject, chosen - scene.store.overview.with_lineage()))
    covered = len(every) - len(lacking)
    share = f"{covered * 10_000 // len(every) / 100:g}%" if every else "none"
    summary = f"{covered:,} of {len(every):,} {rule.of} have lineage, which is {share}."
    if covered * 100 >= round(rule.percent * len(every), 6):
        return Finding(summary, [])
    names = sorted(map(str, lacking))
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    message = f"{summary} {rule.percent:g}% must. These have none: {', '.join(names[:_NAMED])}{more}."
    return Finding(summary, [Violation(None, None, message, (), frozenset(lacking))])


def owners_required(rule: Rule, scene: Scene) -> Finding:
    chosen = scene.chosen(rule.datasets)
    owned = {
        name for name, column, said in scene.store.catalogue.notes.all() if not column and (said.owner or "").strip()
    }
    violations = [
        Violation(name, None, f"{name} has no owner.", (), frozenset({name})) for name in sorted(chosen - owned)
    ]
    return Finding(f"Each of {counted(len(chosen), 'dataset')} has an owner.", violations)
