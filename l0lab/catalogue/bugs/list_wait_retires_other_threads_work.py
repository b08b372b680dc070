"""A finish of an out-of-order queue marks another thread's pending command as complete."""

from adapter import QueueFlag
from l0lab.catalogue.bugs.finish_completes_other_threads_work import fill_and_read
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def share_an_out_of_order_queue(sim: Sim) -> None:
    queue = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    for _ in range(2):
        sim.host.spawn(fill_and_read, sim, queue)


_UNEVEN = Setup(schedule="random:0")
_LOCK_KEPT = _UNEVEN | Setup(env={"UR_L0_QUEUE_SYNCHRONIZE_NON_BLOCKING": "0"})

ENTRY = Entry(
    name="list-wait-retires-other-threads-work",
    title="A finish of an out-of-order queue completes another thread's pending command",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DEFAULT,
        Harm.DATA,
        "two threads that submit to one out-of-order queue, and wait for it",
    ),
    story="""
        A finish or a blocking call unlocks the queue while it waits for each immediate list. On
        waking it marks all of the list's events complete, also those that another thread has added
        meanwhile. Waits for them return at once, and their driver events are reset or destroyed
        while in use. An in-order queue does the same if its last command asked for no event.
        """,
    cases=(
        Case(
            "two threads share a queue",
            share_an_out_of_order_queue,
            _UNEVEN,
            draws="UR-WAIT-RETURNED-EARLY",
        ),
        Case("the wait keeps the lock", share_an_out_of_order_queue, _LOCK_KEPT, twin=True),
    ),
    figures=("zeCommandListHostSynchronize",),
    timing_dependent=True,
)
