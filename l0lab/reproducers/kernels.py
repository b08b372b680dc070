"""SPIR-V that stands in for a scenario's Python kernels.

Each takes a pointer and a size for each argument that it declares, and touches those bytes without
changing them. It is slow by having many work-items, on a card as on the simulated device.
"""

import itertools
from collections.abc import Sequence

from l0sim import SPIRV_MAGIC, KernelCode

_VERSION_1_0 = 0x10000
_MEMORY_MODEL, _ENTRY_POINT, _CAPABILITY, _VOID, _INT, _VECTOR = 14, 15, 17, 19, 21, 23
_POINTER, _FUNCTION_TYPE, _FUNCTION, _PARAMETER, _FUNCTION_END = 32, 33, 54, 55, 56
_VARIABLE, _LOAD, _STORE, _PTR_ACCESS_CHAIN, _DECORATE, _EXTRACT = 59, 61, 62, 67, 71, 81
_REMAINDER, _LABEL, _RETURN = 137, 248, 253
_ADDRESSES, _LINKAGE, _KERNEL, _INT64, _INT8 = 4, 5, 6, 11, 39
_PHYSICAL_64 = _OPENCL = 2
_INPUT, _GLOBAL = 1, 5
_BUILT_IN, _GLOBAL_ID, _LINKED_AS, _IMPORT = 11, 28, 41, 1
_VOLATILE = 1
_ITEMS_IN_A_NS = 100
"""About what a data-centre card moves at 8 bytes an item, which is how l0sim times a kernel."""
_MOST_ITEMS = 2**31
_GROUP = 1024


def pointers_of(code: KernelCode) -> list[int]:
    return sorted({*code.reads, *code.writes})


def items_for(code: KernelCode, sizes: Sequence[int]) -> int:
    needed = min(max([(code.duration_ns or 0) * _ITEMS_IN_A_NS, *sizes]), _MOST_ITEMS)
    return -(-needed // _GROUP) * _GROUP or 1


def module_of(codes: Sequence[KernelCode]) -> list[int]:
    """Return its words."""
    fresh = itertools.count(1).__next__
    void, byte, number, triple, to_byte, to_triple, position = (fresh() for _ in range(7))
    entry_points: list[list[int]] = []
    signatures: dict[int, list[int]] = {}
    bodies: list[list[int]] = []
    for code in codes:
        function, place, item = fresh(), fresh(), fresh()
        operands = {index: (fresh(), fresh()) for index in pointers_of(code)}
        types = [to_byte, number] * len(operands)
        signature = signatures.setdefault(len(operands), [_FUNCTION_TYPE, fresh(), void, *types])
        entry_points.append([_ENTRY_POINT, _KERNEL, function, *_words(code.name), position])
        bodies.append([_FUNCTION, void, function, 0, signature[1]])
        for start, size in operands.values():
            bodies += [_PARAMETER, to_byte, start], [_PARAMETER, number, size]
        bodies += [_LABEL, fresh()], [_LOAD, triple, place, position]
        bodies.append([_EXTRACT, number, item, place, 0])
        for index, (start, size) in operands.items():
            offset, address, value = fresh(), fresh(), fresh()
            bodies.append([_REMAINDER, number, offset, item, size])
            bodies.append([_PTR_ACCESS_CHAIN, to_byte, address, start, offset])
            bodies.append([_LOAD, byte, value, address, _VOLATILE])
            bodies += [[_STORE, address, value, _VOLATILE]] * (index in code.writes)
        bodies += [_RETURN], [_FUNCTION_END]
    instructions = [
        *([_CAPABILITY, each] for each in (_ADDRESSES, _LINKAGE, _KERNEL, _INT64, _INT8)),
        [_MEMORY_MODEL, _PHYSICAL_64, _OPENCL],
        *entry_points,
        [_DECORATE, position, _BUILT_IN, _GLOBAL_ID],
        [_DECORATE, position, _LINKED_AS, *_words("__spirv_BuiltInGlobalInvocationId"), _IMPORT],
        *([_VOID, void], [_INT, byte, 8, 0], [_INT, number, 64, 0], [_VECTOR, triple, number, 3]),
        *([_POINTER, to_byte, _GLOBAL, byte], [_POINTER, to_triple, _INPUT, triple]),
        *signatures.values(),
        [_VARIABLE, to_triple, position, _INPUT],
        *bodies,
    ]
    words = [*words_in(SPIRV_MAGIC), _VERSION_1_0, 0, fresh(), 0]
    for opcode, *rest in instructions:
        words += [1 + len(rest) << 16 | opcode, *rest]
    return words


def words_in(data: bytes) -> list[int]:
    return [int.from_bytes(data[at : at + 4], "little") for at in range(0, len(data), 4)]


def _words(text: str) -> list[int]:
    return words_in(text.encode() + b"\0")
