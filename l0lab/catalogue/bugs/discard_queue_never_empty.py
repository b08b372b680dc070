"""An in-order queue whose last command has no event never says that it is empty."""

from adapter import QueueFlag, QueueInfo
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, poll_until
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def poll_after_a_fill(sim: Sim, with_event: bool, flags: int = 0) -> None:
    ur, queue = sim.ur, sim.queue(flags | QueueFlag.SUBMISSION_IMMEDIATE)
    event = ur.enqueue_usm_fill(queue, sim.usm("device", SIZE), b"\x07", SIZE, event=with_event)
    poll_until(sim, lambda: ur.queue_get_info(queue, QueueInfo.EMPTY), "the queue")
    ur.queue_finish(queue)
    if with_event:
        ur.event_release(event)


def no_event(sim: Sim) -> None:
    poll_after_a_fill(sim, False)


def discarding(sim: Sim) -> None:
    poll_after_a_fill(sim, False, QueueFlag.DISCARD_EVENTS)


def an_event(sim: Sim) -> None:
    poll_after_a_fill(sim, True)


ENTRY = Entry(
    name="discard-queue-never-empty",
    title="An in-order queue whose last command has no event never says that it is empty",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.HANG, "a loop on ext_oneapi_empty after a command with no event"),
    story="""
        A discard queue resets the event of a command as soon as it is signalled, so that event
        cannot say whether the command has ended. v1 does not ask it on any other in-order queue
        either. On immediate lists it then answers that the queue is not empty, until the program
        finishes it. The plain adapter asks the lists, with a wait of no length.
        """,
    cases=(
        Case("the last command has no event", no_event, draws="SCENARIO-EXPECTATION"),
        Case("the queue also discards events", discarding, draws="SCENARIO-EXPECTATION"),
        Case("the last command has one", an_event, twin=True),
    ),
)
