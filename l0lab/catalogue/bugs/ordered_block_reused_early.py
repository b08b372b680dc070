"""An out-of-order queue hands out a block whose free is still pending."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, settle
from l0lab.running.sim import Sim


def use_twice(sim: Sim, flags: int) -> None:
    ur, queue, events = sim.ur, sim.queue(flags), []
    for _ in range(2):
        block, ready = ur.enqueue_usm_device_alloc_exp(queue, SIZE, event=True)
        filled = ur.enqueue_usm_fill(queue, block, b"a", SIZE, wait=[ready], event=True)
        events += [ready, filled, ur.enqueue_usm_free_exp(queue, block, wait=[filled], event=True)]
    settle(sim, *events)
    ur.queue_finish(queue)


def out_of_order(sim: Sim) -> None:
    use_twice(sim, QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)


def in_order(sim: Sim) -> None:
    use_twice(sim, 0)


ENTRY = Entry(
    name="ordered-block-reused-early",
    title="An out-of-order queue hands out a block whose free is still pending",
    adapter="v2",
    upstream="intel/llvm #21320 (b85f1bc05)",
    story="""
        A block that a queue has freed serves its next allocation. On an in-order queue that needs
        no wait, and v2 took every queue for one. On an out-of-order queue the new owner's commands
        then raced with the old one's. The fix waits for the event of the free.
        """,
    cases=(
        Case("the queue is out-of-order", out_of_order, draws="ZE-MEM-RACE"),
        Case("it is in-order", in_order, twin=True),
    ),
)
