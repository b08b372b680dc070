"""A barrier that gives no event still retains one."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def fill_then_barrier(sim: Sim, want_event: bool) -> None:
    queue = sim.queue()
    filled = fill(sim, queue)
    passed = sim.ur.enqueue_events_wait_with_barrier(queue, [filled], event=want_event)
    sim.ur.queue_finish(queue)
    release(sim, *filter(None, (filled, passed)))


def without_an_event(sim: Sim) -> None:
    fill_then_barrier(sim, want_event=False)


def with_an_event(sim: Sim) -> None:
    fill_then_barrier(sim, want_event=True)


ENTRY = Entry(
    name="barrier-without-event-leaks-last",
    title="A barrier with no event leaks the previous command's event",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DEFAULT, Harm.GROWTH, "a barrier with a wait list and no event, on an in-order queue"
    ),
    story="""
        If an in-order barrier waits only for its own queue, v1 retains the last command's event
        and returns it. It takes that reference even if the caller asked for no event. So the driver
        event is never reused or destroyed, and it keeps its queue alive.
        """,
    cases=(
        Case("a wait list and no event", without_an_event, draws="ZE-LEAK"),
        Case("the barrier's event is asked for", with_an_event, twin=True),
    ),
    figures=("zeEventCreate", "zeEventDestroy"),
)
