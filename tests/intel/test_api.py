"""The whole Python API over Intel's binaries, in each generation of its signatures."""

import pytest
from ur_rig import ADD_ONE, BATCHED, OUT_OF_ORDER, PROFILING, SIZE, refused

from adapter import (
    CommandType,
    DeviceInfo,
    EventInfo,
    ExecutionInfo,
    LaunchCapability,
    LaunchProperty,
    MapFlag,
    MemFlag,
    NativeProperties,
    ProfilingInfo,
    QueueInfo,
)
from l0lab import Setup, run_scenario
from l0sim import KernelCode

V1, V2 = "intel:2026.2.1:v1", "intel:2026.2.1:v2"
OLD = ["intel:2025.0.4", "intel:2025.2.2:v1", "intel:2025.2.2:v2", "intel:2025.3.0:v1"]
each_generation = pytest.mark.parametrize("adapter", [*OLD, V1, V2])
each_latest = pytest.mark.parametrize("adapter", [V1, V2])
COOPERATIVE = [(LaunchProperty.COOPERATIVE, 1)]


def _add(data, amount):
    data[:SIZE] += amount


ADD = KernelCode("add", _add, reads=(0,), writes=(0,))


def passes(scenario, adapter, schedule="lazy", **choices):
    """A failed `assert` in the child is a finding."""
    run = run_scenario(scenario, Setup(adapter=adapter, schedule=schedule, **choices))
    assert run.findings == []
    return run


def settle(sim, event):
    sim.ur.event_wait([event])
    sim.ur.event_release(event)


@each_generation
def test_a_callback_is_refused_as_by_the_python_adapters(adapter):
    def scenario(sim):
        event = sim.ur.enqueue_events_wait_with_barrier(sim.queue(), event=True)
        with refused("UNSUPPORTED_FEATURE") as caught:
            sim.ur.event_set_callback(event, ExecutionInfo.COMPLETE, lambda: sim.note("called"))
        settle(sim, event)
        assert caught.value.reason.startswith("Intel's urEventSetCallback returned")

    assert passes(scenario, adapter).notes == []


@each_generation
def test_every_form_of_launch_reaches_the_kernel(adapter):
    def scenario(sim):
        ur, queue, memory = sim.ur, sim.queue(), sim.usm("shared", SIZE)
        kernel = sim.kernel(ADD, [memory, 1])
        settle(sim, ur.enqueue_kernel_launch(queue, kernel, [8], offset=[2], event=True))
        options = {"local_size": [4], "event": True}
        settle(sim, ur.enqueue_cooperative_kernel_launch_exp(queue, kernel, [8], **options))
        launch = ur.enqueue_kernel_launch_with_args_exp
        settle(sim, launch(queue, kernel, [2, 2], [memory, 10], event=True))
        assert sim.host.read(memory, SIZE) == bytes([12]) * SIZE
        assert ur.kernel_suggest_max_cooperative_group_count(kernel, sim.device, [32]) > 0

    calls = passes(scenario, adapter).ze_calls
    assert calls["zeCommandListAppendLaunchCooperativeKernel"] == 1
    assert calls["zeCommandListAppendLaunchKernel"] == 2


@pytest.mark.parametrize("adapter", ["intel:2025.3.0", V1, V2])
def test_launch_properties_reach_the_adapter(adapter):
    def scenario(sim):
        ur, queue, kernel = sim.ur, sim.queue(), sim.kernel(KernelCode("empty"))
        info = DeviceInfo.KERNEL_LAUNCH_CAPABILITIES
        assert ur.device_get_info(sim.device, info) is LaunchCapability.COOPERATIVE
        settle(sim, ur.enqueue_kernel_launch(queue, kernel, [1], COOPERATIVE, event=True))
        with refused("UNSUPPORTED_FEATURE"):
            cluster = [(LaunchProperty.CLUSTER_DIMENSION, (2, 1, 1))]
            ur.enqueue_kernel_launch(queue, kernel, [2], cluster)

    assert passes(scenario, adapter).ze_calls["zeCommandListAppendLaunchCooperativeKernel"] == 1


