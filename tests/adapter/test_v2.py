"""The figures of upstream's v2 tests, as the driver sees them. Names follow upstream's."""

import pytest
from ur_rig import BATCHED, DISCARD, OUT_OF_ORDER, PROFILING, SIZE, clean, profile, refused

from adapter import EventInfo, EventKey, EventKind, ProfilingInfo, QueueFlag
from adapter.v2.providers import Providers
from l0sim import Machine

RUN_BATCH = "zeCommandListImmediateAppendCommandListsExp"
COUNTER_EVENT = "zexCounterBasedEventCreate2"


@pytest.fixture
def pooled(tmp_path):
    """A driver on which v2 falls back to its normal provider."""
    return profile(tmp_path, f'[driver]\nmissing_functions = ["{COUNTER_EVENT}"]')


def test_invalid_device():
    with clean("v2", device="pvc:11") as sim:
        context = sim.ur.context_create(sim.devices[:10])
        with sim.watch() as calls, refused("INVALID_DEVICE"):
            sim.ur.queue_create(context, sim.devices[10])
        assert calls == []
        sim.ur.context_release(context)


def test_basic_a_pool_that_is_borrowed_again_gives_the_same_event(pooled):
    with clean("v2", device=pooled) as sim:
        natives = []
        for _ in range(2):
            event = sim.fill(queue := sim.queue(), sim.usm("device", SIZE), event=True)
            natives.append(sim.ur.event_get_native_handle(event))
            sim.release(event)
            sim.ur.queue_release(queue)
        assert natives[0] is natives[1]
        assert (sim.calls["zeEventPoolCreate"], sim.calls["zeEventCreate"]) == (1, 64)


def test_threaded(pooled):
    with clean("v2", device=pooled, schedule="random:1") as sim:

        def body():
            queue = sim.ur.queue_create(context, sim.device)
            events = [sim.ur.enqueue_events_wait(queue, event=True) for _ in range(100)]
            distinct = len({sim.ur.event_get_native_handle(event) for event in events})
            sim.settle(*events)
            sim.ur.queue_release(queue)
            return distinct

        context = sim.context
        for _ in range(3):
            threads = [sim.host.spawn(body) for _ in range(10)]
            assert [sim.host.join(thread) for thread in threads] == [100] * 10
        assert sim.calls["zeEventCreate"] <= 10 * 128


def test_provider_normal_use_most_free_pool():
    # A queue's pool never gives an event back, so only the provider itself can show this.
    machine = Machine()
    (device,) = machine.ze.device_get()
    provider = Providers(machine, machine.ze.context_create(), [device], False)
    key = EventKey(EventKind.REGULAR, True, False, False, device)
    taken = [provider.create(key) for _ in range(128)]
    for event in taken[:8]:
        provider.destroy(event)
    assert [provider.create(key) for _ in range(8)][-1].ze is taken[0].ze
    assert machine.ze.calls["zeEventPoolCreate"] == 2


def test_with_timestamp(pooled):
    with clean("v2", device=pooled) as sim:
        queue = sim.queue()
        stamp = sim.ur.enqueue_timestamp_recording_exp(queue)
        native = sim.ur.event_get_native_handle(stamp)
        sim.release(stamp)
        sim.ur.queue_finish(queue)
        following = sim.fill(queue, sim.usm("device", SIZE), event=True)
        assert sim.ur.event_get_native_handle(following) is native
        with refused("PROFILING_INFO_NOT_AVAILABLE"):
            sim.ur.event_get_profiling_info(following, ProfilingInfo.COMMAND_END)
        sim.settle(following)


