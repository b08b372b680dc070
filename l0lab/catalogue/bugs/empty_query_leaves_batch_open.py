"""A batched queue that is only polled never becomes empty."""

from adapter import QueueFlag, QueueInfo
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import fill, launch_slow, poll_until, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def poll_a_busy_queue(sim: Sim, flush: bool) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.SUBMISSION_BATCHED)
    events = launch_slow(sim, queue), fill(sim, queue)
    if flush:
        ur.queue_flush(queue)
    poll_until(sim, lambda: ur.queue_get_info(queue, QueueInfo.EMPTY), "the queue")
    ur.queue_finish(queue)
    release(sim, *events)


def only_polled(sim: Sim) -> None:
    poll_a_busy_queue(sim, False)


def flushed_first(sim: Sim) -> None:
    poll_a_busy_queue(sim, True)


ENTRY = Entry(
    name="empty-query-leaves-batch-open",
    title="A batched queue that is only polled never becomes empty",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.HANG, "a loop on ext_oneapi_empty, with a batched queue"),
    story="""
        A query of an event's status submits that event's batch. A query of UR_QUEUE_INFO_EMPTY
        submits nothing, so a loop on SYCL's ext_oneapi_empty spins for ever once a command waits in
        an open batch.
        """,
    cases=(
        Case("the program only polls", only_polled, draws="SCENARIO-EXPECTATION"),
        Case("it flushes first", flushed_first, twin=True),
    ),
    figures=("zeCommandQueueExecuteCommandLists",),
)
