"""The native program's own memory, as an allocation."""

from collections.abc import Callable

import numpy as np
from attrs import frozen

from l0sim.device.backing import Bytes
from l0sim.device.history import History
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.native.process import Fault, Process

_NAME = "pageable memory"


def borrow(process: Process, address: int, size: int, on_fault: Callable[[], None]) -> Pointer:
    """Return a pointer to the program's own memory, which is touched only when a command runs."""
    backing = _Borrowed(process, address, on_fault)
    return Pointer(Allocation(_NAME, MemoryType.UNKNOWN, size, backing=backing))


class Lender:
    """Lends memory of one process in such a way that commands on the same bytes can race."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._whole = Allocation(_NAME, MemoryType.UNKNOWN, 0, history=History())

    def lend(self, address: int, size: int, on_fault: Callable[[], None]) -> Pointer:
        """Return a pointer whose offset is the address itself, which no report shows."""
        whole, backing = self._whole, _Borrowed(self._process, 0, on_fault)
        allocation = Allocation(_NAME, whole.type, address + size, backing=backing)
        allocation.original, allocation.history = whole, whole.history
        return Pointer(allocation, address)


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
