"""The program's own blocks in a slab: their lives, their ends and their unwritten bytes."""

import gc
import random
import sys
from typing import NamedTuple

import numpy as np
import pytest
from ze_rig import MAIN_COPY, Rig

from l0sim import Call, KernelCode, Location, Pointer, Watch
from l0sim.checks.blocks.written import Written
from l0sim.device.blocks import Block
from l0sim.device.masks import Mask
from l0sim.device.memory import Access, Allocation, MemoryType

STALE, IN_USE = "USM-USE-AFTER-FREE", "USM-FREE-IN-USE"
BOUNDS, UNWRITTEN = "USM-OUT-OF-BOUNDS", "USM-UNWRITTEN"


class Origin(NamedTuple):
    base: Pointer | None
    host_may_join: bool = False

    def line_at(self, offset):
        return Location("kernel.cpp", 5)


def through(base, offset, size, writes=True, **more):
    return Access(base + offset, size, writes, origin=Origin(base), **more)


def loaded(pointer, size, writes=True, **more):
    return Access(pointer, size, writes, origin=Origin(None), **more)


class Slab:
    """Plays the adapter's allocator."""

    def __init__(self, rig, size=1024, on_device=False):
        self.rig, self.blocks = rig, rig.machine.blocks
        self.start = rig.device_buffer(size) if on_device else rig.buffer(size)
        self.commands = rig.immediate(in_order=True)

    def take(self, offset, size=64):
        pointer = self.start + offset
        self.blocks.hand_out(pointer, size, Call("urUSMSharedAlloc", None, ("app.py", 1)))
        return pointer

    def free(self, pointer):
        self.blocks.take_back(pointer, pointer.block_at(), Call("urUSMFree", None, ("app.py", 2)))

    def launch(self, *accesses, commands=None, wait=()):
        code = KernelCode("work", touches=lambda: accesses)
        self.rig.launch(commands or self.commands, code, wait=wait)

    def wait(self):
        self.rig.ze.device_synchronize(self.rig.device)

    def run(self, *accesses):
        self.launch(*accesses)
        self.wait()


USES = {
    "fill": lambda s, at, size: s.rig.fill(s.commands, at, size=size),
    "copy": lambda s, at, size: s.rig.copy(s.commands, s.rig.buffer(128), at, size=size),
    "kernel": lambda s, at, size: s.launch(through(at, 0, size)),
    "loaded": lambda s, at, size: s.launch(loaded(at, size)),
    "host": lambda s, at, size: s.rig.host.write(at, bytes(size)),
}


@pytest.fixture
def slab(rig):
    return Slab(rig)


@pytest.fixture
def device(rig):
    return Slab(rig, 2**20, on_device=True)


@pytest.mark.parametrize("use", USES)
def test_a_use_after_the_free(slab, twin, use):
    block = slab.take(64)
    if not twin.right:
        slab.free(block)
    USES[use](slab, block + 8, 8)
    slab.wait()
    twin.expect(STALE, "8 bytes at shared[0].block[0]+8, which is freed", "app.py:1", "app.py:2")


@pytest.mark.parametrize("use", USES)
def test_a_use_past_the_end(slab, twin, use):
    USES[use](slab, slab.take(64, 100), 100 if twin.right else 104)
    slab.wait()
    twin.expect(BOUNDS, "4 bytes at shared[0].block[0]+100, past the end", "has 100 bytes")


@pytest.mark.parametrize("use", ["fill", "copy", "kernel", "loaded"])
def test_a_free_is_wrong_until_the_host_has_waited_however_late_it_is(slab, twin, use):
    neighbour, block = slab.take(0), slab.take(64)
    USES[use](slab, block, 64)
    slab.free(neighbour)
    slab.wait() if twin.right else slab.rig.host.sleep(10**9)
    slab.free(block)
    slab.wait()
    twin.expect(IN_USE, "urUSMFree frees shared[0].block[1] while", "app.py:1", "Missing")
    assert all((f.blame, f.source.line) == ("program", 2) for f in slab.rig.findings)


@pytest.mark.parametrize("owners", [1, 20])
def test_a_kernel_is_judged_by_the_block_of_its_own_time(rig, slab, owners):
    gate, block = rig.event(), slab.take(0)
    slab.launch(through(block, 0, 64), wait=[gate])
    for _ in range(owners):
        slab.free(block)
        slab.take(0)
    rig.fill(rig.immediate(MAIN_COPY), block)
    rig.ze.event_host_signal(gate)
    slab.wait()
    rig.found(IN_USE, "frees shared[0].block[0] while the kernel work", "kernel.cpp:5")


