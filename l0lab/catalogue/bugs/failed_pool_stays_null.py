"""A context's release fails on a pool that could not be made."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import fill, refusing, repeat_fill
from l0lab.running.sim import Sim


def give_up(sim: Sim) -> None:
    with refusing(sim, "zeEventPoolCreate"):
        fill(sim, sim.queue())


def try_again(sim: Sim) -> None:
    give_up(sim)
    repeat_fill(sim, sim.queue(), 1)


ENTRY = Entry(
    name="failed-pool-stays-null",
    title="A context's release fails on a pool that could not be made",
    adapter="v1",
    upstream=GENERATED,
    story="""
        v1 files a null pool, and has the driver write the new handle over it. If the driver
        refuses, and no later event of that kind fills the place, the context's release hands the
        driver that null. The release then returns the error, with its other pools, its lists and
        the driver's context still alive.
        """,
    cases=(
        Case("no later event needs the pool", give_up, draws="ZE-HANDLE-NULL"),
        Case("one does", try_again, twin=True),
    ),
)
