"""v1's event cache, by Intel's binaries and upstream's own tests, and its proxies."""

import pytest
from ur_rig import BATCHED, DISCARD, IMMEDIATE, OUT_OF_ORDER, PROFILING, SIZE, Rig, clean

from adapter import EventInfo, QueueInfo
from l0sim import EventPoolFlag

DEFECT = ["event-cache-mixed-kinds"]
MIXED = {"UR_L0_USE_DRIVER_INORDER_LISTS": "1"}
IN_ORDER_RUN = "o" + "i" * 1000


def rounds_on(turns, env, defects):
    sim = Rig("v1", env, defects=defects)
    queues, memory = {"o": sim.queue(OUT_OF_ORDER), "i": sim.queue()}, sim.usm("device", SIZE)
    for turn in turns:
        sim.round(queues[turn], memory)
    return sim


@pytest.mark.parametrize(
    ("turns", "env", "defects", "created"),
    [
        pytest.param(IN_ORDER_RUN, MIXED, DEFECT, 1001, id="before"),
        pytest.param(IN_ORDER_RUN, MIXED, [], 2, id="after"),
        pytest.param(IN_ORDER_RUN, {}, [], 1, id="after, with no counter events"),
        pytest.param("i" + "o" * 1000, MIXED, DEFECT, 1001, id="before, swapped"),
        pytest.param("i" * 1000, MIXED, DEFECT, 1, id="before, without the first fill"),
        pytest.param("i" * 1000, MIXED, [], 1, id="after, without the first fill"),
        pytest.param("oi" * 500, MIXED, DEFECT, 2, id="before, alternating"),
        pytest.param("oi" * 500, MIXED, [], 2, id="after, alternating"),
    ],
)
def test_events_created_in_a_thousand_rounds(turns, env, defects, created):
    sim = rounds_on(turns, env, defects)
    assert sim.calls["zeEventCreate"] == created
    assert sim.rules == ["ZE-GROWTH"] * (created > 2)


def test_ten_thousand_rounds_fill_41_pools_and_destroy_nothing():
    calls = rounds_on("o" + "i" * 10_000, MIXED, DEFECT).calls
    assert (calls["zeEventCreate"], calls["zeEventPoolCreate"]) == (10_001, 41)
    assert calls["zeEventDestroy"] == calls["zeEventPoolDestroy"] == 0


def test_a_cached_event_is_reset_unless_it_is_counter_based():
    assert rounds_on("i" * 5, {}, []).calls["zeEventHostReset"] == 4
    assert rounds_on("i" * 5, MIXED, []).calls["zeEventHostReset"] == 0


def test_the_cache_is_keyed_by_device():
    with clean("v1", device="pvc:2") as sim:
        for device in sim.devices * 3:
            sim.round(sim.queue(0, device), sim.usm("device", SIZE, device))
        assert sim.calls["zeEventCreate"] == 2


def upstreams_cache_test(flags, visible, wait_every=None):
    """Return the events made by 16 rounds of 128 buffer writes, as in event_cache_tests.cpp."""
    with clean("v1", schedule="timed") as sim:
        ur, queue = sim.ur, sim.queue(flags | IMMEDIATE)
        buffer = ur.mem_buffer_create(sim.context, 128 * SIZE)
        source, copy = sim.usm("host", SIZE), sim.usm("host", SIZE)
        for turn in range(16):
            sim.host.write(source, bytes([turn]) * SIZE)
            events = []
            for n in range(128):
                write = ur.enqueue_mem_buffer_write
                events.append(write(queue, buffer, n * SIZE, SIZE, source, event=visible))
                if wait_every and len(events) == wait_every:
                    sim.settle(*events)
                    events.clear()
            ur.queue_finish(queue)
            ur.enqueue_mem_buffer_read(queue, buffer, 127 * SIZE, SIZE, copy, blocking=True)
            assert sim.holds(copy, turn)
            sim.release(*filter(None, events))
        ur.mem_release(buffer)
    return sim.calls["zeEventCreate"]


upstreams_flags = pytest.mark.parametrize(
    "flags", [d | o | p for d in (0, DISCARD) for o in (0, OUT_OF_ORDER) for p in (0, PROFILING)]
)


@upstreams_flags
def test_events_reuse_no_visible_event(flags):
    created = upstreams_cache_test(flags, False)
    assert created == 2 if flags & (DISCARD | OUT_OF_ORDER) == DISCARD else created >= 2048


@upstreams_flags
def test_events_reuse_with_visible_event(flags):
    assert (upstreams_cache_test(flags, True) >= 2048) is bool(flags & PROFILING)


@upstreams_flags
def test_events_reuse_with_visible_event_and_wait(flags):
    created = upstreams_cache_test(flags, True, 16)
    assert created >= 16
    assert (created >= 2048) is bool(flags & PROFILING)