def test_what_a_release_lacks_is_unsupported():
    def scenario(sim):
        ur, queue, kernel = sim.ur, sim.queue(), sim.kernel(KernelCode("empty"))
        for call in (
            lambda: ur.enqueue_kernel_launch(queue, kernel, [1], COOPERATIVE),
            lambda: ur.device_get_info(sim.device, DeviceInfo.KERNEL_LAUNCH_CAPABILITIES),
            lambda: ur.enqueue_usm_device_alloc_exp(queue, SIZE),
            lambda: ur.enqueue_host_task_exp(queue, print),
            lambda: ur.graph_create_exp(sim.context),
            lambda: ur.queue_begin_graph_capture_exp(queue),
        ):
            with refused("UNSUPPORTED_FEATURE"):
                call()

    passes(scenario, "intel:2025.0.4")


@pytest.mark.parametrize("adapter", [*OLD[1:], V1, V2])
def test_buffers_keep_their_bytes(adapter):
    def scenario(sim):
        ur, host, queue = sim.ur, sim.host, sim.queue()
        start, result = host.malloc(b"\1" * 2 * SIZE), sim.usm("host", 2 * SIZE)
        whole = ur.mem_buffer_create(sim.context, 2 * SIZE, MemFlag.ALLOC_COPY_HOST_POINTER, start)
        half = ur.mem_buffer_partition(whole, SIZE, SIZE)
        other = ur.mem_buffer_create(sim.context, SIZE)
        kernel = sim.kernel(ADD_ONE, [other])
        settle(sim, ur.enqueue_mem_buffer_fill(queue, other, b"\5", 0, SIZE, event=True))
        settle(sim, ur.enqueue_kernel_launch(queue, kernel, event=True))
        settle(sim, ur.enqueue_mem_buffer_copy(queue, other, half, 0, 0, SIZE, event=True))
        settle(sim, ur.enqueue_mem_buffer_write(queue, whole, 0, 1, host.malloc(b"\2"), event=True))

        access = MapFlag.READ | MapFlag.WRITE
        view, mapped = ur.enqueue_mem_buffer_map(queue, whole, access, 0, 2, event=True)
        settle(sim, mapped)
        assert host.read(view, 2) == b"\2\1"
        host.write(view + 1, b"\3")
        settle(sim, ur.enqueue_mem_unmap(queue, whole, view, event=True))
        settle(sim, ur.enqueue_mem_buffer_read(queue, whole, 0, 2 * SIZE, result, event=True))
        assert host.read(result, 2 * SIZE) == b"\2\3" + b"\1" * (SIZE - 2) + b"\6" * SIZE
        for buffer in (half, whole, other):
            ur.mem_release(buffer)

    passes(scenario, adapter)


@each_generation
def test_a_command_buffer_runs_in_the_order_of_its_sync_points(adapter):
    def scenario(sim):
        ur, queue = sim.ur, sim.queue()
        memory, result = sim.usm("device", SIZE), sim.usm("host", SIZE)
        kernel = sim.kernel(ADD)
        commands = ur.command_buffer_create_exp(sim.context, sim.device)
        point = ur.command_buffer_append_usm_fill_exp(
            commands, memory, b"\4", SIZE, sync_point=True
        )
        point = ur.command_buffer_append_kernel_launch_exp(
            commands, kernel, arguments=[memory, 3], after=[point], sync_point=True
        )
        ur.command_buffer_append_usm_memcpy_exp(
            commands, result, memory, SIZE, after=[point], sync_point=True
        )
        ur.command_buffer_finalize_exp(commands)
        settle(sim, ur.enqueue_command_buffer_exp(queue, commands, event=True))
        assert sim.host.read(result, SIZE) == b"\7" * SIZE
        ur.queue_finish(queue)
        ur.command_buffer_release_exp(commands)

    # 2025.0 has command-buffer-start-reset-early, which hangs unless the device keeps ahead.
    has_race = adapter.startswith("intel:2025.0.")
    run = run_scenario(scenario, Setup(adapter=adapter, schedule="eager" if has_race else "lazy"))
    assert [finding.rule for finding in run.findings] == ["ZE-EVENT-RESET-IN-USE"] * has_race


