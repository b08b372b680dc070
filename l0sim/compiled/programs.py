"""A module of compiled code, its kernels, and their arguments as a worker takes them."""

import re
import struct
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real

from attrs import define, field, frozen

from l0sim.compiled.failures import NotRun
from l0sim.compiled.spirv import EntryPoint, Image, Parameter, Passing, Variable
from l0sim.compiled.worker.opencl import Argument
from l0sim.core.errors import InputError
from l0sim.core.kernel_names import readable
from l0sim.device.addresses import AddressSpace
from l0sim.device.kernels import KernelCode
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.device.objects import Module

MAX_ARGUMENT_BYTES = 2**16
_VALUE, _POINTER = Passing.VALUE, Passing.POINTER
_OF_THE_COMPILER = re.compile(rb"(_Z\d+)?(__|llvm\.)")


@define(eq=False, repr=False)
class Program:
    """What one call built. It has variables of its own, even where another has the same code."""

    images: Sequence[Image] = ()
    build_flags: str = ""
    native: bytes = b""
    """In place of images, code for a real GPU."""
    libraries: list["Program"] = field(factory=list)
    """Those that were linked to it later, for what it imports."""
    in_usm: dict[Variable, Pointer] = field(factory=dict)
    """The variables that the host has asked for."""
    _stand_ins: dict[Variable, Pointer] = field(init=False, factory=dict)

    def __repr__(self) -> str:
        return "compiled code"

    @property
    def is_empty(self) -> bool:
        """Whether it is a bare header, which stands for code that is not to hand."""
        return not (self.native or any(i.entry_points or i.exports for i in self.images))

    @property
    def imports(self) -> set[bytes]:
        """What it needs from outside, whether from a library or from the compiler."""
        return set().union(*(image.imports.values() for image in self.images)) - self.exports

    @property
    def needs_a_library(self) -> bool:
        return any(not _OF_THE_COMPILER.match(name) for name in self.imports)

    @property
    def exports(self) -> set[bytes]:
        return set().union(*(image.exports.values() for image in self.images))

    @property
    def binary(self) -> bytes:
        """What gives the same program again, constants included."""
        return self.native or b"".join(image.words.tobytes() for image in self.images)

    def kernels(self) -> dict[str, KernelCode]:
        entries = (entry for image in self.images for entry in image.entry_points)
        named = ((entry.name.decode(errors="replace"), entry) for entry in entries)
        return {
            name: CompiledKernel(name, argument_count=len(e.parameters), program=self, entry=e)
            for name, e in named
        }

    def variable(self, name: bytes) -> Variable | None:
        return next((each.variables[name] for each in self.images if name in each.variables), None)

    def stand_in(self, variable: Variable) -> Pointer:
        """Return the device memory that a variable is to the checks, and to the host if it asks."""
        if variable not in self._stand_ins:
            name = readable(variable.name.decode(errors="replace"))
            self._stand_ins[variable] = Pointer(Allocation(name, MemoryType.DEVICE, variable.size))
        return self._stand_ins[variable]

    def link(self, others: Iterable["Program"]) -> None:
        """Take on those that define what it lacks, and what those lack in turn."""
        others, linked = [*others], [self, *self.libraries]
        for program in linked:
            for other in others:
                lacking = program.imports.difference(*(each.exports for each in linked))
                if lacking & other.exports:
                    linked.append(other)
        self.libraries = linked[1:]


@frozen
class CompiledKernel(KernelCode):
    """Its accesses are known only once it has run."""

    argument_count: int | None = None
    program: Program = field(kw_only=True, eq=False)
    entry: EntryPoint | None = field(default=None, kw_only=True, eq=False)
    """None if its module cannot be read."""

    def encode(self, values: Mapping[int, object], addresses: AddressSpace) -> list[Argument]:
        """Return the arguments as they are now. Raises `NotRun`, or `InputError`."""
        encoded = []
        for index, parameter in enumerate(self.entry.parameters if self.entry else ()):
            try:
                encoded.append(_encode(parameter, values.get(index), addresses))
            except (TypeError, OverflowError, struct.error):
                wanted = _WANTED[parameter.passing].format(parameter.size)
                problem = f"takes {wanted} as argument {index}, not {values[index]!r}"
                raise InputError(f"the kernel {self.name!r} {problem}") from None
        return encoded


@define(eq=False, repr=False)
class CompiledModule(Module):
    program: Program


_WANTED = {
    Passing.POINTER: "a pointer or None",
    Passing.LOCAL: "a size of local memory",
    Passing.VALUE: "a value of {} bytes",
}


def _encode(parameter: Parameter, value: object, addresses: AddressSpace) -> Argument:
    passing, size, code = parameter
    # The usual two from C come first, as to ask for an abstract class is slow.
    if type(value) is bytes and passing is _VALUE and len(value) == size <= MAX_ARGUMENT_BYTES:
        return "value", value
    if type(value) is Pointer and passing is _POINTER:
        return "pointer", addresses.address_of(value)
    if passing is Passing.OPAQUE:
        raise NotRun("it takes an image, a sampler or another type that is not modelled")
    if size > MAX_ARGUMENT_BYTES:
        raise NotRun(f"it takes an argument of more than {MAX_ARGUMENT_BYTES:,} bytes")
    if passing is Passing.LOCAL:
        if not isinstance(value, Integral | None):
            raise TypeError
        return "local", max(int(value or 0), 1)  # OpenCL refuses none at all.
    if passing is Passing.POINTER:
        if not isinstance(value, Pointer | bytes | None):
            raise TypeError
        return "pointer", int.from_bytes(_bytes_of(value, addresses)[:8], "little")
    if isinstance(value, Real) and code in ("e", "f", "d"):
        return "value", struct.pack(code, value)
    if isinstance(value, Integral) and code:
        return "value", int(value).to_bytes(size, "little", signed=int(value) < 0)
    # Level Zero takes a value that is wider or narrower than the parameter. OpenCL does not.
    return "value", _bytes_of(value, addresses)[:size].ljust(size, b"\0")


def _bytes_of(value: object, addresses: AddressSpace) -> bytes:
    if isinstance(value, Pointer):
        return addresses.address_of(value).to_bytes(8, "little")
    if isinstance(value, tuple):
        return b"".join(_bytes_of(member, addresses) for member in value)
    return b"" if value is None else bytes(memoryview(value))  # type: ignore[arg-type]
