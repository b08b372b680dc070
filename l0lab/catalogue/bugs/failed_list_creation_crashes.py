"""A batched queue crashes if the driver cannot make a list."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import fill, refusing, repeat_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def try_twice(sim: Sim, failing: str) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    with refusing(sim, failing):
        fill(sim, queue)
    repeat_fill(sim, queue, 1)


def no_list(sim: Sim) -> None:
    try_twice(sim, "zeCommandListCreate")


def no_fence(sim: Sim) -> None:
    try_twice(sim, "zeFenceCreate")


def no_event(sim: Sim) -> None:
    try_twice(sim, "zeEventCreate")


ENTRY = Entry(
    name="failed-list-creation-crashes",
    title="A batched queue crashes if the driver cannot make a list",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.CRASH, "a list or fence that cannot be made"),
    story="""
        When a batched queue needs a new list, v1 marks that list's fence as in use and only then
        returns the result of creating it. If the driver had no memory for the list or its fence,
        the mark is written through a null pointer.
        """,
    cases=(
        Case("the list cannot be made", no_list, draws="UR-CRASH"),
        Case("its fence cannot", no_fence, draws="UR-CRASH"),
        Case("the event cannot", no_event, twin=True),
    ),
)
