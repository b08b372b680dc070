"""An out-of-order queue gives its events back to a context that has ended."""

from l0lab.catalogue.entry import READ, Case, Entry
from l0lab.catalogue.idioms import OUT_OF_ORDER
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.catalogue.v2_idioms import release_both, used_queue
from l0lab.running.sim import Sim


def out_of_order(sim: Sim) -> None:
    context, queue = used_queue(sim, OUT_OF_ORDER)
    # 2025.2 gives an in-order queue for this flag, which has a bug of its own here.
    lists = {sim.ur.queue_get_native_handle(queue) for _ in range(2)}
    release_both(sim, context, queue, context_first=len(lists) > 1)


def queue_first(sim: Sim) -> None:
    release_both(sim, *used_queue(sim, OUT_OF_ORDER), context_first=False)


ENTRY = Entry(
    name="ooo-queue-events-outlive-context",
    title="An out-of-order queue gives its events back to a context that has ended",
    adapter="v2",
    upstream=READ,
    risk=Risk(
        Reach.DIRECT, Harm.CRASH, "an out-of-order queue that holds its context's last reference"
    ),
    story="""
        A queue retains its context through its lists. The out-of-order queue declares its pool of
        events before them, so the pool is given back last. If the queue had the last reference, the
        pool goes into freed memory, and its events outlive the driver's context.
        """,
    cases=(
        Case("the context is released first", out_of_order, draws="ZE-CONTEXT-CHILDREN"),
        Case("the queue is released first", queue_first, twin=True),
    ),
)
