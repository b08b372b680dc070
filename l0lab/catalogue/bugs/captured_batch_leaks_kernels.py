"""A batched queue leaks the kernels that it records in a graph."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import BATCHED, launch_slow, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.catalogue.v2_idioms import recording
from l0lab.running.sim import Sim


def record_a_launch(sim: Sim, flags: QueueFlag) -> None:
    queue = sim.queue(flags)
    with recording(sim, queue):
        release(sim, launch_slow(sim, queue))
    sim.ur.queue_finish(queue)


def batched(sim: Sim) -> None:
    record_a_launch(sim, BATCHED)


def immediate(sim: Sim) -> None:
    record_a_launch(sim, QueueFlag.SUBMISSION_IMMEDIATE)


ENTRY = Entry(
    name="captured-batch-leaks-kernels",
    title="A batched queue leaks the kernels that it records in a graph",
    adapter="v2",
    upstream="not fixed upstream; came with 5ef85703f, and found by reading its source",
    risk=Risk(Reach.DIRECT, Harm.LEAK, "a kernel in the capture of a batched queue"),
    story="""
        During a capture, a batched queue appends to its immediate list, which has its own set of
        launched kernels. A finish gives back only the set of the batches, so those kernels and
        their modules are never destroyed.
        """,
    cases=(
        Case("the queue is batched", batched, draws="ZE-LEAK"),
        Case("it is immediate", immediate, twin=True),
    ),
)
