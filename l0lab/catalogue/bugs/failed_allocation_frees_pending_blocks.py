"""An allocation that finds no room frees blocks that are still in use."""

from contextlib import suppress

from adapter import UrError
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, fill, settle
from l0lab.running.sim import Sim


def run_out(sim: Sim, wait: bool) -> None:
    ur, queue = sim.ur, sim.queue()
    block, ready = ur.enqueue_usm_shared_alloc_exp(queue, SIZE, event=True)
    filled, freed = fill(sim, queue, block), ur.enqueue_usm_free_exp(queue, block, event=True)
    if wait:
        ur.event_wait([freed])
    with suppress(UrError), sim.machine.faults.during("out-of-device-memory:1:zeMemAllocShared"):
        larger, again = ur.enqueue_usm_shared_alloc_exp(queue, 2 * SIZE, event=True)
        settle(sim, again)
        ur.usm_free(sim.context, larger)
    settle(sim, ready, filled, freed)


def under_a_fill(sim: Sim) -> None:
    run_out(sim, wait=False)


def after_the_free(sim: Sim) -> None:
    run_out(sim, wait=True)


ENTRY = Entry(
    name="failed-allocation-frees-pending-blocks",
    title="An allocation that finds no room frees blocks that are still in use",
    adapter="v1",
    upstream="intel/llvm #19473 (5d24c2c25)",
    story="""
        When the driver had no room for a queue-ordered allocation, v1 gave back all the freed
        blocks of that pool and tried again. A block is in that list from the moment its free is
        enqueued, while earlier commands may still use it. The fix returns the error instead.
        """,
    cases=(
        Case("a freed block is still being filled", under_a_fill, draws="ZE-MEM-FREE-IN-USE"),
        Case("its free has run", after_the_free, twin=True),
    ),
)
