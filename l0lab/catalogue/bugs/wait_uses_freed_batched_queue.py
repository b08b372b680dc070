"""A wait for an event of a released batched queue uses the freed queue."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, SYMPTOMS_OF_FREED_MEMORY, Case, Entry
from l0lab.catalogue.idioms import fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def wait_for_a_fill(sim: Sim, release_queue: bool) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    filled = fill(sim, queue)
    sim.ur.queue_finish(queue)
    if release_queue:
        sim.ur.queue_release(queue)
    sim.ur.event_wait([filled])
    release(sim, filled)


def queue_released(sim: Sim) -> None:
    wait_for_a_fill(sim, release_queue=True)


def queue_held(sim: Sim) -> None:
    wait_for_a_fill(sim, release_queue=False)


ENTRY = Entry(
    name="wait-uses-freed-batched-queue",
    title="A wait for an event of a released batched queue uses the freed queue",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.CRASH, "a wait for an event of a batched queue that is gone"),
    story="""
        Before a wait, an event of a batched queue calls that queue to have its batch submitted. It
        holds no reference to the queue, which may have been released. What Intel's binary does
        depends on the freed memory: it crashes, or submits the batch of a new queue in that place.
        The presets do the same, on the assumption that only the next queue takes that memory.
        """,
    cases=(
        Case(
            "the queue is released first",
            queue_released,
            draws="UR-HEAP-USE-AFTER-FREE",
            on_intel=SYMPTOMS_OF_FREED_MEMORY,
        ),
        Case("the queue is still held", queue_held, twin=True),
    ),
)
