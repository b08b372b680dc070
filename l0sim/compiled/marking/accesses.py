"""The instructions that touch memory, and the bytes that each touches."""

from collections.abc import Callable
from functools import partial

from l0sim.compiled.marking import library
from l0sim.compiled.marking.editor import Instruction
from l0sim.compiled.marking.marker import Marker
from l0sim.compiled.opcodes import Op
from l0sim.compiled.worker.layout import Kind

_FLAG_BYTES, _WORD_BYTES = 4, 8
_CHANGING_ATOMICS = 229, *range(232, 243), 5614, 5615, 6035
_UNSEEN = {
    "a pipe": range(274, 278),
    "a kernel that it enqueues": (292,),
    "a cooperative matrix": (4457, 4458, 5359, 5360, 6120, 6121, 6193, 6194),
    "a two-dimensional block": (6231, 6232, 6233, 6235),
    "inline assembly": (5611,),
    "a predicated load or store": (6258, 6259),
}


def _size_of(marker: Marker, value: int) -> int | None:
    return library.stored_size(marker, marker.roots.type_of(value))


def _load(marker: Marker, instruction: Instruction) -> None:
    _, kind, value, pointer, *_ = instruction
    if not (spot := marker.spot(pointer, Kind.READ)):
        return
    editor = marker.editor
    marker.survey.finds_pointers |= editor.holds_a_pointer(kind)
    lane_type, lanes = editor.lanes_of(kind)
    size = library.stored_size(marker, lane_type)
    if size and lanes > 1 and (used := marker.uses.lanes_used(value, lanes)) and len(used) < lanes:
        for lane in sorted(used):
            marker.fill(spot, size, lane * size)
        return
    if size and size <= _WORD_BYTES and (choice := marker.uses.choice_of(value)):
        position, if_true = choice
        condition = marker.function[position][3]
        if editor.lanes_of(marker.roots.type_of(condition))[1] == 1:
            marker.position = position
            is_used = condition if if_true else marker.code.test(Op.NOT, condition)
            spot = marker.only_if(spot, is_used)
    marker.fill(spot, size and size * lanes)


def _store(marker: Marker, instruction: Instruction) -> None:
    _, pointer, value, *_ = instruction
    if spot := marker.spot(pointer, Kind.WRITE):
        marker.fill(spot, _size_of(marker, value))


def _copy(marker: Marker, instruction: Instruction) -> None:
    _, target, source, *_ = instruction
    size = library.pointee_size(marker, target) or library.pointee_size(marker, source)
    marker.survey.finds_pointers |= marker.watches(source)
    marker.fill(marker.spot(source, Kind.READ), size)
    marker.fill(marker.spot(target, Kind.WRITE), size)


def _copy_sized(marker: Marker, instruction: Instruction) -> None:
    library.copy(marker, *instruction[1:4])


def _atomic(kind: Kind, size: int, marker: Marker, instruction: Instruction) -> None:
    """One with a result, which has the size of what it touches unless `size` is given."""
    _, result_type, _, pointer, scope, *_ = instruction
    if spot := marker.spot(pointer, kind, scope):
        marker.survey.finds_pointers |= marker.editor.holds_a_pointer(result_type)
        marker.fill(spot, size or library.stored_size(marker, result_type))


def _atomic_store(marker: Marker, instruction: Instruction) -> None:
    opcode, pointer, scope, *rest = instruction
    size = _FLAG_BYTES if opcode == Op.FLAG_CLEAR else _size_of(marker, rest[1])
    marker.fill(marker.spot(pointer, Kind.ATOMIC_WRITE, scope), size)


def _compare_exchange(marker: Marker, instruction: Instruction) -> None:
    """One that fails only reads."""
    _, kind, result, pointer, scope, *_, expected = instruction
    if marker.editor.types[kind][0] != Op.INT:
        _atomic(Kind.ATOMIC_WRITE, 0, marker, instruction)
        return
    _atomic(Kind.ATOMIC_READ, 0, marker, instruction)
    marker.position += 1
    if spot := marker.spot(pointer, Kind.ATOMIC_WRITE, scope):
        succeeded = marker.code.test(Op.EQUAL, result, expected)
        marker.fill(marker.only_if(spot, succeeded), library.stored_size(marker, kind))


