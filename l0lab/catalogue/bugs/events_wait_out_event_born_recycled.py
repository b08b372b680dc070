"""An events-wait hands out an event that it has already recycled."""

from adapter import Event, Queue
from l0lab.catalogue.entry import SYMPTOMS_OF_FREED_MEMORY, Case, Entry
from l0lab.catalogue.idioms import fill, release
from l0lab.running.sim import Sim


def wait_then_fill(sim: Sim, queue: Queue, wait: list[Event]) -> None:
    waited = sim.ur.enqueue_events_wait(queue, wait, event=True)
    filled = fill(sim, queue)
    sim.ur.event_wait([waited])
    release(sim, *wait, waited, filled)


def no_wait_list(sim: Sim) -> None:
    wait_then_fill(sim, sim.queue(), [])


def wait_list(sim: Sim) -> None:
    queue = sim.queue()
    wait_then_fill(sim, queue, [fill(sim, queue)])


ENTRY = Entry(
    name="events-wait-out-event-born-recycled",
    title="An events-wait hands out an event that it has already recycled",
    adapter="v1",
    upstream="unified-runtime #2524, fixed by da04d1380; only the tags v0.11.1 and v0.11.2 have it",
    story="""
        The first attempt to cure events-wait-out-event-leak dropped both references to the event
        before urEnqueueEventsWait returned. The caller got an event that lay in the cache, and the
        next command took it.
        """,
    cases=(
        Case(
            "no wait list",
            no_wait_list,
            draws="UR-HEAP-USE-AFTER-FREE",
            on_intel=SYMPTOMS_OF_FREED_MEMORY,
        ),
        Case("a wait list", wait_list, twin=True),
    ),
    figures=("zeEventCreate",),
)
