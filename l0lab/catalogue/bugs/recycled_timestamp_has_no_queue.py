"""The release of an event that has no queue crashes, if it was once a timestamp's."""

from adapter import NativeProperties, QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, SIZE, release
from l0lab.catalogue.recordings import recorded_fill
from l0lab.running.sim import Sim


def record_then_import(sim: Sim, flags: int) -> None:
    ur, queue = sim.ur, sim.queue(flags)
    stamped = ur.enqueue_timestamp_recording_exp(queue)
    ur.queue_finish(queue)
    release(sim, stamped)
    release(sim, ur.event_create_with_native_handle(None, sim.context, NativeProperties()))


def on_a_profiling_queue(sim: Sim) -> None:
    record_then_import(sim, QueueFlag.PROFILING_ENABLE)


def on_a_plain_queue(sim: Sim) -> None:
    record_then_import(sim, 0)


def before_a_command_buffer(sim: Sim) -> None:
    ur, queue = sim.ur, sim.queue()
    stamped = ur.enqueue_timestamp_recording_exp(queue)
    ur.queue_finish(queue)
    ur.event_release(stamped)
    ur.command_buffer_release_exp(recorded_fill(sim, sim.usm("device", SIZE)))


ENTRY = Entry(
    name="recycled-timestamp-has-no-queue",
    title="The release of an event with no queue crashes, if it was once a timestamp's",
    adapter="v1",
    upstream="intel/llvm #20247, fixed in passing by 6824a6c15",
    story="""
        An event counted as a timestamp recording if it had a start time, and the cache did not
        clear that. A recording's event is for all devices, as are those that have no queue: one for
        a null native handle, if the recording's queue profiles, and else a command buffer's own.
        Their release then looked for the recording in a queue that they do not have. The fix uses
        a flag, which the cache clears.
        """,
    cases=(
        Case("the queue profiles", on_a_profiling_queue, NO_IN_ORDER_LISTS, draws="UR-CRASH"),
        Case(
            "a command buffer is next", before_a_command_buffer, NO_IN_ORDER_LISTS, draws="UR-CRASH"
        ),
        Case("the queue does not profile", on_a_plain_queue, NO_IN_ORDER_LISTS, twin=True),
    ),
)