def _block(marker: Marker, instruction: Instruction) -> None:
    """A block write of marks covers the same bytes, whatever the size of the sub-group."""
    if instruction[0] == Op.BLOCK_READ:
        data, spot = instruction[1], marker.spot(instruction[3], Kind.READ)
    else:
        data, spot = marker.roots.type_of(instruction[2]), marker.spot(instruction[1], Kind.WRITE)
    if spot:
        lane, lanes = marker.editor.lanes_of(data)
        size = library.stored_size(marker, lane) or 1
        at = marker.code.pointer_to(marker.editor.integer(size), spot.address)
        marker.code.append([Op.BLOCK_WRITE, at, marker.marks(spot.mark, size, lanes)[1]])


def _async_copy(marker: Marker, instruction: Instruction) -> None:
    """The stride is that of the side which is not local memory."""
    opcode, _, _, _, target, source, *numbers, _ = instruction[:10]
    code = marker.code
    if opcode == Op.UNTYPED_ASYNC_COPY:
        width = marker.wide(numbers.pop(0))
    else:
        width = marker.editor.constant(library.pointee_size(marker, source) or 0)
    count, stride = map(marker.wide, numbers)
    one = marker.editor.constant(1)
    is_solid = code.test(Op.EQUAL, stride, one)
    pitch = code.compute(Op.MULTIPLY, stride, width)
    width = code.compute(Op.MULTIPLY, width, code.compute(Op.SELECT, is_solid, count, one))
    count = code.compute(Op.SELECT, is_solid, one, count)
    marker.survey.finds_pointers |= marker.watches(source)
    for pointer, kind in ((source, Kind.READ), (target, Kind.WRITE)):
        if spot := marker.spot(pointer, kind):
            marker.fill_rows(spot, width, pitch, count)


def _gather_or_scatter(marker: Marker, instruction: Instruction) -> None:
    if instruction[0] == Op.MASKED_GATHER:
        kind, (_, data, _, pointers, _, mask, *_) = Kind.READ, instruction
    else:
        kind, (_, value, pointers, _, mask) = Kind.WRITE, instruction
        data = marker.roots.type_of(value)
    lane_type, lanes = marker.editor.lanes_of(data)
    for lane in range(lanes):
        spot = marker.spot_of_a_lane(pointers, lane, kind)
        is_active = marker.code.test(Op.EXTRACT, mask, lane)
        marker.fill(marker.only_if(spot, is_active), library.stored_size(marker, lane_type))


def _from_a_number(marker: Marker, instruction: Instruction) -> None:
    _, kind, _, source = instruction
    storage_of = marker.editor.storage_of
    if storage_of(kind) is not None and storage_of(marker.roots.type_of(source)) is None:
        marker.survey.finds_pointers = True


def _unseen(what: str, marker: Marker, instruction: Instruction) -> None:
    if any(map(marker.watches, instruction[1:])):
        marker.miss(what)


MARKERS: dict[int, Callable[[Marker, Instruction], None]] = {
    Op.LOAD: _load,
    Op.STORE: _store,
    Op.COPY: _copy,
    Op.COPY_SIZED: _copy_sized,
    Op.ATOMIC_LOAD: partial(_atomic, Kind.ATOMIC_READ, 0),
    Op.FLAG_TEST_AND_SET: partial(_atomic, Kind.ATOMIC_WRITE, _FLAG_BYTES),
    **dict.fromkeys(_CHANGING_ATOMICS, partial(_atomic, Kind.ATOMIC_WRITE, 0)),
    **dict.fromkeys((Op.ATOMIC_STORE, Op.FLAG_CLEAR), _atomic_store),
    **dict.fromkeys((Op.COMPARE_EXCHANGE, Op.COMPARE_EXCHANGE_WEAK), _compare_exchange),
    **dict.fromkeys((Op.BLOCK_READ, Op.BLOCK_WRITE), _block),
    **dict.fromkeys((Op.ASYNC_COPY, Op.UNTYPED_ASYNC_COPY), _async_copy),
    **dict.fromkeys((Op.MASKED_GATHER, Op.MASKED_SCATTER), _gather_or_scatter),
    **dict.fromkeys((Op.U_TO_PTR, Op.BITCAST), _from_a_number),
    Op.EXT_INST: library.extended,
    Op.CALL: library.call,
    Op.INDIRECT_CALL: library.indirect_call,
    **{opcode: partial(_unseen, what) for what, opcodes in _UNSEEN.items() for opcode in opcodes},
}
