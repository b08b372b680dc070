"""An allocation hangs on the free of a queue that discards events."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, settle
from l0lab.running.sim import Sim


def free_then_allocate(sim: Sim, flags: int) -> None:
    ur, first, second = sim.ur, sim.queue(flags), sim.queue()
    block, ready = ur.enqueue_usm_device_alloc_exp(first, SIZE, event=True)
    ur.enqueue_usm_free_exp(first, block)
    sim.host.sleep(1_000_000)
    block, again = ur.enqueue_usm_device_alloc_exp(second, SIZE, event=True)
    settle(sim, ready, again)
    ur.usm_free(sim.context, block)


def on_a_discard_queue(sim: Sim) -> None:
    free_then_allocate(sim, QueueFlag.DISCARD_EVENTS)


def on_a_plain_queue(sim: Sim) -> None:
    free_then_allocate(sim, 0)


ENTRY = Entry(
    name="ordered-block-taken-from-discard-queue",
    title="An allocation hangs on the free of a queue that discards events",
    adapter="v1",
    upstream="intel/llvm #21320 (b85f1bc05)",
    story="""
        A queue with no freed block of its own took another queue's, and waited for the event of
        that free. An in-order discard queue resets an event that nobody asked for straight after
        its command, so the wait missed the signal. The fix keeps each block to the queue that freed
        it.
        """,
    cases=(
        Case(
            "the first queue discards events", on_a_discard_queue, draws="ZE-EVENT-NEVER-SIGNALLED"
        ),
        Case("it keeps them", on_a_plain_queue, twin=True),
    ),
)
