"""Nothing signals the event that passes a dependency to another device."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS, TWO_DEVICES, fill_then_copy
from l0lab.running.sim import Sim


def across_devices(sim: Sim) -> None:
    fill_then_copy(sim, sim.queue(), sim.queue(0, sim.devices[1]))


def on_one_device(sim: Sim) -> None:
    fill_then_copy(sim, sim.queue(), sim.queue())


ENTRY = Entry(
    name="cross-device-counter-proxy-unsignalled",
    title="Nothing signals the event that passes a dependency to another device",
    adapter="v1",
    upstream="unified-runtime #2097, fixed by bd5ed3750 in v0.10.5",
    story="""
        A device waits for another's event through a proxy that both can see, which the host
        signalled. The host may not signal a counter-based event, so that step was skipped, and
        nothing replaced it.

        The commit does not record the outcome. In the simulated driver a counter-based event is
        complete until a command arms it, so the dependency is lost. A driver might stall instead.
        """,
    cases=(
        Case(
            "the queues are on two devices",
            across_devices,
            TWO_DEVICES | IN_ORDER_LISTS,
            draws="UR-ORDER",
        ),
        Case("they are on one", on_one_device, TWO_DEVICES | IN_ORDER_LISTS, twin=True),
    ),
)
