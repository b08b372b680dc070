"""What a card's compiler would turn down. Building is left until a launch, so this looks ahead.

It errs towards accepting: code that then cannot be built is reported as not run.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from l0sim.compiled.opcodes import Op
from l0sim.compiled.programs import Program
from l0sim.compiled.spirv import Image

_OF_A_CARDS_COMPILER = re.compile(
    rb"(_Z\d+)?(__|llvm\.|intel_|get_|(sub|work)_group_|atom(ic)?_|barrier|printf|mem(cpy|move|set))"
)
_LONE_WORD = re.compile(rb"^[ \t]*([a-z]+)[ \t]*$", re.MULTILINE)
_NEED_NO_OPERAND = {b"barrier", b"breakpoint", b"fret", b"nop", b"ret", b"yield"}


def bad_assembly(program: Program) -> str | None:
    """Return a statement that cannot be vISA, as it is a lone word that is no such instruction."""
    texts = (text for image in program.images for text in image.assembly)
    words = (word for text in texts for word in _LONE_WORD.findall(text))
    return next((word.decode() for word in words if word not in _NEED_NO_OPERAND), None)


def unresolved_functions(program: Program) -> list[str]:
    """Return those that its kernels call, and that neither a library nor the compiler has."""
    parts = program, *program.libraries
    lacking = set().union(*(each.imports for each in parts)).difference(*(p.exports for p in parts))
    suspects = {name for name in lacking if not _OF_A_CARDS_COMPILER.match(name)}
    called = _called_by_kernels([i for each in parts for i in each.images]) if suspects else set()
    return sorted(name.decode(errors="replace") for name in suspects if name in called)


def _called_by_kernels(images: Sequence[Image]) -> set[Hashable]:
    calls: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for image in images:
        function: Hashable = None
        for number, name in image.imports.items():
            calls[image, number].append(name)
        for number, name in image.exports.items():
            calls[name].append((image, number))
        for opcode, operands in image.instructions():
            if opcode == Op.FUNCTION:
                function = image, operands[1]
            elif opcode == Op.CALL and len(operands) > 2:
                calls[function].append((image, operands[2]))
    pending: list[Hashable] = [(i, entry.function) for i in images for entry in i.entry_points]
    reached = set(pending)
    while pending:
        fresh = set(calls[pending.pop()]) - reached
        reached |= fresh
        pending += fresh
    return reached
