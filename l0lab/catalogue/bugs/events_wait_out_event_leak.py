"""The event of an events-wait with no wait list leaks, with its queue."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import fill, release
from l0lab.running.sim import Sim


def no_wait_list(sim: Sim) -> None:
    release(sim, sim.ur.enqueue_events_wait(sim.queue(), event=True))


def wait_list(sim: Sim) -> None:
    queue = sim.queue()
    filled = fill(sim, queue)
    release(sim, filled, sim.ur.enqueue_events_wait(queue, [filled], event=True))


ENTRY = Entry(
    name="events-wait-out-event-leak",
    title="The event of an events-wait with no wait list leaks, with its queue",
    adapter="v1",
    upstream="unified-runtime #2612, fixed by 21bf4befe",
    story="""
        With no wait list, urEnqueueEventsWait gives an event that is complete already and belongs
        to no command list. The adapter drops its own reference when it cleans up a list, which
        never happens for this event. The event in turn keeps its queue alive.
        """,
    cases=(
        Case("no wait list", no_wait_list, draws="ZE-LEAK"),
        Case("a wait list", wait_list, twin=True),
    ),
    figures=("zeEventCreate", "zeEventDestroy"),
)
