"""What an x86 instruction touches, and a copy of it that touches the alias instead."""

import re
from typing import NamedTuple

from iced_x86 import (
    CodeSize,
    Decoder,
    Encoder,
    FlowControl,
    Instruction,
    InstructionInfoFactory,
    MemorySizeExt,
    OpAccess,
    OpKind,
    Register,
    RegisterExt,
    UsedMemory,
)

from l0sim.native.watch.board import FIRST_OPMASK, NO_REGISTER, PLAN, Form, Kind

MAX_BYTES = 128
"""Of an instruction and the few after it that show what becomes of its value."""
_WORD_BYTES = 8
_JUMP_BACK = bytes.fromhex("ff2500000000")  # To the address that follows it.
# As `mcontext_t` has them.
_SAVED = "R8 R9 R10 R11 R12 R13 R14 R15 RDI RSI RBP RBX RDX RAX RCX RSP"
_PLACES = {getattr(Register, name): place for place, name in enumerate(_SAVED.split())}
_READS = OpAccess.READ, OpAccess.COND_READ
_PACKS = re.compile(r"vp?(compress|expand)")
_MASKED_BY_A_VECTOR = re.compile(r"v?p?maskmov")
_MOVES_A_VECTOR = re.compile(r"v?(mov([au]|nt)p[sd]|mov(nt)?dq[au]?\d*|lddqu) ")
_TESTS_A_BIT = re.compile(r"bt[crs]?$")


class Plan(NamedTuple):
    """The fields of `struct plan`."""

    original: bytes
    code: bytes = b""
    displacement: int = 0
    length: int = 0
    form: Form = Form.OPAQUE
    kind: int = 0
    base: int = NO_REGISTER
    index_register: int = NO_REGISTER
    scale: int = 1
    lane_bytes: int = 0
    mask: int = NO_REGISTER
    size: int = 0
    lanes: int = 1
    index_bytes: int = 0

    def packed(self) -> bytes:
        return PLAN.pack(*self)


def plan_for(code: bytes, address: int, in_c_library: bool = False) -> Plan:
    """Return the plan of the instruction with which `code` starts."""
    decoder = Decoder(64, code, ip=address)
    instruction = decoder.decode()
    opaque = Plan(code[: instruction.len], length=instruction.len)
    name = f"{instruction:f}".removeprefix("lock ").removeprefix("rep ").partition(" ")[0]
    used = InstructionInfoFactory().info(instruction).used_memory()
    if any(each.address_size != CodeSize.CODE64 for each in used) or not used:
        return opaque
    if instruction.is_string_instruction:
        form = {"movs": Form.MOVES, "stos": Form.STORES}.get(name[:4], Form.OPAQUE)
        size = MemorySizeExt.size(instruction.memory_size)
        return opaque._replace(form=form, size=size, kind=Kind.REPEATS * instruction.has_rep_prefix)
    if not _can_be_redirected(instruction, name, used[0]):
        return opaque
    plan = _of_operand(opaque, instruction, name, used[0])
    if used[0].access not in _READS:
        kind = Kind.WRITES
    elif plan.mask == NO_REGISTER and _is_a_vector(used[0]):
        # The C library's `strcpy` stores a vector before it knows that the string goes on.
        is_exact = not in_c_library and _is_only_copied(instruction, decoder)
        kind = Kind(0) if is_exact else Kind.LOOSE | Kind.SCANS * in_c_library
    else:
        kind = Kind(Kind.LOOSE * in_c_library)
    instruction.segment_prefix = Register.GS
    encoder = Encoder(64)
    try:
        encoder.encode(instruction, address)
    except ValueError:  # It has grown too long.
        return opaque
    following = (address + plan.length).to_bytes(_WORD_BYTES, "little")
    return plan._replace(code=encoder.take_buffer() + _JUMP_BACK + following, kind=kind)


def _can_be_redirected(instruction: Instruction, name: str, memory: UsedMemory) -> bool:
    """A call would return into its copy, which no unwinder knows."""
    operands = [instruction.op_kind(number) for number in range(instruction.op_count)]
    reaches_further = _TESTS_A_BIT.match(name) and OpKind.REGISTER in operands
    return (
        (OpKind.MEMORY in operands or OpKind.MEMORY_SEG_RDI in operands)
        and instruction.flow_control in (FlowControl.NEXT, FlowControl.INDIRECT_BRANCH)
        and instruction.memory_segment not in (Register.FS, Register.GS)
        and memory.base in (*_PLACES, Register.NONE)
        and MemorySizeExt.size(memory.memory_size) > 0
        and not (reaches_further or name in ("pop", "maskmovq", "movdir64b"))
    )


def _is_a_vector(memory: UsedMemory) -> bool:
    return MemorySizeExt.size(memory.memory_size) >= 2 * _WORD_BYTES


def _is_only_copied(load: Instruction, following: Decoder) -> bool:
    """Whether the first use of what it loads is to store all of it, as a copy does.

    Code that was not optimized stores every value in its frame, whatever it then uses.
    """
    if not _MOVES_A_VECTOR.match(f"{load:f}"):
        return False
    register, factory = RegisterExt.full_register(load.op0_register), InstructionInfoFactory()
    for later in following:
        used = (each.register for each in factory.info(later).used_registers())
        if register in map(RegisterExt.full_register, used):
            return bool(
                _MOVES_A_VECTOR.match(f"{later:f}")
                and later.op0_kind == OpKind.MEMORY
                and later.op1_register == load.op0_register
                and later.op_mask == Register.NONE
                and later.memory_base != Register.RBP
            )
        if later.flow_control != FlowControl.NEXT:
            break
    return False


def _of_operand(plan: Plan, instruction: Instruction, name: str, memory: UsedMemory) -> Plan:
    size = MemorySizeExt.size(memory.memory_size)
    plan = plan._replace(
        form=Form.OPERAND,
        displacement=memory.displacement_i64,
        base=_PLACES.get(memory.base, NO_REGISTER),
        index_register=_PLACES.get(memory.index, NO_REGISTER),
        scale=memory.scale,
        size=size,
    )
    vectors = [
        instruction.op_register(number)
        for number in range(instruction.op_count)
        if instruction.op_kind(number) == OpKind.REGISTER
    ]
    if instruction.op_mask != Register.NONE:
        plan = plan._replace(mask=FIRST_OPMASK + RegisterExt.number(instruction.op_mask))
    elif memory.vsib_size or "maskmovdqu" in name:
        plan = plan._replace(mask=RegisterExt.number(vectors[-1]))
    elif _MASKED_BY_A_VECTOR.match(name):
        plan = plan._replace(mask=RegisterExt.number(instruction.op_register(1)))
    else:
        return plan
    if memory.vsib_size:
        indices = RegisterExt.size(memory.index) // memory.vsib_size
        return plan._replace(
            form=Form.GATHERED,
            index_register=RegisterExt.number(memory.index),
            index_bytes=memory.vsib_size,
            lane_bytes=size,
            lanes=min(indices, RegisterExt.size(vectors[0]) // size),
        )
    lane_bytes = 1 if "maskmovdqu" in name else MemorySizeExt.element_size(memory.memory_size)
    if instruction.is_broadcast or "broadcast" in name:
        # The mask is one of the destination, and as it faulted, it does read.
        return plan._replace(mask=NO_REGISTER)
    form = Form.PACKED if _PACKS.match(name) else Form.OPERAND
    return plan._replace(form=form, lane_bytes=lane_bytes, lanes=size // lane_bytes)
