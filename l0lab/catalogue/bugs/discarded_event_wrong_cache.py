"""A queue that discards events never reuses one."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import repeat_fill
from l0lab.running.sim import Sim


def fill_often(sim: Sim, flags: int) -> None:
    repeat_fill(sim, sim.queue(flags), 300, with_event=False)


def discard_queue(sim: Sim) -> None:
    fill_often(sim, QueueFlag.DISCARD_EVENTS)


def ordinary_queue(sim: Sim) -> None:
    fill_often(sim, 0)


ENTRY = Entry(
    name="discarded-event-wrong-cache",
    title="A queue that discards events never reuses one",
    adapter="v1",
    upstream="unified-runtime #1549, fixed by 232423052 in v0.9.5",
    story="""
        An in-order queue with DISCARD_EVENTS needs only two driver events, which it resets and
        keeps in a cache of its own. An event was wrapped in a new object, with no queue, before it
        went there. The insert took a missing queue to mean an event for all devices, while lookups
        searched those of one device.
        """,
    cases=(
        Case("300 fills on a discard queue", discard_queue, draws="ZE-GROWTH"),
        Case("the same on an ordinary queue", ordinary_queue, twin=True),
    ),
    figures=("zeEventCreate", "zeEventPoolCreate"),
)
