"""On an integrated GPU, a map passes its queue's barrier."""

from adapter import QueueFlag
from l0lab.catalogue.buffers import INTEGRATED, READ_WRITE, mapped, new_buffer, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import note_contents, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def map_behind_a_barrier(sim: Sim) -> None:
    queue = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE | QueueFlag.SUBMISSION_IMMEDIATE)
    with new_buffer(sim) as buffer:
        written = write(sim, queue, buffer, b"\x2a")
        barrier = sim.ur.enqueue_events_wait_with_barrier(queue, event=True)
        with mapped(sim, queue, buffer, READ_WRITE) as view:
            note_contents(sim, view)
        settle(sim, written, barrier)
        sim.ur.queue_finish(queue)


ENTRY = Entry(
    name="host-map-ignores-barrier",
    title="On an integrated GPU, a map passes its queue's barrier",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT, Harm.DATA, "a map behind a barrier with no wait list, on an integrated GPU"
    ),
    story="""
        An integrated GPU's buffers are in host memory, so the host completes a map by itself. It
        waits for the wait list, and finishes the queue if that is in-order. It does not wait for
        the barrier of an out-of-order queue, so the host reads what the device has yet to write.
        """,
    cases=(
        Case("the GPU is integrated", map_behind_a_barrier, INTEGRATED, draws="ZE-MEM-RACE"),
        Case("it is discrete", map_behind_a_barrier, twin=True),
    ),
)
