"""Finds the earlier uses of one allocation that an access races with, among very many."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import chain, islice

from l0sim.device.grids import Area, Grid
from l0sim.device.memory import Access
from l0sim.device.ordering import Node
from l0sim.device.scattered import Scattered, Use

_RECENT_WRITES = 16
_SMALL = 16
_MAX_RIVALS = _MAX_WITNESSES = 8

_Kind = tuple[bool, bool]
"""Whether it writes, and whether it is atomic."""
_CONFLICTS = {
    (writes, atomic): [
        (other_writes, other_atomic)
        for other_writes in (True, False)
        for other_atomic in (False, True)
        if (writes or other_writes) and not (atomic and other_atomic)
    ]
    for writes in (True, False)
    for atomic in (False, True)
}


class _Site:
    """The uses of one area. The first `proven` of them are known to precede `witness`."""

    __slots__ = ("is_settled", "proven", "uses", "witness")

    def __init__(self, use: Use) -> None:
        self.uses = [use]
        self.witness = use.node
        self.proven = 0
        self.is_settled = False

    def precedes(self, node: Node) -> bool:
        """To follow a node's past is not to follow its own uses, so those do not count."""
        return self.first_unordered(node) is None and self.proven == len(self.uses)

    def first_unordered(self, node: Node) -> Use | None:
        uses = self.uses
        index = self.proven if self.proven and node.is_safe_after_past_of(self.witness) else 0
        while (
            index < len(uses)
            and uses[index].node is not node
            and node.is_safe_after(uses[index].node)
        ):
            index += 1
        self.witness, self.proven = node, index
        while index < len(uses):
            use = uses[index]
            if not node.is_safe_after(use.node):
                return use
            index += 1
        return None


