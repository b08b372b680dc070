"""An events-wait hangs on a batch that it did not submit."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import fill, release
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def fill_twice_and_wait(sim: Sim, flags: int = 0, flush: bool = False) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED | flags)
    events = fill(sim, queue), fill(sim, queue)
    if flush:
        sim.ur.queue_flush(queue)
    waited = sim.ur.enqueue_events_wait(queue, event=True)
    sim.ur.event_wait([waited])
    release(sim, *events, waited)


def in_order(sim: Sim) -> None:
    fill_twice_and_wait(sim)


def out_of_order(sim: Sim) -> None:
    fill_twice_and_wait(sim, QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)


def flushed(sim: Sim) -> None:
    fill_twice_and_wait(sim, flush=True)


_FIXED_BATCHES = Setup(env={"UR_L0_BATCH_SIZE": "4"})

ENTRY = Entry(
    name="events-wait-skips-open-batch",
    title="An events-wait hangs on a batch that it did not submit",
    adapter="v1",
    upstream="intel/llvm #18343, fixed by b6d49980b",
    story="""
        With no wait list, urEnqueueEventsWait waits on the host for the queue. It did not first
        submit the open batch. An in-order queue then waits for an event whose list the device was
        never given. An out-of-order queue returns, with the batch still not run.

        A fixed batch size keeps the batch open. With the default, a command is submitted at once if
        the one before it has ended.
        """,
    cases=(
        Case("an in-order queue", in_order, _FIXED_BATCHES, draws="ZE-LIST-NEVER-SUBMITTED"),
        Case("an out-of-order queue", out_of_order, _FIXED_BATCHES, draws="UR-WAIT-RETURNED-EARLY"),
        Case("a flush comes first", flushed, _FIXED_BATCHES, twin=True),
    ),
    figures=("zeCommandQueueExecuteCommandLists",),
)
