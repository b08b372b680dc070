"""Memory is freed under the commands that use it."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, copy, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def copy_then_free(sim: Sim, wait: bool) -> None:
    queue, old = sim.queue(), sim.usm("device", SIZE)
    _, copied = copy(sim, queue, old)
    if wait:
        sim.ur.event_wait([copied])
    sim.ur.usm_free(sim.context, old)
    settle(sim, copied)


def under_the_copy(sim: Sim) -> None:
    copy_then_free(sim, wait=False)


def after_the_copy(sim: Sim) -> None:
    copy_then_free(sim, wait=True)


ENTRY = Entry(
    name="free-does-not-wait",
    title="Memory is freed under the commands that use it",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.DATA, "a free while a command uses the block, which SYCL forbids"),
    story="""
        Since 974d09975, UR's specification has urUSMFree wait for the commands that may use the
        memory, and v2 asks the driver for a blocking free. v1 frees at once, and does so for a
        released buffer too. With its slabs on, a small block goes to the next allocation instead of
        the driver.
        """,
    cases=(
        Case("a copy is pending", under_the_copy, draws="ZE-MEM-FREE-IN-USE"),
        Case("the host has waited for it", after_the_copy, twin=True),
    ),
)