@pytest.mark.parametrize(("held", "created"), [(0, 0), (1, 64), (64, 64), (65, 128)])
def test_there_is_no_event_without_an_out_pointer_and_pools_grow_by_64(held, created):
    with clean("v2") as sim:
        queue, memory = sim.queue(), sim.usm("device", SIZE)
        sim.fill(queue, memory)
        events = [sim.fill(queue, memory, event=True) for _ in range(held)]
        assert (sim.calls[COUNTER_EVENT], sim.calls["zeEventPoolCreate"]) == (created, 0)
        assert all(sim.ur.event_get_info(e, EventInfo.REFERENCE_COUNT) == 1 for e in events)
        sim.release(*events)


@pytest.mark.parametrize(("flags", "created"), [(0, 64), (DISCARD, 64), (PROFILING, 128)])
def test_the_pool_cache_is_keyed_by_flags(flags, created):
    with clean("v2") as sim:
        for each in (0, flags):
            sim.round(queue := sim.queue(each), sim.usm("device", SIZE))
            sim.ur.queue_release(queue)
        assert sim.calls[COUNTER_EVENT] == created


def test_an_out_of_order_queue_deals_commands_onto_four_lists():
    with clean("v2") as sim:
        queue, blocks = sim.queue(OUT_OF_ORDER), [sim.usm("device", SIZE) for _ in range(8)]
        for block in blocks:
            sim.fill(queue, block)
        lists = [args[0] for args in sim.arguments("zeCommandListAppendMemoryFill")]
        assert len(set(lists)) == 4
        assert lists[:4] == lists[4:]
        with sim.watch() as calls:
            sim.ur.enqueue_events_wait_with_barrier(queue)
        assert calls.count("zeCommandListAppendSignalEvent") == 4
        assert calls.count("zeCommandListAppendWaitOnEvents") == 4
        sim.copy(queue, sim.usm("host", SIZE), blocks[3], blocking=True)
        assert sim.calls["zeCommandListHostSynchronize"] == 1


@pytest.fixture
def sim():
    """A batched queue. Each of its generations ends with one call of `RUN_BATCH`."""
    with clean("v2") as sim:
        sim.batched, sim.memory = sim.queue(BATCHED), sim.usm("host", SIZE)
        yield sim


@pytest.mark.parametrize("flags", [BATCHED, 0], ids=["batched", "immediate"])
def test_wait_for_event_from_another_batched(sim, flags):
    filled, copy = sim.fill(sim.batched, sim.memory, event=True), sim.usm("host", SIZE)
    sim.copy(sim.queue(flags), copy, sim.memory, wait=[filled], blocking=True)
    assert sim.holds(copy, 7)
    sim.release(filled)


def test_run_batch_only_when_needed_simple(sim):
    filled, other = sim.fill(sim.batched, sim.memory, event=True), sim.queue(BATCHED)
    for _ in range(2):
        sim.fill(other, sim.usm("device", SIZE), wait=[filled])
        assert sim.calls[RUN_BATCH] == 1
        sim.fill(sim.batched, sim.memory)
    sim.release(filled)


def test_increase_generation_number_after_queue_finish(sim):
    sim.copy(sim.batched, sim.usm("device", SIZE), sim.memory, blocking=True)
    assert sim.calls[RUN_BATCH] == 1


def test_run_batch_when_needed_same_queue(sim):
    first = sim.fill(sim.batched, sim.memory, event=True)
    second = sim.fill(sim.batched, sim.memory, wait=[first], event=True)
    assert sim.calls[RUN_BATCH] == 0
    sim.settle(first, second)
    assert sim.calls[RUN_BATCH] == 1


@pytest.mark.parametrize("commands", [0, 1])
def test_run_batch_when_needed_queue_flush(sim, commands):
    for _ in range(commands):
        sim.fill(sim.batched, sim.memory)
    sim.ur.queue_flush(sim.batched)
    assert sim.calls[RUN_BATCH] == commands