class Index:
    """Sites that searches keep passing over are *settled*: known to precede each witness."""

    def __init__(self) -> None:
        self.credit = _SMALL
        """How many more uses may come before the next sweep, which keeps sweeps linear."""
        self._sites: dict[Area, _Site] = {}
        self._grids: defaultdict[_Kind, Grid] = defaultdict(Grid)
        self._settled: defaultdict[_Kind, Grid] = defaultdict(Grid)
        self._witnesses: deque[Node] = deque(maxlen=_MAX_WITNESSES)
        self._passed_over = 0
        self._last: dict[_Kind, Node | None] = {}
        """The node that follows all the others in a grid, if one does."""
        self._scattered: defaultdict[_Kind, Scattered] = defaultdict(Scattered)
        self._written = 0
        self._recent: deque[Use] = deque(maxlen=_RECENT_WRITES)
        self._clean_reads: dict[Area, tuple[Node, int]] = {}
        """The last reader of an area that raced with nothing, and how many writes there were."""

    def add(self, use: Use) -> list[Use]:
        node, access = use
        area, kind = Area.of(access), (access.writes, access.atomic)
        if access.mask is None and not access.writes:
            rivals = self._check_read(use, area)
        elif access.is_solid and not access.atomic:
            rivals = self._check_write(use, area)
        else:
            # It stands in for no other: a later one may race with those and not with it.
            rivals = self._search(use, area)
        if self._passed_over > len(self._sites):
            self._settle(node)
        if access.writes:
            self._written += 1
            self._recent.appendleft(use)
        self.credit -= 1
        if access.mask is not None:
            self._scattered[kind].add(use)
            return rivals
        last = self._last.get(kind) if self._grids[kind] or self._settled.get(kind) else node
        self._last[kind] = node if last and node.is_safe_after(last) else None
        site = self._sites.get(area)
        if site is None:
            self._file(area, _Site(use))
            return rivals
        if site.is_settled:
            self._file(area, self._unfile(area))
        if node.is_safe_after(site.uses[-1].node):
            site.uses[-1] = use
            site.proven = min(site.proven, len(site.uses) - 1)
        else:
            site.uses.append(use)
        return rivals

    def forget(self, horizon: int) -> list[Use]:
        """Drop what can no longer race. Return what is left."""
        kept = [use for each in self._scattered.values() for use in each.forget(horizon)]
        for area, site in list(self._sites.items()):
            site.uses = [use for use in site.uses if use.node.known_at > horizon]
            site.proven = 0
            kept += site.uses
            if not site.uses:
                self._unfile(area)
        self._clean_reads.clear()
        self.credit = len(kept) + _SMALL
        return kept

    def _check_read(self, use: Use, area: Area) -> list[Use]:
        node, access = use
        reader, written = self._clean_reads.get(area, (None, 0))
        news = self._written - written
        if reader is not None and news <= _RECENT_WRITES and node.is_safe_after_past_of(reader):
            # Many reads of a range that was written in many pieces would be quadratic.
            rivals = [
                other
                for other in islice(self._recent, news)
                if not (node.is_safe_after(other.node) or (access.atomic and other.access.atomic))
                and access.overlaps(other.access)
            ]
        else:
            rivals = self._search(use, area)
        # To follow a node's past is not to follow its own writes.
        if not rivals and (not self._recent or self._recent[0].node is not node):
            self._clean_reads[area] = node, self._written
        return rivals

    def _check_write(self, use: Use, area: Area) -> list[Use]:
        rivals, followed = [], []
        for found in chain.from_iterable(self._near(kind, use.node, area) for kind in self._grids):
            if not (rival := self._sites[found].first_unordered(use.node)):
                followed.append(found)
            elif _meet(use.access, found):
                rivals.append(rival)
                if len(rivals) == _MAX_RIVALS:
                    break
        for found in followed:
            self._overwrite(found, area.start, area.end)
        return [*rivals, *islice(self._scattered_rivals(use), _MAX_RIVALS)]

    def _search(self, use: Use, area: Area) -> list[Use]:
        rivals = chain(self._filed_rivals(use, area), self._scattered_rivals(use))
        return [*islice(rivals, _MAX_RIVALS)]

    def _filed_rivals(self, use: Use, area: Area) -> Iterator[Use]:
        node, access = use
        for kind in _CONFLICTS[area.writes, area.atomic]:
            last = self._last.get(kind)
            if kind in self._grids and not (last and node.is_safe_after(last)):
                for found in self._near(kind, node, area):
                    rival = self._sites[found].first_unordered(node)
                    if rival and _meet(access, found):
                        yield rival

    def _near(self, kind: _Kind, node: Node, area: Area) -> Iterator[Area]:
        found = self._grids[kind].near(area)
        if self._settled.get(kind) and not self._follows_the_settled(node):
            found = chain(found, self._settled[kind].near(area))
        for count, each in enumerate(found):
            self._passed_over += count > _SMALL
            yield each

    def _follows_the_settled(self, node: Node) -> bool:
        return any(map(node.is_safe_after_past_of, self._witnesses))

    def _settle(self, node: Node) -> None:
        """Make it one more witness or, if that adds nothing, the only one of all it follows."""
        self._passed_over, sites = 0, self._sites
        follows = {area: site.precedes(node) for area, site in sites.items()}
        settled = [area for area, site in sites.items() if site.is_settled]
        if not settled or self._follows_the_settled(node) or not all(map(follows.get, settled)):
            self._witnesses.clear()
            for area in [area for area, site in sites.items() if site.is_settled != follows[area]]:
                self._file(area, self._unfile(area), follows[area])
        self._witnesses.appendleft(node)

    def _scattered_rivals(self, use: Use) -> Iterator[Use]:
        for kind in _CONFLICTS[use.access.writes, use.access.atomic] if self._scattered else ():
            if kind in self._scattered:
                yield from self._scattered[kind].rivals(*use)

    def _overwrite(self, area: Area, start: int, end: int) -> None:
        """Cut that range off `area`, if it takes all of it or one of its ends."""
        if start <= area.start and area.end <= end:
            self._unfile(area)
        elif not area.pitch and (start <= area.start or area.end <= end):
            rest = (end, area.end) if start <= area.start else (area.start, start)
            self._file(area._replace(start=rest[0], end=rest[1]), self._unfile(area))

    def _file(self, area: Area, site: _Site, is_settled: bool = False) -> None:
        if area in self._sites:
            other = self._unfile(area)
            other.uses += site.uses
            site = other
        self._sites[area], site.is_settled = site, is_settled
        (self._settled if is_settled else self._grids)[area.writes, area.atomic].add(area)

    def _unfile(self, area: Area) -> _Site:
        site = self._sites.pop(area)
        (self._settled if site.is_settled else self._grids)[area.writes, area.atomic].remove(area)
        return site


def _meet(access: Access, area: Area) -> bool:
    """Whether they share a byte, given that each starts before the other ends."""
    if access.is_solid and not area.pitch:
        return True
    start = access.pointer + (area.start - access.pointer.offset)
    return access.overlaps(Access(start, area.end - area.start, False, area.pitch, area.width))
