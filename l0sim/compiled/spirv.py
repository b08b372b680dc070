"""Reads what a driver must know of a SPIR-V module, and makes the changes that a build needs.

Code is left to the compiler to judge.
"""

import struct
from array import array
from collections.abc import Callable, Container, Iterator
from enum import Enum, auto
from typing import NamedTuple

from attrs import define, field, frozen

from l0sim.compiled.opcodes import VARIABLES, Decoration, Op, Storage
from l0sim.spec.types import ZeError, ZeResult

SPIRV_MAGIC = (0x07230203).to_bytes(4, "little")
"""The shortest module, whose kernels only take time."""
MAX_MODULE_BYTES = 2**30
_MAGIC_WORD = int.from_bytes(SPIRV_MAGIC, "little")
HEADER_WORDS = 5
_MAX_BYTES = 2**48


_READ = frozenset(
    {Op.SOURCE, Op.ENTRY_POINT, Op.EXECUTION_MODE, Op.DECORATE, Op.ASSEMBLY}
    | {Op.FUNCTION, Op.PARAMETER, *VARIABLES}
    | {Op.CONSTANT, Op.SPEC_TRUE, Op.SPEC_FALSE, Op.SPEC_CONSTANT}
    | {Op.BOOL, Op.INT, Op.FLOAT, Op.VECTOR, Op.ARRAY, Op.STRUCT}
    | {Op.POINTER, Op.FORWARD_POINTER, Op.UNTYPED_POINTER}
)
_LOCAL_SIZE, _LOCAL_SIZE_HINT, _SUB_GROUP_SIZE = 17, 18, 35
_HOST_ACCESS = 6147, 6188
_IMPORT = 1
_SUB_GROUP_DISPATCH = 58
_OPENCL_CPP_1_0 = 4, 100_000


class Passing(Enum):
    """How a kernel takes an argument."""

    VALUE = auto()
    POINTER = auto()
    LOCAL = auto()
    OPAQUE = auto()
    """An image, a sampler or a pipe."""


class Parameter(NamedTuple):
    passing: Passing
    size: int = 8
    code: str = ""
    """For a plain number, its code in `struct`."""


class _Type(NamedTuple):
    size: int
    alignment: int
    parameter: Parameter


_OPAQUE = _Type(8, 8, Parameter(Passing.OPAQUE))


@define(eq=False)
class EntryPoint:
    name: bytes
    function: int
    parameters: list[Parameter] = field(factory=list)
    group_size: tuple[int, ...] | None = None
    """The one that it must be launched with."""
    sub_group_size: int = 0
    """The one that it asks for."""
    group_size_hint: tuple[int, ...] | None = None


class Variable(NamedTuple):
    name: bytes
    size: int


