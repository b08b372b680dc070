"""On an integrated GPU, a released buffer is copied out while a command writes it."""

from l0lab.catalogue.buffers import INTEGRATED, holding, new_buffer, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def write_then_release(sim: Sim, wait: bool) -> None:
    with new_buffer(sim, holding(sim, b"a")) as buffer:
        written = write(sim, sim.queue(), buffer, b"b")
        if wait:
            sim.ur.event_wait([written])
    settle(sim, written)


def under_the_write(sim: Sim) -> None:
    write_then_release(sim, wait=False)


def after_the_write(sim: Sim) -> None:
    write_then_release(sim, wait=True)


ENTRY = Entry(
    name="write-back-passes-pending-work",
    title="On an integrated GPU, a released buffer is copied out while a command writes it",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT,
        Harm.DATA,
        "releasing a buffer that a command still writes, on an integrated GPU",
    ),
    story="""
        At its release, an integrated GPU's buffer is copied to its host pointer if that is USM. The
        copy is on a synchronous list of its own, and comes before the free that waits for the
        buffer's commands.
        """,
    cases=(
        Case("a fill is pending", under_the_write, INTEGRATED, draws="ZE-MEM-RACE"),
        Case("the host has waited for it", after_the_write, INTEGRATED, twin=True),
    ),
)
