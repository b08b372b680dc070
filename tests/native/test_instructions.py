"""What the watch makes of instructions, among them those that this processor may lack."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from iced_x86 import Decoder

from l0sim.device.masks import Mask
from l0sim.device.memory import Access, Allocation, MemoryType, Pointer
from l0sim.native.watch.board import FIRST_OPMASK, NO_REGISTER, PAGE, Form, Kind
from l0sim.native.watch.instructions import plan_for
from l0sim.native.watch.pages import cover_of, span_of

K1 = FIRST_OPMASK + 1


@pytest.mark.parametrize(
    ("code", "copy", "form", "kind", "lanes", "mask"),
    [
        ("8b4708", "mov eax,gs:[rdi+8]", Form.OPERAND, 0, (1, 0), NO_REGISTER),
        ("2e8907", "mov gs:[rdi],eax", Form.OPERAND, Kind.WRITES, (1, 0), NO_REGISTER),
        ("c5fc1000", "vmovups ymm0,gs:[rax]", Form.OPERAND, Kind.LOOSE, (1, 0), NO_REGISTER),
        ("62f17c491100", "vmovups gs:[rax]{k1},zmm0", Form.OPERAND, Kind.WRITES, (16, 4), K1),
        ("62f17f296f00", "vmovdqu8 ymm0{k1},gs:[rax]", Form.OPERAND, 0, (32, 1), K1),
        ("62f27d498a00", "vcompressps gs:[rax]{k1},zmm0", Form.PACKED, Kind.WRITES, (16, 4), K1),
        ("62f27d4993048f", "vgatherqps ymm0{k1},gs:[rdi+zmm1*4]", Form.GATHERED, 0, (8, 4), K1),
        ("660ff7c1", "maskmovdqu gs:[rdi],xmm0,xmm1", Form.OPERAND, Kind.WRITES, (16, 1), 1),
    ],
)
def test_a_copy_goes_through_the_alias_and_back(code, copy, form, kind, lanes, mask):
    plan = plan_for(bytes.fromhex(code) + b"\x90", 0x1000)
    first, jump, *_ = Decoder(64, plan.code)
    assert str(first) == copy
    assert (plan.form, plan.kind, plan.mask) == (form, kind, mask)
    assert (plan.lanes, plan.lane_bytes) == lanes
    target = plan.code[jump.memory_displacement :]
    assert int.from_bytes(target, "little") == 0x1000 + len(code) // 2


@pytest.mark.parametrize(
    ("after", "kind"),
    [
        ("0f1107", 0),  # movups [rdi],xmm0
        ("0f104e100f1107", 0),  # Another load comes between.
        ("f30f1107", Kind.LOOSE),  # movss [rdi],xmm0
        ("0fc6c0000f1107", Kind.LOOSE),  # A shuffle comes between.
        ("74000f1107", Kind.LOOSE),  # And a branch.
        ("0f1145f0", Kind.LOOSE),  # movups [rbp-16],xmm0
    ],
)
def test_a_vector_that_is_stored_as_it_is_was_read_in_full(after, kind):
    assert plan_for(bytes.fromhex("0f1006" + after), 0x1000).kind == kind


@pytest.mark.parametrize("code", ["ff10", "f2ae", "0fa307", "678b07", "648b07", "c3", ""])
def test_what_cannot_be_copied_is_opaque(code):
    assert plan_for(bytes.fromhex(code), 0x1000).form is Form.OPAQUE


def _access(size, **shape):
    return Access(Pointer(Allocation("a", MemoryType.HOST, size)), size, True, **shape)


@st.composite
def _masked(draw):
    grain, units = (
        draw(st.sampled_from([1, 4])),
        draw(st.sets(st.integers(1, 9 * PAGE), max_size=4)),
    )
    flags = np.zeros(max(units, default=0) + 1, np.bool_)
    flags[[0, *units]] = True
    return _access(len(flags) * grain, mask=Mask.of(flags, grain))


@st.composite
def _rows(draw):
    pitch, height = draw(st.integers(2, 4 * PAGE)), draw(st.integers(1, 5))
    width = draw(st.integers(1, pitch - 1))
    return _access((height - 1) * pitch + width, pitch=pitch, width=width)


@given(_masked() | _rows(), st.integers(0, 2 * PAGE))
def test_every_page_that_an_access_touches_is_guarded(access, start):
    first, last = span_of(start, start + access.size)
    touched = (np.flatnonzero(access.flags(0, access.size)) + start) // PAGE - first
    cover = cover_of(access, start)
    assert cover is None or (len(cover) == last - first and cover[touched].all())


def test_the_pages_between_rows_stay_open():
    cover = cover_of(_access(3 * PAGE + 8, pitch=3 * PAGE, width=8), 0)
    assert cover.tolist() == [True, False, False, True]
