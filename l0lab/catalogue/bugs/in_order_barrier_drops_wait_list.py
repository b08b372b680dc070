"""A barrier on an in-order list ignores its wait list."""

from adapter import EventInfo
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import (
    IN_ORDER_LISTS,
    NO_IN_ORDER_LISTS,
    fill,
    host_controlled_event,
    release,
)
from l0lab.running.sim import Sim


def behind_an_imported_event(sim: Sim) -> None:
    queue = sim.queue()
    with host_controlled_event(sim) as (native, imported):
        barrier = sim.ur.enqueue_events_wait_with_barrier(queue, [imported], event=True)
        filled = fill(sim, queue)
        status = sim.ur.event_get_info(barrier, EventInfo.COMMAND_EXECUTION_STATUS)
        sim.note(f"ahead of the host's signal, the barrier is {status.name}")
        sim.ze.event_host_signal(native)
        sim.ur.queue_finish(queue)
        release(sim, barrier, filled)


def behind_another_queue(sim: Sim) -> None:
    queue, filled = sim.queue(), fill(sim, sim.queue())
    barrier = sim.ur.enqueue_events_wait_with_barrier(queue, [filled], event=True)
    sim.ur.event_wait([barrier])
    release(sim, barrier, filled)


ENTRY = Entry(
    name="in-order-barrier-drops-wait-list",
    title="A barrier on an in-order list ignores its wait list",
    adapter="v1",
    upstream="unified-runtime #2117, fixed by 96f66e0f2; only the tags v0.10.5 and v0.10.6 have it",
    story="""
        A barrier left out its wait whenever its list was in-order. But a list's order says nothing
        about imported events or those of other queues, so these dependencies were lost.
        """,
    cases=(
        Case(
            "it waits for an imported event",
            behind_an_imported_event,
            IN_ORDER_LISTS,
            draws="UR-ORDER",
        ),
        Case(
            "it waits for another queue",
            behind_another_queue,
            IN_ORDER_LISTS,
            draws="UR-WAIT-RETURNED-EARLY",
        ),
        Case("the list is not in-order", behind_an_imported_event, NO_IN_ORDER_LISTS, twin=True),
    ),
    figures=("zeCommandListAppendWaitOnEvents",),
)
