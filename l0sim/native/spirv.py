"""Reads the kernels' names and argument counts from a SPIR-V module, and nothing else."""

from array import array

from l0sim.device.kernels import CompiledKernel
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.parts.kernels import SPIRV_MAGIC

_HEADER_WORDS = 5
_OP_ENTRY_POINT = 15
_OP_FUNCTION = 54
_OP_FUNCTION_PARAMETER = 55


def read_kernels(module: bytes) -> list[CompiledKernel]:
    """Return the entry points. Raises `ZeError` if the module is malformed."""
    if not module.startswith(SPIRV_MAGIC):
        raise ZeError(ZeResult.INVALID_NATIVE_BINARY, "the module is not SPIR-V")
    words = array("I", module[: len(module) // 4 * 4])
    names: dict[str, int] = {}
    parameters: dict[int, int] = {}
    function = 0
    position = _HEADER_WORDS
    while position < len(words) and words[position]:  # Some producers pad with zeros.
        length, opcode = divmod(words[position], 1 << 16)
        operands = words[position + 1 : position + length]
        shortest = 3 if opcode in (_OP_ENTRY_POINT, _OP_FUNCTION) else 0
        if not shortest <= len(operands) == length - 1:
            raise ZeError(ZeResult.INVALID_NATIVE_BINARY, f"word {position} of the module is bad")
        if opcode == _OP_ENTRY_POINT:
            name = operands[2:].tobytes().partition(b"\0")[0]
            names[name.decode(errors="replace")] = operands[1]
        elif opcode == _OP_FUNCTION:
            function = operands[1]
        elif opcode == _OP_FUNCTION_PARAMETER:
            parameters[function] = parameters.get(function, 0) + 1
        position += length
    return [
        CompiledKernel(name, argument_count=parameters.get(function, 0))
        for name, function in names.items()
    ]