def test_a_stale_kernel_is_not_saved_by_a_later_allocation(rig, slab):
    slab.free(block := slab.take(0))
    slab.launch(through(block, 0, 64))
    slab.take(0)
    slab.wait()
    rig.found(STALE, "shared[0].block[0]")


def test_a_kernel_that_waits_for_the_host_may_load_a_newer_block(clean, slab):
    gate = clean.event()
    slab.take(0)
    slab.launch(loaded(slab.start + 64, 64), wait=[gate])
    slab.take(64)
    clean.ze.event_host_signal(gate)
    slab.wait()


def test_a_recorded_list_is_judged_when_it_runs(rig, slab, twin):
    block, commands = slab.take(0), rig.regular()
    rig.fill(commands, block)
    if not twin.right:
        slab.free(block)
    rig.run(commands)
    twin.expect(STALE, "the fill writes 64 bytes")


@pytest.mark.parametrize(
    ("base", "start", "size", "severity"),
    [
        pytest.param(64, 64, 64, None, id="its own"),
        pytest.param(60, 64, 64, None, id="counted from one"),
        pytest.param(192, 128, 64, None, id="from the end"),
        pytest.param(64, 68, 64, "error", id="into the next"),
        pytest.param(64, 60, 64, "error", id="into the one before"),
        pytest.param(64, 128, 4, "error", id="only the element after"),
        pytest.param(60, 64, 68, "error", id="counted from one, and too far"),
        pytest.param(64, 0, 64, "warning", id="an end that is also a start"),
        pytest.param(64, 128, 64, "warning", id="all of another"),
    ],
)
def test_one_pointer_stays_in_one_block(rig, slab, base, start, size, severity):
    for offset in (0, 64, 128):
        slab.take(offset)
    slab.run(through(slab.start + base, start - base, size))
    assert [(f.rule, f.severity) for f in rig.findings] == [(BOUNDS, severity)] * bool(severity)


def test_loaded_pointers_may_lead_to_any_live_blocks(slab, twin):
    blocks = [slab.take(offset, 8) for offset in range(0, 1024, 16)]
    flags = np.arange(1012) % 32 < 4
    flags[-4:] = True
    slab.free(blocks[41 if twin.right else 40])
    slab.run(loaded(slab.start, 1012, mask=Mask.of(flags)))
    twin.expect(STALE, "4 bytes at shared[0].block[40]")


def test_only_the_rows_of_a_region_count(rig, slab, twin):
    block = slab.take(0, 80 if twin.right else 79)
    slab.take(128)
    rig.ze.command_list_append_memory_copy_region(slab.commands, block, 32, rig.buffer(), 16, 16, 3)
    twin.expect(BOUNDS, "1 byte at shared[0].block[0]+79")


@pytest.mark.parametrize(("offset", "size", "is_wrong"), [(32, 32, 0), (48, 32, 1), (36, 8, 1)])
def test_a_hosts_vector_read_may_leave_its_block_in_part(rig, slab, offset, size, is_wrong):
    rig.host.read(slab.take(0, 40) + offset, size)
    assert [f.rule for f in rig.findings] == [BOUNDS] * is_wrong


def test_a_narrow_atomic_may_take_the_rest_of_its_word(slab, twin):
    slab.run(through(slab.take(0, 5), 4, 4, atomic=twin.right))
    twin.expect(BOUNDS, "3 bytes")


@pytest.mark.parametrize("use", USES)
def test_bytes_that_may_be_the_adapters_draw_nothing(clean, slab, use):
    slab.blocks.may_be_the_adapters = lambda _: True
    slab.free(block := slab.take(0, 40))
    USES[use](slab, block, 64)
    slab.wait()


def test_a_skipped_check_does_not_listen():
    rig = Rig(skipped_checks=[Watch.BLOCKS, Watch.UNWRITTEN])
    listeners, slab = [*rig.machine.hooks.accessed], Slab(rig)
    slab.free(block := slab.take(0))
    slab.run(through(block, 0, 128))
    assert (rig.findings, rig.machine.hooks.accessed) == ([], listeners)


def test_a_kernel_reads_what_nothing_wrote(device, twin):
    block = device.take(0, 300_000)
    device.rig.fill(device.commands, block, size=300_000 if twin.right else 299_996)
    device.run(through(block, 0, 300_000, writes=False))
    phrase = "reads 4 bytes at device_mem[0].block[0]+299996, which nothing has written"
    twin.expect(UNWRITTEN, phrase, "kernel.cpp:5", severity="warning")


