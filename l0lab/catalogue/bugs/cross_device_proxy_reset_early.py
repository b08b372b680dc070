"""A wait for a discard queue on another device misses its signal."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, TWO_DEVICES, fill_then_copy
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def discarding_producer(sim: Sim) -> None:
    fill_then_copy(sim, sim.queue(QueueFlag.DISCARD_EVENTS), sim.queue(0, sim.devices[1]))


def discarding_neighbour(sim: Sim) -> None:
    fill_then_copy(sim, sim.queue(QueueFlag.DISCARD_EVENTS), sim.queue())


_REGULAR_EVENTS = TWO_DEVICES | NO_IN_ORDER_LISTS

ENTRY = Entry(
    name="cross-device-proxy-reset-early",
    title="A wait for a discard queue on another device misses its signal",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.HANG, "another device that waits for a queue with DISCARD_EVENTS"),
    story="""
        The proxy that passes a signal to another device is an internal event. An in-order queue
        with DISCARD_EVENTS resets each internal event right after its signal, and uses it again.
        If the other device has not looked in that instant, it waits for ever.
        """,
    cases=(
        Case(
            "the queues are on two devices",
            discarding_producer,
            _REGULAR_EVENTS,
            draws="ZE-EVENT-NEVER-SIGNALLED",
        ),
        Case("they are on one", discarding_neighbour, _REGULAR_EVENTS, twin=True),
    ),
    figures=("zeCommandListAppendEventReset",),
)
