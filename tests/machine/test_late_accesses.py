"""Accesses that a kernel tells only as it runs, atomic ones, and the blocks that they fall in."""

import pytest
from ze_rig import ADD, MAIN_COPY, SIZE

from l0sim import Call, KernelCode
from l0sim.device.memory import Access

RACE = "ZE-MEM-RACE"


def _scatter(where, data):
    data[where[0]] = 9


SCATTER = KernelCode(
    "scatter",
    _scatter,
    reads=(0,),
    touches=lambda where, data: [Access(data + int(where.view()[0]), 1, True)],
)


def touching(writes, atomic):
    return KernelCode("touch", touches=lambda data: [Access(data, 8, writes, atomic=atomic)])


def scatter(rig, index, data):
    """The index is filled in by the device, so that nobody knows it at the append."""
    commands, where = rig.immediate(in_order=True), rig.buffer()
    rig.fill(commands, where, index)
    rig.launch(commands, SCATTER, where, data)
    return commands


def test_a_host_read_is_judged_by_the_bytes_that_the_kernel_then_touches(rig, twin):
    data = rig.buffer()
    index = 8 if twin.right else 7
    commands = scatter(rig, index, data)
    rig.host.read(data, 8)
    rig.ze.command_list_host_synchronize(commands)
    assert rig.host.read(data + index, 1) == bytes([9])
    assert not rig.ze.opaque_kernels
    twin.expect(RACE, "host.read of 8 bytes at shared[0] is not ordered after the kernel")


def test_a_copy_is_judged_so_too(rig, twin):
    data = rig.buffer()
    scatter(rig, 8 if twin.right else 7, data)
    rig.copy(rig.immediate(MAIN_COPY), rig.buffer(), data, size=8)
    rig.ze.device_synchronize(rig.device)
    twin.expect(
        RACE, "First:  the kernel scatter, from", "writes 1 byte at shared[0]+7", "Second: the copy"
    )


def test_one_past_the_end_is_reported_and_not_made(rig, twin):
    commands = scatter(rig, SIZE - twin.right, rig.buffer())
    rig.ze.command_list_host_synchronize(commands)
    twin.expect("ZE-MEM-ACCESS", "touches 1 byte at shared[0]+64", "moves no bytes")


def test_its_memory_must_outlive_it(rig):
    data = rig.buffer()
    scatter(rig, 0, data)
    rig.host.sleep(10**9)
    rig.ze.mem_free(rig.context, data)
    rig.ze.device_synchronize(rig.device)
    # Which of the two it is depends on whether the kernel had run by then.
    assert [f.rule for f in rig.findings] in (["ZE-MEM-FREE-IN-USE"], ["ZE-MEM-ACCESS"])


@pytest.mark.parametrize(
    ("second", "races"),
    [
        (touching(writes=True, atomic=True), False),
        (touching(writes=False, atomic=True), False),
        (touching(writes=True, atomic=False), True),
        (touching(writes=False, atomic=False), True),
    ],
)
def test_an_atomic_write_races_only_with_a_plain_access(rig, second, races):
    commands, data = rig.immediate(), rig.buffer()
    rig.launch(commands, touching(writes=True, atomic=True), data)
    rig.launch(commands, second, data)
    rig.ze.command_list_host_synchronize(commands)
    if races:
        rig.found(RACE, "which atomically writes them")
    assert len(rig.findings) == races


def test_an_atomic_write_does_not_hide_the_plain_one_before_it(rig, twin):
    first, second, data, filled = rig.immediate(), rig.immediate(), rig.buffer(), rig.event()
    gate, add = rig.event(), touching(writes=True, atomic=True)
    rig.fill(first, data, size=8, signal=filled)
    rig.launch(first, add, data, wait=[filled])
    rig.launch(second, add, data, wait=[gate] + [filled] * twin.right)
    rig.host.sleep(10**9)
    rig.ze.event_host_signal(gate)
    rig.ze.device_synchronize(rig.device)
    twin.expect(RACE, "which atomically writes 8 bytes", "not ordered after the fill")


def blocks(slab, *spans):
    for line, (start, size) in enumerate(spans, 1):
        (slab + start).hand_out(size, Call("urUSMSharedAlloc", None, ("app.py", line)))
    return [slab + start for start, _ in spans]


def test_a_race_is_told_of_the_programs_own_block(rig, twin):
    first, second = blocks(rig.buffer(1024), (0, SIZE), (SIZE, SIZE))
    rig.fill(rig.immediate(), first if twin.right else second)
    rig.host.read(second + 4, 4)
    twin.expect(RACE, "at shared[0].block[1]+4", "comes from urUSMSharedAlloc() at app.py:2")


def test_a_kernel_reaches_only_to_the_end_of_its_block(rig, twin):
    commands, (first, second) = rig.immediate(), blocks(rig.buffer(1024), (0, SIZE), (SIZE, SIZE))
    rig.launch(commands, ADD, first, 1)
    rig.launch(commands, ADD, second if twin.right else first, 2)
    rig.ze.command_list_host_synchronize(commands)
    assert [rig.value(first), rig.value(second)] == ([1, 2] if twin.right else [3, 0])
    twin.expect(RACE, "64 bytes at shared[0].block[0]")


def test_races_on_two_blocks_of_one_slab_are_two_findings(rig):
    commands = rig.immediate()
    for block in blocks(rig.buffer(1024), (0, SIZE), (SIZE, SIZE)):
        rig.fill(commands, block)
        rig.value(block)
    assert [finding.objects[0] for finding in rig.findings] == [
        "shared[0].block[0]",
        "shared[0].block[1]",
    ]


def test_a_block_lasts_until_it_is_freed_or_its_bytes_are_handed_out_again(clean):
    slab = clean.buffer(64)
    blocks(slab, (0, 16), (16, 8), (24, 8), (32, 16), (20, 12))
    names = [str(slab + offset).removeprefix("shared[0]") for offset in (15, 16, 20, 31, 32, 48)]
    assert names == [".block[0]+15", "+16", ".block[4]", ".block[4]+11", ".block[3]", "+48"]
    clean.machine.blocks.take_back(slab, (slab + 32).block, Call("urUSMFree", None, ("app.py", 9)))
    assert [str(slab + 31), str(slab + 32)] == ["shared[0].block[4]+11", "shared[0]+32"]
    blocks(slab, (0, 64))
    assert str(slab + 20) == "shared[0]+20"
