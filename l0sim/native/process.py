"""The native program, as the driver sees it. It may be this very process."""

import mmap
import os
import struct
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from attrs import define

from l0sim.device.addresses import AddressSpace, Window
from l0sim.spec.structures import HEADER, Layout

_PAGE = mmap.PAGESIZE
_MAX_READ = 1 << 30
_MAX_CHAIN = 2**20


@lru_cache(maxsize=256)
def _layout(count: int, code: str) -> struct.Struct:
    return struct.Struct(f"{count}{code}")


class Fault(Exception):
    """The program gave an address at which it has no memory."""


@define(eq=False)
class Process:
    """Memory goes through the process's `mem` file, so a bad address is an error and no crash."""

    memory: int
    """The descriptor of that file."""
    addresses: AddressSpace
    entries_address: int
    call_back: Callable[[int, int], None]
    """Calls a C function of the program with one argument."""
    show: Callable[[Window], None]
    """Maps a window into the program, by the time that its call returns."""
    open_into: Callable[[int, str], None]
    """Has the program open a path, and store the descriptor at an address, by then too."""
    pid: int
    spare_file: int
    """A descriptor of the program's that does no harm in another process."""

    @property
    def ended(self) -> bool:
        return self.memory < 0

    def close(self) -> None:
        """Note that the program has gone. From now on, every access is a fault."""
        if not self.ended:
            os.close(self.memory)
            self.memory = -1

    def read(self, address: int, size: int) -> bytes:
        file, offset = self._locate(address, size)
        try:
            data = os.pread(file, size if size < _MAX_READ else _MAX_READ, offset) if size else b""
            while len(data) < size:
                part = os.pread(file, min(size - len(data), _MAX_READ), offset + len(data))
                if not part:
                    raise Fault
                data += part
        except (OSError, OverflowError):
            raise Fault from None
        return data

    def write(self, address: int, data: bytes | memoryview) -> None:
        file, offset = self._locate(address, len(data))
        try:
            while (written := os.pwrite(file, data, offset)) < len(data):
                if not written:
                    raise Fault
                offset, data = offset + written, memoryview(data)[written:]
        except (OSError, OverflowError):
            raise Fault from None

    def _locate(self, address: int, size: int) -> tuple[int, int]:
        """Return a file and an offset. Pages of USM may be guarded, so they go by their own."""
        arena = self.addresses.arenas[0]
        if 0 <= address - arena.address <= arena.size - size and self.memory >= 0:
            return arena.file, address - arena.address
        return self.memory, address

    def load(self, address: int, code: str = "Q", count: int = 1) -> tuple[int, ...]:
        """Return `count` integers, of the type that `struct` knows as `code`."""
        layout = _layout(count, code)
        return layout.unpack(self.read(address, layout.size))

    def store(self, address: int, code: str, *values: int) -> None:
        self.write(address, _layout(len(values), code).pack(*values))

    def text(self, address: int) -> str:
        data = b""
        while b"\0" not in data:
            start = address + len(data)
            data += self.read(start, _PAGE - start % _PAGE)  # The next page may not exist.
        return data.partition(b"\0")[0].decode(errors="replace")

    def unpack(self, address: int, layout: Layout) -> Any:
        return layout.unpack(self.read(address + layout.offset, layout.body.size))

    def fill(self, address: int, layout: Layout, **values: int | bytes) -> None:
        self.write(address + layout.offset, layout.pack(**values))

    def chain(self, address: int) -> Iterator[tuple[int, int]]:
        """Yield the type and address of the structure at `address`, and of those linked to it."""
        seen = {0}
        while address not in seen and len(seen) <= _MAX_CHAIN:
            seen.add(address)
            stype, following = HEADER.unpack(self.read(address, HEADER.size))
            yield stype, address
            address = following

    def find(self, address: int, layout: Layout) -> Any:
        """Return the structure of that layout in the chain at `address`, or None."""
        found = dict(self.chain(address)).get(layout.stype or 0)
        return self.unpack(found, layout) if found else None

    def fill_linked(self, address: int, layout: Layout, **values: int | bytes) -> None:
        """Fill the structure of that layout in the chain at `address`, if there is one."""
        if found := dict(self.chain(address)).get(layout.stype or 0):
            self.fill(found, layout, **values)
