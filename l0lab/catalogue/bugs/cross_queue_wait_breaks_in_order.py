"""Two threads' commands on one in-order queue are left unordered."""

from adapter import Queue, QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def depend_and_fill(sim: Sim, producer: Queue, queue: Queue) -> None:
    for _ in range(3):
        produced = fill(sim, producer)
        filled = sim.ur.enqueue_usm_fill(
            queue, sim.usm("device", 64), b"\x07", 64, wait=[produced], event=True
        )
        followed = fill(sim, queue)
        sim.ur.event_wait([followed])
        release(sim, produced, filled, followed)


def wait_for_another_queue(sim: Sim) -> None:
    queue = sim.queue()
    for _ in range(2):
        sim.host.spawn(depend_and_fill, sim, sim.queue(QueueFlag.SUBMISSION_BATCHED), queue)


def wait_for_the_same_queue(sim: Sim) -> None:
    queue = sim.queue()
    for _ in range(2):
        sim.host.spawn(depend_and_fill, sim, queue, queue)


_UNEVEN = NO_IN_ORDER_LISTS | Setup(env={"UR_L0_BATCH_SIZE": "4"}, schedule="random:2")

ENTRY = Entry(
    name="cross-queue-wait-breaks-in-order",
    title="Two threads' commands on one in-order queue are left unordered",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.DATA, "two threads that enqueue on one in-order queue at once"),
    story="""
        A command on an in-order queue waits for the queue's last event. v1 reads that event first,
        and then unlocks the queue for each event of another queue in the wait list. If a second
        thread enqueues in that gap, both commands follow the same event, and not each other.
        """,
    cases=(
        Case(
            "two threads wait for another queue", wait_for_another_queue, _UNEVEN, draws="UR-ORDER"
        ),
        Case("they wait for the same queue", wait_for_the_same_queue, _UNEVEN, twin=True),
    ),
    timing_dependent=True,
)
