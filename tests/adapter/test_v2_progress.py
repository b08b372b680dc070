"""Plain v2 gets on with its work whatever the program does meanwhile, and whatever fails."""

from functools import partial

import pytest
from ur_rig import BATCHED, PROFILING, SCHEDULES, SIZE, clean, each_kind, refused

from adapter import CommandType, EventInfo, ProfilingInfo, QueueInfo
from l0lab.catalogue.idioms import SLOW, host_controlled_event, poll_until

RUN_BATCH = "zeCommandListImmediateAppendCommandListsExp"
COUNTER_EVENT = "zexCounterBasedEventCreate2"
POLLS = {
    "event": lambda sim, queue, event: sim.is_complete(event),
    "queue": lambda sim, queue, event: sim.ur.queue_get_info(queue, QueueInfo.EMPTY),
}
each_poll = pytest.mark.parametrize("poll", POLLS.values(), ids=list(POLLS))


def test_a_batched_profiling_queue_times_each_of_its_commands():
    with clean("v2", schedule="timed") as sim:
        ur, queue = sim.ur, sim.queue(BATCHED | PROFILING)
        events = [ur.enqueue_kernel_launch(queue, sim.kernel(SLOW), event=True) for _ in range(2)]
        ur.event_wait(events)
        moments = ProfilingInfo.COMMAND_START, ProfilingInfo.COMMAND_END
        times = [ur.event_get_profiling_info(e, moment) for e in events for moment in moments]
        assert times == sorted(times)
        assert times[1] - times[0] == pytest.approx(SLOW.duration_ns, abs=200)
        assert sim.calls[RUN_BATCH] == 1
        sim.release(*events)


@each_poll
@pytest.mark.parametrize("schedule", SCHEDULES)
def test_polling_alone_runs_any_number_of_batches_on_a_few_lists(poll, schedule):
    with clean("v2", schedule=schedule) as sim:
        queue, memory = sim.queue(BATCHED), sim.usm("host", SIZE)
        for byte in range(40):
            event = sim.fill(queue, memory, byte, event=True)
            poll_until(sim, partial(poll, sim, queue, event), "the fill")
            assert sim.holds(memory, byte)
            sim.release(event)
        assert (sim.calls[RUN_BATCH], sim.calls["zeCommandListCreate"]) == (40, 11)


@each_poll
def test_a_poll_does_not_wait_at_the_limit_of_submitted_batches(poll):
    with clean("v2") as sim, host_controlled_event(sim) as (native, gate):
        queue, memory = sim.queue(BATCHED), sim.usm("host", SIZE)
        for _ in range(10):
            sim.fill(queue, memory, wait=[gate])
            sim.ur.queue_flush(queue)
        event = sim.fill(queue, memory, 9, event=True)
        assert not poll(sim, queue, event)
        sim.ze.event_host_signal(native)
        assert any(poll(sim, queue, event) for _ in range(100))
        assert sim.holds(memory, 9)
        sim.release(event)
        sim.ur.queue_finish(queue)


@each_kind
def test_no_poll_and_no_wait_for_submitted_work_blocks_behind_a_finish(kind):
    with clean("v2", schedule="timed") as sim, host_controlled_event(sim) as (native, gate):
        ur, queue, memory = sim.ur, sim.queue(kind), sim.usm("host", SIZE)
        earlier = sim.fill(queue, memory, event=True)
        ur.queue_flush(queue)
        gated = sim.fill(queue, memory, wait=[earlier, gate], event=True)
        finisher = sim.host.spawn(ur.queue_finish, queue)
        sim.host.sleep(1_000_000)
        ur.event_wait([earlier])
        assert [poll(sim, queue, gated) for poll in POLLS.values()] == [False, False]
        sim.ze.event_host_signal(native)
        sim.host.join(finisher)
        sim.release(earlier, gated)


@each_kind
def test_timestamps_that_are_released_at_once_cost_no_more_events_without_a_finish(kind):
    with clean("v2", schedule="eager") as sim:
        queue = sim.queue(kind)
        for _ in range(500):
            sim.release(sim.ur.enqueue_timestamp_recording_exp(queue))
            sim.ur.queue_flush(queue)
        assert sim.calls[COUNTER_EVENT] == 64


@each_kind
def test_a_barrier_is_of_its_own_type(kind):
    with clean("v2") as sim:
        event = sim.ur.enqueue_events_wait_with_barrier(sim.queue(kind), event=True)
        reported = sim.ur.event_get_info(event, EventInfo.COMMAND_TYPE)
        assert reported is CommandType.EVENTS_WAIT_WITH_BARRIER
        sim.release(event)


@pytest.mark.parametrize("function", [RUN_BATCH, "zeCommandListCreate"])
def test_a_poll_passes_on_a_failed_submission_and_the_batch_still_runs_once(function):
    with clean("v2") as sim:
        queue, memory = sim.queue(BATCHED), sim.usm("host", SIZE)
        event = sim.fill(queue, memory, event=True)
        with (
            refused("OUT_OF_HOST_MEMORY"),
            sim.machine.faults.during(f"out-of-host-memory:1:{function}"),
        ):
            sim.is_complete(event)
        assert any(sim.is_complete(event) for _ in range(100))
        assert sim.holds(memory, 7)
        sim.release(event)


def test_a_pool_whose_events_cannot_all_be_made_is_destroyed_at_once():
    with clean("v2") as sim:
        context = sim.context
        with (
            refused("OUT_OF_HOST_MEMORY"),
            sim.machine.faults.during("out-of-host-memory:3:zeEventCreate"),
        ):
            sim.ur.event_create_with_native_handle(None, context)
        assert (sim.calls["zeEventDestroy"], sim.calls["zeEventPoolDestroy"]) == (2, 1)


@each_kind
def test_a_queue_may_hold_the_last_reference_to_its_context(kind):
    with clean("v2") as sim:
        context = sim.ur.context_create([sim.device])
        queue = sim.ur.queue_create(context, sim.device, kind)
        sim.release(sim.ur.enqueue_events_wait(queue, event=True))
        sim.ur.context_release(context)
        assert sim.calls["zeContextDestroy"] == 0
        sim.ur.queue_release(queue)
        assert sim.calls["zeEventDestroy"] == sim.calls[COUNTER_EVENT] == 64
