"""Each run of a graph on a batched queue costs an event for good."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import BATCHED, SIZE
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def replay(sim: Sim, flags: QueueFlag) -> None:
    ur, queue = sim.ur, sim.queue(flags)
    ur.queue_begin_graph_capture_exp(queue)
    ur.enqueue_usm_fill(queue, sim.usm("device", SIZE), b"\x07", SIZE)
    graph = ur.queue_end_graph_capture_exp(queue)
    executable = ur.graph_instantiate_graph_exp(graph)
    for _ in range(1000):
        ur.enqueue_graph_exp(queue, executable)
        ur.queue_finish(queue)
    ur.graph_executable_graph_destroy_exp(executable)
    ur.graph_destroy_exp(graph)


def batched(sim: Sim) -> None:
    replay(sim, BATCHED)


def immediate(sim: Sim) -> None:
    replay(sim, QueueFlag.SUBMISSION_IMMEDIATE)


ENTRY = Entry(
    name="batched-graph-leaks-event",
    title="Each run of a graph on a batched queue costs an event for good",
    adapter="v2",
    upstream="not fixed upstream; came with 5ef85703f, and found by running generated programs",
    risk=Risk(Reach.DEFAULT, Harm.GROWTH, "a natively recorded graph on a batched queue"),
    story="""
        A command buffer keeps the event of its latest execution, so its enqueue always makes one
        and retains it. A batched queue does the same for a graph, which keeps no event and so never
        releases it.
        """,
    cases=(
        Case("the queue is batched", batched, draws="ZE-GROWTH"),
        Case("it is immediate", immediate, twin=True),
    ),
    figures=("zexCounterBasedEventCreate2",),
)