class Image:
    """One module. Raises `ZeError` if what is read of it is malformed."""

    def __init__(self, words: "array[int]", start: int) -> None:
        self.entry_points: list[EntryPoint] = []
        self.variables: dict[bytes, Variable] = {}
        """Those that the host can ask for, under each of their names."""
        self.imports: dict[int, bytes] = {}
        self.exports: dict[int, bytes] = {}
        self.assembly: list[bytes] = []
        """The text of each `asm` statement."""
        self._types: dict[int, _Type] = {}
        self._pointees: dict[int, int] = {}
        self._numbers: dict[int, int] = {}
        self._packed: set[int] = set()
        self._names: dict[int, list[bytes]] = {}
        self._spec_ids: dict[int, int] = {}
        self._constants: list[_Constant] = []
        self._entries: dict[int, list[EntryPoint]] = {}
        self._sources: list[int] = []
        self._function = self._after_entry_points = 0
        position = start + HEADER_WORDS
        # Some producers pad with zeros. No instruction looks like the start of another module.
        while position < len(words) and (first := words[position]) not in (0, _MAGIC_WORD):
            end = position + (first >> 16)
            try:
                if not position < end <= len(words):
                    raise ValueError
                if (opcode := first & 0xFFFF) in _READ:
                    self._read(opcode, words[position + 1 : end], position - start)
            except (ValueError, IndexError):
                reason = f"word {position} of the module is bad"
                raise ZeError(ZeResult.INVALID_NATIVE_BINARY, reason) from None
            position = end
        self.words = words[start:position]

    def instructions(self) -> Iterator[tuple[int, "array[int]"]]:
        """Yield the opcode and the operands of each."""
        words, position = self.words, HEADER_WORDS
        while position < len(words):
            count, opcode = divmod(words[position], 2**16)
            yield opcode, words[position + 1 : position + count]
            position += count

    def size_of(self, kind: int) -> int | None:
        """Return the bytes that a value of that type takes, with its padding."""
        return self._types[kind].size if kind in self._types else None

    def specialize(self, value_of: Callable[[int, int], bytes | None]) -> None:
        """Make each constant's default what `value_of` gives for its id and size, if anything."""
        for constant in self._constants:
            if (value := value_of(constant.spec_id, constant.size)) is None:
                continue
            at, count = constant.position, constant.value_words
            if count:
                data = value.ljust(4 * count, b"\0")[: 4 * count]
                self.words[at + 3 : at + 3 + count] = array("I", data)
            else:
                self.words[at] = 3 << 16 | (Op.SPEC_TRUE if any(value) else Op.SPEC_FALSE)

    def for_the_cpu(self, sub_group_size: int, chosen: Container[EntryPoint]) -> bytes:
        """Return the module, with that size for each chosen kernel that names none.

        It also claims to come from C++. The CPU's compiler reads any other module as OpenCL 1.2,
        in which every barrier is that of the whole group.
        """
        words, modes = self.words[:], array("I")
        for function, entries in self._entries.items():
            if entries[0] in chosen and not entries[0].sub_group_size:
                mode = function, _SUB_GROUP_SIZE, sub_group_size
                modes.extend((4 << 16 | Op.EXECUTION_MODE, *mode))
        for at in self._sources:
            words[at + 1 : at + 3] = array("I", _OPENCL_CPP_1_0)
        source = array("I", () if self._sources else (3 << 16 | Op.SOURCE, *_OPENCL_CPP_1_0))
        capability = array("I", (2 << 16 | Op.CAPABILITY, _SUB_GROUP_DISPATCH) if modes else ())
        at = max(self._after_entry_points, HEADER_WORDS)
        head = words[:HEADER_WORDS] + capability + words[HEADER_WORDS:at]
        return (head + modes + source + words[at:]).tobytes()

    def _read(self, opcode: int, operands: "array[int]", position: int) -> None:
        if opcode == Op.SOURCE:
            self._sources += [position] * (len(operands) >= 2)
        elif opcode == Op.ENTRY_POINT:
            self.entry_points.append(entry := EntryPoint(text_of(operands[2:]), operands[1]))
            self._entries.setdefault(entry.function, []).append(entry)
            self._after_entry_points = position + len(operands) + 1
        elif opcode == Op.EXECUTION_MODE:
            self._read_mode(operands[0], operands[1], operands[2:])
        elif opcode == Op.DECORATE:
            self._read_decoration(operands[0], operands[1], operands[2:])
        elif opcode == Op.FUNCTION:
            self._function = operands[1]
        elif opcode == Op.PARAMETER:
            for entry in self._entries.get(self._function, ()):
                entry.parameters.append(self._types.get(operands[0], _OPAQUE).parameter)
        elif opcode in VARIABLES:
            if names := self._names.get(operands[1]):
                is_typed = opcode == Op.VARIABLE
                size = self._pointees.get(operands[0]) if is_typed else self.size_of(operands[3])
                self.variables |= dict.fromkeys(names, Variable(names[0], size or 0))
        elif opcode == Op.ASSEMBLY:
            self.assembly.append(text_of(operands[4:]))
        elif Op.CONSTANT <= opcode <= Op.SPEC_CONSTANT:
            self._read_constant(operands, position)
        else:
            self._types[operands[0]] = self._type(opcode, operands)

    def _read_mode(self, function: int, mode: int, operands: "array[int]") -> None:
        for entry in self._entries.get(function, ()):
            if mode == _LOCAL_SIZE:
                x, y, z = operands
                entry.group_size = x, y, z
            elif mode == _LOCAL_SIZE_HINT:
                entry.group_size_hint = tuple(operands[:3])
            elif mode == _SUB_GROUP_SIZE:
                entry.sub_group_size = operands[0]

    def _read_decoration(self, target: int, decoration: int, operands: "array[int]") -> None:
        if decoration == Decoration.SPEC_ID:
            self._spec_ids[target] = operands[0]
        elif decoration == Decoration.PACKED:
            self._packed.add(target)
        elif decoration in _HOST_ACCESS:
            self._names.setdefault(target, []).append(text_of(operands[1:]))
        elif decoration == Decoration.LINKAGE and operands[-1] == _IMPORT:
            self.imports[target] = text_of(operands)
        elif decoration == Decoration.LINKAGE:
            name = self.exports[target] = text_of(operands)
            self._names.setdefault(target, []).insert(0, name)

    def _read_constant(self, operands: "array[int]", position: int) -> None:
        kind, result, *value = operands
        self._numbers[result] = int.from_bytes(operands[2:4].tobytes(), "little")
        if result in self._spec_ids:
            size = min(self._types.get(kind, _OPAQUE).size, 8)
            self._constants.append(_Constant(self._spec_ids[result], size, position, len(value)))

    def _type(self, opcode: int, operands: "array[int]") -> _Type:
        if opcode in (Op.POINTER, Op.FORWARD_POINTER, Op.UNTYPED_POINTER):
            pointee = self._types.get(operands[2], _OPAQUE) if opcode == Op.POINTER else _OPAQUE
            self._pointees[operands[0]] = pointee.size
            if operands[1] == Storage.FUNCTION:  # That is how a structure is passed by value.
                return _Type(8, 8, Parameter(Passing.VALUE, pointee.size))
            passing = Passing.LOCAL if operands[1] == Storage.WORKGROUP else Passing.POINTER
            return _Type(8, 8, Parameter(passing))
        code = ""
        if opcode in (Op.BOOL, Op.INT, Op.FLOAT):
            size = alignment = 1 if opcode == Op.BOOL else max(operands[1] // 8, 1)
            codes = "efd" if opcode == Op.FLOAT else "BHIQ"
            code = next((each for each in codes if struct.calcsize(each) == size), "")
        elif opcode == Op.VECTOR:
            count = 4 if operands[2] == 3 else max(operands[2], 1)
            size = alignment = self._types.get(operands[1], _OPAQUE).size * count
        elif opcode == Op.ARRAY:
            size, alignment, _ = self._types.get(operands[1], _OPAQUE)
            size *= self._numbers.get(operands[2], 0)
        else:
            size, alignment = 0, 1
            for member in (self._types.get(each, _OPAQUE) for each in operands[1:]):
                step = 1 if operands[0] in self._packed else member.alignment
                size, alignment = size + -size % step + member.size, max(alignment, step)
            size += -size % alignment
        size = min(size, _MAX_BYTES)
        return _Type(size, min(max(alignment, 1), _MAX_BYTES), Parameter(Passing.VALUE, size, code))


@frozen
class _Constant:
    spec_id: int
    size: int
    position: int
    value_words: int
    """A boolean has none, as its opcode is its value."""


def read_images(data: bytes) -> Iterator[Image]:
    """Yield each module of those that stand one after another. Raises `ZeError`."""
    if not data.startswith(SPIRV_MAGIC):
        raise ZeError(ZeResult.INVALID_NATIVE_BINARY, "the module is not SPIR-V")
    require_module_size(len(data))
    words, start = array("I", data[: len(data) // 4 * 4]), 0
    while start < len(words) and words[start] == _MAGIC_WORD:
        yield (image := Image(words, start))
        start += max(len(image.words), HEADER_WORDS)


def require_module_size(size: int) -> None:
    if size > MAX_MODULE_BYTES:
        raise ZeError(ZeResult.INVALID_SIZE, "the module is larger than the limit of 1 GiB")


def text_of(words: "array[int]") -> bytes:
    text, end, _ = words.tobytes().partition(b"\0")
    if not end:
        raise ValueError
    return text
