"""A barrier holds back only one of an out-of-order queue's four lists."""

from adapter import Queue, QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, copy, fill, note_contents, release
from l0lab.running.sim import Sim


def fill_barrier_copy(sim: Sim, queue: Queue) -> None:
    source = sim.usm("device", SIZE)
    filled = fill(sim, queue, source)
    sim.ur.enqueue_events_wait_with_barrier(queue)
    result, copied = copy(sim, queue, source)
    sim.ur.queue_finish(queue)
    note_contents(sim, result)
    release(sim, filled, copied)


def out_of_order(sim: Sim) -> None:
    fill_barrier_copy(sim, sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE))


def in_order(sim: Sim) -> None:
    fill_barrier_copy(sim, sim.queue())


ENTRY = Entry(
    name="ooo-barrier-holds-one-list",
    title="A barrier holds back only one of an out-of-order queue's four lists",
    adapter="v2",
    upstream="intel/llvm #21251, fixed by 40b4592b2",
    story="""
        The queue deals its commands onto four in-order lists. A barrier signals one event on each,
        and each list should then wait for all four. The loop put every wait on the first list, so a
        later command on another could overtake the barrier.

        The author of the fix could make it fail on no released GPU, only on a simulator. The
        missing order shows here under every schedule, and the stale data under some.
        """,
    cases=(
        Case("an out-of-order queue", out_of_order, draws="ZE-MEM-RACE"),
        Case("an in-order queue", in_order, twin=True),
    ),
    timing_dependent=True,
)
