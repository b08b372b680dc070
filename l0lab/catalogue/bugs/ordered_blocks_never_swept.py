"""Memory that a queue has freed is kept for ever, with the event of its free."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, settle
from l0lab.running.sim import Sim


def allocate_and_free(sim: Sim, in_order: bool) -> None:
    ur, queue = sim.ur, sim.queue()
    block, ready = ur.enqueue_usm_device_alloc_exp(queue, SIZE, event=True)
    settle(sim, ready)
    if in_order:
        settle(sim, ur.enqueue_usm_free_exp(queue, block, event=True))
    else:
        ur.usm_free(sim.context, block)
    ur.queue_finish(queue)


def freed_by_the_queue(sim: Sim) -> None:
    allocate_and_free(sim, in_order=True)


def freed_by_the_host(sim: Sim) -> None:
    allocate_and_free(sim, in_order=False)


ENTRY = Entry(
    name="ordered-blocks-never-swept",
    title="Memory that a queue has freed is kept for ever, with the event of its free",
    adapter="v1",
    upstream="intel/llvm #18406 (343b765a2)",
    story="""
        A queue's finish gives back the blocks that it has freed, pool by pool. The loop took a pool
        with nothing to free as the sign to stop, and so did that of the context's end. The blocks
        of the later pools stayed, and so did their events. The fix visits every pool.
        """,
    cases=(
        Case("the queue frees the block", freed_by_the_queue, draws="ZE-LEAK"),
        Case("the host does", freed_by_the_host, twin=True),
    ),
)
