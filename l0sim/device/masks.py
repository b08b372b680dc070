"""Scattered bytes of a range, for accesses that are neither one piece nor evenly spaced rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
_PART_BYTES = 2**20


class Mask(NamedTuple):
    bits: bytes
    """Lowest bit first. It may end early, or be longer than its range: the rest is not touched."""
    grain: int = 1
    """How many bytes a bit stands for."""

    @classmethod
    def of(cls, flags: Flags, grain: int = 1) -> "Mask":
        return cls(np.packbits(flags, bitorder="little").tobytes(), grain)

    @classmethod
    def union(cls, parts: Sequence[tuple[int, int, "Mask"]]) -> "Mask":
        """Each part is an offset, a size and the mask of that range."""
        bits = np.zeros(max(offset + size for offset, size, _ in parts) // 8 + 1, np.uint8)
        for offset, size, mask in parts:
            for start in range(0, size, _PART_BYTES):
                first, lead = divmod(offset + start, 8)
                flags = np.pad(mask.flags(start, min(start + _PART_BYTES, size)), (lead, 0))
                packed = np.packbits(flags, bitorder="little")
                bits[first : first + len(packed)] |= packed
        return cls(bits.tobytes())

    def flags(self, start: int, end: int) -> Flags:
        """Return whether each of those bytes is touched."""
        span = 8 * self.grain
        first, last = start // span, -(-end // span)
        packed = np.frombuffer(self.bits[first:last], np.uint8)
        units = np.unpackbits(packed, count=8 * (last - first), bitorder="little").view(np.bool_)
        whole = units if self.grain == 1 else units.repeat(self.grain)
        return whole[start - first * span : end - first * span]
