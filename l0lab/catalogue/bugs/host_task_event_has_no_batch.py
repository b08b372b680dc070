"""A wait for a batched host task hangs."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import BATCHED, fill, release
from l0lab.running.sim import Sim


def wait_for_a_task(sim: Sim, flush: bool) -> None:
    ur, queue = sim.ur, sim.queue(BATCHED)
    release(sim, fill(sim, queue))
    task = ur.enqueue_host_task_exp(queue, lambda: sim.note("the task ran"), event=True)
    if flush:
        ur.queue_flush(queue)
    ur.event_wait([task])
    release(sim, task)


def without_a_flush(sim: Sim) -> None:
    wait_for_a_task(sim, flush=False)


def after_a_flush(sim: Sim) -> None:
    wait_for_a_task(sim, flush=True)


ENTRY = Entry(
    name="host-task-event-has-no-batch",
    title="A wait for a batched host task hangs",
    adapter="v2",
    upstream="fixed in passing by 5ef85703f, which is intel/llvm #21324",
    story="""
        An event of a batched queue carries the number of its batch, by which a wait knows to submit
        that. A host task's event was made without one, so a wait for it left the batch open.
        """,
    cases=(
        Case("the batch is still open", without_a_flush, draws="ZE-LIST-NEVER-SUBMITTED"),
        Case("the queue is flushed first", after_a_flush, twin=True),
    ),
)
