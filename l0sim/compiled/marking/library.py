"""The library functions that touch memory: those of OpenCL.std, and those that are imported."""

import re
from collections.abc import Sequence

from l0sim.compiled.marking.editor import Instruction
from l0sim.compiled.marking.marker import Marker
from l0sim.compiled.opcodes import Op
from l0sim.compiled.worker.layout import Kind

ANY_FUNCTION = "those whose address is taken"

_HALF_BYTES = 2
_WITH_A_SECOND_RESULT = {30: "fract", 31: "frexp", 36: "lgamma_r", 45: "modf", 52: "remquo"}
_WITH_A_SECOND_RESULT |= {58: "sincos"}
_OF_AN_INT = frozenset({"frexp", "lgamma_r", "remquo"})
_VECTOR_LOADS, _VECTOR_STORES = (171, 173, 174, 179), (172, 175, 176, 177, 178, 180, 181)
_OF_HALVES, _ALIGNED = range(173, 182), range(179, 182)
_PRINTF = 184
_MANGLED = re.compile(r"_Z(\d+)(.*)", re.DOTALL)
_PREFIX = re.compile(r"__spirv_ocl_|__devicelib_|llvm\.")
_TOUCHES_NOTHING = re.compile(
    r"(?i)prefetch|GenericCastToPtr|__to_(global|local|private)|^(lifetime|invariant)\."
    r"|annotation|^__itt_|^assert_fail|^__assert_fail|^objectsize|^is\.constant|^stack(save|restore)"
)
_CONVERSION = re.compile(rb"%[-+ #0]*(\*|\d*)(?:\.(\*|\d*))?(?:v\d+)?[hljztL]*(.)", re.DOTALL)
_NO_LIMIT = 2**62


def stored_size(marker: Marker, kind: int) -> int | None:
    """Return the bytes that a load or store touches, which for three lanes leaves out a fourth."""
    lane, lanes = marker.editor.lanes_of(kind)
    size = marker.editor.image.size_of(lane)
    return size and size * lanes


def pointee_size(marker: Marker, pointer: int) -> int | None:
    match marker.editor.types.get(marker.roots.type_of(pointer)):
        case [Op.POINTER, _, _, pointee]:
            return marker.editor.image.size_of(pointee)
    return None


def copy(marker: Marker, target: int, source: int | None, size: int) -> None:
    """`size` is an id. With no source it is a fill."""
    for pointer, kind in ((source, Kind.READ), (target, Kind.WRITE)):
        if pointer and (spot := marker.spot(pointer, kind)):
            marker.survey.finds_pointers |= kind is Kind.READ
            if (known := marker.editor.number_in(size)) is None:
                marker.fill_rows(spot, marker.wide(size))
            else:
                marker.fill(spot, known)


def extended(marker: Marker, instruction: Instruction) -> None:
    _, kind, _, which_set, number, *operands = instruction
    name = marker.editor.texts.get(which_set, b"")
    if name != b"OpenCL.std":
        if not name.startswith(b"NonSemantic.") and any(map(marker.watches, operands)):
            marker.miss(f"an instruction of {name.decode(errors='replace')}")
    elif number in _WITH_A_SECOND_RESULT:
        _second_result(marker, _WITH_A_SECOND_RESULT[number], kind, operands[-1])
    elif number in _VECTOR_LOADS:
        _vector(marker, number, Kind.READ, kind, *operands[:2])
    elif number in _VECTOR_STORES:
        _vector(marker, number, Kind.WRITE, marker.roots.type_of(operands[0]), *operands[1:3])
    elif number == _PRINTF:
        _printf(marker, operands[0], operands[1:])


def call(marker: Marker, instruction: Instruction) -> None:
    _, kind, _, callee, *arguments = instruction
    image, line = marker.editor.image, marker.tools.lines.current()
    imported = image.imports.get(callee)
    if imported is None or imported in marker.tools.defined:
        marker.survey.calls.add((imported or (image, callee), line))
    elif any(map(marker.watches, arguments)):
        _imported(marker, _plain_name(imported), kind, arguments)


def indirect_call(marker: Marker, _: Instruction) -> None:
    marker.survey.calls.add((ANY_FUNCTION, marker.tools.lines.current()))


def _plain_name(symbol: bytes) -> str:
    name = symbol.decode(errors="replace")
    if mangled := _MANGLED.fullmatch(name):
        name = mangled[2][: int(mangled[1])]
    return _PREFIX.sub("", name, count=1)


def _imported(marker: Marker, name: str, kind: int, arguments: Sequence[int]) -> None:
    stem = name.partition(".")[0]
    if stem in ("memcpy", "memmove", "memset") and len(arguments) > 2:
        copy(marker, arguments[0], None if stem == "memset" else arguments[1], arguments[2])
    elif stem == "printf":
        _printf(marker, arguments[0], arguments[1:])
    elif stem in _WITH_A_SECOND_RESULT.values() and stored_size(marker, kind):
        _second_result(marker, stem, kind, arguments[-1])
    elif not _TOUCHES_NOTHING.search(name):
        marker.miss(f"a call of {name}")


def _second_result(marker: Marker, name: str, kind: int, pointer: int) -> None:
    size = 4 * marker.editor.lanes_of(kind)[1] if name in _OF_AN_INT else stored_size(marker, kind)
    marker.fill(marker.spot(pointer, Kind.WRITE), size)


def _vector(marker: Marker, number: int, kind: Kind, data: int, index: int, pointer: int) -> None:
    if spot := marker.spot(pointer, kind):
        lane, lanes = marker.editor.lanes_of(data)
        size = _HALF_BYTES if number in _OF_HALVES else stored_size(marker, lane) or 0
        step = size * (4 if lanes == 3 and number in _ALIGNED else lanes)
        marker.fill(marker.moved(spot, index, step), size * lanes)


def _printf(marker: Marker, template: int, arguments: Sequence[int]) -> None:
    if not any(map(marker.watches, arguments)):
        return
    if (text := _text_at(marker, template)) is None:
        marker.miss("printf with a format that is not known beforehand")
        return
    editor, code, rest = marker.editor, marker.code, iter(arguments)
    for width, precision, letter in _CONVERSION.findall(text):
        if letter == b"%":
            continue
        taken = [next(rest, 0) for part in (width, precision, b"*") if part == b"*"]
        if letter == b"s" and (spot := marker.spot(taken[-1], Kind.READ)):
            if precision == b"*":
                limit = marker.wide(taken[-2])
            else:
                limit = editor.constant(min(int(precision or _NO_LIMIT), _NO_LIMIT))
            address, zero = code.compute(Op.PTR_TO_U, taken[-1]), editor.constant(0)
            limit = code.compute(Op.SELECT, code.test(Op.EQUAL, address, zero), zero, limit)
            marker.call(marker.tools.routines.text, spot, address, limit)


def _text_at(marker: Marker, pointer: int) -> bytes | None:
    editor = marker.editor
    match marker.roots.definition(marker.roots.source_of(pointer)):
        case [Op.VARIABLE, _, _, _, content] | [Op.UNTYPED_VARIABLE, _, _, _, _, content]:
            opcode, _, _, *letters = marker.roots.definition(content)
            if opcode == Op.CONSTANT_COMPOSITE:
                return bytes((editor.number_in(each) or 0) & 0xFF for each in letters)
    return None
