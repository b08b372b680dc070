"""A barrier on an in-order list does not wait for events that all devices can use."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import (
    IN_ORDER_LISTS,
    NO_IN_ORDER_LISTS,
    SIZE,
    copy,
    fill,
    note_contents,
    release,
)
from l0lab.running.sim import Sim


def wait_for_a_timestamp(sim: Sim) -> None:
    ur, producer, consumer, source = sim.ur, sim.queue(), sim.queue(), sim.usm("host", SIZE)
    filled = fill(sim, producer, source)
    stamped = ur.enqueue_timestamp_recording_exp(producer)
    barrier = ur.enqueue_events_wait_with_barrier(consumer, [stamped], event=True)
    result, copied = copy(sim, consumer, source)
    ur.event_wait([copied])
    note_contents(sim, result)
    ur.queue_finish(producer)
    release(sim, filled, stamped, barrier, copied)


ENTRY = Entry(
    name="in-order-barrier-skips-multi-device-events",
    title="A barrier on an in-order list does not wait for a timestamp or another device",
    adapter="v1",
    upstream="intel/llvm #17620, fixed by 197d158fc",
    story="""
        What was left of in-order-barrier-drops-wait-list: on a driver in-order list, a barrier
        took each event that all devices can use out of its wait list. Those are the events of
        timestamp recordings, the proxies for another device's work and, from 2025.1, the events of
        a low-power queue's barriers. The list's own order covers none from another queue. The
        lines went with a tidying of the checks for in-order lists.
        """,
    cases=(
        Case("driver in-order lists", wait_for_a_timestamp, IN_ORDER_LISTS, draws="UR-ORDER"),
        Case("ordinary lists", wait_for_a_timestamp, NO_IN_ORDER_LISTS, twin=True),
    ),
)
