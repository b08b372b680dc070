"""A context's release fails on a pool that could not be made."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import fill, refusing, repeat_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def try_twice(sim: Sim, failing: str) -> None:
    queue = sim.queue()
    with refusing(sim, failing):
        fill(sim, queue)
    repeat_fill(sim, queue, 1)


def no_pool(sim: Sim) -> None:
    try_twice(sim, "zeEventPoolCreate")


def no_event(sim: Sim) -> None:
    try_twice(sim, "zeEventCreate")


ENTRY = Entry(
    name="failed-pool-stays-null",
    title="A context's release fails on a pool that could not be made",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.REFUSAL, "an event pool that cannot be made"),
    story="""
        v1 files a null pool, and has the driver write the new handle over it. If the driver
        refuses, the null stays, and the next attempt takes it for a full pool. The context's
        release hands it to the driver, and returns that error with other pools and all lists still
        alive.
        """,
    cases=(
        Case("the pool cannot be made", no_pool, draws="ZE-HANDLE-NULL"),
        Case("the event cannot", no_event, twin=True),
    ),
)
