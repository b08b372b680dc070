"""An events-wait makes an in-order queue forget another thread's command."""

from adapter import Queue, QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def fill_and_copy(sim: Sim, queue: Queue, with_waits: bool) -> None:
    ur, memory, result = sim.ur, sim.usm("device", 64), sim.usm("host", 64)
    for _ in range(4 if with_waits else 16):
        ur.enqueue_usm_fill(queue, memory, b"\x07", 64)
        ur.enqueue_usm_memcpy(queue, result, memory, 64)
        if with_waits:
            release(sim, ur.enqueue_events_wait(queue, event=True))


def share_a_batched_queue(sim: Sim) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    for with_waits in (True, False):
        sim.host.spawn(fill_and_copy, sim, queue, with_waits)


# No batch stays open, which releases before 2025.3.0 would also leave out of the wait.
_AT_ONCE = Setup(env={"UR_L0_BATCH_SIZE": "1", "UR_L0_COPY_BATCH_SIZE": "1"})
_UNEVEN = NO_IN_ORDER_LISTS | _AT_ONCE | Setup(schedule="random:0")
_LOCK_KEPT = _UNEVEN | Setup(env={"UR_L0_QUEUE_SYNCHRONIZE_NON_BLOCKING": "0"})

ENTRY = Entry(
    name="events-wait-displaces-last-command",
    title="An events-wait makes an in-order queue forget another thread's command",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT,
        Harm.DATA,
        "an events-wait while another thread enqueues on the same in-order queue",
    ),
    story="""
        An events-wait with no wait list blocks the host, and may unlock the queue meanwhile. It
        then makes its own finished event the queue's last. If another thread has enqueued a command
        during the wait, the next one is not ordered after it.
        """,
    cases=(
        Case("two threads share a queue", share_a_batched_queue, _UNEVEN, draws="UR-ORDER"),
        Case("the wait keeps the lock", share_a_batched_queue, _LOCK_KEPT, twin=True),
    ),
    timing_dependent=True,
)
