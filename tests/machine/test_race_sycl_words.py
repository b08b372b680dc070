"""How a race is told to a SYCL program, and how compiled kernels and recorded work are named."""

import pytest
from finding_rig import tells
from layer_rig import KernelLine, Layer, sycl, ur
from ze_rig import SIZE

from l0sim import Call, Location, Span, Touch, Watch
from l0sim.device.masks import Mask
from l0sim.device.memory import Access, Allocation, MemoryType, Pointer

LAUNCH, APPEND = "urEnqueueKernelLaunch", "urCommandBufferAppendKernelLaunchExp"


@pytest.fixture
def rig():
    return Layer()


def test_a_kernel_and_a_copy_on_usm(rig):
    data = rig.usm(sycl(1))
    rig.ask(sycl(2), LAUNCH)
    rig.work(Access(data + 8, 16, True, origin=KernelLine()), name="sycl::_V1::scale")
    rig.ask(sycl(3), "urEnqueueUSMMemcpy")
    rig.copy(rig.immediate(), rig.buffer(), data + 12, size=32)
    race = rig.race()
    tells(
        rig.machine,
        """
        error ZE-MEM-RACE, blame program, about shared[0].block[0], list[0], list[1]
        the copy's read of 12 bytes of shared USM is not ordered after the kernel at app.cpp:2,
            which writes them
        [first urEnqueueKernelLaunch] First:  the kernel sycl::scale, submitted at app.cpp:2, writes
            them at kernel.cpp:176.
        [second urEnqueueUSMMemcpy] Second: the copy, submitted at app.cpp:3, reads them.
        [allocated urUSMSharedAlloc] They start at byte 12 of the 64 bytes allocated at app.cpp:1
            (shared[0].block[0]).
        Missing: the event of app.cpp:2 in depends_on at app.cpp:3, wait() on it before then, or one
            in-order queue for both.
        """,
    )
    assert race.span == Span("shared[0].block[0]", 12, 12)
    assert [str(place) for place in race.locations] == ["app.cpp:3"]


def test_the_host_writes_what_a_kernel_reads_atomically(rig):
    data = rig.host.malloc(SIZE)
    rig.ask(sycl(2), LAUNCH)
    rig.work(Access(data, 8, False, atomic=True))
    rig.host.touch(Call("store", None, Location("app.cpp", 3)), [Access(data + 4, 8, True)])
    race = rig.race()
    tells(
        rig.machine,
        """
        error ZE-MEM-RACE, blame program, about pageable[0], list[0]
        the host's write of 4 bytes of host memory is not ordered after the kernel at app.cpp:2,
            which atomically reads them
        [first urEnqueueKernelLaunch] First:  the kernel work, submitted at app.cpp:2, atomically
            reads them.
        [second store] Second: the host writes them at app.cpp:3.
        Missing: wait() on the event of app.cpp:2, or on its queue, before app.cpp:3.
        """,
    )
    assert [side.touch for side in race.sides] == [
        Touch("kernel", False, True, "work"),
        Touch("host", True, False),
    ]


def test_an_access_that_sycl_has_called_is_a_host_tasks(rig):
    data = rig.buffer(4096)
    rig.ask(sycl(2))
    rig.fill(rig.immediate(), data + 2000)
    rig.host.touch(Call("load", None, sycl(3)), [Access(data + 2004, 1, False, atomic=True)])
    tells(
        rig.machine,
        """
        error ZE-MEM-RACE, blame program, about shared[0], list[0]
        the host task's atomic read of 1 byte of shared memory is not ordered after the fill at
            app.cpp:2, which writes them
        [first urEnqueueUSMFill] First:  the fill, submitted at app.cpp:2, writes them.
        [second load] Second: the host task atomically reads them at app.cpp:3.
        They start at byte 2,004 of shared[0].
        Missing: the event of app.cpp:2 in depends_on of that host task, or wait() on it before
            then.
        """,
    )
    assert rig.race().sides[1].touch == Touch("host task", False, True)


