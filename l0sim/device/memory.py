"""Allocations, pointers into them, and the ranges that commands and the host touch."""

from collections.abc import Iterator
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
from attrs import define, field, frozen

from l0sim.core.calls import Call
from l0sim.core.places import Location, Where
from l0sim.core.units import format_bytes
from l0sim.device.backing import Backing, Bytes, PrivateBacking
from l0sim.device.blocks import Block, Blocks
from l0sim.device.mappings import Mappings
from l0sim.device.masks import Flags, Mask
from l0sim.device.ordering import Unseen
from l0sim.device.topology import Device

if TYPE_CHECKING:
    from l0sim.device.commands import Command
    from l0sim.device.history import History
    from l0sim.device.objects import Context

_WINDOW_BYTES = 2**18
"""Masks are compared in parts, so that memory stays flat and an early hit is cheap."""


class MemoryType(IntEnum):
    """`ze_memory_type_t`. Pageable memory is UNKNOWN."""

    UNKNOWN = 0
    HOST = 1
    DEVICE = 2
    SHARED = 3


@define(eq=False, repr=False)
class Allocation:
    """What the driver or `malloc` gave out in one call. It is zero at first."""

    name: str
    type: MemoryType
    size: int
    device: Device | None = None
    alignment: int = 0
    """What its address must be a multiple of, once a native program needs one."""
    freed: bool = False
    users: Unseen["Command"] = field(factory=Unseen)
    context: "Context | None" = None
    made_at: Where | None = None
    history: "History | None" = None
    blocks: Blocks | None = None
    mappings: Mappings | None = None
    """Only a reserved range of addresses has them."""
    original: "Allocation | None" = None
    """What it shows, if it was opened through an IPC handle."""
    backing: Backing = field()

    @backing.default
    def _private_backing(self) -> Backing:
        return self.mappings or PrivateBacking(self.size)

    def __repr__(self) -> str:
        return self.name

    def move_to(self, backing: Backing) -> None:
        """Keep the bytes in `backing`, which holds zeros, from now on."""
        old, self.backing = self.backing, backing
        if not isinstance(old, PrivateBacking) or old.data is not None:
            backing.store(0, old.view(0, self.size).data)


