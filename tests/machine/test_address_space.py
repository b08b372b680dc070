"""Where simulated memory lies among real addresses, and which pages kernels may touch."""

import mmap
import os

import pytest

from l0sim import ZeError, ZeResult
from l0sim.device.addresses import AddressSpace, Window
from l0sim.device.arena import WIDE, Room
from l0sim.device.memory import Allocation, MemoryType, Pointer

PAGE = 65_536
HOST = 2**40
DEVICE = HOST + 32 * PAGE
NOTHING = [], [], []


def space_of(pages=32, strays=False, file=None):
    space = AddressSpace(HOST, file, Room(pages * PAGE, 64 * PAGE, 0, 0, 1))
    if strays:
        space.lets_kernels_stray = True
    return space


def memory(size=100, kind=MemoryType.HOST, **options):
    return Pointer(Allocation("memory", kind, size, **options))


def placed(space, *args, **options):
    space.address_of(pointer := memory(*args, **options))
    return pointer


def page_of(space, *args, **options):
    """Place new memory, and return how many pages into the space it starts."""
    return (space.address_of(memory(*args, **options)) - HOST) / PAGE


def free(space, pointer):
    pointer.allocation.freed = True
    space.release(pointer.allocation)


def test_the_devices_addresses_come_straight_after_the_hosts():
    space = space_of()
    assert [(a.address, a.size) for a in space.arenas] == [(HOST, 32 * PAGE), (DEVICE, 64 * PAGE)]
    assert space.span == range(HOST, HOST + 96 * PAGE)
    assert AddressSpace().span.start == WIDE.first_address
    assert (space.changes, space.take_changes()) == (0, NOTHING)
    assert space.lets_kernels_stray is False


@pytest.mark.parametrize("kind", MemoryType)
def test_only_device_memory_lies_with_the_device_and_only_usm_is_opened(kind):
    space, pointer = space_of(), memory(PAGE + 1, kind)
    start = DEVICE if kind is MemoryType.DEVICE else HOST
    assert space.known_address(pointer.allocation) is None
    assert [space.address_of(pointer + offset) for offset in (7, 0)] == [start + 7, start]
    assert space.known_address(pointer.allocation) == start
    assert space.pointer_at(start) == pointer
    opened = [] if kind is MemoryType.UNKNOWN else [(start, 2 * PAGE)]
    assert space.take_changes() == ([], opened, [])
    assert space.take_changes() == NOTHING


def test_bytes_move_into_the_file_that_was_given():
    os.ftruncate(file := os.memfd_create("test"), 32 * PAGE)
    space, pointer = space_of(file=file), memory(4)
    placed(space)
    pointer.store(b"abcd")
    space.address_of(pointer)
    assert os.pread(file, 5, PAGE) == b"abcd\0"
    free(space, pointer)
    assert os.pread(file, 4, PAGE) == bytes(4)


@pytest.mark.parametrize(("size", "page"), [(0, 1), (PAGE - 1, 1), (PAGE, 2), (PAGE + 1, 2)])
def test_a_pointer_just_past_a_block_never_names_the_next(size, page):
    space = space_of()
    first = placed(space, size)
    assert page_of(space) == page
    assert space.pointer_at(HOST + size) == first + size


def test_an_address_outside_every_block_is_the_programs_own():
    space = space_of()
    assert space.pointer_at(HOST) is None
    pointers = [placed(space) for _ in range(3)]
    assert space.pointer_at(HOST - 1) is None
    for page, pointer in enumerate(pointers):
        found = [space.pointer_at(HOST + page * PAGE + offset) for offset in (0, 100, 101)]
        assert found == [pointer, pointer + 100, None]


def test_an_alignment_counts_only_if_it_is_more_than_a_page():
    space = space_of()
    assert [page_of(space, alignment=each) for each in (0, 8, 8 * PAGE, 0)] == [0, 1, 8, 9]


