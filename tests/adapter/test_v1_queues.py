"""When v1 submits a batch, which engine it takes, and how it makes a barrier."""

import pytest
from ur_rig import BATCHED, OUT_OF_ORDER, PROFILING, SIZE, clean

from adapter import QueueInfo

EXECUTE = "zeCommandQueueExecuteCommandLists"
TRIGGERS = {
    "wait": (1, lambda sim, queue, event: sim.ur.event_wait([event])),
    "status": (1, lambda sim, queue, event: sim.is_complete(event)),
    "native handle": (1, lambda sim, queue, event: sim.ur.event_get_native_handle(event)),
    "other queue": (1, lambda sim, queue, event: sim.ur.enqueue_events_wait(sim.queue(), [event])),
    "copy": (1, lambda sim, q, event: sim.copy(q, sim.usm("host", SIZE), sim.usm("host", SIZE))),
    "flush": (1, lambda sim, queue, event: sim.ur.queue_flush(queue)),
    "finish": (1, lambda sim, queue, event: sim.ur.queue_finish(queue)),
    "last release": (1, lambda sim, queue, event: sim.ur.queue_release(queue)),
    "events-wait": (1, lambda sim, queue, event: sim.ur.enqueue_events_wait(queue)),
    "prefetch": (2, lambda sim, q, event: sim.ur.enqueue_usm_prefetch(q, sim.usm("shared", 8), 8)),
    "fill": (0, lambda sim, queue, event: sim.fill(queue, sim.usm("device", SIZE))),
    "event release": (0, lambda sim, queue, e: (sim.ur.event_retain(e), sim.release(e))),
    "empty": (1, lambda sim, queue, event: sim.ur.queue_get_info(queue, QueueInfo.EMPTY)),
}


@pytest.mark.parametrize("name", TRIGGERS)
def test_what_submits_an_open_batch(name):
    submissions, trigger = TRIGGERS[name]
    with clean("v1", {"SYCL_UR_TRACE": 2}) as sim:
        queue = sim.queue(BATCHED)
        event = sim.fill(queue, sim.usm("device", SIZE), event=True)
        assert sim.calls[EXECUTE] == 0
        trigger(sim, queue, event)
        assert sim.calls[EXECUTE] == submissions
        sim.settle(event)


def batch_lengths(sim, queue, commands):
    memory, lengths = sim.usm("device", SIZE), [0]
    for _ in range(commands):
        with sim.watch() as calls:
            sim.fill(queue, memory)
        lengths[-1] += 1
        lengths += [0] * (EXECUTE in calls)
    return lengths[:-1]


def test_the_batch_grows_after_nine_full_ones():
    with clean("v1", {"SYCL_UR_TRACE": 2}) as sim:
        assert batch_lengths(sim, sim.queue(BATCHED), 87) == [4] * 9 + [5] * 9 + [6]


@pytest.mark.parametrize(("flushes", "size"), [(3, 4), (4, 2)])
def test_the_batch_shrinks_after_four_early_closes(flushes, size):
    with clean("v1", {"SYCL_UR_TRACE": 2}) as sim:
        queue = sim.queue(BATCHED)
        for _ in range(flushes):
            batch_lengths(sim, queue, 3)
            sim.ur.queue_flush(queue)
        assert batch_lengths(sim, queue, 4)[0] == size


@pytest.mark.parametrize(
    ("device", "destination", "source", "ordinal"),
    [
        ("pvc", "host", "device", 1),
        ("pvc", "device", "device", 0),
        ("pvc", "shared", "device", 1),
        ("dg2", "shared", "device", 0),
        ("dg2", "host", "device", 1),
    ],
)
def test_the_engine_of_a_copy(device, destination, source, ordinal):
    with clean("v1", device=device) as sim:
        sim.copy(sim.queue(), sim.usm(destination, SIZE), sim.usm(source, SIZE))
        assert sim.arguments("zeCommandListCreateImmediate")[-1][2] == ordinal


def test_a_released_queues_list_serves_the_next():
    with clean("v1") as sim:
        memory = sim.usm("device", SIZE)
        for _ in range(3):
            sim.fill(queue := sim.queue(), memory)
            sim.ur.queue_release(queue)
        # The other is the context's own.
        assert sim.calls["zeCommandListCreateImmediate"] == 2


def test_an_in_order_barrier_is_nothing_or_the_last_event():
    with clean("v1") as sim:
        queue = sim.queue()
        filled = sim.fill(queue, sim.usm("device", SIZE), event=True)
        with sim.watch() as calls:
            sim.ur.enqueue_events_wait_with_barrier(queue)
            barrier = sim.ur.enqueue_events_wait_with_barrier(queue, event=True)
        assert (calls, barrier) == ([], filled)
        sim.settle(filled, barrier)


@pytest.mark.parametrize(
    ("flags", "appended"),
    [(0, ["WaitOnEvents", "SignalEvent"]), (PROFILING, ["Barrier"]), (OUT_OF_ORDER, ["Barrier"])],
)
def test_a_barrier_on_another_queues_event(flags, appended):
    with clean("v1") as sim:
        filled = sim.fill(sim.queue(), sim.usm("device", SIZE), event=True)
        with sim.watch() as calls:
            sim.ur.enqueue_events_wait_with_barrier(sim.queue(flags), [filled])
        assert [name.partition("Append")[2] for name in calls if "Append" in name] == appended
        sim.release(filled)


def test_an_events_wait_with_no_list_blocks_the_host():
    with clean("v1") as sim:
        queue, memory = sim.queue(OUT_OF_ORDER), sim.usm("host", SIZE)
        sim.fill(queue, memory)
        event = sim.ur.enqueue_events_wait(queue, event=True)
        # UR promises nothing yet, so a tracked read would be a race.
        assert set(memory.view()) == {7}
        assert sim.is_complete(event)
        sim.release(event)


def test_a_pattern_that_is_no_power_of_two_becomes_blocking_copies():
    with clean("v1") as sim:
        memory = sim.usm("host", 12)
        sim.ur.enqueue_usm_fill(sim.queue(), memory, b"abc", 12)
        assert memory.view().tobytes() == b"abc" * 4
        assert sim.calls["zeCommandListAppendMemoryCopy"] == 4