def test_an_earlier_owners_writes_do_not_count(device, twin):
    device.run(through(block := device.take(0), 0, 64))
    if not twin.right:
        device.free(block)
        device.take(0)
    device.run(through(block, 0, 64, writes=False))
    twin.expect(UNWRITTEN, "64 bytes at device_mem[0].block[1]", severity="warning")


def test_a_copy_of_nothing_writes_nothing(rig, device, twin):
    source, destination = device.take(0), device.take(64)
    if twin.right:
        rig.fill(device.commands, source)
    rig.copy(device.commands, destination, source)
    device.run(through(destination, 0, 64, writes=False))
    twin.expect(UNWRITTEN, "block[1]", severity="warning")


@pytest.mark.parametrize("is_ordered", [False, True])
def test_a_reader_that_races_with_its_writer_is_only_a_race(rig, device, is_ordered):
    block = device.take(0)
    device.launch(through(block, 0, 64, writes=False))
    device.launch(through(block, 0, 64), commands=None if is_ordered else rig.immediate())
    device.wait()
    assert [f.rule for f in rig.findings] == [UNWRITTEN if is_ordered else "ZE-MEM-RACE"]


def test_a_kernel_may_read_what_it_wrote_itself(clean, device):
    block = device.take(0)
    device.run(through(block, 0, 64, writes=False), through(block, 0, 64))


@pytest.mark.parametrize(
    ("pitch", "width", "is_padding"), [(16, 9, True), (64, 8, True), (8, 4, True), (512, 8, False)]
)
def test_padding_may_be_read(rig, device, pitch, width, is_padding):
    block = device.take(0, 100 * pitch)
    device.run(through(block, 0, 99 * pitch + width, pitch=pitch, width=width))
    device.run(through(block, 0, 100 * pitch, writes=False))
    assert [f.rule for f in rig.findings] == [UNWRITTEN] * (not is_padding)


def test_a_kernel_that_was_not_seen_may_have_written_anything(rig, device, twin):
    block = device.take(0)
    rig.machine.launcher.skipped += twin.right
    device.run(through(block, 0, 64, writes=False))
    twin.expect(UNWRITTEN, severity="warning")


@pytest.mark.parametrize("seed", range(20))
def test_scattered_bytes_are_found_and_counted_as_a_plain_array_has_them(seed):
    rng, size = random.Random(seed), 150_000
    start = Pointer(Allocation("memory", MemoryType.DEVICE, size)) + rng.randrange(50)
    grain = rng.choice([1, 4])
    units = np.random.default_rng(seed).random(35_000) < rng.choice([0.0002, 0.5])
    units[[0, -1]] = True
    access = rng.choice(
        [
            Access(start, len(units) * grain, False, mask=Mask.of(units, grain)),
            Access.of_rows(start, 1000, rng.randrange(1, 1000), 140, False),
        ]
    )
    touched = start.offset + np.flatnonzero(access.flags(start.offset, access.end))
    for offset in (0, access.end, *rng.sample(range(size), 50)):
        assert access.first_from(offset) == next(iter(touched[touched >= offset]), None)
    written, limit = Written(0, size), rng.randrange(1000, 20_000)
    written.add(Access(Pointer(start.allocation), limit, True))
    rest = touched[touched >= limit]
    assert written.take_unwritten(access) == (rest[0], len(rest))
    assert written.take_unwritten(access) is None


def test_a_place_that_is_reused_keeps_few_owners_and_users():
    slab = Slab(Rig())
    kept = slab.take(64)
    for _ in range(500):
        slab.rig.fill(slab.commands, block := slab.take(0))
        slab.rig.fill(slab.commands, kept)
        slab.wait()
        slab.free(block)
    gc.collect()
    made = [each for each in gc.get_objects() if isinstance(each, Block)]
    assert sum(each.made_at > 0 and each.name.startswith("shared[0].") for each in made) < 100
    assert len(kept.block.users or ()) < 20


def test_ten_times_the_blocks_in_flight_take_ten_times_the_calls():
    def calls_for(count):
        slab, calls = Slab(Rig("lazy"), 64 * count), []
        sys.setprofile(lambda *_: calls.append(None))
        try:
            blocks = [slab.take(64 * number, 40) for number in range(count)]
            for block in blocks:
                slab.rig.fill(slab.commands, block, size=40)
            slab.wait()
            for block in blocks:
                slab.free(block)
        finally:
            sys.setprofile(None)
        return len(calls)

    assert calls_for(1000) < 12 * calls_for(100)
