"""A command on a batched queue overtakes a barrier on another engine."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import (
    MAIN_COPY_ENGINE,
    SIZE,
    copy,
    fill,
    launch_slow,
    note_contents,
    release,
)
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def copy_after_barrier(sim: Sim) -> None:
    ur, source = sim.ur, sim.usm("device", SIZE)
    queue = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE | QueueFlag.SUBMISSION_BATCHED)
    launched, filled = launch_slow(sim, queue), fill(sim, queue, source)
    _, opener = copy(sim, queue, sim.usm("device", SIZE))
    passed = ur.enqueue_events_wait_with_barrier(queue, [launched, filled], event=True)
    result, copied = copy(sim, queue, source)
    ur.event_wait([copied])
    note_contents(sim, result)
    ur.queue_finish(queue)
    release(sim, launched, filled, opener, passed, copied)


ENTRY = Entry(
    name="open-batch-passes-barrier",
    title="A command on a batched queue overtakes a barrier on another engine",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.DATA, "a barrier on a batched out-of-order queue that copies"),
    story="""
        A barrier goes on one list of an out-of-order queue, and the queue's other lists must wait
        for it. v1 adds that wait only to a list that it has just made or taken from the cache. A
        batch that was open already gets none, and neither does a finished list that the queue
        recycles. Their commands can start before the barrier.
        """,
    cases=(
        Case("a copy batch is open", copy_after_barrier, MAIN_COPY_ENGINE, draws="UR-BARRIER"),
        Case(
            "all is on one engine",
            copy_after_barrier,
            Setup(env={"UR_L0_USE_COPY_ENGINE": "0"}),
            twin=True,
        ),
    ),
)
