"""Real addresses for simulated memory, and simulated pointers for real addresses."""

from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Callable

import numpy as np
from attrs import frozen

from l0sim.device.backing import Bytes
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.native.process import Fault, Process
from l0sim.native.shim import ARENA_BYTES, DEVICE_BYTES
from l0sim.spec.types import ZeError, ZeResult

PAGE_BYTES = 64 * 1024
_FREED_TO_REMEMBER = 4096


class _Region:
    """A range of addresses. One is reused as late as possible, so that a stale use has a name."""

    def __init__(self, start: int, size: int) -> None:
        self._start = self._next = start
        self._end = start + size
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

    def add(self, allocation: Allocation, alignment: int) -> int:
        for start in (self._next, self._start):
            # The gap keeps a pointer just past one block from naming the next.
            while (end := (start := start + -start % alignment) + allocation.size + 1) <= self._end:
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
                self._next = end
                return start
        raise ZeError(ZeResult.OUT_OF_HOST_MEMORY, "l0sim has no addresses left for USM")

    def remove(self, start: int, allocation: Allocation) -> None:
        if self._blocks.get(start) is allocation:
            del self._blocks[start], self._starts[bisect_left(self._starts, start)]


class AddressSpace:
    """Addresses are only reserved: memory is committed when something touches it."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._arena = _Region(process.arena_address, ARENA_BYTES)
        self._device = _Region(process.device_address, DEVICE_BYTES)
        self._addresses: dict[Allocation, int] = {}
        self._freed: deque[Allocation] = deque()

    def address_of(self, pointer: Pointer) -> int:
        allocation = pointer.allocation
        if allocation not in self._addresses:
            self._addresses[allocation] = self._place(allocation)
        return self._addresses[allocation] + pointer.offset

    def pointer_at(self, address: int) -> Pointer | None:
        """Return the simulated memory at `address`, or None if that is the program's own."""
        return self._region(address).find(address)

    def pin(self, allocation: Allocation, address: int) -> None:
        self._addresses[allocation] = address

    def release(self, allocation: Allocation) -> None:
        """Give back the memory of an allocation that was freed and is not in use."""
        address = self._addresses.get(allocation)
        if address is None:
            return
        allocation.backing.release()
        self._freed.append(allocation)
        if len(self._freed) > _FREED_TO_REMEMBER:
            oldest = self._freed.popleft()
            address = self._addresses.pop(oldest)
            self._region(address).remove(address, oldest)

    def _region(self, address: int) -> _Region:
        return self._arena if address in self._arena else self._device

    def _place(self, allocation: Allocation) -> int:
        alignment = max(allocation.alignment, PAGE_BYTES)
        if allocation.type is MemoryType.DEVICE:
            return self._device.add(allocation, alignment)
        address = self._arena.add(allocation, alignment)
        offset = address - self._process.arena_address
        allocation.move_to(self._process.arena.backing(offset, allocation.size))
        return address


def borrow(process: Process, address: int, size: int, on_fault: Callable[[], None]) -> Pointer:
    """Return a pointer to the program's own memory, which is touched only when a command runs."""
    backing = _Borrowed(process, address, on_fault)
    return Pointer(Allocation("pageable memory", MemoryType.UNKNOWN, size, backing=backing))


@frozen
class _Borrowed:
    _process: Process
    _address: int
    _on_fault: Callable[[], None]

    def view(self, start: int, end: int) -> Bytes:
        try:
            return np.frombuffer(self._process.read(self._address + start, end - start), np.uint8)
        except Fault:
            self._on_fault()
            return np.zeros(end - start, np.uint8)

    def store(self, start: int, data: bytes | memoryview) -> None:
        try:
            self._process.write(self._address + start, data)
        except Fault:
            self._on_fault()

    def release(self) -> None:
        """It is the program's to free."""
