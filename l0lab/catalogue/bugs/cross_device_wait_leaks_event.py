"""An event that another device has waited for is never released."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import TWO_DEVICES, fill_then_copy
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def to_another_device(sim: Sim) -> None:
    fill_then_copy(sim, sim.queue(), sim.queue(0, sim.devices[1]))


def to_the_same_device(sim: Sim) -> None:
    fill_then_copy(sim, sim.queue(), sim.queue())


ENTRY = Entry(
    name="cross-device-wait-leaks-event",
    title="A wait for an event of another device leaks that event",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.GROWTH, "a dependency between two devices"),
    story="""
        One device cannot wait for another's event, so v1 has the producer signal a proxy that both
        can see. It retains the real event for that, but does not enter it in the proxy's wait list,
        from which it would be released. The event is never reused, and keeps its queue alive.
        """,
    cases=(
        Case("the queues are on two devices", to_another_device, TWO_DEVICES, draws="ZE-LEAK"),
        Case("they are on one", to_the_same_device, TWO_DEVICES, twin=True),
    ),
    figures=("zeEventCreate", "zeEventDestroy"),
)
