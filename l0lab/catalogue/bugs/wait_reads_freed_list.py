"""A wait for an event of a released in-order queue reads the freed record of its list."""

from l0lab.catalogue.entry import GENERATED, SYMPTOMS_OF_FREED_MEMORY, Case, Entry
from l0lab.catalogue.idioms import fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim
from l0sim import SPIRV_MAGIC

# The adapter copies a program's bytes to the heap. These are as many as the record has, in every
# release, so they take its place. They are never built.
_OTHER_DATA = SPIRV_MAGIC + bytes(range(228))


def wait_for_fills(sim: Sim, release_queue: bool) -> None:
    # Which freed block is used next goes by the heap's state, which the first rounds settle.
    for _ in range(4):
        queue = sim.queue()
        filled = fill(sim, queue)
        sim.ur.queue_finish(queue)
        if release_queue:
            sim.ur.queue_release(queue)
        program = sim.ur.program_create_with_il(sim.context, _OTHER_DATA)
        sim.ur.event_wait([filled])
        release(sim, filled)
        sim.ur.program_release(program)


def queue_released(sim: Sim) -> None:
    wait_for_fills(sim, release_queue=True)


def queue_held(sim: Sim) -> None:
    wait_for_fills(sim, release_queue=False)


ENTRY = Entry(
    name="wait-reads-freed-list",
    title="A wait for an event of a released in-order queue reads the freed record of its list",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.CRASH, "a wait for an event of an in-order queue that is gone"),
    story="""
        An event keeps its queue alive, and points at the record of its list in that queue. The
        program's last urQueueRelease frees those records. On an in-order queue with immediate
        lists, urEventWait then searches the freed record for the event. That does no harm until
        the memory holds other data, and may crash from then on. A wait list on another device reads
        such a record too, if the release has left the event pending (finish-trusts-last-command).
        """,
    cases=(
        Case(
            "the queue is released first",
            queue_released,
            draws="UR-HEAP-STALE-READ",
            on_intel=SYMPTOMS_OF_FREED_MEMORY,
        ),
        Case("the queue is still held", queue_held, twin=True),
    ),
)
