"""The sensitive columns, and every column that their values reach."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from atlas_bridge.analysis.forms import Form, form_of
from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.analysis.name_patterns import ColumnPattern, glob
from atlas_bridge.analysis.spread import Spread
from atlas_bridge.model.catalogue import Tag
from atlas_bridge.model.graph import DIRECT_KINDS, ProcessKind
from atlas_bridge.store import Store
from atlas_bridge.store.reading.derivations import Write

MAX_PATH = 200  # steps that are listed


@dataclass(frozen=True)
class Sensitivity:
    """The `sensitive` section. Without `tags`, every tag of a column counts."""

    tags: Sequence[str] = ()
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # tag -> patterns


class Copy(NamedTuple):
    """A column that holds sensitive values. An origin is one with no parent."""

    tag: str
    at: Subject  # it has no column if the dataset is tagged and its columns are not known
    form: Form
    origin: Subject
    parent: Subject | None  # the step before it, on the shortest of the most exposing paths
    distance: int
    write: Write | None  # what brought the values from the parent

    @property
    def linked(self) -> bool:
        """Whether it is its parent's data under another name, as a table's location or a file's folder is."""
        return self.write is not None and self.write.kind == ProcessKind.LINK


class Marks(NamedTuple):
    reasons: dict[str, dict[Subject, str]]  # by tag: why each of these is sensitive
    matched: dict[str, list[Subject]]  # by tag: the columns of the graph that its patterns match
    idle: list[tuple[str, str]]  # the tags and patterns that match nothing


def copies(store: Store, sensitivity: Sensitivity) -> list[Copy]:
    """Origins and copies, by tag, each after its parent. A column comes once for each tag that reaches it."""
    spread = Spread(store)
    reasons = marks(store, sensitivity).reasons
    return [copy for tag in sorted(reasons) for copy in trace(store, spread, tag, reasons[tag]).values()]


def marks(store: Store, sensitivity: Sensitivity, also: Sequence[str] = ()) -> Marks:
    """What is said to be sensitive. The tags in `also` count, whether or not the configuration lists them."""
    named = [glob(tag) for tag in (*sensitivity.tags, *sensitivity.columns, *also)]
    spelling = {tag.lower(): tag for tag in sensitivity.columns}
    reasons: dict[str, dict[Subject, str]] = defaultdict(dict)
    whole, supertypes = [], store.pulled.mirror.supertypes()
    for dataset, column, notes in store.catalogue.notes.all():
        for name, inherited in _with_supertypes(notes.tags, supertypes, named):
            tag, is_named = spelling.get(name.lower(), name), any(match(name) for match in named)
            if column and (is_named or not sensitivity.tags):
                reasons[tag][Subject(dataset, column)] = "inherited tag" if inherited else "tag"
            elif is_named and not inherited:  # Atlas spreads a table's tag along any lineage, values or not
                whole.append((tag, dataset))
    narrowed = {(tag, at.dataset) for tag in reasons for at, why in reasons[tag].items() if why == "tag"}
    for tag, dataset in whole:
        if (tag, dataset) not in narrowed and (found := store.catalogue.dataset(dataset)):
            subjects = [Subject(dataset, column.name) for column in found.columns]
            subjects += [] if found.complete else [Subject(dataset)]
            reasons[tag] |= dict.fromkeys(subjects, "tag of the dataset")
    matched: dict[str, list[Subject]] = defaultdict(list)
    idle = dict.fromkeys((tag, text) for tag, texts in sensitivity.columns.items() for text in texts if text[:1] != "!")
    for tag, subject, patterns, in_graph in _matches(store, sensitivity.columns):
        reasons[tag].setdefault(subject, f"pattern {patterns[0]}")
        matched[tag] += [subject] if in_graph else []
        for pattern in patterns:
            idle.pop((tag, pattern), None)
    return Marks({tag: found for tag, found in reasons.items() if found}, dict(matched), list(idle))


def trace(store: Store, spread: Spread, tag: str, marked: Collection[Subject]) -> dict[Subject, Copy]:
    """A marked column that is made from another is its copy, and no origin."""
    fed = _reached(spread, marked)
    origins = [subject for subject in marked if subject not in fed]
    found = walk(spread, tag, origins)
    # What is left lies on a cycle or below one.
    covered = set(found)
    for subject in _upstream_first(spread, [subject for subject in marked if subject not in found]):
        if subject not in covered:
            origins.append(subject)
            covered |= _reached(spread, [subject], covered)
    found = found if len(covered) == len(found) else walk(spread, tag, origins)
    # A hash of one origin says nothing of the other values that a marked column takes in.
    mixed = [at for at in marked if found[at].form >= Form.HASHED and _has_other_source(store, at, found)]
    return walk(spread, tag, origins + mixed) if mixed else found


