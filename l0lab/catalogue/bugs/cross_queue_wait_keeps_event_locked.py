"""A wait for another queue's event deadlocks with a finish of the waiting queue."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, fill, launch_slow, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def enqueue_among_finishes(sim: Sim, is_awaited_twice: bool) -> None:
    ur, producer, consumer = sim.ur, sim.queue(), sim.queue()
    produced = launch_slow(sim, producer)
    consumed = launch_slow(sim, consumer, *[produced] * is_awaited_twice)

    def fill_and_finish() -> None:
        release(sim, fill(sim, sim.queue()))
        ur.queue_finish(consumer)

    threads = [sim.host.spawn(ur.queue_finish, producer), sim.host.spawn(fill_and_finish)]
    release(sim, launch_slow(sim, consumer, produced))
    for thread in threads:
        sim.host.join(thread)
    ur.queue_finish(consumer)
    release(sim, produced, consumed)


def awaited_twice(sim: Sim) -> None:
    enqueue_among_finishes(sim, is_awaited_twice=True)


def awaited_once(sim: Sim) -> None:
    enqueue_among_finishes(sim, is_awaited_twice=False)


ENTRY = Entry(
    name="cross-queue-wait-keeps-event-locked",
    title="A wait for another queue's event deadlocks with a finish",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DEFAULT,
        Harm.HANG,
        "one thread that waits for a queue while another gives it a dependency",
    ),
    story="""
        A queue lets go of its lock to look at an event of another queue, and takes it back while it
        still holds the event's lock. A thread that retires the queue's commands takes the two in
        the other order, for each event that they waited for. If that is the same event, both hang.
        """,
    cases=(
        Case(
            "an earlier command waited for the event too",
            awaited_twice,
            NO_IN_ORDER_LISTS,
            draws="HOST-DEADLOCK",
        ),
        Case("none did", awaited_once, NO_IN_ORDER_LISTS, twin=True),
    ),
    timing_dependent=True,
)
