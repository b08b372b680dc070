"""Each free on an out-of-order queue leaks an event."""

from adapter import QueueFlag
from l0lab.catalogue.entry import READ_AND_SEEN, Case, Entry
from l0lab.catalogue.idioms import SIZE, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def allocate_and_free(sim: Sim, with_event: bool) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    for _ in range(1000):
        block, ready = ur.enqueue_usm_device_alloc_exp(queue, SIZE, event=True)
        freed = ur.enqueue_usm_free_exp(queue, block, wait=[ready], event=with_event)
        ur.queue_finish(queue)
        release(sim, ready, *[freed] * with_event)


def with_no_event(sim: Sim) -> None:
    allocate_and_free(sim, with_event=False)


def with_its_event(sim: Sim) -> None:
    allocate_and_free(sim, with_event=True)


ENTRY = Entry(
    name="ordered-free-leaks-event",
    title="Each free on an out-of-order queue leaks an event",
    adapter="v2",
    upstream=READ_AND_SEEN,
    risk=Risk(
        Reach.DIRECT, Harm.GROWTH, "a queue-ordered free with no event, on an out-of-order queue"
    ),
    story="""
        An out-of-order queue's free always makes an event, for the block's next user to wait for.
        Since b85f1bc05 the block takes a reference of its own, on top of the one that the event
        starts with. If the program did not ask for the event, nobody gives that one back.
        """,
    cases=(
        Case("the free gives no event", with_no_event, draws="ZE-GROWTH"),
        Case("it gives one", with_its_event, twin=True),
    ),
    figures=("zexCounterBasedEventCreate2",),
)
