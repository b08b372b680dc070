"""With event caching off, an event that cannot be made leaks its pool."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import NO_CACHING, fill, refusing, repeat_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def try_twice(sim: Sim) -> None:
    queue = sim.queue()
    with refusing(sim, "zeEventCreate"):
        fill(sim, queue)
    repeat_fill(sim, queue, 1)


ENTRY = Entry(
    name="failed-event-leaks-its-pool",
    title="With event caching off, an event that cannot be made leaks its pool",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.LEAK, "an event that cannot be made, with event caching off"),
    story="""
        Under UR_L0_DISABLE_EVENTS_CACHING=1 each event gets a pool of its own, which is destroyed
        with it. If the driver refuses the event, nothing destroys the pool.
        """,
    cases=(
        Case("caching is off", try_twice, NO_CACHING, draws="ZE-LEAK"),
        Case("it is on", try_twice, twin=True),
    ),
    figures=("zeEventPoolCreate", "zeEventPoolDestroy"),
)
