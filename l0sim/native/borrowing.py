"""The native program's own memory, as an allocation."""

from collections.abc import Callable

import numpy as np
from attrs import frozen

from l0sim.device.backing import Bytes
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.native.process import Fault, Process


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
