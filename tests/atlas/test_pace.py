import random

import pytest

from atlas_bridge.atlas.pace import Pace


def spent(pace, fixed_cost, square_cost, entities=100_000):
    """Seconds on a noisy server, whose entities grow dearer as a publish goes from datasets to processes."""
    noise, total, sent = random.Random(1), 0, 0
    while sent < entities:
        size = pace.size
        seconds = (fixed_cost + size * 0.002 + size**2 * square_cost) * noise.uniform(0.8, 1.2) * (1 + sent / entities)
        pace.took(size, size, seconds)
        total, sent = total + seconds, sent + size
    return total


@pytest.mark.parametrize(("fixed_cost", "square_cost"), [(0.02, 3e-5), (0.5, 2e-5), (0.02, 4e-4), (0.1, 1e-6)])
def test_the_size_comes_near_the_best_for_the_server(fixed_cost, square_cost):
    best = min(spent(Pace(size), fixed_cost, square_cost) for size in (5, 8, 12, 25, 50, 100, 200, 400))
    assert spent(Pace(None), fixed_cost, square_cost) < 1.2 * best


def test_a_size_that_was_set_stays():
    pace = Pace(7)
    spent(pace, 0.5, 0)
    assert pace.size == 7


@pytest.mark.parametrize("size", [2, 25])
def test_no_size_is_tried_again_after_it_timed_out(size):
    pace = Pace(None)
    pace.timed_out(size)
    for _ in range(500):
        assert 1 <= pace.size <= size // 2
        pace.took(pace.size, pace.size, 1)
