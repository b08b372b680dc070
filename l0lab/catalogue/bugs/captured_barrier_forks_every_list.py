"""A barrier breaks the capture of an out-of-order queue."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import OUT_OF_ORDER, fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.catalogue.v2_idioms import recording
from l0lab.running.sim import Sim


def record_a_barrier(sim: Sim, flags: QueueFlag) -> None:
    queue = sim.queue(flags | QueueFlag.PROFILING_ENABLE)
    with recording(sim, queue):
        release(sim, fill(sim, queue))
        sim.ur.enqueue_events_wait_with_barrier(queue)


def out_of_order(sim: Sim) -> None:
    record_a_barrier(sim, OUT_OF_ORDER)


def in_order(sim: Sim) -> None:
    record_a_barrier(sim, QueueFlag(0))


ENTRY = Entry(
    name="captured-barrier-forks-every-list",
    title="A barrier breaks the capture of an out-of-order queue",
    adapter="v2",
    upstream="intel/llvm #22333, fixed by de217c160",
    risk=Risk(
        Reach.DIRECT, Harm.REFUSAL, "a barrier in the capture of an out-of-order profiling queue"
    ),
    story="""
        An out-of-order queue's barrier makes each of its four lists wait for the others. During a
        capture that pulls the other three into the graph, and nothing joins them again, so the
        capture cannot end.
        """,
    cases=(
        Case("the queue is out-of-order", out_of_order, draws="ZE-GRAPH-UNJOINED"),
        Case("it is in-order", in_order, twin=True),
    ),
)