@pytest.mark.parametrize(("strays", "room"), [(False, 4 * PAGE - 1), (True, 2 * PAGE - 1)])
def test_addresses_run_out_to_the_byte(strays, room):
    space = space_of(4, strays)
    with pytest.raises(ZeError) as caught:
        placed(space, room + 1)
    assert caught.value.result is ZeResult.OUT_OF_HOST_MEMORY
    assert caught.value.reason == "l0sim has no addresses left for USM"
    assert page_of(space, room) == strays


def test_a_freed_address_keeps_its_name_until_there_is_no_other():
    space = space_of(3)
    free(space, stale := placed(space))
    assert [page_of(space), page_of(space)] == [1, 2]
    assert space.pointer_at(HOST) == stale
    fresh = placed(space)
    assert space.pointer_at(HOST) == fresh


@pytest.mark.parametrize("size", [0, PAGE - 1])
def test_a_second_round_passes_over_live_blocks_and_takes_the_freed_ones_that_it_covers(size):
    space = space_of(7)
    old = [placed(space, size) for _ in range(7)]
    for page in (0, 3, 4, 5):
        free(space, old[page])
    new = placed(space, PAGE)
    found = [space.pointer_at(HOST + page * PAGE) for page in range(7)]
    assert found == [*old[:3], new, new + PAGE, *old[5:]]


def test_a_block_that_ends_just_short_of_a_live_one_fits_before_it():
    space = space_of(2)
    first, _ = placed(space), placed(space)
    free(space, first)
    with pytest.raises(ZeError):
        placed(space, PAGE)
    assert page_of(space, PAGE - 1) == 0


def test_the_address_just_past_a_live_block_is_not_given_out_in_a_second_round():
    space = space_of(3)
    placed(space, PAGE)
    free(space, placed(space))
    assert page_of(space) == 2


@pytest.mark.parametrize("reused", [False, True])
def test_only_the_last_4096_freed_blocks_keep_their_names(reused):
    space = space_of(1 if reused else 32)
    free(space, oldest := placed(space))
    heir = placed(space) if reused else None
    for count in range(4096):
        assert space.known_address(oldest.allocation) == HOST
        space.pin((other := memory()).allocation, count)
        free(space, other)
    assert space.known_address(oldest.allocation) is None
    assert (space.pointer_at(HOST), space.nearest(HOST)) == (heir, heir)


def test_the_nearest_block_is_measured_from_its_ends():
    space = space_of()
    first, second, third = (placed(space) for _ in range(3))
    device = placed(space, kind=MemoryType.DEVICE)
    middle = (100 + PAGE) // 2
    assert space.nearest(HOST + middle - 1) == first + (middle - 1)
    assert space.nearest(HOST + middle + 1) == second + (middle + 1 - PAGE)
    assert space.nearest(HOST + 2 * PAGE + 5) == third + 5
    assert space.nearest(DEVICE - 1) == device + -1


def test_an_address_in_a_block_is_nearer_to_it_than_to_one_a_byte_away():
    space = space_of()
    first, second = placed(space, PAGE - 1), placed(space)
    assert space.nearest(HOST + PAGE - 1) == first + (PAGE - 1)
    assert space.nearest(HOST + PAGE) == second


@pytest.mark.parametrize(("edge", "sign"), [(0, -1), (100, 1)])
def test_nothing_is_near_from_64_gib_away(edge, sign):
    space = space_of()
    pointer, far = placed(space), edge + sign * 64 * 1024**3
    assert space.nearest(HOST + far - sign) == pointer + (far - sign)
    assert space.nearest(HOST + far) is None


def test_a_lone_block_stretches_two_pages_each_way():
    space = space_of()
    placed(space)
    pointer, start = placed(space, alignment=16 * PAGE), HOST + 16 * PAGE
    low, high = -2 * PAGE, 100 + 2 * PAGE
    for offset in (low, 0, high - 1):
        assert space.stretch_at(start + offset) == (pointer + offset, high - offset)
    assert space.stretch_at(start + low - 1) is space.stretch_at(start + high) is None


