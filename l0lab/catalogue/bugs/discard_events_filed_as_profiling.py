"""A released discard queue's events are taken for profiling events of all devices."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS, fill, release
from l0lab.running.sim import Sim


def after_a_discard_queue(sim: Sim, flags: int) -> None:
    ur, memory = sim.ur, sim.usm("device", 64)
    discarding = ur.queue_create(sim.context, sim.device, QueueFlag.DISCARD_EVENTS)
    ur.enqueue_usm_fill(discarding, memory, b"\x07", 64)
    ur.queue_finish(discarding)
    ur.queue_release(discarding)
    queue = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE | flags)
    barrier = ur.enqueue_events_wait_with_barrier(queue, event=True)
    filled = fill(sim, queue)
    ur.queue_finish(queue)
    release(sim, barrier, filled)


def with_profiling(sim: Sim) -> None:
    after_a_discard_queue(sim, QueueFlag.PROFILING_ENABLE)


def without_profiling(sim: Sim) -> None:
    after_a_discard_queue(sim, 0)


ENTRY = Entry(
    name="discard-events-filed-as-profiling",
    title="A released discard queue's events are taken for profiling events",
    adapter="v1",
    upstream="hidden by 8840488c1; found by reading the source, and by generated programs",
    story="""
        An in-order discard queue wraps each driver event that it recycles in a new object, which
        has no queue and no kind. As the queue ends, the context takes that for a regular profiling
        event of all devices. A profiling queue later gets it for its wait on a barrier, and resets
        it on the host, even if it is counter-based. With caching off, up to 2025.2, its pool goes
        on two lists and is destroyed twice. 2026.2 still files it so, but never looks there.
        """,
    cases=(
        Case("a profiling queue is next", with_profiling, IN_ORDER_LISTS, draws="ZE-CB-HOST-RESET"),
        Case("the next queue does not profile", without_profiling, IN_ORDER_LISTS, twin=True),
    ),
)
