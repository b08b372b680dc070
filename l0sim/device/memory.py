"""Allocations, pointers into them, and the ranges that commands and the host touch."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from attrs import define, field, frozen

from l0sim.core.calls import Call
from l0sim.core.places import Location, Where
from l0sim.core.units import format_bytes
from l0sim.device.backing import Backing, Bytes, PrivateBacking
from l0sim.device.blocks import NOW, Block, Blocks, Free
from l0sim.device.mappings import Mappings
from l0sim.device.masks import Flags, Mask
from l0sim.device.ordering import Unseen
from l0sim.device.topology import Device

if TYPE_CHECKING:
    from l0sim.device.commands import Command
    from l0sim.device.objects import Context

_WINDOW_BYTES = 2**18
"""Fills and masks go in parts, so that memory stays flat and an early hit is cheap."""
_SOME_BIT = re.compile(rb"[^\0]")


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
    free: Free | None = None
    """Who freed it, and when."""
    users: Unseen["Command"] = field(factory=Unseen)
    context: "Context | None" = None
    made_at: Where | None = None
    history: Any = None
    """The race check's `History`. To name its type would put that in a circle of imports."""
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

    @property
    def spans_a_process(self) -> bool:
        """Whether it is plain memory whose offsets are real addresses, which no report shows."""
        return self.type is MemoryType.UNKNOWN and self.original is not None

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
        is_bare = self.offset == start or self.allocation.spans_a_process
        return name if is_bare else f"{name}{self.offset - start:+}"

    def __add__(self, offset: int) -> "Pointer":
        return Pointer(self.allocation, self.offset + offset)

    @property
    def block(self) -> Block | None:
        """The program's own live block here, if an adapter hands the allocation out in parts."""
        blocks = self.allocation.blocks
        block = blocks.at(self.offset) if blocks else None
        return block if block and block.free is None and not block.is_whole else None

    def block_at(self, step: int = NOW) -> Block | None:
        """Return the program's block that was here at that step of the order, or last before it.

        It may be all of the allocation.
        """
        blocks = self.allocation.blocks
        return blocks.at(self.offset, step) if blocks else None

    def hand_out(self, size: int, call: Call, step: int = 0, horizon: int = NOW) -> Block:
        """Note that the program got `size` bytes from here by `call`, as a block of its own."""
        allocation = self.allocation
        allocation.blocks = allocation.blocks or Blocks(allocation.name, allocation.size)
        return allocation.blocks.add(self.offset, self.offset + size, call, step, horizon)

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
        store = self.allocation.backing.store
        if size <= _WINDOW_BYTES:
            return store(self.offset, (pattern * -(-size // len(pattern)))[:size])
        part = memoryview(pattern * -(-_WINDOW_BYTES // len(pattern)))
        for done in range(0, size, len(part)):
            store(self.offset + done, part[: size - done])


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

    def first_from(self, offset: int) -> int | None:
        """Return the first byte that it touches at or after that offset, if there is one."""
        start = self.pointer.offset
        place = max(offset - start, 0)
        if self.mask is not None:
            bits, grain = self.mask
            index, bit = divmod(place // grain, 8)
            rest = int.from_bytes(bits[index : index + 1]) >> bit << bit
            if not rest:
                if not (found := _SOME_BIT.search(bits, index + 1)):
                    return None
                index, rest = found.start(), found[0][0]
            place = max(place, (8 * index + (rest & -rest).bit_length() - 1) * grain)
        elif self.pitch > self.width and place % self.pitch >= self.width:
            place += -place % self.pitch
        return start + place if place < self.size else None

    def count_between(self, start: int, end: int) -> int:
        """Return how many bytes it touches between two offsets."""
        start, end = max(start, self.pointer.offset), min(end, self.end)
        part = Access(Pointer(self.pointer.allocation, start), end - start, False)
        return self.shared_with(part)[1] if start < end else 0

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
