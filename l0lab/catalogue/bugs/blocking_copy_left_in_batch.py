"""A blocking copy is left in an open batch, and the call returns."""

from adapter import Queue, QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, fill, note_contents, release
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def copy_and_read(sim: Sim, queue: Queue) -> None:
    source, destination = sim.usm("device", SIZE), sim.usm("host", SIZE)
    other = sim.queue(QueueFlag.SUBMISSION_IMMEDIATE)
    filled = fill(sim, other, source)
    sim.ur.queue_finish(other)

    copied = sim.ur.enqueue_usm_memcpy(queue, destination, source, SIZE, blocking=True, event=True)
    note_contents(sim, destination)
    release(sim, filled, copied)


def idle_queue(sim: Sim) -> None:
    copy_and_read(sim, sim.queue(QueueFlag.SUBMISSION_BATCHED))


def busy_queue(sim: Sim) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    release(sim, fill(sim, queue))
    copy_and_read(sim, queue)


ENTRY = Entry(
    name="blocking-copy-left-in-batch",
    title="A blocking copy returns before it has run",
    adapter="v1",
    upstream="intel/llvm #18876, fixed by d6eafe112",
    story="""
        A queue on regular command lists keeps its list open until a batch is full. The test for
        that ignored the blocking flag, so a blocking copy could join a batch and return. The host
        then read what the destination held before.

        A command for an idle queue is submitted at once, which hides the bug. SYCL_UR_TRACE=2
        turns that short cut off, and so does any earlier command that was not waited for. The fix
        closes the batch for a blocking command, and still batches the others.
        """,
    cases=(
        Case("a fill is still in flight", busy_queue, draws="UR-BLOCKING-RETURNED-EARLY"),
        Case(
            "an idle queue, with tracing on",
            idle_queue,
            Setup(env={"SYCL_UR_TRACE": "2"}),
            draws="UR-BLOCKING-RETURNED-EARLY",
        ),
        Case("an idle queue", idle_queue, twin=True),
    ),
    figures=("zeCommandQueueSynchronize",),
)