@frozen(repr=False)
class Pointer:
    """An address in simulated memory. Add an integer to move it by that many bytes."""

    allocation: Allocation
    offset: int = 0

    def __repr__(self) -> str:
        block = self.block
        name, start = (block.name, block.start) if block else (self.allocation.name, 0)
        return name if self.offset == start else f"{name}{self.offset - start:+}"

    def __add__(self, offset: int) -> "Pointer":
        return Pointer(self.allocation, self.offset + offset)

    @property
    def block(self) -> Block | None:
        """The program's own block here, if an adapter hands the allocation out in parts."""
        blocks = self.allocation.blocks
        return blocks.at(self.offset) if blocks else None

    def hand_out(self, size: int, call: Call) -> None:
        """Note that the program got `size` bytes from here by `call`, as a block of its own."""
        allocation = self.allocation
        if size < allocation.size:
            allocation.blocks = allocation.blocks or Blocks(allocation.name)
            allocation.blocks.add(self.offset, self.offset + size, call)
        else:
            allocation.blocks = None

    def take_back(self) -> None:
        """Note that the program has freed the block here."""
        blocks = self.allocation.blocks
        if blocks and (block := blocks.at(self.offset)):
            blocks.remove(block)

    @property
    def reach(self) -> int:
        """How many bytes there are from here to the end of the block, or else the allocation."""
        block = self.block
        return (block.end if block else self.allocation.size) - self.offset

    def fits(self, size: int) -> bool:
        """Whether `size` bytes from here lie inside the allocation."""
        return self.offset >= 0 and 0 <= size <= self.allocation.size - self.offset

    def fault(self, size: int, writes: bool = False) -> str | None:
        """Return what is wrong with touching `size` bytes from here, as a verb phrase."""
        if self.allocation.freed:
            return f"touches {self.allocation}, which is freed"
        if not self.fits(size):
            whole = format_bytes(self.allocation.size)
            return f"touches {format_bytes(size)} at {self}, but {self.allocation} has {whole}"
        mappings = self.allocation.mappings
        if problem := mappings and mappings.fault(self.offset, size, writes):
            return f"touches {format_bytes(size)} at {self}, which {problem}"
        return None

    def view(self, size: int | None = None) -> Bytes:
        """Return the bytes from here on, with no check. Scenarios use `Host.read`."""
        end = self.allocation.size if size is None else self.offset + size
        return self.allocation.backing.view(self.offset, end)

    def store(self, data: bytes | memoryview) -> None:
        """Write `data` here, with no check. Scenarios use `Host.write`."""
        self.allocation.backing.store(self.offset, data)

    def fill(self, pattern: bytes, size: int) -> None:
        """Repeat `pattern` over `size` bytes from here, with no check."""
        repeats = -(-size // len(pattern))
        self.allocation.backing.store(self.offset, (pattern * repeats)[:size])


class Origin(Protocol):
    """Where in a compiled kernel an access came from."""

    @property
    def base(self) -> Pointer | None:
        """The pointer argument that its addresses were computed from, if that is known."""

    @property
    def host_may_join(self) -> bool:
        """Whether it is an atomic of system scope, which the host's own atomics may meet."""

    def line_at(self, offset: int) -> Location | None:
        """Return the user's line that touched that byte of the allocation, if that is known."""


class Access(NamedTuple):
    """A range of memory that a command or the host reads or writes."""

    pointer: Pointer
    size: int
    writes: bool
    pitch: int = 0
    width: int = 0
    """With a pitch, only this many bytes of each row are touched."""
    atomic: bool = False
    """Two atomic accesses never race with each other."""
    mask: Mask | None = None
    """In place of a pitch: only these bytes are touched, the first and the last among them."""
    origin: Origin | None = None

    @classmethod
    def of_rows(
        cls, pointer: Pointer, pitch: int, width: int, height: int, writes: bool
    ) -> "Access":
        size = (height - 1) * pitch + width if height and width else 0
        return cls(pointer, size, writes, pitch, width)

    def overlaps(self, other: "Access") -> bool:
        """Whether they have a byte in common."""
        ours, theirs = self.pointer.allocation, other.pointer.allocation
        if ours is not theirs and (ours.original or ours) is not (theirs.original or theirs):
            return False
        if self.mask or other.mask:
            return any(both.any() for _, both in self._in_common(other))
        offset = other.pointer.offset
        if other.pitch <= other.width:
            return self._touches(offset, other.size)
        if self.pitch <= self.width:
            return other.overlaps(self)
        if self.pitch == other.pitch:
            # If two rows meet, so do the two before them.
            own_first_row = self.pointer.offset, min(self.width, self.size)
            first_row = offset, min(other.width, other.size)
            return self._touches(*first_row) or other._touches(*own_first_row)
        rows = range(offset, offset + other.size, other.pitch)
        return any(self._touches(row, other.width) for row in rows)

    def shared_with(self, other: "Access") -> tuple[int, int]:
        """Return the offset of the first byte that two overlapping ones share, and how many."""
        if self.is_solid and other.is_solid:
            start = max(self.pointer.offset, other.pointer.offset)
            return start, min(self.end, other.end) - start
        first, count = 0, 0
        for start, both in self._in_common(other):
            first = first if count else start + int(both.argmax())
            count += int(np.count_nonzero(both))
        return first, count

    @property
    def end(self) -> int:
        return self.pointer.offset + self.size

    @property
    def is_solid(self) -> bool:
        return self.mask is None and self.pitch <= self.width

    def flags(self, start: int, end: int) -> Flags:
        """Return whether it touches each byte between two offsets that lie within it."""
        start, end = start - self.pointer.offset, end - self.pointer.offset
        if self.mask is not None:
            return self.mask.flags(start, end)
        if self.pitch <= self.width:
            return np.ones(end - start, np.bool_)
        return np.arange(start, end) % self.pitch < self.width

    def _in_common(self, other: "Access") -> Iterator[tuple[int, Flags]]:
        low, high = max(self.pointer.offset, other.pointer.offset), min(self.end, other.end)
        for start in range(low, high, _WINDOW_BYTES):
            end = min(start + _WINDOW_BYTES, high)
            yield start, self.flags(start, end) & other.flags(start, end)

    def _touches(self, offset: int, size: int) -> bool:
        start = max(offset - self.pointer.offset, 0)
        end = min(offset - self.pointer.offset + size, self.size)
        if start >= end or not self.pitch:
            return start < end
        column = start % self.pitch
        return column < self.width or end - start > self.pitch - column
