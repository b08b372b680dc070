"""With a proxy for each batch, a wait for a barrier aborts the process."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import fill, launch_slow, release, scope
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def barrier_after_a_released_event(sim: Sim) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.SUBMISSION_BATCHED)
    release(sim, launch_slow(sim, queue), fill(sim, queue))
    ur.queue_flush(queue)
    passed = ur.enqueue_events_wait_with_barrier(queue, event=True)
    ur.event_wait([passed])
    ur.queue_finish(queue)
    release(sim, passed)


ENTRY = Entry(
    name="batch-proxy-missing-aborts",
    title="With a proxy for each batch, a wait for a barrier aborts the process",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.VARIABLE, Harm.CRASH, "a wait for a barrier on a batched queue"),
    story="""
        Under UR_L0_DEVICE_SCOPE_EVENTS=2, a closing batch gives a proxy to each event that the
        program holds. A barrier on an in-order queue hands out the last command's event, which the
        program may have released by then. A wait for an event with no proxy aborts. So does one for
        an event whose batch could not be closed.
        """,
    cases=(
        Case("each batch has a proxy", barrier_after_a_released_event, scope(2), draws="UR-CRASH"),
        Case("the host sees every event", barrier_after_a_released_event, scope(0), twin=True),
    ),
)
