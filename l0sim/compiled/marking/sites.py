"""What the rewriting learns of each kernel: what its marks stand for, and what has none."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from attrs import define, field

from l0sim.core.places import Location

_MARKS = 255


class Site(NamedTuple):
    """A place in the code that touches memory. A mark may stand for several."""

    kind: int
    mark: int
    line: Location | None
    host_may_join: bool
    is_traced: bool
    """Its pointer surely comes from an argument, and does not merely have an argument's value."""


class KernelSites(NamedTuple):
    sites: frozenset[Site]
    unseen: frozenset[str]
    """Its ways of touching memory that leave no mark."""
    goes_further: bool
    """Whether it may touch memory that none of its arguments points into."""


@define
class Survey:
    """What one function does, leaving out those that it calls."""

    sites: set[Site] = field(factory=set)
    unseen: set[str] = field(factory=set)
    finds_pointers: bool = False
    """It gets pointers from USM, or makes them from numbers."""
    calls: set[tuple[Hashable, Location | None]] = field(factory=set)


class Marks:
    """Numbers come round again, but as they go in order, seldom within one kernel."""

    def __init__(self) -> None:
        self._marks: dict[Hashable, int] = {}

    def of(self, site: Hashable) -> int:
        return self._marks.setdefault(site, len(self._marks) % _MARKS + 1)


def sites_of(entry: Hashable, surveys: Mapping[Hashable, Survey]) -> KernelSites:
    """A function of a header that was not inlined takes the lines that it is called from."""
    called_from: defaultdict[Hashable, set[Location | None]] = defaultdict(set)
    pending: list[tuple[Hashable, Location | None]] = [(entry, None)]
    while pending:
        function, line = pending.pop()
        # Two lines are as good as any more: neither can be named.
        if function in surveys and line not in (lines := called_from[function]) and len(lines) < 2:
            lines.add(line)
            pending += [(callee, own or line) for callee, own in surveys[function].calls]
    reached = [surveys[function] for function in called_from]
    sites = frozenset(
        site if site.line else site._replace(line=only_one(lines))
        for function, lines in called_from.items()
        for site in surveys[function].sites
    )
    follows_others = not all(site.is_traced for site in sites)
    goes_further = follows_others and any(each.finds_pointers for each in reached)
    return KernelSites(sites, frozenset().union(*(each.unseen for each in reached)), goes_further)


def only_one(lines: Iterable[Location | None]) -> Location | None:
    distinct = set(lines)
    return distinct.pop() if len(distinct) == 1 else None
