"""An in-order discard queue never says that it is empty."""

from adapter import QueueFlag, QueueInfo
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, poll_until
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def poll_after_a_fill(sim: Sim, with_event: bool) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.DISCARD_EVENTS | QueueFlag.SUBMISSION_IMMEDIATE)
    event = ur.enqueue_usm_fill(queue, sim.usm("device", SIZE), b"\x07", SIZE, event=with_event)
    poll_until(sim, lambda: ur.queue_get_info(queue, QueueInfo.EMPTY), "the queue")
    ur.queue_finish(queue)
    if with_event:
        ur.event_release(event)


def no_event(sim: Sim) -> None:
    poll_after_a_fill(sim, False)


def an_event(sim: Sim) -> None:
    poll_after_a_fill(sim, True)


ENTRY = Entry(
    name="discard-queue-never-empty",
    title="An in-order discard queue never says that it is empty",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.HANG, "polling an in-order queue with DISCARD_EVENTS"),
    story="""
        A discard queue resets the event of a command as soon as it is signalled, so that event
        cannot say whether the command has ended. On immediate lists v1 then answers that the queue
        is not empty, until the program finishes it. The plain adapter asks the lists, with a wait
        of no length.
        """,
    cases=(
        Case("the last command has no event", no_event, draws="SCENARIO-EXPECTATION"),
        Case("it has one", an_event, twin=True),
    ),
)
