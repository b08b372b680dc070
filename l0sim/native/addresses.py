"""Real addresses for simulated memory, and simulated pointers for real addresses."""

import mmap
from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np

from l0sim.device.memory import Allocation, Bytes, MemoryType, Pointer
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

    def address_of(self, pointer: Pointer, alignment: int = 0) -> int:
        """Return the address of `pointer`. `alignment` counts if its allocation has none yet."""
        allocation = pointer.allocation
        if allocation not in self._addresses:
            self._addresses[allocation] = self._place(allocation, max(alignment, PAGE_BYTES))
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
        if address in self._arena:
            offset = address - self._process.arena_address
            mapping = self._process.arena.up_to(offset + allocation.size)
            mapping.madvise(mmap.MADV_REMOVE, offset, allocation.size)
        else:
            allocation._data = None
        self._freed.append(allocation)
        if len(self._freed) > _FREED_TO_REMEMBER:
            oldest = self._freed.popleft()
            address = self._addresses.pop(oldest)
            self._region(address).remove(address, oldest)

    def _region(self, address: int) -> _Region:
        return self._arena if address in self._arena else self._device

    def _place(self, allocation: Allocation, alignment: int) -> int:
        if allocation.type is MemoryType.DEVICE:
            return self._device.add(allocation, alignment)
        address = self._arena.add(allocation, alignment)
        offset = address - self._process.arena_address
        mapping = self._process.arena.up_to(offset + allocation.size)
        shared = np.frombuffer(mapping, np.uint8, allocation.size, offset)
        if allocation._data is not None:
            shared[:] = allocation._data
        allocation._data = shared
        return address


def borrow(process: Process, address: int, size: int, on_fault: Callable[[], None]) -> Pointer:
    """Return a pointer to the program's own memory, which is touched only when a command runs."""
    data = cast(Bytes, _Borrowed(process, address, size, on_fault))
    return Pointer(Allocation("pageable memory", MemoryType.UNKNOWN, size, data=data))


class _Borrowed:
    """Stands in for an allocation's array. A slice is a fresh copy that writes itself back."""

    def __init__(
        self, process: Process, address: int, size: int, on_fault: Callable[[], None]
    ) -> None:
        self._process = process
        self._addresses = range(address, address + size)
        self._on_fault = on_fault

    def __getitem__(self, part: slice) -> Bytes:
        addresses = self._addresses[part]
        data = np.zeros(len(addresses), np.uint8)
        try:
            data[:] = np.frombuffer(self._process.read(addresses.start, len(data)), np.uint8)
        except Fault:
            self._on_fault()
        window = data.view(_Window)
        window.write_back = partial(self._write, addresses.start, data.data)
        return window

    def _write(self, address: int, data: memoryview) -> None:
        try:
            self._process.write(address, data)
        except Fault:
            self._on_fault()


class _Window(np.ndarray[Any, np.dtype[np.uint8]]):
    write_back: Callable[[], None]

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value)
        self.write_back()
