"""A UR call of a native program, whose arguments lead into its memory while the call lasts."""

import struct
from collections.abc import Iterator, Sequence
from typing import Any

from adapter.contract.records import Record
from adapter.intel.interface import Structure
from l0lab.native.signatures import Signature
from l0sim.native import Process

_MASKS = {code: 256 ** struct.calcsize(code) - 1 for code in "QI?"}


class NativeCall:
    """What the function does not have reads as 0. A bad pointer among them raises `Fault`."""

    __slots__ = ("_places", "_process", "array", "given", "record", "signature", "stack", "values")

    def __init__(
        self, process: Process, signature: Signature, array: int, values: Sequence[int], stack: int
    ) -> None:
        """`array` has the address of each argument. It is read if there are no `values`."""
        self.signature = signature
        self.array = array
        self.values = values
        self.stack = stack
        self.record = Record()
        self.given: list[Any] = []
        """The handle for each of its signature's inputs, or None."""
        self._process = process
        self._places = signature.places

    def read_values(self) -> None:
        self.values = [0] * len(self._places)  # They stay so after a `Fault`.
        addresses = self._process.load(self.array, "Q", len(self._places))
        self.values = [self._process.load(address)[0] for address in addresses]

    def get(self, name: str, code: str = "Q") -> int:
        """Return an argument of the type that `struct` knows as `code`."""
        place = self._places.get(name)
        return 0 if place is None else self.values[place] & _MASKS[code]

    def target(self, name: str, code: str = "Q") -> int | None:
        """Return what an argument points at, or None if it is null."""
        address = self.get(name)
        return self._process.load(address, code)[0] if address else None

    def items(self, name: str, count: int, code: str = "Q") -> tuple[int, ...]:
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
