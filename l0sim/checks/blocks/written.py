"""Which bytes of a block have been written. Large solid ranges cost next to nothing."""

from collections.abc import Iterator

import numpy as np

from l0sim.device.masks import Flags
from l0sim.device.memory import Access

_PART_BYTES = 2**16
_MAX_PADDING_BYTES = 15
_MAX_RECURRING_PADDING_BYTES = 127
"""A type may be aligned to cache lines, but one such gap is more likely a fill that fell short."""
_MAX_FIELDS_BYTES = 256
"""Padding is taken to follow at most this much of a structure's members."""


class Written:
    """It keeps a bit for each byte of the parts that are written only partly."""

    __slots__ = ("_end", "_full", "_partial", "_start")

    def __init__(self, start: int, end: int) -> None:
        self._start, self._end = start, end
        self._full: set[int] = set()
        self._partial: dict[int, int] = {}

    @property
    def is_empty(self) -> bool:
        return not (self._full or self._partial)

    @property
    def is_full(self) -> bool:
        return len(self._full) * _PART_BYTES >= self._end - self._start

    def add(self, access: Access) -> None:
        for part, bits in self._parts(access):
            self._mark(part, bits)

    def take_unwritten(self, access: Access) -> tuple[int, int] | None:
        """Return the first byte that it reads unwritten, and their number. Each counts once."""
        first, count = 0, 0
        for part, bits in self._parts(access):
            written = self._partial.get(part, 0)
            if missing := bits & ~written:
                self._mark(part, missing)
                if written and _may_be_padding(missing, written, self._size_of(part)):
                    continue
                first = first if count else part + (missing & -missing).bit_length() - 1
                count += missing.bit_count()
        return (first, count) if count else None

    def _size_of(self, part: int) -> int:
        return min(_PART_BYTES, self._end - part)

    def _mark(self, part: int, bits: int) -> None:
        bits |= self._partial.pop(part, 0)
        if bits.bit_count() == self._size_of(part):
            self._full.add(part)
        else:
            self._partial[part] = bits

    def _parts(self, access: Access) -> Iterator[tuple[int, int]]:
        """Yield the start of each part that it touches and that is not full, and its bits there."""
        offset = access.first_from(self._start)
        while offset is not None and offset < self._end:
            part = offset - (offset - self._start) % _PART_BYTES
            if part not in self._full:
                end = min(part + self._size_of(part), access.end)
                if access.is_solid:
                    bits = (1 << end - offset) - 1
                else:
                    packed = np.packbits(access.flags(offset, end), bitorder="little")
                    bits = int.from_bytes(packed.tobytes(), "little")
                yield part, bits << offset - part
            offset = access.first_from(part + _PART_BYTES)


def _may_be_padding(missing: int, written: int, size: int) -> bool:
    """Whether each gap that was read is short, follows a few members, and aligns what is next."""
    gaps = ~_flags(written, size)
    edges = np.flatnonzero(np.diff(gaps, prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    lengths, members = ends - starts, starts - np.append(0, ends[:-1])
    recurs = np.bincount(lengths)[lengths] > 1
    is_padding = lengths <= np.where(recurs, _MAX_RECURRING_PADDING_BYTES, _MAX_PADDING_BYTES)
    is_padding &= lengths < ends & -ends
    is_padding &= (members > 0) & (members <= _MAX_FIELDS_BYTES)
    were_read = np.logical_or.reduceat(_flags(missing, size), starts)
    return bool(is_padding[were_read].all())


def _flags(bits: int, size: int) -> Flags:
    packed = np.frombuffer(bits.to_bytes(-(-size // 8), "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little").view(np.bool_)