@pytest.mark.parametrize("device", ["pvc:2", "pvc-1550-composite"])
def test_two_chained_waits_across_devices_append_two_driver_waits(device):
    # Upstream's test puts the queues in two contexts, which the specification does not allow.
    with clean("v1", device=device, finds=["ZE-CONTEXT-MIX"]) as sim:
        ur = sim.ur
        devices = ur.device_partition(sim.device) or sim.devices
        contexts = [ur.context_create(devices) for _ in devices]
        queues = [ur.queue_create(*pair) for pair in zip(contexts, devices, strict=True)]
        events = [ur.event_create_with_native_handle(None, contexts[0])]
        for queue in queues:
            events.append(ur.enqueue_events_wait(queue, events[-1:], event=True))
        assert sim.calls["zeCommandListAppendWaitOnEvents"] == 2
        sim.release(*events)
        for queue, context in zip(reversed(queues), reversed(contexts), strict=True):
            ur.queue_release(queue)
            ur.context_release(context)


@pytest.mark.parametrize("kind", [IMMEDIATE, BATCHED])
@pytest.mark.parametrize(("device", "proxies"), [("pvc:2", 1), ("pvc-1550-composite", 0)])
def test_only_an_event_of_another_root_device_needs_a_proxy(device, proxies, kind):
    with clean("v1", device=device) as sim:
        devices = sim.ur.device_partition(sim.device) or sim.devices
        producer, consumer = (sim.queue(kind, each) for each in devices)
        source, destination = sim.usm("host", SIZE), sim.usm("host", SIZE)
        filled = sim.fill(producer, source, event=True)
        sim.copy(consumer, destination, source, wait=[filled], blocking=True)
        assert sim.holds(destination, 7)
        assert sim.calls["zeCommandListAppendBarrier"] == proxies
        signal = sim.ur.event_get_native_handle(filled)
        assert sim.arguments("zeCommandListAppendMemoryCopy")[-1][-1].count(signal) == 1 - proxies
        sim.release(filled)


@pytest.mark.parametrize(("mode", "created", "visible"), [(0, 3, 3), (1, 6, 3), (2, 4, 1)])
def test_scope_modes_give_no_proxy_one_for_each_wait_or_one_for_each_batch(mode, created, visible):
    with clean("v1", {"UR_L0_DEVICE_SCOPE_EVENTS": mode, "UR_L0_BATCH_SIZE": 8}) as sim:
        queue, blocks = sim.queue(BATCHED | OUT_OF_ORDER), [sim.usm("host", SIZE) for _ in "abc"]
        sim.settle(*[sim.fill(queue, block, event=True) for block in blocks])
        assert all(sim.holds(block, 7) for block in blocks)
        pools = [args[0] for args in sim.arguments("zeEventCreate")]
        assert len(pools) == created
        flags = [pool.event_kind.flags for pool in pools]
        assert sum(bool(each & EventPoolFlag.HOST_VISIBLE) for each in flags) == visible


@pytest.mark.parametrize("kind", [BATCHED, IMMEDIATE])
def test_a_poll_sees_a_device_scope_event_complete(kind):
    with clean("v1", {"UR_L0_DEVICE_SCOPE_EVENTS": 1}, schedule="eager") as sim:
        event = sim.fill(sim.queue(kind), sim.usm("device", SIZE), event=True)
        sim.host.sleep(1_000_000)
        assert sim.is_complete(event)
        sim.settle(event)


def test_a_fresh_event_has_three_references_and_holds_its_queue():
    with clean("v1") as sim:
        ur, queue = sim.ur, sim.queue()
        assert ur.queue_get_info(queue, QueueInfo.REFERENCE_COUNT) == 1
        event = sim.fill(queue, sim.usm("device", SIZE), event=True)
        assert ur.event_get_info(event, EventInfo.REFERENCE_COUNT) == 3
        assert ur.queue_get_info(queue, QueueInfo.REFERENCE_COUNT) == 2
        ur.queue_finish(queue)
        assert ur.event_get_info(event, EventInfo.REFERENCE_COUNT) == 1
        sim.release(event)
        assert ur.queue_get_info(queue, QueueInfo.REFERENCE_COUNT) == 1


@pytest.mark.parametrize(("flags", "want_event"), [(PROFILING, True), (0, False)])
def test_upstreams_two_live_leaks_are_left_out(flags, want_event):
    with clean("v1") as sim:
        queue, memory = sim.queue(flags), sim.usm("device", SIZE)
        for _ in range(600):
            if event := sim.fill(queue, memory, event=want_event):
                sim.settle(event)
            sim.ur.queue_finish(queue)
    assert sim.machine.peak_live["event"] == sim.machine.peak_live["event_pool"] == 1
