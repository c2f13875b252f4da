"""Which changes may be in flight together.

Requests that touch one entity fail on its lock, and two that draw lineage at once could each miss a tag that the other
passes on. So only new columns of new datasets, and new lineage between those, go side by side: they carry no tag yet.
"""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from atlas_bridge.atlas.changes import Change
from atlas_bridge.atlas.entities import COLUMN_TYPES, Key, is_process

LEAST = 200  # changes, below which one lane is quick enough

Lanes = list[deque[Change]]


def stages(changes: list[Change], width: int) -> Iterator[Lanes]:
    """One stage must end before the next begins. Within it, no change needs one of another lane."""
    if width == 1 or len(changes) < LEAST:
        yield [deque(changes)]
        return
    new: set[Key] = set()
    datasets, columns, lineage, rest = list[Change](), list[Change](), list[Change](), list[Change]()
    for change in changes:
        key = change.entity.key
        is_free = not change.found and new.issuperset(change.references)
        if is_process(key):
            (lineage if is_free else rest).append(change)
        else:
            (columns if is_free and key.type in COLUMN_TYPES else datasets).append(change)
        if is_free or not (change.found or is_process(key)):
            new.add(key)
    yield from ([deque(datasets)], _divided(columns, width), _divided(lineage, width), [deque(rest)])


def next_batches(lanes: Lanes, size: int) -> list[list[Change]]:
    """Take a batch from each lane, as far as no two touch one entity. The longest lane goes first."""
    batches = []
    touched: set[Key] = set()
    for lane in sorted(filter(None, lanes), key=len, reverse=True):
        batch = list(islice(lane, size))
        own = {key for change in batch for key in (change.entity.key, *change.references)}
        if touched.isdisjoint(own):
            touched |= own
            batches.append([lane.popleft() for _ in batch])
    return batches


def _divided(changes: list[Change], width: int) -> Lanes:
    """A column stays with its siblings, and column lineage behind its process."""
    lanes: Lanes = [deque() for _ in range(width)]
    places: dict[Key, int] = {}
    for index, change in enumerate(changes):
        owner = change.entity.parent.key if change.entity.parent else change.entity.key
        lanes[places.setdefault(owner, index * width // len(changes))].append(change)
    return lanes