def test_a_graph_records_and_replays():
    def scenario(sim):
        ur, queue, memory = sim.ur, sim.queue(), sim.usm("host", SIZE)
        kernel, graph = sim.kernel(ADD_ONE, [memory]), ur.graph_create_exp(sim.context)
        assert ur.graph_is_empty_exp(graph)
        ur.queue_begin_capture_into_graph_exp(queue, graph)
        ur.enqueue_kernel_launch(queue, kernel)
        assert ur.queue_is_graph_capture_enabled_exp(queue)
        assert ur.queue_get_graph_exp(queue) is graph
        assert ur.queue_end_graph_capture_exp(queue) is graph
        executable = ur.graph_instantiate_graph_exp(graph)
        for _ in range(3):
            ur.enqueue_graph_exp(queue, executable)
        ur.queue_finish(queue)
        assert sim.host.read(memory, SIZE) == b"\3" * SIZE
        ur.graph_executable_graph_destroy_exp(executable)
        ur.graph_destroy_exp(graph)

    passes(scenario, V2)


def test_a_host_task_sees_earlier_work_and_its_exception_arrives():
    def scenario(sim, task=None):
        queue, memory, seen = sim.queue(), sim.usm("host", SIZE), []
        sim.ur.enqueue_usm_fill(queue, memory, b"\7", SIZE)
        sim.ur.enqueue_host_task_exp(queue, task or (lambda: seen.append(sim.host.read(memory, 1))))
        sim.ur.queue_finish(queue)
        assert seen == [b"\7"]

    passes(scenario, V2)
    with pytest.raises(ZeroDivisionError):
        passes(lambda sim: scenario(sim, lambda: 1 / 0), V2)


@each_latest
def test_memory_that_is_ordered_by_a_queue(adapter):
    def scenario(sim):
        ur, queue, result = sim.ur, sim.queue(), sim.usm("host", SIZE)
        memory, _ = ur.enqueue_usm_device_alloc_exp(queue, SIZE)
        ur.enqueue_usm_fill(queue, memory, b"\7", SIZE)
        ur.enqueue_usm_memcpy_2d(queue, result, 16, memory, 16, 8, 2, blocking=True)
        ur.enqueue_usm_free_exp(queue, memory)
        ur.queue_finish(queue)
        assert sim.host.read(result, 32) == (b"\7" * 8 + bytes(8)) * 2

    passes(scenario, adapter)


@each_latest
def test_queries_give_the_programs_own_objects(adapter):
    def scenario(sim):
        ur, queue, memory = sim.ur, sim.queue(PROFILING), sim.usm("shared", SIZE)
        ur.enqueue_usm_prefetch(queue, memory, SIZE)
        ur.enqueue_usm_advise(queue, memory, SIZE)
        launched = ur.enqueue_kernel_launch(queue, sim.kernel(ADD_ONE, [memory]), event=True)
        assert not ur.queue_get_info(queue, QueueInfo.EMPTY)
        stamp = ur.enqueue_timestamp_recording_exp(queue, blocking=True)
        assert ur.event_get_info(launched, EventInfo.COMMAND_QUEUE) is queue
        assert ur.event_get_info(launched, EventInfo.COMMAND_TYPE) is CommandType.KERNEL_LAUNCH
        assert ur.event_get_info(launched, EventInfo.REFERENCE_COUNT) >= 1
        times = [
            ur.event_get_profiling_info(e, ProfilingInfo.COMMAND_START) for e in (launched, stamp)
        ]
        assert 0 < times[0] <= times[1]
        settle(sim, launched)
        settle(sim, stamp)

    passes(scenario, adapter)


def test_a_handle_that_is_given_out_twice_is_one_object():
    def scenario(sim):
        ur, queue, memory = sim.ur, sim.queue(), sim.usm("device", SIZE)
        filled = ur.enqueue_usm_fill(queue, memory, b"\7", SIZE, event=True)
        assert ur.enqueue_events_wait_with_barrier(queue, event=True) is filled
        settle(sim, filled)
        ur.event_release(filled)
        again = ur.enqueue_usm_fill(queue, memory, b"\7", SIZE, event=True)
        assert (again.foreign.address, str(again)) == (filled.foreign.address, "event[1]")
        settle(sim, again)

    passes(scenario, V1)


