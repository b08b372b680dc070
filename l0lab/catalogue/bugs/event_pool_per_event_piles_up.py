"""With event caching off, every event leaves a pool behind."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import NO_CACHING, repeat_fill
from l0lab.running.sim import Sim


def many_rounds(sim: Sim) -> None:
    repeat_fill(sim, sim.queue(), 100)


ENTRY = Entry(
    name="event-pool-per-event-piles-up",
    title="With event caching off, every event leaves a pool behind",
    adapter="v1",
    upstream="intel/llvm #21340, fixed by ebb3c3134",
    story="""
        With UR_L0_DISABLE_EVENTS_CACHING=1 each event gets a new pool, and the pool cache is never
        searched. Emptied pools still went into that cache, until the context ended. The totals
        balance at exit, so a leak check sees nothing, while a long run exhausts the process's
        memory maps.
        """,
    cases=(
        Case("100 rounds with event caching off", many_rounds, NO_CACHING, draws="ZE-GROWTH"),
        Case("the same with caching on", many_rounds, twin=True),
    ),
    figures=("zeEventPoolCreate",),
)
