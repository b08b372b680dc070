"""With device-scope events, a wait gives a released queue new work, which leaks."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import fill, scope
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def wait_after_the_release(sim: Sim) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    event = fill(sim, queue)
    sim.ur.queue_release(queue)
    sim.ur.event_wait([event])
    sim.ur.event_release(event)


ENTRY = Entry(
    name="host-proxy-outlives-queue",
    title="With device-scope events, a wait gives a released queue new work, which leaks",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.VARIABLE, Harm.LEAK, "a wait for an event of a released queue"),
    story="""
        Under UR_L0_DEVICE_SCOPE_EVENTS=1, urEventWait enqueues a proxy for each event that has
        none, even one that it knows to be complete. If the event's queue has been released, that
        takes a list and makes a fence which nothing will give back.
        """,
    cases=(
        Case("proxies are made on demand", wait_after_the_release, scope(1), draws="ZE-LEAK"),
        Case("the host sees every event", wait_after_the_release, scope(0), twin=True),
    ),
)
