"""Allocations, and pointers into them."""

from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np
from attrs import define, field, frozen
from numpy.typing import NDArray

from l0sim.core.places import Where
from l0sim.core.units import format_bytes
from l0sim.device.ordering import Unseen
from l0sim.device.topology import Device

if TYPE_CHECKING:
    from l0sim.device.commands import Command
    from l0sim.device.history import History
    from l0sim.device.objects import Context

Bytes = NDArray[np.uint8]


class MemoryType(IntEnum):
    """`ze_memory_type_t`. Pageable memory is UNKNOWN."""

    UNKNOWN = 0
    HOST = 1
    DEVICE = 2
    SHARED = 3


@define(eq=False, repr=False)
class Allocation:
    """A block of memory, zero at first. Its bytes exist only once something touches them."""

    name: str
    type: MemoryType
    size: int
    device: Device | None = None
    freed: bool = False
    users: Unseen["Command"] = field(factory=Unseen)
    context: "Context | None" = None
    made_at: Where | None = None
    history: "History | None" = None
    _data: Bytes | None = None

    def __repr__(self) -> str:
        return self.name

    @property
    def data(self) -> Bytes:
        if self._data is None:
            self._data = np.zeros(self.size, np.uint8)
        return self._data


@frozen(repr=False)
class Pointer:
    """An address in simulated memory. Add an integer to move it by that many bytes."""

    allocation: Allocation
    offset: int = 0

    def __repr__(self) -> str:
        return f"{self.allocation}{self.offset:+}" if self.offset else self.allocation.name

    def __add__(self, offset: int) -> "Pointer":
        return Pointer(self.allocation, self.offset + offset)

    def fits(self, size: int) -> bool:
        """Whether `size` bytes from here lie inside the allocation."""
        return self.offset >= 0 and 0 <= size <= self.allocation.size - self.offset

    def fault(self, size: int) -> str | None:
        """Return what is wrong with touching `size` bytes from here, as a verb phrase."""
        if self.allocation.freed:
            return f"touches {self.allocation}, which is freed"
        if not self.fits(size):
            whole = format_bytes(self.allocation.size)
            return f"touches {format_bytes(size)} at {self}, but {self.allocation} has {whole}"
        return None

    def view(self, size: int | None = None) -> Bytes:
        """Return the live bytes from here on, with no check. Scenarios use `Host.read`."""
        end = None if size is None else self.offset + size
        return self.allocation.data[self.offset : end]

    def fill(self, pattern: bytes, size: int) -> None:
        """Repeat `pattern` over `size` bytes from here, with no check."""
        repeats = -(-size // len(pattern))
        self.view(size).data[:] = (pattern * repeats)[:size]
