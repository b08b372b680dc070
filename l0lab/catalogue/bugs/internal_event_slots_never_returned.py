"""Commands without an event cost one more event pool for each 256."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import repeat_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim

ROUNDS = 3000


def without_events(sim: Sim) -> None:
    repeat_fill(sim, sim.queue(), ROUNDS, with_event=False)


def with_events(sim: Sim) -> None:
    repeat_fill(sim, sim.queue(), ROUNDS)


ENTRY = Entry(
    name="internal-event-slots-never-returned",
    title="Commands without an event cost one more event pool for each 256",
    adapter="v1",
    upstream="not fixed upstream; 56a3c841f left it",
    risk=Risk(Reach.DEFAULT, Harm.GROWTH, "many commands that are submitted with no event"),
    story="""
        A command that asks for no event gets an internal one, which is destroyed afterwards instead
        of cached. Its slot in the pool is never dealt out again. So at most one event is alive,
        while empty pools pile up until the context ends.
        """,
    cases=(
        Case("3,000 rounds that ask for no event", without_events, draws="ZE-GROWTH"),
        Case("the same rounds with an event", with_events, twin=True),
    ),
    figures=("zeEventPoolCreate",),
)
