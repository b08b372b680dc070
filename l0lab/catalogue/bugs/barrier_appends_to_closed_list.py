"""A second barrier on a batched queue goes to a list that has been executed."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import MAIN_COPY_ENGINE, SIZE, copy, launch_slow, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def two_barriers(sim: Sim, flush_between: bool) -> None:
    ur = sim.ur
    queue = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE | QueueFlag.SUBMISSION_BATCHED)
    launched = launch_slow(sim, queue)
    _, copied = copy(sim, queue, sim.usm("device", SIZE), launched)
    ur.queue_flush(queue)
    first = ur.enqueue_events_wait_with_barrier(queue, [launched], event=True)
    if flush_between:
        ur.queue_flush(queue)
    second = ur.enqueue_events_wait_with_barrier(queue, event=True)
    ur.queue_finish(queue)
    release(sim, launched, copied, first, second)


def the_first_is_in_an_open_batch(sim: Sim) -> None:
    two_barriers(sim, False)


def it_has_been_submitted(sim: Sim) -> None:
    two_barriers(sim, True)


ENTRY = Entry(
    name="barrier-appends-to-closed-list",
    title="A second barrier on a batched queue goes to a list that has been executed",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DEFAULT, Harm.HANG, "two barriers on a batched out-of-order queue that has copied"
    ),
    story="""
        A barrier on an out-of-order queue takes a list on each engine, the compute engine's open
        batch first. A new list on a copy engine must wait for the previous barrier, and if that is
        in the open batch, v1 executes the batch. The new barrier is then appended to that closed
        list, and its event is never signalled.
        """,
    cases=(
        Case(
            "the first barrier is in an open batch",
            the_first_is_in_an_open_batch,
            MAIN_COPY_ENGINE,
            draws="ZE-LIST-APPEND-CLOSED",
        ),
        Case("it has been submitted", it_has_been_submitted, MAIN_COPY_ENGINE, twin=True),
    ),
)
