"""A barrier on a batched out-of-order queue leaves out an engine that is still copying."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import (
    ALL_COPY_ENGINES,
    MAIN_COPY_ENGINE,
    SIZE,
    copy,
    launch_slow,
    release,
)
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def copy_then_barrier(sim: Sim) -> None:
    ur, source = sim.ur, sim.usm("device", SIZE)
    queue = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE | QueueFlag.SUBMISSION_BATCHED)
    launched = launch_slow(sim, sim.queue())
    result, copied = copy(sim, queue, source, launched)
    ur.queue_flush(queue)
    passed = ur.enqueue_events_wait_with_barrier(queue, event=True)
    ur.event_wait([passed])
    sim.host.read(result, SIZE)
    ur.event_wait([copied])
    ur.queue_finish(queue)
    release(sim, launched, copied, passed)


ENTRY = Entry(
    name="barrier-misses-busy-engine",
    title="A barrier on a batched queue leaves out an engine that is still copying",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.VARIABLE,
        Harm.DATA,
        "a barrier on a batched out-of-order queue, with all copy engines",
    ),
    story="""
        A barrier on an out-of-order queue asks for a list on each engine that the queue has used.
        If the cache has none, v1 forgets which engine it wanted: it recycles any finished list of
        the queue, or makes one for the next engine in turn. A busy engine can be left out, and the
        barrier then completes early.
        """,
    cases=(
        Case(
            "every copy engine is in use",
            copy_then_barrier,
            ALL_COPY_ENGINES,
            draws="UR-WAIT-RETURNED-EARLY",
        ),
        Case("only the main one is", copy_then_barrier, MAIN_COPY_ENGINE, twin=True),
    ),
    figures=("zeCommandQueueCreate",),
)
