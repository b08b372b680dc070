"""A release goes on to use the event that it has deleted."""

from l0lab.catalogue.entry import SYMPTOMS_OF_FREED_MEMORY, Case, Entry
from l0lab.catalogue.idioms import NO_CACHING, fill, release
from l0lab.running.sim import Sim


def release_a_finished_wait(sim: Sim) -> None:
    queue = sim.queue()
    # glibc marks the first few freed objects with a random key, which may leave a lock looking
    # free. Those after them get its links, so many are released in a row. A build that writes to
    # one fails only when that memory is allocated again.
    for _ in range(2):
        filled = [fill(sim, queue) for _ in range(16)]
        waited = [sim.ur.enqueue_events_wait(queue, [each], event=True) for each in filled]
        sim.ur.queue_finish(queue)
        release(sim, *filled[::2], *waited, *filled[1::2])


ENTRY = Entry(
    name="event-release-reads-deleted-event",
    title="A release goes on to use the event that it has deleted",
    adapter="v1",
    upstream="intel/llvm #18164, fixed by 5db30f7fa",
    story="""
        For a completed barrier or wait, urEventRelease does more cleanup after it drops the
        caller's reference. With event caching off, that drop may have deleted the object. No driver
        call shows this. With glibc's allocator, 2025.1 hangs on the object's lock, and 2025.2
        corrupts the list of free blocks.
        """,
    cases=(
        Case(
            "event caching is off",
            release_a_finished_wait,
            NO_CACHING,
            draws="UR-HEAP-USE-AFTER-FREE",
            on_intel=SYMPTOMS_OF_FREED_MEMORY,
        ),
        Case("event caching is on", release_a_finished_wait, twin=True),
    ),
)