def test_neighbours_share_the_gap_between_them():
    space, half = space_of(), (100 + PAGE) // 2
    pointers = [placed(space) for _ in range(4)]
    for page in range(2):
        middle = HOST + page * PAGE + half
        assert space.stretch_at(middle - 1) == (pointers[page] + (half - 1), 1)
        assert space.stretch_at(middle) == (pointers[page + 1] + (half - PAGE), PAGE)
    assert type(space.stretch_at(HOST)[1]) is int


@pytest.mark.parametrize("was_told", [False, True])
def test_freed_pages_are_closed_only_if_kernels_were_told_of_them(was_told):
    space = space_of()
    pointer = placed(space, PAGE)
    if was_told:
        assert space.take_changes() == ([], [(HOST, PAGE)], [])
    free(space, pointer)
    assert space.take_changes() == ([(HOST, PAGE)] * was_told, [], [])
    assert space.take_changes() == NOTHING


def test_memory_that_was_freed_before_it_had_an_address_is_never_opened():
    space, pointer = space_of(), memory()
    free(space, pointer)
    assert space.changes == 0
    assert (space.address_of(pointer), space.take_changes()) == (HOST, NOTHING)


def test_each_change_of_what_an_address_stands_for_is_counted():
    space = space_of()
    pointer = placed(space)
    space.address_of(pointer)
    assert space.changes == 1
    space.pin((other := memory()).allocation, 4096)
    assert (space.changes, space.address_of(other + 1)) == (2, 4097)
    space.show(space.blank(DEVICE, PAGE))
    assert space.changes == 3
    free(space, pointer)
    assert space.changes == 4


def test_kernels_that_may_stray_get_a_page_on_each_side_and_keep_freed_memory():
    space = space_of(strays=True)
    first = placed(space, PAGE - 1)
    assert space.address_of(first) == HOST + PAGE
    assert space.take_changes() == ([], [(HOST, 3 * PAGE)], [])
    assert page_of(space, PAGE) == 4
    free(space, first)
    assert space.take_changes() == ([], [(HOST + 3 * PAGE, 4 * PAGE)], [])
    assert (page_of(space, kind=MemoryType.UNKNOWN), space.take_changes()) == (7, NOTHING)


def test_neighbours_with_margins_are_opened_as_one_range():
    space = space_of(strays=True)
    for kind in [MemoryType.HOST, MemoryType.DEVICE] * 3:
        placed(space, kind=kind)
    placed(space, alignment=16 * PAGE)
    opened = [(HOST, 9 * PAGE), (DEVICE, 9 * PAGE), (HOST + 15 * PAGE, 3 * PAGE)]
    assert space.take_changes() == ([], opened, [])


def test_a_reservation_has_device_addresses_and_no_pages():
    space = space_of()
    pointers = [memory(alignment=each) for each in (0, 0, 8 * PAGE)]
    starts = [DEVICE, DEVICE + PAGE, DEVICE + 8 * PAGE]
    assert [space.reserve(each.allocation) for each in pointers] == starts
    assert [*map(space.address_of, pointers)] == starts
    assert [*map(space.pointer_at, starts)] == pointers
    assert space.take_changes() == NOTHING


def test_a_blank_window_shows_the_devices_file_with_no_access():
    space = space_of()
    path = f"/proc/{os.getpid()}/fd/{space.arenas[1].file}"
    assert space.blank(DEVICE + PAGE, 5) == (DEVICE + PAGE, 5, path, PAGE, 0)


def test_a_window_takes_the_place_of_one_on_the_same_range_and_comes_last():
    space = space_of()
    old = Window(DEVICE, PAGE, "old", 0, mmap.PROT_READ)
    wide, new = old._replace(size=2 * PAGE), old._replace(path="new")
    for window in (old, wide, new):
        space.show(window)
    *_, windows = space.take_changes()
    assert (windows, {*map(type, windows)}) == ([wide, new], {tuple})
    assert space.take_changes() == NOTHING
