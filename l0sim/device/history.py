"""The accesses to one allocation that a later one could still race with.

Accesses must arrive in an order that agrees with happens-before. A plain write then stands in for
all that it covers and follows, and an access for the one before it in the same place.
"""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from l0sim.device.masks import Mask
from l0sim.device.memory import Access
from l0sim.device.ordering import Node

_RECENT_WRITES = 16
_SMALL = 16


class Use(NamedTuple):
    node: Node
    access: Access


class _Place(NamedTuple):
    start: int
    end: int
    pitch: int
    width: int
    writes: bool
    atomic: bool
    mask: Mask | None


class _Site:
    """The uses of one place. The first `proven` of them are known to precede `witness`."""

    __slots__ = ("proven", "uses", "witness")

    def __init__(self, use: Use) -> None:
        self.uses = [use]
        self.witness = use.node
        self.proven = 0

    def first_unordered(self, node: Node) -> Use | None:
        uses = self.uses
        index = self.proven if self.proven and node.follows_past_of(self.witness) else 0
        while index < len(uses) and node.follows(uses[index].node):
            index += 1
        self.witness, self.proven = node, index
        while index < len(uses):
            use = uses[index]
            if use.node is not node and not node.follows(use.node):
                return use
            index += 1
        return None


class _Grid:
    """Finds places by range. Each is filed where it starts, among those of about its size."""

    def __init__(self) -> None:
        self._levels: dict[int, dict[int, dict[_Place, None]]] = {}

    def add(self, place: _Place) -> None:
        level = (place.end - place.start - 1).bit_length()
        self._levels.setdefault(level, {}).setdefault(place.start >> level, {})[place] = None

    def remove(self, place: _Place) -> None:
        level = (place.end - place.start - 1).bit_length()
        cells, cell = self._levels[level], place.start >> level
        del cells[cell][place]
        if not cells[cell]:
            del cells[cell]
            if not cells:
                del self._levels[level]

    def within(self, start: int, end: int) -> Iterator[_Place]:
        for level, cells in self._levels.items():
            first, last = (start >> level) - 1, (end - 1) >> level
            for cell in range(first, last + 1) if last - first < len(cells) else cells:
                for place in cells.get(cell, ()):
                    if place.start < end and start < place.end:
                        yield place


def _place_of(access: Access) -> _Place:
    pointer, size, writes, pitch, width, atomic, mask, _ = access
    rows = (pitch, width) if pitch > width else (0, 0)
    return _Place(pointer.offset, pointer.offset + size, *rows, writes, atomic, mask)


class History:
    __slots__ = ("_index", "_only")

    def __init__(self) -> None:
        self._only: tuple[Node, Access] | None = None
        """A program that waits for each command never needs more than this."""
        self._index: _Index | None = None

    def add(self, node: Node, access: Access, horizon: int) -> Use | None:
        """Record this use, and return an earlier one that it races with.

        What the host had seen by the step `horizon` precedes this use and all to come.
        """
        index = self._index
        if index is None:
            only = self._only
            if only is None or only[0].seen_at <= horizon:
                self._only = node, access
                return None
            self._only, self._index = None, (index := _Index())
            index.add(Use(*only))
        rival = index.add(Use(node, access))
        if index.credit < 0 and len(kept := index.forget(horizon)) < 2:
            self._only, self._index = (kept[0] if kept else None), None
        return rival


