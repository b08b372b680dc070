"""One release of a barrier's event drops two references."""

from adapter import Event, Queue
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import NO_CACHING, fill, release
from l0lab.running.sim import Sim


def release_one_of_two(sim: Sim, queue: Queue, event: Event) -> None:
    sim.ur.event_retain(event)
    sim.ur.event_wait([event])
    sim.ur.event_release(event)
    later = fill(sim, queue)
    sim.ur.event_wait([event, later])
    release(sim, event, later)


def event_of_a_barrier(sim: Sim) -> None:
    queue = sim.queue()
    release_one_of_two(sim, queue, sim.ur.enqueue_events_wait_with_barrier(queue, event=True))


def event_of_a_fill(sim: Sim) -> None:
    queue = sim.queue()
    release_one_of_two(sim, queue, fill(sim, queue))


ENTRY = Entry(
    name="barrier-event-released-twice",
    title="One release of a barrier's event drops two references",
    adapter="v1",
    upstream="intel/llvm #21871, fixed by 3988eed08",
    story="""
        urEventRelease treats a completed barrier or wait specially. If the event was cleaned up
        already, it dropped the adapter's own reference, which the cleanup had dropped before. The
        count reached zero while another holder remained, and the next command took the event.
        """,
    also_shows_as="ur_die: urEventWait must not be called for an internal event",
    cases=(
        Case(
            "a barrier's event has two holders",
            event_of_a_barrier,
            draws="UR-HEAP-FREED-WHILE-HELD",
            on_intel=("UR-EVENT-RECYCLED",),
        ),
        Case(
            "the same with event caching off",
            event_of_a_barrier,
            NO_CACHING,
            draws="UR-HEAP-FREED-WHILE-HELD",
            on_intel=("UR-EVENT-RECYCLED",),
        ),
        Case("a fill's event has two holders", event_of_a_fill, twin=True),
    ),
)
