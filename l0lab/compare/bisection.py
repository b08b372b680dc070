"""Finds the run of releases that have a fault, trying as few as it can."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from adapter.intel.releases import series_of


def find_span(releases: Sequence[str], is_faulty: Callable[[str], bool]) -> tuple[str, str] | None:
    """Return the first and last faulty release, or None if no release is.

    Faulty releases are taken to be consecutive. `is_faulty` is asked once at most about each.
    """
    known: dict[str, bool] = {}

    def ask(release: str) -> bool:
        if release not in known:
            known[release] = is_faulty(release)
        return known[release]

    inside = next(filter(ask, _likeliest_first(releases)), None)
    if inside is None:
        return None

    def farthest(outwards: Sequence[str]) -> str:
        """Return the last faulty one of releases that start with a faulty one."""
        if ask(outwards[-1]):
            return outwards[-1]
        low, high = 0, next(n for n, release in enumerate(outwards) if known.get(release) is False)
        while high - low > 1:
            middle = _split(outwards, low, high)
            low, high = (middle, high) if ask(outwards[middle]) else (low, middle)
        return outwards[low]

    position = releases.index(inside)
    return farthest(releases[position::-1]), farthest(releases[position:])


def _likeliest_first(releases: Sequence[str]) -> Iterator[str]:
    """Most faults last for a whole series, so one of each comes before the patch releases."""
    yield from (releases[-1], releases[0])
    yield from ([*series][-1] for _, series in groupby(releases, series_of))
    yield from releases


def _split(releases: Sequence[str], low: int, high: int) -> int:
    """Return an index between the two. A change is likeliest where a series ends."""
    between = range(low + 1, high)
    edges = [n for n in between if series_of(releases[n - 1]) != series_of(releases[n + 1])]
    return (edges or between)[(len(edges or between) - 1) // 2]
