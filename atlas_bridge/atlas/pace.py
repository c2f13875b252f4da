"""How many entities to send at once.

A request has a fixed cost, and Atlas's work grows with about the square of its size, so each server has a best size.
It is found by taking turns between the best so far and a rival: both then meet the same kinds of entity.
"""

from statistics import median

_FIRST = 25  # the best on the server that we measured
_LEAST, _MOST = 5, 400
_STEP = 1.6
_TURNS = 6  # requests of each size in one contest
_MARGIN = 0.9  # of the time, which a rival must beat
_REST = 60  # requests without a contest, after the rivals on both sides have lost
_SLOW_SECONDS = 10  # a request that takes this long is not made larger


class Pace:
    def __init__(self, fixed: int | None) -> None:
        self._best = fixed or _FIRST
        self._fixed = fixed is not None
        self._most = fixed or _MOST
        self._growing = True
        self._losses = self._resting = 0
        self._costs: tuple[list[float], list[float]] = [], []  # of the best and of the rival

    @property
    def size(self) -> int:
        return self._rival if len(self._costs[1]) < len(self._costs[0]) else self._best

    def took(self, size: int, work: int, seconds: float) -> None:
        """`work` counts the request's entities and their references."""
        if self._fixed or size != self.size:
            return
        if self._resting:
            self._resting -= 1
            return
        best, rival = self._costs
        (rival if len(rival) < len(best) else best).append(seconds / work)
        if len(rival) < _TURNS:
            return
        if median(rival) < _MARGIN * median(best) and not (self._growing and seconds > _SLOW_SECONDS):
            self._best, self._losses = self._rival, 0
        else:
            self._growing = not self._growing
            self._losses += 1
            self._resting = 0 if self._losses % 2 else _REST
        self._costs = [], []

    def timed_out(self, size: int) -> None:
        self._most = min(self._most, size // 2)
        self._best = min(self._best, self._most)
        self._costs = [], []

    @property
    def _rival(self) -> int:
        wanted = self._best * _STEP if self._growing else self._best / _STEP
        return min(max(round(wanted), _LEAST), self._most)