@pytest.mark.parametrize(("adapter", "flags"), [(V1, 0), (V1, BATCHED), (V2, 0)])
def test_native_handles_go_both_ways(adapter, flags):
    def scenario(sim):
        ur, queue, memory = sim.ur, sim.queue(flags), sim.usm("host", SIZE)
        assert ur.device_get_native_handle(sim.device) is sim.ze.device_get()[0]
        native = ur.queue_get_native_handle(queue)
        assert native.context is ur.context_get_native_handle(sim.context)
        borrowed = NativeProperties(owned=False)
        twin = ur.queue_create_with_native_handle(native, sim.context, sim.device, borrowed)
        filled = ur.enqueue_usm_fill(twin, memory, b"\7", SIZE, event=True)
        event = ur.event_get_native_handle(filled)
        settle(sim, ur.event_create_with_native_handle(event, sim.context, borrowed))
        assert sim.host.read(memory, SIZE) == b"\7" * SIZE
        settle(sim, filled)
        ur.queue_release(twin)

    passes(scenario, adapter)


@each_latest
def test_the_tiles_of_a_card_take_work(adapter):
    def scenario(sim):
        tiles = sim.ur.device_partition(sim.device)
        assert len(tiles) == 2
        assert sim.ur.device_partition(tiles[0]) == []
        memory = sim.usm("host", SIZE)
        queue = sim.queue(0, tiles[1])
        settle(sim, sim.ur.enqueue_usm_fill(queue, memory, b"\7", SIZE, event=True))
        assert sim.ur.queue_get_native_handle(queue).device is tiles[1].native()

    passes(scenario, adapter, device="pvc-1550-composite")


@pytest.mark.parametrize("schedule", ["timed", "lazy", "random:1"])
@each_latest
def test_threads_share_a_queue(adapter, schedule):
    def scenario(sim):
        queue = sim.queue(OUT_OF_ORDER)

        def work(memory, byte):
            for _ in range(5):
                settle(sim, sim.ur.enqueue_usm_fill(queue, memory, bytes([byte]), SIZE, event=True))
            return sim.host.read(memory, 1)[0]

        threads = [sim.host.spawn(work, sim.usm("host", SIZE), byte) for byte in (1, 2, 3)]
        assert [sim.host.join(thread) for thread in threads] == [1, 2, 3]

    passes(scenario, adapter, schedule)


@each_latest
def test_usm_comes_from_slabs_only_on_request(adapter):
    def scenario(sim):
        first, second = sim.usm("host", SIZE), sim.usm("host", SIZE)
        sim.note(first.allocation is second.allocation)
        sim.ur.usm_free(sim.context, first)
        with refused("INVALID_USM_SIZE"):
            sim.usm("host", 0)

    assert passes(scenario, adapter).notes == ["False"]
    assert passes(scenario, adapter, env={"UR_L0_USM_ALLOCATOR": "1"}).notes == ["True"]


@each_latest
@pytest.mark.parametrize("same_block", [True, False])
def test_a_race_inside_a_slab_is_told_of_the_programs_own_block(adapter, same_block):
    def scenario(sim):
        queue, first, second = sim.queue(), sim.usm("host", SIZE), sim.usm("host", SIZE)
        assert first.allocation is second.allocation
        sim.ur.enqueue_usm_fill(queue, second, b"*", SIZE)
        sim.host.read((second if same_block else first) + 8, 8)
        sim.ur.queue_finish(queue)

    with_slabs = Setup(adapter=adapter, env={"UR_L0_USM_ALLOCATOR": "1"})
    findings = run_scenario(scenario, with_slabs).findings
    assert [finding.rule for finding in findings] == ["ZE-MEM-RACE"] * same_block
    for race in findings:
        assert f"8 bytes at {race.objects[0]}+8" in race.message
        assert race.objects[0].endswith(".block[1]")
        assert f"{race.objects[0]} comes from urUSMHostAlloc(" in " ".join(race.details)
