"""A finish makes an in-order queue forget the command that another thread has just enqueued."""

from adapter import Queue, QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, SIZE, copy, fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def enqueue_and_finish(sim: Sim, queue: Queue, copies: bool) -> None:
    memory = sim.usm("device", SIZE)
    for _ in range(12):
        release(sim, copy(sim, queue, memory)[1] if copies else fill(sim, queue, memory))
        sim.ur.queue_finish(queue)


def share_a_batched_queue(sim: Sim) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    for copies in (True, False):
        sim.host.spawn(enqueue_and_finish, sim, queue, copies)


_UNEVEN = NO_IN_ORDER_LISTS | Setup(schedule="random:0")
_LOCK_KEPT = _UNEVEN | Setup(env={"UR_L0_QUEUE_FINISH_HOLD_LOCK": "1"})

ENTRY = Entry(
    name="finish-mistakes-reused-event",
    title="A finish makes an in-order queue forget another thread's command",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DEFAULT, Harm.DATA, "a finish of a batched queue while another thread enqueues"
    ),
    story="""
        A finish unlocks a batched queue while it waits. If the queue's last event then has the same
        address as before, it takes the queue to be idle. But a second thread can retire that event
        and get it back from the cache for a new command. The next one is not ordered after that.
        """,
    cases=(
        Case("two threads share a queue", share_a_batched_queue, _UNEVEN, draws="UR-ORDER"),
        Case("the finish keeps the lock", share_a_batched_queue, _LOCK_KEPT, twin=True),
    ),
    timing_dependent=True,
)