@pytest.mark.parametrize("commands", [0, 1])
def test_run_batch_if_needed_command_buffer(sim, commands):
    recorded = sim.ur.command_buffer_create_exp(sim.context, sim.device)
    sim.ur.command_buffer_finalize_exp(recorded)
    for _ in range(commands):
        sim.fill(sim.batched, sim.memory)
    sim.ur.enqueue_command_buffer_exp(sim.batched, recorded)
    assert sim.calls[RUN_BATCH] == commands + 1
    sim.ur.command_buffer_release_exp(recorded)


def flush_batches(sim, count):
    for _ in range(count):
        sim.fill(sim.batched, sim.memory)
        sim.ur.queue_flush(sim.batched)


def cached_regular_lists(sim):
    """Count them by making batched queues, each of which takes one, until a list is created."""
    created, cached = sim.calls["zeCommandListCreate"], -1
    while sim.calls["zeCommandListCreate"] == created:
        sim.queue(BATCHED)
        cached += 1
    return cached


@pytest.mark.parametrize(("flushes", "cached"), [(10, 0), (11, 10), (22, 10), (33, 10)])
def test_vector_of_submitted_batches_is_cleared_queue_flush(sim, flushes, cached):
    flush_batches(sim, flushes)
    assert sim.calls["zeCommandListCreate"] == 11
    assert cached_regular_lists(sim) == cached


@pytest.mark.parametrize("finished", [0, 1])
def test_vector_of_submitted_batches_is_cleared_queue_finish(sim, finished):
    flush_batches(sim, 1)
    if finished:
        sim.ur.queue_finish(sim.batched)
    assert cached_regular_lists(sim) == finished


def test_flush_batch_after_enqueued_operations_limit_is_reached(sim):
    for _ in range(120):
        sim.fill(sim.batched, sim.memory)
    assert sim.calls[RUN_BATCH] == 0
    sim.fill(sim.batched, sim.memory)
    assert (sim.calls[RUN_BATCH], sim.calls["zeCommandListHostSynchronize"]) == (1, 1)


def test_enqueue_during_graph_capture_uses_immediate_list(sim):
    ur = sim.ur
    ur.queue_begin_graph_capture_exp(sim.batched)
    sim.release(sim.fill(sim.batched, sim.memory, event=True))
    assert sim.ze.command_list_is_immediate(sim.arguments("zeCommandListAppendMemoryFill")[0][0])
    graph = ur.queue_end_graph_capture_exp(sim.batched)
    executable = ur.graph_instantiate_graph_exp(graph)
    sim.settle(ur.enqueue_graph_exp(sim.batched, executable, event=True))
    assert sim.holds(sim.memory, 7)
    assert sim.calls[RUN_BATCH] == 0
    ur.graph_executable_graph_destroy_exp(executable)
    ur.graph_destroy_exp(graph)


def test_three_lists_of_each_kind_come_back_from_the_cache():
    with clean("v2") as sim:
        for _ in range(2):
            for queue in [sim.queue(BATCHED) for _ in range(3)]:
                sim.ur.queue_release(queue)
            assert sim.calls["zeCommandListCreate"] == 3
            assert sim.calls["zeCommandListCreateImmediate"] == 3


def test_six_queue_variants_leave_six_lists_in_each_round():
    with clean("v2") as sim:
        for _ in range(5):
            for priority in (0, QueueFlag.PRIORITY_LOW, QueueFlag.PRIORITY_HIGH):
                for index in (None, 0):
                    sim.ur.queue_release(
                        sim.ur.queue_create(sim.context, sim.device, priority, compute_index=index)
                    )
            assert sim.calls["zeCommandListCreateImmediate"] == 6


def test_ten_threads_leave_at_most_ten_lists():
    with clean("v2", schedule="random:3") as sim:

        def body(context):
            for _ in range(10):
                sim.ur.queue_release(sim.ur.queue_create(context, sim.device))

        for _ in range(10):
            sim.host.spawn(body, sim.context)
    assert sim.ur.calls["urQueueRelease"] == 100
    assert 1 < sim.calls["zeCommandListCreateImmediate"] <= 10
