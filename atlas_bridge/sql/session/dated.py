"""Loads that differ from an earlier one only in their dates, such as each day's COPY, need no parsing.

Their analysis is the earlier one with the dates exchanged. That is trusted for a date only once the parser has given
the same result for a statement in which that date differed.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from atlas_bridge.sql.effects import Effect, Output, Place, Source, Write

_STAMP = re.compile(r"((?:19|20)(?<!\d..)\d\d(?:[-/_:T]?\d|/[a-z]{1,8}=\d)*)", re.ASCII)
_ZEROS = str.maketrans("123456789", "0" * 9)
_LONGEST = 10_000  # characters

Stamps = tuple[str, ...]


class Dates(NamedTuple):
    stamps: Stamps
    trusted: frozenset[int]  # which of them


def undated(key: str) -> tuple[str, Stamps]:
    """A key that the dates in a statement with a path leave alone, and those dates, each once."""
    if len(key) > _LONGEST or "\2" in key or not ("://" in key or ("@" in key and "/" in key)):
        return key, ()
    parts = _STAMP.split(key)
    stamps = tuple(dict.fromkeys(parts[1::2]))
    parts[1::2] = [f"{stamps.index(stamp)}:{stamp.translate(_ZEROS)}" for stamp in parts[1::2]]
    return "\2".join(parts), stamps


def is_trusted(known: Dates, stamps: Stamps) -> bool:
    """Whether a statement with these dates may be made from the one that has the known ones."""
    return differing(known.stamps, stamps) <= known.trusted


def differing(old: Stamps, new: Stamps) -> frozenset[int]:
    return frozenset(index for index, pair in enumerate(zip(old, new, strict=True)) if pair[0] != pair[1])


def exchanger(old: Stamps, new: Stamps) -> Callable[[str], str]:
    exchanged = dict(zip(old, new, strict=True))
    return partial(_STAMP.sub, lambda match: exchanged.get(match[0], match[0]))


def redated(effect: Effect, exchange: Callable[[str], str]) -> Effect:
    if not isinstance(effect, Write):
        return effect

    rows = effect.rows
    places = {effect.target, *rows.inputs, *rows.passes}
    known = {place: place._replace(url=exchange(place.url)) for place in places if not isinstance(place, str)}

    def moved(place: Place) -> Place:
        if isinstance(place, str):
            return place
        return known.get(place) or place._replace(url=exchange(place.url))

    def sources(found: frozenset[Source]) -> frozenset[Source]:
        return frozenset([Source(moved(place), column, kind) for place, column, kind in found])

    if not all(isinstance(place, str) for place in rows.inputs):
        rows = rows._replace(
            inputs=frozenset(map(moved, rows.inputs)),
            columns=tuple([Output(name, sources(found), expression) for name, found, expression in rows.columns]),
            indirect=sources(rows.indirect),
            passes=tuple(map(moved, rows.passes)),
        )
    return replace(effect, target=moved(effect.target), rows=rows)
