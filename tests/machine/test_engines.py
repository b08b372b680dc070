"""What runs when: engines, devices, tiles, timestamps and the bytes that move."""

import pytest
from ze_rig import ADD, COMPUTE, LINK_COPY, MAIN_COPY, MS, SIZE, Rig, refused

from l0sim import SPIRV_MAGIC, CommandQueueMode, KernelCode, MemoryType, ZeResult, load_profile

ONE_MS_KERNEL = KernelCode("busy", duration_ns=MS)
PVC = load_profile("pvc")
COSTS, SPLIT_BYTES = PVC.costs, PVC.driver.split_copy_bytes
# The first bytes go at one engine's speed, and the rest at the host link's.
ONE_MS_OF_BYTES = SPLIT_BYTES + (MS - SPLIT_BYTES // COSTS.download_gb_per_s) * COSTS.host_gb_per_s
LANES = PVC.engines.concurrent_kernels


def elapsed_ms(rig, lists, append):
    start_ns = rig.host.now_ns
    for commands in lists:
        append(commands)
    for commands in lists:
        rig.ze.command_list_host_synchronize(commands)
    return round((rig.host.now_ns - start_ns) / MS, 1)


def work_ms(rig, lists):
    """Give each list a millisecond of work of its own kind, and time the lot."""

    def append(commands):
        if commands.ordinal == COMPUTE:
            rig.launch(commands, ONE_MS_KERNEL)
        else:
            rig.fill(commands, rig.host.malloc(ONE_MS_OF_BYTES), size=ONE_MS_OF_BYTES)

    return elapsed_ms(rig, lists, append)


def test_compute_main_copy_and_link_copy_engines_overlap():
    rig = Rig(moves_bytes=False)
    links = [rig.immediate(LINK_COPY, index) for index in range(7)]
    assert work_ms(rig, [rig.immediate(COMPUTE), rig.immediate(MAIN_COPY), *links]) == 1


@pytest.mark.parametrize("ordinal", [MAIN_COPY, LINK_COPY])
def test_lists_on_one_copy_engine_take_turns(ordinal):
    rig = Rig(moves_bytes=False)
    assert work_ms(rig, [rig.immediate(ordinal) for _ in range(3)]) == 3


@pytest.mark.parametrize(
    ("in_order", "kernels", "ms"), [(True, 3, 3), (False, LANES, 1), (False, LANES + 1, 2)]
)
def test_a_compute_engine_overlaps_as_many_kernels_as_it_has_lanes(in_order, kernels, ms):
    rig = Rig()
    # Before the last launch, the host spends a twentieth of a millisecond on appends.
    assert int(work_ms(rig, [rig.immediate(in_order=in_order)] * kernels)) == ms


def test_an_empty_kernel_takes_the_call_the_launch_the_kernel_and_the_wake():
    rig = Rig()
    commands, queue = rig.regular(), rig.queue()
    rig.launch(commands, KernelCode("empty"))
    rig.ze.command_list_close(commands)
    start_ns = rig.host.now_ns
    rig.ze.command_queue_execute_command_lists(queue, [commands])
    rig.ze.command_queue_synchronize(queue)
    call_ns = COSTS.call_ns["zeCommandQueueExecuteCommandLists"]
    device_ns = COSTS.launch_latency_ns + COSTS.kernel_ns
    assert rig.host.now_ns - start_ns == call_ns + device_ns + COSTS.host_wake_ns


def test_flat_tiles_are_devices_with_their_own_engines():
    rig = Rig(device="pvc-1550:2", moves_bytes=False)
    assert [repr(device) for device in rig.devices] == [f"device[{n}]" for n in range(4)]
    assert rig.ze.device_get_sub_devices(rig.device) == []
    assert work_ms(rig, [rig.immediate(MAIN_COPY, device=device) for device in rig.devices]) == 1


def test_a_composite_card_has_tiles_and_uses_the_copy_engines_of_the_first():
    rig = Rig(device="pvc-1550-composite", moves_bytes=False)
    (card,) = rig.devices
    first, second = rig.ze.device_get_sub_devices(card)
    assert [rig.ze.device_get_root_device(d) for d in (card, first, second)] == [None, card, card]
    assert work_ms(rig, [rig.immediate(MAIN_COPY, device=d) for d in (card, first)]) == 2
    assert work_ms(rig, [rig.immediate(MAIN_COPY, device=d) for d in (card, second)]) == 1


@pytest.mark.parametrize(("owner", "gb_per_s"), [(0, 1000), (1, 185), (2, 15)])
def test_a_copy_runs_at_the_speed_of_the_link_that_it_crosses(owner, gb_per_s):
    rig, size = Rig(device="pvc-1550:2", moves_bytes=False), gb_per_s * MS
    here, there = rig.device_buffer(size), rig.device_buffer(size, rig.devices[owner])
    assert elapsed_ms(rig, [rig.immediate()], lambda c: rig.copy(c, there, here, size=size)) == 1


def test_data_passes_through_every_device(schedule):
    rig = Rig(schedule, "pvc:3")
    data, ready = rig.host.malloc(b"\1" * SIZE), []
    for device in rig.devices:
        commands, done = rig.immediate(in_order=True, device=device), rig.event()
        local = rig.device_buffer(device=device)
        rig.copy(commands, local, data, wait=ready)
        rig.launch(commands, ADD, local, 2, signal=done)
        data, ready = local, [done]
    result = rig.host.malloc(SIZE)
    rig.copy(rig.immediate(device=rig.devices[-1]), result, data, wait=ready)
    assert rig.value(result) == 7
    assert rig.findings == []


def test_device_memory_runs_out_and_comes_back():
    rig = Rig()
    first = rig.device_buffer(40 * 2**30)
    refused(ZeResult.OUT_OF_DEVICE_MEMORY, rig.device_buffer, 40 * 2**30)
    rig.ze.mem_free(rig.context, first)
    properties = rig.ze.mem_get_alloc_properties(rig.context, rig.device_buffer(40 * 2**30))
    assert properties == (MemoryType.DEVICE, rig.device)


def test_the_tiles_of_a_composite_card_share_its_memory():
    rig = Rig(device="pvc-1550-composite")
    tiles = rig.ze.device_get_sub_devices(rig.device)
    whole = rig.device_buffer(100 * 2**30)
    refused(ZeResult.OUT_OF_DEVICE_MEMORY, rig.device_buffer, 40 * 2**30, tiles[0])
    rig.ze.mem_free(rig.context, whole)
    for tile in tiles:
        rig.device_buffer(40 * 2**30, tile)
    refused(ZeResult.OUT_OF_DEVICE_MEMORY, rig.device_buffer, 100 * 2**30)


def test_a_copy_reads_its_source_when_it_runs(clean):
    source, destination, gate = clean.buffer(), clean.buffer(), clean.event()
    commands = clean.immediate()
    clean.copy(commands, destination, source, wait=[gate])
    clean.fill(clean.immediate(), source, 5, signal=gate)
    clean.ze.command_list_host_synchronize(commands)
    assert clean.value(destination) == 5


def test_a_region_copy_and_a_pattern_land_in_the_right_bytes(clean):
    ze, commands, buffer = clean.ze, clean.immediate(in_order=True), clean.buffer()
    ze.command_list_append_memory_fill(commands, buffer, b".,", 10)
    source = clean.host.malloc(b"abcdefghi")
    ze.command_list_append_memory_copy_region(commands, buffer + 1, 4, source, 3, 2, 2)
    ze.command_list_host_synchronize(commands)
    assert clean.host.read(buffer, 11) == b".ab,.de,.,\0"


@pytest.mark.parametrize(("size", "seen"), [(1024, 3), (1025, 0)])
def test_only_a_small_download_to_pageable_memory_blocks(size, seen):
    rig = Rig("lazy")
    commands, on_device = rig.immediate(in_order=True), rig.device_buffer(size)
    result = rig.host.malloc(size)
    rig.fill(commands, on_device, 3)
    rig.copy(commands, result, on_device, size=size)
    assert rig.peek(result) == seen


def test_a_synchronous_queue_has_run_its_list_on_return(clean):
    commands, buffer = clean.regular(), clean.buffer()
    clean.fill(commands, buffer, 6)
    clean.submit(commands, clean.queue(mode=CommandQueueMode.SYNCHRONOUS))
    assert clean.value(buffer) == 6


def test_without_moving_bytes_a_huge_fill_only_takes_time():
    rig, size = Rig(moves_bytes=False), 40 * 2**30
    buffer = rig.device_buffer(size)
    assert elapsed_ms(rig, [rig.immediate()], lambda c: rig.fill(c, buffer, size=size)) == 49.8


def test_modules_and_kernels_refuse_what_they_cannot_use():
    rig = Rig()
    ze, kernel = rig.ze, rig.kernel(ADD)
    refused(ZeResult.INVALID_NATIVE_BINARY, ze.module_create, rig.context, rig.device, b"text")
    module = ze.module_create(rig.context, rig.device, [ADD])
    refused(ZeResult.INVALID_KERNEL_NAME, ze.kernel_create, module, "subtract")
    refused(ZeResult.INVALID_KERNEL_ARGUMENT_INDEX, ze.kernel_set_argument_value, kernel, 2, 0)
    refused(ZeResult.INVALID_GROUP_SIZE_DIMENSION, ze.kernel_set_group_size, kernel, (64, 32, 1))
    assert ze.kernel_suggest_group_size(kernel, (96, 4096, 7)) == (32, 32, 1)
    opaque = ze.module_create(rig.context, rig.device, SPIRV_MAGIC)
    assert ze.kernel_create(opaque, "anything").code.name == "anything"


def stamp_a_kernel(rig, start_at_ns):
    commands, event = rig.immediate(), rig.timestamp_event()
    rig.host.sleep(start_at_ns - rig.host.now_ns)
    rig.launch(commands, ONE_MS_KERNEL, signal=event)
    assert rig.ze.event_query_kernel_timestamp(event) is None
    rig.ze.event_host_synchronize(event)
    return rig.ze.event_query_kernel_timestamp(event)


def test_kernel_timestamps_count_ticks():
    start, end = stamp_a_kernel(Rig(), 8 * MS)
    assert start == pytest.approx(8 * MS // 80, abs=100)
    assert end - start == MS // 80


@pytest.mark.parametrize(("device", "wraps"), [("pvc", True), ("bmg", False)])
def test_kernel_timestamps_wrap_at_their_valid_bits(device, wraps):
    start, end = stamp_a_kernel(Rig(device=device), 80 * 2**32 - MS // 2)
    assert (end < start) == wraps
    assert (end - start) % 2**32 == MS // 80


def test_global_timestamps_follow_earlier_work_and_wrap_at_36_bits():
    rig = Rig()
    commands, stamps = rig.immediate(), rig.buffer()
    rig.host.sleep(80 * 2**36 - MS // 2 - rig.host.now_ns)
    rig.ze.command_list_append_write_global_timestamp(commands, stamps)
    rig.launch(commands, ONE_MS_KERNEL)
    rig.ze.command_list_append_write_global_timestamp(commands, stamps + 8)
    rig.ze.command_list_host_synchronize(commands)
    before, after = (int.from_bytes(rig.host.read(stamps + n, 8), "little") for n in (0, 8))
    assert after < before < 2**36
    assert (after - before) % 2**36 == pytest.approx(MS // 80, abs=100)
