"""An immediate queue hands the driver a null list after one failure."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import fill, refusing, repeat_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def try_twice(sim: Sim, failing: str) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_IMMEDIATE)
    with refusing(sim, failing):
        fill(sim, queue)
    repeat_fill(sim, queue, 1)


def no_list(sim: Sim) -> None:
    try_twice(sim, "zeCommandListCreateImmediate")


def no_event(sim: Sim) -> None:
    try_twice(sim, "zeEventCreate")


ENTRY = Entry(
    name="failed-immediate-list-stays-null",
    title="An immediate queue hands the driver a null list after one failure",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.REFUSAL, "an immediate list that cannot be made"),
    story="""
        v1 does not look at the result of zeCommandListCreateImmediate. It files the null handle as
        the engine's list, and appends this command and every later one to it.
        """,
    cases=(
        Case("the list cannot be made", no_list, draws="ZE-HANDLE-NULL"),
        Case("the event cannot", no_event, twin=True),
    ),
)