def memory_of(rig, kind):
    if kind == "pageable":
        return rig.host.malloc(SIZE)
    if kind == "a variable":
        return Pointer(Allocation("counter", MemoryType.DEVICE, SIZE))
    if kind == "device":
        return rig.device_buffer()
    pointer = rig.usm(sycl(1))
    if kind == "freed USM":
        rig.free(pointer)
    return pointer


@pytest.mark.parametrize(
    ("kind", "has_buffers", "called", "whereabouts"),
    [
        ("device", (False, False), "device memory", 1),
        ("device", (True, False), "a buffer", 0),
        ("device", (False, True), "a buffer", 0),
        ("pageable", (True, True), "host memory", 0),
        ("a variable", (True, True), "device memory", 1),
        ("USM", (True, True), "shared USM", 1),
    ],
)
def test_memory_is_a_buffer_only_if_ur_holds_it_for_one(
    rig, kind, has_buffers, called, whereabouts
):
    data = memory_of(rig, kind)
    for line, has in enumerate(has_buffers, 2):
        rig.ask(sycl(line), LAUNCH, has_buffers=has)
        rig.work(Access(data, 4, True))
    race = rig.race()
    assert race.message == (
        f"the kernel's write of 4 bytes of {called} is not ordered after the kernel at app.cpp:2, "
        "which writes them"
    )
    assert sum(line.startswith("They start at byte 0 of") for line in race.details) == whereabouts


@pytest.mark.parametrize(("freed_first", "called"), [(True, "a buffer"), (False, "shared USM")])
def test_a_buffer_may_have_the_bytes_of_usm_that_was_freed_before(freed_first, called):
    rig = Layer(skipped_checks=[Watch.BLOCKS])  # That check would call it a use after the free.
    data = memory_of(rig, "freed USM" if freed_first else "USM")
    for line in (2, 3):
        rig.ask(sycl(line), LAUNCH, has_buffers=True)
        rig.work(Access(data, 4, True))
    if not freed_first:
        rig.free(data)
    assert f" of 4 bytes of {called} is " in rig.race().message


def test_the_nodes_of_a_sycl_graph_are_told_at_its_launch(rig):
    data, graph = rig.host.malloc(SIZE), rig.regular()
    for name in ("left", "right"):
        rig.at(sycl(5), APPEND)
        rig.work(Access(data, 4, True), commands=graph, name=name)
    rig.run_recorded(graph, sycl(9))
    rig.races()
    tells(
        rig.machine,
        """
        error ZE-MEM-RACE, blame program, about pageable[0], list[0]
        the kernel's write of 4 bytes of host memory is not ordered after the kernel at app.cpp:9,
            which writes them
        [first urEnqueueCommandBufferExp] First:  the kernel left of a graph, submitted at
            app.cpp:9, writes them.
        [second urEnqueueCommandBufferExp] Second: the kernel right of a graph, submitted at
            app.cpp:9, writes them.
        Missing: an edge of the graph between them.
        """,
    )


def test_the_commands_of_a_command_buffer_are_told_where_they_were_recorded(rig):
    data, recorded = rig.buffer(), rig.regular()
    for line in (5, 6):
        rig.at(ur(line), "urCommandBufferAppendUSMFillExp")
        rig.fill(recorded, data)
    rig.run_recorded(recorded, ur(9))
    tells(
        rig.machine,
        """
        error ZE-MEM-RACE, blame program, about shared[0], list[0]
        the fill in list[0], which writes 64 bytes at shared[0], is not ordered after the fill in
            list[0], which writes them
        [first] First:  the fill of 64 bytes at shared[0], from urCommandBufferAppendUSMFillExp() at
            app.c:5. It is recorded work, which runs at app.c:9.
        [second] Second: the fill of 64 bytes at shared[0], from urCommandBufferAppendUSMFillExp()
            at app.c:6. It is recorded work, which runs at app.c:9.
        Missing: a sync point from app.c:5 to app.c:6.
        """,
    )


