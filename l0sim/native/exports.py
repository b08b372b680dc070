"""What the processes of one machine have made handles of, for one another."""

import os
from contextlib import suppress
from itertools import count
from tempfile import TemporaryFile
from typing import IO

from attrs import define, field

from l0sim.device.addresses import AddressSpace
from l0sim.device.memory import Allocation
from l0sim.device.objects import EventPool

_FIRST_KEY = int.from_bytes(b"\0\0\0l0sim", "little")


@define
class Exports:
    has_events: bool = False
    _things: dict[int, Allocation | EventPool] = field(factory=dict)
    _keys: dict[Allocation | EventPool, int] = field(factory=dict)
    _next: "count[int]" = field(factory=lambda: count(_FIRST_KEY))
    _files: dict[Allocation, IO[bytes]] = field(factory=dict)
    _by_inode: dict[tuple[int, int], Allocation] = field(factory=dict)
    _homes: set[AddressSpace] = field(factory=set)
    """Their files must outlast their processes."""

    def key_of(self, thing: Allocation | EventPool, home: AddressSpace) -> int:
        self.has_events |= isinstance(thing, EventPool)
        self._homes.add(home)
        if thing not in self._keys:
            self._keys[thing] = next(self._next)
            self._things[self._keys[thing]] = thing
        return self._keys[thing]

    def get(self, key: int) -> Allocation | EventPool | None:
        return self._things.get(key)

    def file_of(self, memory: Allocation, home: AddressSpace) -> str:
        """Return the path of an empty file, any descriptor of which stands for that memory."""
        self._homes.add(home)
        if memory not in self._files:
            self._files[memory] = file = TemporaryFile()  # noqa: SIM115
            status = os.fstat(file.fileno())
            self._by_inode[status.st_dev, status.st_ino] = memory
        return f"/proc/{os.getpid()}/fd/{self._files[memory].fileno()}"

    def behind(self, pid: int, descriptor: int) -> Allocation | None:
        with suppress(OSError):
            status = os.stat(f"/proc/{pid}/fd/{descriptor}")
            return self._by_inode.get((status.st_dev, status.st_ino))
        return None

    def withdraw(self, memory: Allocation) -> None:
        if file := self._files.pop(memory, None):
            status = os.fstat(file.fileno())
            del self._by_inode[status.st_dev, status.st_ino]
            file.close()
