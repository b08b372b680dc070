"""A batched queue of v2 that is only polled never becomes empty."""

from adapter import QueueInfo
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import BATCHED, fill, poll_until, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def poll_the_queue(sim: Sim, flush: bool) -> None:
    ur, queue = sim.ur, sim.queue(BATCHED)
    release(sim, fill(sim, queue))
    if flush:
        ur.queue_flush(queue)
    poll_until(sim, lambda: ur.queue_get_info(queue, QueueInfo.EMPTY), "the queue")


def only_polled(sim: Sim) -> None:
    poll_the_queue(sim, flush=False)


def flushed_first(sim: Sim) -> None:
    poll_the_queue(sim, flush=True)


ENTRY = Entry(
    name="open-batch-never-empties",
    title="A batched queue of v2 that is only polled never becomes empty",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.HANG, "a loop on ext_oneapi_empty, with a batched queue"),
    story="""
        While its open batch has a command, v2 answers UR_QUEUE_INFO_EMPTY with false and makes no
        driver call. Nothing submits that batch, so a loop on SYCL's ext_oneapi_empty spins for
        ever.
        """,
    cases=(
        Case("the program only polls", only_polled, draws="SCENARIO-EXPECTATION"),
        Case("it flushes first", flushed_first, twin=True),
    ),
)
