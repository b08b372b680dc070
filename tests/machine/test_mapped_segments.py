"""What lies behind each part of a reserved range, against a table with an entry for each byte."""

import random

import pytest

from l0sim.device.backing import PrivateBacking
from l0sim.device.mappings import Mappings, Segment
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.spec.types import MemoryAccess

SIZE = 40
NONE, READONLY, READWRITE = MemoryAccess.NONE, MemoryAccess.READONLY, MemoryAccess.READWRITE


def spans(segments):
    return [(each.start, each.end) for each in segments]


def striped():
    """Ten bytes each: to write, to read, with no access, and not mapped."""
    mappings = Mappings(SIZE)
    for start, access in ((0, READWRITE), (10, READONLY), (20, NONE)):
        mappings.replace(Segment(start, start + 10, access, PrivateBacking(SIZE)))
    return mappings


def test_a_new_range_is_one_segment_with_nothing_behind_it():
    (only,) = Mappings(SIZE).across(0, SIZE)
    assert (only.start, only.end, only.access, only.shift) == (0, SIZE, NONE, 0)
    assert (only.backing, only.physical, only.on_host) == (None, None, False)


@pytest.mark.parametrize(
    ("start", "end", "found"),
    [(10, 20, [10]), (9, 20, [0, 10]), (10, 21, [10, 20]), (10, 10, [10]), (-1, 1, [0])],
)
def test_a_range_lies_across_the_segments_that_have_a_byte_of_it(start, end, found):
    assert [each.start for each in striped().across(start, end)] == found


def test_segments_are_split_only_where_an_edge_falls_inside_one():
    mappings = striped()
    assert spans(mappings.exactly(10, SIZE)) == [(10, 20), (20, 30), (30, 40)]
    assert spans(mappings.exactly(5, 12)) == [(5, 10), (10, 12)]
    assert [(each.start, each.end, each.access) for each in mappings.across(0, SIZE + 1)] == [
        (0, 5, READWRITE),
        (5, 10, READWRITE),
        (10, 12, READONLY),
        (12, 20, READONLY),
        (20, 30, NONE),
        (30, 40, NONE),
    ]


@pytest.mark.parametrize(
    ("start", "size", "writes", "fault"),
    [
        (0, 10, True, None),
        (0, 11, True, "is mapped as read-only"),
        (0, 20, False, None),
        (19, 2, False, "is mapped with no access"),
        (30, 1, False, "is not all mapped"),
        (30, 0, True, None),
    ],
)
def test_a_fault_says_what_the_first_bad_byte_lacks(start, size, writes, fault):
    assert striped().fault(start, size, writes) == fault


def test_a_pointer_into_the_range_tells_the_fault_in_full():
    pointer = Pointer(Allocation("range", MemoryType.DEVICE, SIZE, mappings=striped()), 8)
    assert pointer.fault(4) is None
    assert pointer.fault(4, True) == "touches 4 bytes at range+8, which is mapped as read-only"


def test_a_view_within_one_segment_is_live_and_a_release_spares_the_physical_memory():
    mappings = striped()
    mappings.view(2, 4)[:] = 7
    mappings.release()
    assert mappings.at(0).backing.view(1, 5).tolist() == [0, 7, 7, 0]


@pytest.mark.parametrize("seed", range(4))
def test_bytes_go_to_the_physical_memory_that_is_mapped_and_the_rest_reads_as_zero(seed):
    rng, mappings, physical = random.Random(seed), Mappings(SIZE), PrivateBacking(2 * SIZE)
    table, expected = [None] * SIZE, bytearray(2 * SIZE)

    def some_range():
        return sorted(rng.sample(range(SIZE + 1), 2))

    for _ in range(40):
        (start, end), is_mapped = some_range(), rng.random() < 0.7
        shift = rng.randrange(-start, SIZE)
        segment = Segment(start, end, READWRITE, physical if is_mapped else None, shift)
        mappings.replace(segment)
        assert mappings.at(start) is mappings.at(end - 1) is segment
        table[start:end] = [n + shift if is_mapped else None for n in range(start, end)]

        start, end = some_range()
        mappings.store(start, data := rng.randbytes(end - start))
        for place, byte in zip(table[start:end], data, strict=True):
            if place is not None:
                expected[place] = byte
        assert physical.view(0, 2 * SIZE).tobytes() == expected

        start, end = some_range()
        seen = bytes(0 if place is None else expected[place] for place in table[start:end])
        assert mappings.view(start, end).tobytes() == seen
