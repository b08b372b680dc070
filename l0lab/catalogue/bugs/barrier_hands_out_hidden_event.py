"""A barrier's event cannot be waited for."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim

_DISCARDING_BATCHES = QueueFlag.SUBMISSION_BATCHED | QueueFlag.DISCARD_EVENTS


def wait_for_a_barrier(sim: Sim, fill_has_event: bool) -> None:
    ur, queue = sim.ur, sim.queue(_DISCARDING_BATCHES)
    filled = ur.enqueue_usm_fill(queue, sim.usm("device", 64), b"\x07", 64, event=fill_has_event)
    passed = ur.enqueue_events_wait_with_barrier(queue, event=True)
    ur.event_wait([passed])
    for event in filter(None, (filled, passed)):
        ur.event_release(event)


def after_a_discarded_fill(sim: Sim) -> None:
    wait_for_a_barrier(sim, fill_has_event=False)


def after_a_fill_with_an_event(sim: Sim) -> None:
    wait_for_a_barrier(sim, fill_has_event=True)


ENTRY = Entry(
    name="barrier-hands-out-hidden-event",
    title="Waiting for a barrier on a discard queue aborts the process",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.CRASH, "a barrier on a batched queue with DISCARD_EVENTS"),
    story="""
        On an in-order queue a barrier adds nothing, so v1 returns the last command's event. When a
        discard queue closes a batch, that is an event which the adapter signals for its own use,
        and which is not host-visible. urEventWait finds nothing to wait on, and aborts.
        """,
    cases=(
        Case("a fill with no event, then a barrier", after_a_discarded_fill, draws="UR-CRASH"),
        Case("the fill has an event", after_a_fill_with_an_event, twin=True),
    ),
)