@pytest.mark.parametrize(("is_recorded", "counts"), [(True, [1, 1]), (False, [2])])
def test_other_kernels_at_the_same_place_are_another_race_only_in_a_graph(rig, is_recorded, counts):
    data, place = rig.buffer(), sycl(5)
    commands = rig.regular() if is_recorded else rig.immediate()
    for offset, name in [(0, "a"), (0, "b"), (8, "a"), (8, "c")]:
        rig.at(place, LAUNCH)
        rig.work(Access(data + offset, 4, True), commands=commands, name=name)
    if is_recorded:
        rig.run_recorded(commands, sycl(9))
    assert [race.count for race in rig.races()] == counts


@pytest.mark.parametrize(
    ("start", "more", "told"),
    [
        (4, {}, "16 bytes at shared[0].block[0]+4"),
        (0, {}, "16 bytes at shared[0].block[0]"),
        (4, {"mask": Mask(b"\xff\xff")}, "2 bytes at shared[0].block[0]+8"),
        (4, {"origin": KernelLine()}, "2 bytes at shared[0].block[0]+8 at kernel.cpp:172"),
        (-1, {}, "2 bytes at shared[0].block[0]+8"),
    ],
    ids=["plain", "from the block's start", "masked", "compiled", "from before the block"],
)
def test_a_range_that_is_only_a_bound_is_told_as_the_bytes_that_race(rig, start, more, told):
    data = rig.usm(ur(1))
    rig.ask(ur(2), LAUNCH)
    rig.work(Access(data + start, 16, True, **more), name="sycl::_V1::scale")
    rig.ask(ur(3))
    rig.fill(rig.immediate(), data + 8, size=2)
    race = rig.race()
    assert race.details[0] == (
        f"First:  the kernel sycl::scale, from urEnqueueKernelLaunch() at app.c:2, writes {told}."
    )
    assert [side.role for side in race.sides] == ["first", "second", "allocated"]


def test_the_bytes_that_both_touch_are_told_if_the_second_touches_more(rig):
    data = rig.usm(ur(1))
    rig.ask(ur(2))
    rig.fill(rig.immediate(), data + 8, size=2)
    rig.ask(ur(3))
    rig.fill(rig.immediate(), data + 4, size=16)
    assert rig.race().details[2:4] == (
        "Both touch 2 bytes at shared[0].block[0]+8.",
        "shared[0].block[0] comes from urUSMSharedAlloc() at app.c:1.",
    )


@pytest.mark.parametrize(("is_the_process", "offset"), [(True, 0), (False, 24)])
def test_an_offset_that_would_be_an_address_is_left_out(rig, is_the_process, offset):
    memory = Allocation("plain", MemoryType.UNKNOWN, SIZE)
    memory.original = memory if is_the_process else None
    for line in (2, 3):
        rig.ask(ur(line), LAUNCH)
        rig.work(Access(Pointer(memory, 24), 4, True))
    race = rig.race()
    assert race.span == Span("plain", offset, 4)
    assert f" 4 bytes at {'plain' if is_the_process else 'plain+24'}, " in race.message


def test_where_a_kernel_stands_is_not_told_if_it_tells_its_accesses_as_it_runs(rig):
    data = rig.buffer()
    rig.work(Access(data, 4, True))
    rig.host.touch(Call("load", None, ("app.c", 3)), [Access(data, 4, False)])
    race = rig.race()
    assert race.message == (
        "load of 4 bytes at shared[0] is not ordered after the kernel in list[0], which writes them"
    )
    assert race.details[1:] == (
        "Second: the host reads 4 bytes at shared[0], in load() at app.c:3.",
        "Missing: a host wait for its list or queue.",
    )


def test_but_it_is_of_a_host_function():
    rig = Layer("eager")
    data, commands = rig.buffer(), rig.immediate()
    rig.ze.command_list_append_host_function(commands, lambda: rig.host.write(data, b"x"))
    rig.host.sleep(10**6)
    rig.host.read(data, 1)
    assert rig.race().details[2] == (
        "The host function in list[0] had ended by luck: nothing that the host waited for is "
        "ordered after it."
    )
