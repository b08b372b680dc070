"""The native handle of a batched command's event is never signalled."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def wait_natively(sim: Sim, flush: bool) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    filled = fill(sim, queue)
    if flush:
        sim.ur.queue_flush(queue)
    sim.ze.event_host_synchronize(sim.ur.event_get_native_handle(filled))
    sim.ur.queue_finish(queue)
    release(sim, filled)


def without_a_flush(sim: Sim) -> None:
    wait_natively(sim, flush=False)


def after_a_flush(sim: Sim) -> None:
    wait_natively(sim, flush=True)


ENTRY = Entry(
    name="native-handle-leaves-batch-open",
    title="A wait on the native handle of a batched command's event hangs",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.HANG, "a wait in the driver for a batched queue's event"),
    story="""
        Whoever holds a native handle waits on it without the adapter's help, so v1 submits the
        event's batch before it gives the handle out. v2 does not, and the command stays in an open
        list. The simulated driver stalls. One that takes the event as complete would return before
        the command has run.
        """,
    cases=(
        Case("the batch is still open", without_a_flush, draws="ZE-LIST-NEVER-SUBMITTED"),
        Case("the queue is flushed first", after_a_flush, twin=True),
    ),
)
