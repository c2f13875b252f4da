"""Breadth-first walks. Each asks for a whole level at once, and reaches everything once, at its least distance."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from atlas_bridge.analysis.lookup import Subject
from atlas_bridge.store.reading.catalogue import Catalogue

UNTRACED = "untraced"  # the kind of a step through a process that has no column lineage between its two datasets


class Reached(NamedTuple):
    """How a walk came to something. Of several ways that are equally short, it is the first in sorted order."""

    distance: int
    parent: Subject  # one step nearer to a start
    process: str  # its key
    kind: str | None  # an EdgeKind's value or UNTRACED; None between whole datasets


Walk = dict[Subject, Reached]  # nearest first, then by name. The starts are not in it
_Hop = tuple[Subject, Subject, str, str | None]  # near, far, process, kind


def datasets(catalogue: Catalogue, starts: Iterable[str], *, upstream: bool, depth: int | None = None) -> Walk:
    """The datasets that these are made from, or that are made from them."""
    return _walk(map(Subject, starts), lambda level: _dataset_hops(catalogue, level, upstream), depth)


def columns(
    catalogue: Catalogue,
    starts: Iterable[Subject],
    *,
    upstream: bool,
    depth: int | None = None,
    kinds: Collection[str] | None = None,
) -> Walk:
    """From column to column, along edges of these kinds or of any. Edges with no target column are not followed."""

    def hops(level: list[Subject]) -> Iterator[_Hop]:
        found = _column_hops(catalogue, level, upstream)
        return (hop for hop in found if hop[1].column is not None and (kinds is None or hop[3] in kinds))

    return _walk(starts, hops, depth)


def influence(catalogue: Catalogue, start: Subject, *, upstream: bool, depth: int | None = None) -> Walk:
    """All that a dataset or a column can affect, or be affected by.

    A column that filters, joins, groups or sorts affects the whole of its target, and so all that is made from that.
    So may a column that goes into a process without column lineage. A subject with no column stands for the whole.
    A column that no other is known to fill, such as a count of rows, may depend on any input of its dataset.
    """

    def hops(level: list[Subject]) -> Iterator[_Hop]:
        yield from _dataset_hops(catalogue, [near for near in level if near.column is None], upstream)
        parts = [near for near in level if near.column is not None]
        if not parts:
            return
        traced = list(_column_hops(catalogue, parts, upstream))
        yield from traced
        first = {near.dataset: near for near in reversed(parts)}
        for near, far, process in catalogue.untraced_steps(first, upstream=upstream):
            yield first[near], Subject(far), process, UNTRACED
        if upstream:
            for whole, source, process, kind in _column_hops(catalogue, list(map(Subject, first)), upstream):
                yield first[whole.dataset], source, process, kind
            filled = {hop[0] for hop in traced}
            unfilled = {near.dataset: near for near in reversed(parts) if near not in filled}
            for near, far, process in catalogue.steps(list(unfilled), upstream=True):
                yield unfilled[near], Subject(far), process, UNTRACED

    return _walk([start], hops, depth)


def path(walk: Mapping[Subject, Reached], end: Subject) -> list[Subject]:
    """A shortest way from a start to something that was reached, with both ends."""
    found = [end]
    while found[-1] in walk:
        found.append(walk[found[-1]].parent)
    return found[::-1]


def _walk(starts: Iterable[Subject], hops: Callable[[list[Subject]], Iterable[_Hop]], depth: int | None) -> Walk:
    level = list(dict.fromkeys(starts))
    seen, distance = set(level), 0
    walk: Walk = {}
    while level and distance != depth:
        distance += 1
        new = sorted((hop for hop in hops(level) if hop[1] not in seen), key=_order)
        level = []
        for near, far, process, kind in new:
            if far not in seen:
                seen.add(far)
                level.append(far)
                walk[far] = Reached(distance, near, process, kind)
    return walk


def _order(hop: _Hop) -> tuple[str | bool, ...]:
    near, far, process, kind = hop
    return far.dataset, far.column or "", kind == UNTRACED, near.dataset, near.column or "", process, kind or ""


def _dataset_hops(catalogue: Catalogue, level: list[Subject], upstream: bool) -> Iterator[_Hop]:
    for near, far, process in catalogue.steps([near.dataset for near in level], upstream=upstream):
        yield Subject(near), Subject(far), process, None


def _column_hops(catalogue: Catalogue, level: list[Subject], upstream: bool) -> Iterator[_Hop]:
    for flow in catalogue.flows_at(level, incoming=upstream):
        source = Subject(flow.source_dataset, flow.source_column)
        target = Subject(flow.target_dataset, flow.target_column)
        yield (target, source, flow.process, flow.kind) if upstream else (source, target, flow.process, flow.kind)
