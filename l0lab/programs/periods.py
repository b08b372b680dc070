"""Finds the stretches of a sequence that repeat, and so can be written as loops."""

from collections.abc import Callable, Iterator

_MIN_REPEATS = 3


def stretches(
    length: int, max_period: int, repeats_at: Callable[[int, int], int]
) -> Iterator[tuple[slice, int]]:
    """Yield the first round of each stretch, and how many rounds it has. A lone item has one.

    `repeats_at(start, period)` counts the rounds from there. The period that covers most wins, and
    of those the shortest.
    """
    start = 0
    while start < length:
        runs = ((period, repeats_at(start, period)) for period in range(1, max_period + 1))
        loops = (each for each in runs if each[1] >= _MIN_REPEATS)
        period, repeats = max(loops, key=lambda each: each[0] * each[1], default=(1, 1))
        yield slice(start, start + period), repeats
        start += period * repeats
