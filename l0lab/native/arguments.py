"""The arguments of a native UR call, read from the program's memory while the call lasts."""

import struct
from collections.abc import Iterator
from typing import Any

from adapter.intel.interface import Structure
from l0lab.native.signatures import Signature
from l0sim.native import Process


class Arguments:
    """What the function does not have reads as 0. A bad pointer among them raises `Fault`."""

    def __init__(self, process: Process, signature: Signature, addresses: int) -> None:
        """`addresses` is that of an array with the address of each argument."""
        self.signature = signature
        self._process = process
        self._places = signature.places
        self._array = addresses
        self._addresses: tuple[int, ...] = ()

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def get(self, name: str, code: str = "Q") -> int:
        """Return an argument of the type that `struct` knows as `code`."""
        place = self._places.get(name)
        if place is None:
            return 0
        if not self._addresses:
            self._addresses = self._process.load(self._array, "Q", len(self._places))
        return self._process.load(self._addresses[place], code)[0]

    def target(self, name: str, code: str = "Q") -> int | None:
        """Return what an argument points at, or None if it is null."""
        address = self.get(name)
        return self._process.load(address, code)[0] if address else None

    def array(self, name: str, count: int, code: str = "Q") -> tuple[int, ...]:
        return self._process.load(self.get(name), code, count) if count else ()

    def members(self, name: str, structure: Structure) -> dict[str, Any]:
        """Return those of the structure that an argument points at, and none if it is null."""
        values = next(self.structures(name, int(bool(self.get(name))), structure), ())
        return dict(zip(structure.members.split(), values, strict=False))

    def structures(self, name: str, count: int, structure: Structure) -> Iterator[tuple[int, ...]]:
        """Yield the members of each in an array, less the type and the link."""
        layout = struct.Struct(f"IP{structure.codes}0P")
        data = self._process.read(self.get(name), count * layout.size)
        return (values[2:] for values in layout.iter_unpack(data))
