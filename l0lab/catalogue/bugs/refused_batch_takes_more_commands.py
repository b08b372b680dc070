"""After a failed flush, a batched queue appends to its closed list."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import BATCHED, fill, refusing, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.catalogue.v2_idioms import RUN_BATCH
from l0lab.running.sim import Sim


def fill_after_a_failed_flush(sim: Sim, flush_again: bool) -> None:
    ur, queue = sim.ur, sim.queue(BATCHED)
    release(sim, fill(sim, queue))
    with refusing(sim, RUN_BATCH):
        ur.queue_flush(queue)
    if flush_again:
        ur.queue_flush(queue)
    release(sim, fill(sim, queue))
    ur.queue_finish(queue)


def goes_on(sim: Sim) -> None:
    fill_after_a_failed_flush(sim, flush_again=False)


def flushes_again(sim: Sim) -> None:
    fill_after_a_failed_flush(sim, flush_again=True)


ENTRY = Entry(
    name="refused-batch-takes-more-commands",
    title="After a failed flush, a batched queue appends to its closed list",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.DATA, "a flush that fails"),
    story="""
        A flush closes the batch's list and then has the immediate list run it. If that fails, the
        queue keeps the closed list as its open batch. The next command is appended to it, and never
        runs.
        """,
    cases=(
        Case("the program goes on", goes_on, draws="ZE-LIST-APPEND-CLOSED"),
        Case("it flushes again first", flushes_again, twin=True),
    ),
)
