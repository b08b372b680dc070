"""What lies behind each part of a reserved range of addresses."""

from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter

import numpy as np
from attrs import define, evolve

from l0sim.device.backing import Backing, Bytes
from l0sim.spec.types import MemoryAccess


@define(eq=False)
class Segment:
    start: int
    end: int
    access: MemoryAccess = MemoryAccess.NONE
    backing: Backing | None = None
    """That of the physical memory, if any is mapped."""
    shift: int = 0
    """What to add to an offset in the range, for the one in the physical memory."""
    on_host: bool = False
    physical: object = None
    """The `Allocation` that has the backing."""


class Mappings:
    """The `Backing` of a reservation. Its segments cover it, and are split where need be."""

    def __init__(self, size: int) -> None:
        self._segments = [Segment(0, size)]

    def at(self, offset: int) -> Segment:
        return self._segments[self._position(offset)]

    def across(self, start: int, end: int) -> Iterator[Segment]:
        for position in range(self._position(start), self._position(max(end - 1, start)) + 1):
            yield self._segments[position]

    def exactly(self, start: int, end: int) -> list[Segment]:
        """Return segments that make up just that range, for the caller to change."""
        for edge in (start, end):
            segment = self._segments[position := self._position(edge)]
            if segment.start < edge < segment.end:
                self._segments.insert(position + 1, evolve(segment, start=edge))
                segment.end = edge
        return list(self.across(start, end))

    def replace(self, segment: Segment) -> None:
        count, first = len(self.exactly(segment.start, segment.end)), self._position(segment.start)
        self._segments[first : first + count] = [segment]

    def fault(self, start: int, size: int, writes: bool) -> str | None:
        """Return why that range cannot be touched, as the end of a sentence on it."""
        for segment in self.across(start, start + size) if size else ():
            if segment.backing is None:
                return "is not all mapped"
            if segment.access is MemoryAccess.NONE:
                return "is mapped with no access"
            if writes and segment.access is MemoryAccess.READONLY:
                return "is mapped as read-only"
        return None

    def view(self, start: int, end: int) -> Bytes:
        pieces = [
            each.backing.view(low + each.shift, high + each.shift)
            if each.backing
            else np.zeros(high - low, np.uint8)
            for each, low, high in self._pieces(start, end)
        ]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def store(self, start: int, data: bytes | memoryview) -> None:
        for each, low, high in self._pieces(start, start + len(data)):
            if each.backing:
                each.backing.store(low + each.shift, memoryview(data)[low - start : high - start])

    def release(self) -> None:
        """The bytes are the physical memory's."""

    def _pieces(self, start: int, end: int) -> Iterator[tuple[Segment, int, int]]:
        return ((s, max(s.start, start), min(s.end, end)) for s in self.across(start, end))

    def _position(self, offset: int) -> int:
        return max(bisect_right(self._segments, offset, key=attrgetter("start")) - 1, 0)
