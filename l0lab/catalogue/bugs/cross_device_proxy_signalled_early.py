"""The host signals a dependency on another device's work before that has run."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, TWO_DEVICES, fill_then_copy
from l0lab.running.sim import Sim


def across_devices(sim: Sim) -> None:
    fill_then_copy(sim, sim.queue(), sim.queue(0, sim.devices[1]))


def on_one_device(sim: Sim) -> None:
    fill_then_copy(sim, sim.queue(), sim.queue())


ENTRY = Entry(
    name="cross-device-proxy-signalled-early",
    title="The host signals a dependency on another device's work before that has run",
    adapter="v1",
    upstream="unified-runtime #2134, fixed by 668c5e5df; it was in 2024.2",
    story="""
        A device waits for another's event through a proxy that both can see. The host signalled the
        proxy during the enqueue call. The wait for the real event went to the producer's own list,
        where it did nothing for the consumer. The data is stale if the producer is the slower
        device.
        """,
    cases=(
        Case(
            "the queues are on two devices",
            across_devices,
            TWO_DEVICES | NO_IN_ORDER_LISTS,
            draws="UR-ORDER",
        ),
        Case("they are on one", on_one_device, TWO_DEVICES | NO_IN_ORDER_LISTS, twin=True),
    ),
    figures=("zeEventHostSignal",),
    timing_dependent=True,
)
