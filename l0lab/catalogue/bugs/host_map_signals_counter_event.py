"""On an integrated GPU, a map fails on a queue that discards events."""

from contextlib import suppress

from adapter import QueueFlag, UrError
from l0lab.catalogue.buffers import INTEGRATED, READ_WRITE, new_buffer
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS, SIZE, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def map_after_fills(sim: Sim, flags: int) -> None:
    ur, queue = sim.ur, sim.queue(flags | QueueFlag.SUBMISSION_IMMEDIATE)
    with new_buffer(sim) as buffer:
        for byte in (b"a", b"b"):
            ur.enqueue_mem_buffer_fill(queue, buffer, byte, 0, SIZE)
        with suppress(UrError):
            view, _ = ur.enqueue_mem_buffer_map(queue, buffer, READ_WRITE, 0, SIZE, blocking=True)
            settle(sim, ur.enqueue_mem_unmap(queue, buffer, view, event=True))


def on_a_discard_queue(sim: Sim) -> None:
    map_after_fills(sim, QueueFlag.DISCARD_EVENTS)


def on_a_plain_queue(sim: Sim) -> None:
    map_after_fills(sim, 0)


ENTRY = Entry(
    name="host-map-signals-counter-event",
    title="On an integrated GPU, a map fails on a queue that discards events",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT, Harm.REFUSAL, "a map on a queue with DISCARD_EVENTS, on an integrated GPU"
    ),
    story="""
        The host signals the event of a map that it completes by itself, unless that is counter-
        based. A discard queue reuses its driver events in new objects, which are not told their
        kind. The driver refuses the signal, and the map returns UNSUPPORTED_FEATURE.
        """,
    cases=(
        Case(
            "the queue discards events",
            on_a_discard_queue,
            INTEGRATED | IN_ORDER_LISTS,
            draws="ZE-CB-HOST-SIGNAL",
        ),
        Case("it keeps them", on_a_plain_queue, INTEGRATED | IN_ORDER_LISTS, twin=True),
    ),
)
