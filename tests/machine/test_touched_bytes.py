"""Which bytes a range, rows or a mask touch, against plain sets, and what a bad range says."""

import numpy as np
import pytest

from l0sim.device.masks import Mask
from l0sim.device.memory import Access, Allocation, MemoryType, Pointer

MIB = 2**20


def memory(size=100, kind=MemoryType.DEVICE, **options):
    return Pointer(Allocation("memory", kind, size, **options))


MEMORY = memory()


def mask_of(units, grain=1):
    return Mask.of(np.isin(np.arange(max(units) + 1), units), grain)


SHAPES = {
    "range": (Access(MEMORY + 3, 5, True), [3, 4, 5, 6, 7]),
    "rows with no gap": (Access.of_rows(MEMORY + 3, 2, 2, 2, True), [3, 4, 5, 6]),
    "rows": (Access.of_rows(MEMORY + 3, 5, 2, 3, True), [3, 4, 8, 9, 13, 14]),
    "mask": (Access(MEMORY + 3, 28, True, mask=mask_of([0, 2, 7, 9, 27])), [3, 5, 10, 12, 30]),
    "coarse mask": (Access(MEMORY + 3, 22, True, mask=mask_of([0, 10], 2)), [3, 4, 23, 24]),
    "long mask": (Access(MEMORY + 3, 3, True, mask=mask_of([0, 2, 3])), [3, 5]),
}
each_shape = pytest.mark.parametrize(("access", "touched"), SHAPES.values(), ids=SHAPES)


@each_shape
def test_the_first_byte_from_each_offset_is_the_next_that_is_touched(access, touched):
    for offset in range(45):
        assert access.first_from(offset) == next((n for n in touched if n >= offset), None)


@each_shape
def test_counts_and_flags_between_two_offsets_are_those_of_the_set(access, touched):
    for end in range(33):
        for start in range(end % 2, end + 1, 2):
            assert access.count_between(start, end) == sum(start <= n < end for n in touched)
            if 3 <= start < end <= access.end:
                flags = access.flags(start, end).tolist()
                assert flags == [n in touched for n in range(start, end)]


@pytest.mark.parametrize(("width", "height", "size"), [(0, 3, 0), (2, 0, 0), (2, 1, 2), (2, 3, 12)])
def test_rows_reach_to_the_end_of_the_last_and_empty_ones_nowhere(width, height, size):
    assert Access.of_rows(MEMORY, 5, width, height, False) == Access(MEMORY, size, False, 5, width)


def test_views_of_one_allocation_overlap_it_and_each_other_but_no_stranger():
    views = [memory(original=MEMORY.allocation) for _ in range(2)]
    own, first, second, stranger = (Access(each, 4, True) for each in (MEMORY, *views, memory()))
    assert [first.overlaps(each) for each in (own, second, stranger)] == [True, True, False]
    assert [own.overlaps(each) for each in (first, stranger)] == [True, False]


def test_long_accesses_share_bytes_far_from_their_starts():
    sparse = Access(MEMORY, MIB + 1, True, mask=mask_of([0, MIB // 2 + 1, MIB]))
    assert sparse.shared_with(Access(MEMORY + 1, 2 * MIB, False)) == (MIB // 2 + 1, 2)


def test_a_union_has_the_bytes_of_each_part_at_its_offset_and_within_its_size():
    parts = [(3, 10, mask_of([0, 9, 10])), (2, 6, mask_of([0, 2], 2))]
    parts.append((21, MIB + 2, mask_of([0, MIB - 1, MIB, MIB + 1, MIB + 2])))
    touched = np.flatnonzero(Mask.union(parts).flags(0, MIB + 99)).tolist()
    assert touched == [2, 3, 6, 7, 12, 21, MIB + 20, MIB + 21, MIB + 22]


@pytest.mark.parametrize("size", [7, MIB // 4, MIB // 4 + 1, MIB + 2])
def test_a_pattern_keeps_its_phase_over_a_fill_of_any_length(size):
    pointer = memory(size + 6)
    (pointer + 2).fill(b"abc", size)
    assert pointer.view().tobytes() == bytes(2) + (b"abc" * size)[:size] + bytes(4)


@pytest.mark.parametrize(
    ("offset", "freed", "fault"),
    [
        (92, False, None),
        (93, False, "touches 8 bytes at memory+93, but memory has 100 bytes"),
        (-1, False, "touches 8 bytes at memory-1, but memory has 100 bytes"),
        (0, True, "touches memory, which is freed"),
    ],
)
def test_a_range_is_at_fault_if_it_is_freed_or_leaves_its_allocation(offset, freed, fault):
    assert (memory(freed=freed) + offset).fault(8) == fault


@pytest.mark.parametrize(
    ("kind", "original", "name"),
    [
        (MemoryType.UNKNOWN, MEMORY.allocation, "memory"),
        (MemoryType.UNKNOWN, None, "memory+8"),
        (MemoryType.HOST, MEMORY.allocation, "memory+8"),
    ],
)
def test_an_offset_is_shown_unless_it_is_a_real_address(kind, original, name):
    assert repr(memory(kind=kind, original=original) + 8) == name
