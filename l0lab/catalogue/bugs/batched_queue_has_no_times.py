"""A batched profiling queue reports no times."""

from adapter import ProfilingInfo, QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import BATCHED, fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def ask_for_the_start(sim: Sim, flags: QueueFlag) -> None:
    filled = fill(sim, sim.queue(QueueFlag.PROFILING_ENABLE | flags))
    sim.ur.event_wait([filled])
    sim.ur.event_get_profiling_info(filled, ProfilingInfo.COMMAND_START)
    release(sim, filled)


def batched(sim: Sim) -> None:
    ask_for_the_start(sim, BATCHED)


def immediate(sim: Sim) -> None:
    ask_for_the_start(sim, QueueFlag.SUBMISSION_IMMEDIATE)


ENTRY = Entry(
    name="batched-queue-has-no-times",
    title="A batched profiling queue reports no times",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.REFUSAL, "profiling on a batched queue"),
    story="""
        A batched queue has two pools of events: one for its batches and one for its immediate list.
        Only the second gets the queue's profiling flag, and nearly every command takes its event
        from the first.
        """,
    cases=(
        Case("the queue is batched", batched, draws="UR-QUERY-WRONG"),
        Case("it is immediate", immediate, twin=True),
    ),
)
