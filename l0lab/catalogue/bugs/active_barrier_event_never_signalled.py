"""After a barrier, an out-of-order queue reuses no event until it is finished."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, fill, release
from l0lab.running.sim import Sim

ROUNDS = 200


def fill_and_wait(sim: Sim, after_a_barrier: bool) -> None:
    queue, memory = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE), sim.usm("host", SIZE)
    if after_a_barrier:
        release(sim, sim.ur.enqueue_events_wait_with_barrier(queue, event=True))
    for _ in range(ROUNDS):
        sim.ur.event_wait([filled := fill(sim, queue, memory)])
        release(sim, filled)


def with_a_barrier(sim: Sim) -> None:
    fill_and_wait(sim, after_a_barrier=True)


def with_none(sim: Sim) -> None:
    fill_and_wait(sim, after_a_barrier=False)


ENTRY = Entry(
    name="active-barrier-event-never-signalled",
    title="After a barrier, an out-of-order queue reuses no event until it is finished",
    adapter="v1",
    upstream="intel/llvm #17989, fixed by ffcc438a4",
    story="""
        Before a command, an out-of-order queue appends a wait for its last barrier, and puts an
        event for that wait on the list. The wait was appended with no signal. A poll of an
        immediate list stops at the first event that is not signalled, so nothing behind it was
        retired, and the queue never said that it was empty. The fix signals the event.
        """,
    cases=(
        Case("a barrier, then 200 rounds of fill and wait", with_a_barrier, draws="ZE-GROWTH"),
        Case("the same rounds with no barrier", with_none, twin=True),
    ),
    figures=("zeEventCreate",),
)
