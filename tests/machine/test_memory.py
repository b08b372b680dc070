"""Pointers, ranges, and where an allocation's bytes lie."""

import mmap
from itertools import product

import attrs
import pytest
from ze_rig import ADD, SIZE, Rig, refused

from l0sim import Call, InputError, KernelCode, ZeResult
from l0sim.device.backing import FileBacking
from l0sim.device.memory import Access


@pytest.fixture
def rig():
    return Rig("eager")


def test_a_pointer_is_a_value(rig):
    buffer = rig.buffer()
    assert {buffer + 8 + -8: 1}[buffer] == 1
    assert buffer != rig.buffer()
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        buffer.offset = 1


@pytest.mark.parametrize(
    ("offset", "size", "fits"),
    [(0, SIZE, True), (SIZE, 0, True), (1, SIZE, False), (-1, 1, False), (0, -1, False)],
)
def test_a_range_fits_if_it_lies_inside_its_allocation(rig, offset, size, fits):
    assert (rig.buffer() + offset).fits(size) is fits


def test_a_pattern_is_cut_off_at_the_end_of_the_range(rig):
    memory = rig.host.malloc(8)
    (memory + 1).fill(b"abc", 5)
    assert rig.host.read(memory, 8) == b"\0abcab\0\0"


def shapes(buffer):
    for start, pitch, width, height in product((0, 1, 5), (2, 3, 4), (0, 1, 2, 3), (0, 1, 3)):
        if width <= pitch:
            rows = product(range(height), range(width))
            touched = {start + row * pitch + column for row, column in rows}
            yield Access.of_rows(buffer + start, pitch, width, height, True), touched
    for start, size in product((0, 2, 3, 7), (0, 1, 2)):
        yield Access(buffer + start, size, True), set(range(start, start + size))


def test_ranges_overlap_exactly_if_they_share_a_byte(rig):
    cases = list(shapes(rig.buffer()))
    for (one, its_bytes), (other, theirs) in product(cases, cases):
        assert one.overlaps(other) == bool(its_bytes & theirs), (one, other)
    for access, touched in cases:
        assert access.size == (max(touched) + 1 - min(touched) if touched else 0)
    assert not Access(rig.buffer(), SIZE, True).overlaps(Access(rig.buffer(), SIZE, True))


def test_blocks_are_told_apart_to_the_byte(rig):
    slab, call = rig.buffer(), Call("urUSMSharedAlloc", None, ("app.py", 1))
    for start in (8, 24, 16):
        (slab + start).hand_out(8, call)
    blocks = [(slab + offset).block for offset in (7, 8, 15, 16, 24, 31, 32)]
    names = [block and str(block).removeprefix("shared[0].block") for block in blocks]
    assert names == [None, "[0]", "[0]", "[2]", "[1]", "[1]", None]


@pytest.fixture
def backings(tmp_path):
    """Three pages of one file."""
    page = mmap.ALLOCATIONGRANULARITY
    with open(tmp_path / "memory", "w+b") as file:
        file.truncate(3 * page)
        mapping = mmap.mmap(file.fileno(), 0)
        yield [FileBacking(file.fileno(), mapping, n * page, page) for n in range(3)]


def test_bytes_move_with_their_allocation_from_one_backing_to_the_next(rig, backings):
    buffer = rig.buffer()
    buffer.allocation.move_to(backings[0])
    rig.host.write(buffer, b"ab")
    rig.host.write(buffer + (SIZE - 1), b"z")
    buffer.allocation.move_to(backings[1])
    expected = b"ab".ljust(SIZE - 1, b"\0") + b"z"
    assert bytes(backings[1].view(0, SIZE)) == rig.host.read(buffer, SIZE) == expected
    assert len(backings[1].view(0, 10**9)) == mmap.ALLOCATIONGRANULARITY


def test_memory_that_nothing_has_touched_is_not_copied(rig, backings):
    backings[0].store(0, b"*")
    rig.buffer().allocation.move_to(backings[0])
    assert bytes(backings[0].view(0, 1)) == b"*"


def test_a_backing_that_is_released_loses_its_own_bytes_and_no_others(rig, backings):
    private = rig.buffer().allocation.backing
    for backing in [private, *backings]:
        backing.store(1, b"*")
    private.release()
    backings[1].release()
    kept = [bytes(backing.view(1, 2)) for backing in [private, *backings]]
    assert kept == [b"\0", b"*", b"\0", b"*"]


def launched(rig, code, *arguments):
    commands = rig.immediate()
    rig.launch(commands, code, *arguments)
    rig.ze.command_list_host_synchronize(commands)


def test_a_kernel_gets_bytes_as_far_as_it_reaches(rig):
    seen = []
    look = KernelCode("look", lambda data: seen.append((data.dtype.name, len(data))), reads=(0,))
    launched(rig, look, rig.buffer() + 4)
    launched(rig, attrs.evolve(look, extent_bytes=8), rig.buffer() + 4)
    assert seen == [("uint8", SIZE - 4), ("uint8", 8)]


def test_a_kernel_takes_as_many_arguments_as_its_body(rig):
    for body in (None, lambda first, *others: None):
        rig.ze.kernel_set_argument_value(rig.kernel(KernelCode("any", body)), 9, 0)
    set_argument, kernel = rig.ze.kernel_set_argument_value, rig.kernel(ADD)
    set_argument(kernel, 1, 0)
    refused(ZeResult.INVALID_KERNEL_ARGUMENT_INDEX, set_argument, kernel, 2, 0)


def test_the_later_options_of_a_kernel_are_named_and_its_count_of_arguments_is_no_option():
    with pytest.raises(TypeError):
        KernelCode("k", None, None, (), (), False, 8)
    with pytest.raises(TypeError):
        KernelCode("k", argument_count=1)


def test_a_write_that_a_kernel_has_not_declared_is_explained(rig):
    with pytest.raises(ValueError, match="read-only") as caught:
        launched(rig, attrs.evolve(ADD, writes=()), rig.buffer(), 1)
    assert caught.value.__notes__ == [
        "The kernel 'add' writes an argument that it does not declare as written. "
        "Add the argument's index to KernelCode(writes=...)."
    ]


def test_another_error_of_a_kernel_is_left_as_it_is(rig):
    with pytest.raises(ValueError, match="literal") as caught:
        launched(rig, KernelCode("parse", lambda: int("x")))
    assert not hasattr(caught.value, "__notes__")


def never_runs():
    yield


def test_code_that_would_never_run_is_named(rig):
    with pytest.raises(InputError, match="the kernel 'lazy'"):
        launched(Rig("eager"), KernelCode("lazy", never_runs))
    with pytest.raises(InputError, match=r"the host function from test_memory\.py:\d+"):
        rig.ze.command_list_append_host_function(rig.immediate(), never_runs)


def test_what_a_host_function_may_not_do_is_told_in_full():
    rig = Rig()
    commands = rig.immediate()
    rig.ze.command_list_append_host_function(commands, rig.ze.device_get)
    with pytest.raises(RuntimeError) as caught:
        rig.ze.command_list_host_synchronize(commands)
    assert str(caught.value).partition(", may ")[2] == (
        "only compute and use host.read and host.write: "
        "it cannot call the driver or UR, take a lock, sleep, or start or join a thread"
    )


def test_a_host_function_runs_on_a_thread_that_is_named_after_it(rig):
    names = []
    rig.ze.command_list_append_host_function(
        rig.immediate(), lambda: names.append(str(rig.host.current_thread))
    )
    assert (names, str(rig.host.current_thread)) == (["the host function in list[0]"], "thread[0]")
