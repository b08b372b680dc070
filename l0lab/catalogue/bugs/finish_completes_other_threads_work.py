"""A finish marks another thread's pending command as complete."""

from adapter import Queue
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, fill, release
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def fill_and_read(sim: Sim, queue: Queue) -> None:
    memory = sim.usm("host", SIZE)
    for _ in range(3):
        filled = fill(sim, queue, memory)
        sim.ur.queue_finish(queue)
        sim.host.read(memory, SIZE)
        release(sim, filled)


def shared_queue(sim: Sim) -> None:
    for queue in [sim.queue()] * 2:
        sim.host.spawn(fill_and_read, sim, queue)


def own_queues(sim: Sim) -> None:
    for queue in (sim.queue(), sim.queue()):
        sim.host.spawn(fill_and_read, sim, queue)


_UNEVEN = Setup(schedule="random:0")

ENTRY = Entry(
    name="finish-completes-other-threads-work",
    title="A finish marks another thread's pending command as complete",
    adapter="v1",
    upstream="unified-runtime #1749, fixed by 6db9291f2; it was in 2024.2.0",
    story="""
        urQueueFinish unlocked the queue while it waited for the last event. On waking it marked all
        of the queue's events complete, also those that another thread had added meanwhile. That
        thread's own finish then found nothing to wait for.
        """,
    cases=(
        Case("two threads share a queue", shared_queue, _UNEVEN, draws="UR-WAIT-RETURNED-EARLY"),
        Case("each has its own", own_queues, _UNEVEN, twin=True),
    ),
    figures=("zeEventHostSynchronize",),
    timing_dependent=True,
)