class _Index:
    def __init__(self) -> None:
        self.credit = _SMALL
        """How many more uses may come before the next sweep, which keeps sweeps linear."""
        self._sites: dict[_Place, _Site] = {}
        self._grids: defaultdict[tuple[bool, bool], _Grid] = defaultdict(_Grid)
        self._written = 0
        self._recent: deque[Use] = deque(maxlen=_RECENT_WRITES)
        self._clean_reads: dict[_Place, tuple[Node, int]] = {}
        """The last reader of a place that raced with nothing, and how many writes there were."""

    def add(self, use: Use) -> Use | None:
        place = _place_of(use.access)
        if place.writes:
            rival = self._check_write(use, place)
            self._written += 1
            self._recent.appendleft(use)
        else:
            rival = self._check_read(use, place)
        site = self._sites.get(place)
        if site is None:
            self._file(place, _Site(use))
        elif site.uses and ((last := site.uses[-1].node) is use.node or use.node.follows(last)):
            site.uses[-1] = use
            site.proven = min(site.proven, len(site.uses) - 1)
        else:
            site.uses.append(use)
        self.credit -= 1
        return rival

    def forget(self, horizon: int) -> list[Use]:
        """Drop what can no longer race. Return what is left."""
        kept: list[Use] = []
        for place, site in list(self._sites.items()):
            site.uses = [use for use in site.uses if use.node.seen_at > horizon]
            site.proven = 0
            kept += site.uses
            if not site.uses:
                self._unfile(place)
        self._clean_reads.clear()
        self.credit = len(kept) + _SMALL
        return kept

    def _check_read(self, use: Use, place: _Place) -> Use | None:
        node, access = use
        reader, written = self._clean_reads.get(place, (None, 0))
        news = self._written - written
        if reader is not None and news <= _RECENT_WRITES and node.follows_past_of(reader):
            # Many reads of a range that was written in many pieces would be quadratic.
            for other in islice(self._recent, news):
                ordered = other.node is node or node.follows(other.node)
                both_atomic = access.atomic and other.access.atomic
                if not (ordered or both_atomic) and access.overlaps(other.access):
                    return other
        else:
            for found in self._conflicting(access, place):
                if rival := self._sites[found].first_unordered(node):
                    return rival
        # To follow a node's past is not to follow its own writes.
        if not self._recent or self._recent[0].node is not node:
            self._clean_reads[place] = node, self._written
        return None

    def _check_write(self, use: Use, place: _Place) -> Use | None:
        followed = []
        rival = None
        for found in self._conflicting(use.access, place):
            if rival := self._sites[found].first_unordered(use.node):
                break
            followed.append(found)
        # An atomic write stands in for none of them: another one may race with them and not it.
        for found in () if place.atomic else followed:
            if found == place:
                self._sites[found].uses.clear()
                self._sites[found].proven = 0
            elif not (place.pitch or place.mask):
                self._overwrite(found, place.start, place.end)
        return rival

    def _conflicting(self, access: Access, place: _Place) -> Iterator[_Place]:
        """Yield the places whose uses race with `access` unless they are ordered, writes first."""
        for writes in (True, False) if place.writes else (True,):
            for atomic in (False,) if place.atomic else (False, True):
                if grid := self._grids.get((writes, atomic)):
                    for found in grid.within(place.start, place.end):
                        if _meet(access, found):
                            yield found

    def _overwrite(self, place: _Place, start: int, end: int) -> None:
        """Cut that range off `place`, if it takes all of it or one of its ends."""
        if start <= place.start and place.end <= end:
            self._unfile(place)
        elif not (place.pitch or place.mask) and (start <= place.start or place.end <= end):
            rest = (end, place.end) if start <= place.start else (place.start, start)
            self._file(place._replace(start=rest[0], end=rest[1]), self._unfile(place))

    def _file(self, place: _Place, site: _Site) -> None:
        if other := self._sites.get(place):
            other.uses += site.uses
        else:
            self._sites[place] = site
            self._grids[place.writes, place.atomic].add(place)

    def _unfile(self, place: _Place) -> _Site:
        self._grids[place.writes, place.atomic].remove(place)
        return self._sites.pop(place)


def _meet(access: Access, place: _Place) -> bool:
    """Whether they share a byte, given that each starts before the other ends."""
    if not (access.pitch or place.pitch or access.mask or place.mask):
        return True
    start = access.pointer + (place.start - access.pointer.offset)
    size = place.end - place.start
    return access.overlaps(Access(start, size, False, place.pitch, place.width, mask=place.mask))
