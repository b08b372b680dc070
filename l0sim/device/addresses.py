"""Real addresses for simulated memory, and simulated pointers for real addresses."""

import os
from bisect import bisect_left, bisect_right, insort
from collections import deque
from itertools import islice, zip_longest
from typing import NamedTuple

from l0sim.device.arena import WIDE, Arena, Room
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.spec.types import ZeError, ZeResult

PAGE_BYTES = 64 * 1024
_FREED_TO_REMEMBER = 4096
_NEAR_BYTES = 2**36
_ASTRAY_BYTES = 2 * PAGE_BYTES
"""As far outside an allocation as a kernel can get with no fault."""

Ranges = list[tuple[int, int]]


class Window(NamedTuple):
    """Addresses that show a part of a memory file."""

    address: int
    size: int
    path: str
    offset: int
    protection: int
    """As `mmap` takes it."""

    @classmethod
    def onto(cls, address: int, size: int, file: int, offset: int, protection: int) -> "Window":
        return cls(address, size, f"/proc/{os.getpid()}/fd/{file}", offset, protection)


class _Region:
    """A range of addresses. One is reused as late as possible, so that a stale use has a name."""

    def __init__(self, arena: Arena) -> None:
        self.arena = arena
        self._start = self._next = arena.address
        self._end = arena.address + arena.size
        self._starts: list[int] = []
        self._blocks: dict[int, Allocation] = {}

    def __contains__(self, address: int) -> bool:
        return self._start <= address < self._end

    def find(self, address: int) -> Pointer | None:
        if position := bisect_right(self._starts, address):
            start = self._starts[position - 1]
            if address <= start + self._blocks[start].size:
                return Pointer(self._blocks[start], address - start)
        return None

    def around(self, address: int) -> list[Pointer]:
        """Return `address` as seen from the block before it and from the one after."""
        position = bisect_right(self._starts, address)
        starts = self._starts[max(position - 1, 0) : position + 1]
        return [Pointer(self._blocks[start], address - start) for start in starts]

    def stretch_at(self, address: int) -> tuple[Pointer, int] | None:
        position = bisect_right(self._starts, address)
        starts = self._starts[max(position - 1, 0) : position + 2]
        for start, following in zip_longest(starts, starts[1:], fillvalue=2 * self._end):
            end = start + self._blocks[start].size
            # Two blocks share the gap between them.
            limit = min(end + _ASTRAY_BYTES, (end + following) // 2)
            if start - _ASTRAY_BYTES <= address < limit:
                return Pointer(self._blocks[start], address - start), limit - address
        return None

    def add(self, allocation: Allocation, alignment: int, margin: int = 0) -> int:
        for start in (self._next + margin, self._start + margin):
            # The gap keeps a pointer just past one block from naming the next.
            while (
                end := (start := start + -start % alignment) + allocation.size + 1
            ) <= self._end - margin:
                low = max(bisect_right(self._starts, start) - 1, 0)
                near = self._starts[low : bisect_left(self._starts, end)]
                overlaps = [s for s in near if s + self._blocks[s].size >= start]
                if live := [s for s in overlaps if not self._blocks[s].freed]:
                    start = live[-1] + self._blocks[live[-1]].size + 1
                    continue
                for other in overlaps:
                    self.remove(other, self._blocks[other])
                insort(self._starts, start)
                self._blocks[start] = allocation
                self._next = end + margin
                return start
        raise ZeError(ZeResult.OUT_OF_HOST_MEMORY, "l0sim has no addresses left for USM")

    def remove(self, start: int, allocation: Allocation) -> None:
        if self._blocks.get(start) is allocation:
            del self._blocks[start], self._starts[bisect_left(self._starts, start)]


class AddressSpace:
    """Addresses are only reserved: memory is committed when something touches it."""

    def __init__(
        self, address: int = WIDE.first_address, file: int | None = None, room: Room = WIDE
    ) -> None:
        """Host and shared memory start at `address`, and lie in `file` if that is given."""
        host = Arena(address, room.host_bytes, file)
        self.arenas = host, Arena(address + host.size, room.device_bytes)
        self.span = range(address, address + room.host_bytes + room.device_bytes)
        self.lets_kernels_stray = False
        """Whether they may touch freed memory, and a page around each allocation, without a fault.

        The checks then name the bytes, and the program goes on.
        """
        self.changes = 0
        """Counts up whenever an address comes to stand for something else."""
        self._host, self._device = map(_Region, self.arenas)
        self._addresses: dict[Allocation, int] = {}
        self._freed: deque[Allocation] = deque()
        self._opened: dict[int, int] = {}
        self._closed: Ranges = []
        self._windows: dict[tuple[int, int], Window] = {}

    def address_of(self, pointer: Pointer) -> int:
        allocation = pointer.allocation
        if allocation not in self._addresses:
            self.pin(allocation, self._place(allocation))
        return self._addresses[allocation] + pointer.offset

    def known_address(self, allocation: Allocation) -> int | None:
        """Return None if it is another process's."""
        return self._addresses.get(allocation)

    def pointer_at(self, address: int) -> Pointer | None:
        """Return the simulated memory at `address`, or None if that is the program's own."""
        return self._region(address).find(address)

    def nearest(self, address: int) -> Pointer | None:
        """As `pointer_at`, but the address may also lie some way outside the allocation."""
        pointers = (*self._host.around(address), *self._device.around(address))
        return min((p for p in pointers if _distance(p) < _NEAR_BYTES), key=_distance, default=None)

    def stretch_at(self, address: int) -> tuple[Pointer, int] | None:
        """As `pointer_at`, for a little outside it too, and for how many bytes that holds."""
        return self._region(address).stretch_at(address)

    def pin(self, allocation: Allocation, address: int) -> None:
        self.changes += 1
        self._addresses[allocation] = address

    def reserve(self, allocation: Allocation) -> int:
        """Give it addresses behind which there is nothing, until `show` puts something there."""
        address = self._device.add(allocation, max(allocation.alignment, PAGE_BYTES))
        self.pin(allocation, address)
        return address

    def show(self, window: Window) -> None:
        """Have kernels see that."""
        self.changes += 1
        self._windows.pop(window[:2], None)
        self._windows[window[:2]] = window

    def blank(self, address: int, size: int) -> Window:
        """Return the window that gives those addresses back to the device's arena."""
        arena = self._device.arena
        return Window.onto(address, size, arena.file, address - arena.address, 0)

    def release(self, allocation: Allocation) -> None:
        """Give back the memory of an allocation that was freed and is not in use."""
        address = self._addresses.get(allocation)
        if address is None:
            return
        self.changes += 1
        allocation.backing.release()
        if not self.lets_kernels_stray and self._opened.pop(address, None) is None:
            self._closed.append((address, _in_pages(allocation.size)))
        self._freed.append(allocation)
        if len(self._freed) > _FREED_TO_REMEMBER:
            oldest = self._freed.popleft()
            address = self._addresses.pop(oldest)
            self._region(address).remove(address, oldest)

    def take_changes(self) -> tuple[Ranges, Ranges, list[tuple[object, ...]]]:
        """Return the pages of USM that were freed since last time, the new ones, and windows."""
        changes = self._closed, [*self._opened.items()], [*map(tuple, self._windows.values())]
        self._closed, self._opened, self._windows = [], {}, {}
        return changes

    def _region(self, address: int) -> _Region:
        return self._host if address in self._host else self._device

    def _place(self, allocation: Allocation) -> int:
        region = self._device if allocation.type is MemoryType.DEVICE else self._host
        is_usm = allocation.type is not MemoryType.UNKNOWN
        margin = PAGE_BYTES * (is_usm and self.lets_kernels_stray)
        address = region.add(allocation, max(allocation.alignment, PAGE_BYTES), margin)
        allocation.move_to(region.arena.backing(address, allocation.size))
        if margin:
            self._open_with_margins(address, allocation.size)
        elif is_usm and not allocation.freed:
            self._opened[address] = _in_pages(allocation.size)
        return address

    def _open_with_margins(self, address: int, size: int) -> None:
        """Neighbours make one range, as a program may allocate for long with no launch."""
        start, end = address - PAGE_BYTES, address + _in_pages(size + 1) + PAGE_BYTES
        for other in islice(reversed(self._opened), 2):
            if other + self._opened[other] == start:
                start = other
                break
        self._opened[start] = end - start


def _in_pages(size: int) -> int:
    return size + -size % PAGE_BYTES


def _distance(pointer: Pointer) -> int:
    return max(-pointer.offset, pointer.offset - pointer.allocation.size, 0)
