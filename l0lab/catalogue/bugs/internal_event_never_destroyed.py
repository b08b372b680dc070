"""A command that asks for no event leaks a driver event."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import repeat_fill
from l0lab.running.sim import Sim


def without_events(sim: Sim) -> None:
    repeat_fill(sim, sim.queue(), 3, with_event=False)


def with_events(sim: Sim) -> None:
    repeat_fill(sim, sim.queue(), 3)


ENTRY = Entry(
    name="internal-event-never-destroyed",
    title="A command that asks for no event leaks a driver event",
    adapter="v1",
    upstream="unified-runtime #2476, fixed by 56a3c841f",
    story="""
        If the caller asks for no event, the adapter makes one for itself and marks the driver's
        handle as not owned. On its last release such an object is deleted instead of cached, and
        nothing destroyed the driver event. Its pool is destroyed with the events still alive.
        """,
    cases=(
        Case("three fills with no event", without_events, draws="ZE-LEAK"),
        Case("three fills with an event", with_events, twin=True),
    ),
    figures=("zeEventCreate", "zeEventDestroy"),
)