def walk(
    spread: Spread, tag: str, origins: Iterable[Subject], forms: Mapping[Subject, Form] = {}
) -> dict[Subject, Copy]:
    """Each column once, in its most exposing form. The work follows the edges, and not the paths."""
    order = count()
    starts = [Copy(tag, at, forms.get(at, Form.VERBATIM), at, None, 0, None) for at in sorted(origins, key=str)]
    waiting = sorted((start.form, 0, next(order), start) for start in starts)
    found: dict[Subject, Copy] = {}
    while waiting:
        copy = heappop(waiting)[-1]
        if copy.at in found:
            continue
        found[copy.at] = copy
        for target, step, write in spread.onward(copy.at):
            if target not in found:
                made = Copy(tag, target, max(copy.form, step), copy.origin, copy.at, copy.distance + 1, write)
                heappush(waiting, (made.form, made.distance, next(order), made))
    return found


def path_of(copy: Copy, found: Mapping[Subject, Copy]) -> list[str]:
    """From the origin. The start of a very long one is left out."""
    path = [str(copy.at)]
    while copy.parent and len(path) < MAX_PATH:
        path += reversed(copy.write.via if copy.write else ())
        copy = found[copy.parent]
        path.append(str(copy.at))
    if copy.parent:
        path += ["...", str(copy.origin)] if copy.distance > 1 else [str(copy.origin)]
    return path[::-1]


def _with_supertypes(
    tags: Iterable[Tag], supertypes: Mapping[str, Sequence[str]], named: Sequence[Callable[[str], object]]
) -> Iterator[tuple[str, bool]]:
    """Name, and whether it is inherited. As in Atlas, a tag is also each of its supertypes that is asked for."""
    for name, inherited, _ in sorted(tags, key=lambda tag: not tag.inherited):
        yield name, inherited
        yield from ((wider, inherited) for wider in supertypes.get(name, ()) if any(match(wider) for match in named))


def _matches(store: Store, columns: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, Subject, list[str], bool]]:
    """The last tells whether the graph has the column. Others were only selected, or were pruned and left copies."""
    patterns = [(tag, ColumnPattern(text)) for tag, texts in columns.items() for text in texts]
    if not patterns:
        return
    fitting = cache(lambda column: [(tag, pattern) for tag, pattern in patterns if pattern.column(column)])
    known, spread = store.catalogue.kinds(), Spread(store)
    listed = {Subject(*row) for row in store.derivations.columns() if fitting(row[1])}
    selected = {Subject(*row) for row in store.derivations.read_columns() if fitting(row[1]) and row[0] in known}
    unlisted = {at for at in selected - listed if any(spread.gaps(at))}
    for at in sorted({at for at in listed if at.dataset in known or spread.onward(at)} | unlisted):
        fit = [(tag, pattern) for tag, pattern in fitting(at.column) if pattern.dataset(at.dataset)]
        for tag in {tag for tag, _ in fit} - {tag for tag, pattern in fit if pattern.excludes}:
            texts = [pattern.text for its, pattern in fit if its == tag]
            yield tag, at, texts, at.dataset in known and at not in unlisted


def _reached(spread: Spread, starts: Iterable[Subject], known: Collection[Subject] = ()) -> set[Subject]:
    """All that is one step or more away, by way of another column."""
    reached: set[Subject] = set()
    waiting = list(starts)
    while waiting:
        near = waiting.pop()
        for far, _, _ in spread.onward(near):
            if far != near and far not in reached and far not in known:
                reached.add(far)
                waiting.append(far)
    return reached


def _upstream_first(spread: Spread, subjects: list[Subject]) -> list[Subject]:
    """By the reverse of the order in which a depth-first search leaves them."""
    seen: set[Subject] = set()
    left = []
    stack = [(subject, False) for subject in sorted(subjects, key=str, reverse=True)]
    while stack:
        near, leaving = stack.pop()
        if leaving:
            left.append(near)
        elif near not in seen:
            seen.add(near)
            stack += [(near, True), *((carry.target, False) for carry in spread.onward(near))]
    wanted = set(subjects)
    return [subject for subject in reversed(left) if subject in wanted]


def _has_other_source(store: Store, at: Subject, found: Mapping[Subject, Copy]) -> bool:
    flows = store.catalogue.flows(at.dataset, at.column, incoming=True) if at.column else []
    return any(
        Subject(flow.source_dataset, flow.source_column) not in found
        and flow.kind in DIRECT_KINDS
        and form_of(flow.source_column, flow.kind, flow.expression, str) in (Form.VERBATIM, Form.TRANSFORMED)
        for flow in flows
    )
