"""A queue hangs after an error that came while it had let go of its lock."""

from adapter import Queue, QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import TWO_DEVICES, fill, refusing, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def wait_across(sim: Sim, consumer: Queue) -> None:
    ur, producer = sim.ur, sim.queue(QueueFlag.SUBMISSION_IMMEDIATE)
    filled = fill(sim, producer)
    with refusing(sim, "zeCommandListAppendBarrier"):
        release(sim, ur.enqueue_events_wait(consumer, [filled], event=True))
    for queue in (consumer, producer, consumer):
        ur.queue_finish(queue)
    release(sim, filled)


def from_another_device(sim: Sim) -> None:
    wait_across(sim, sim.queue(0, sim.devices[1]))


def from_the_same_device(sim: Sim) -> None:
    wait_across(sim, sim.queue())


ENTRY = Entry(
    name="failure-while-unlocked-breaks-lock",
    title="A queue hangs after an error that came while it had let go of its lock",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.HANG, "a failure while a queue has let go of its lock"),
    story="""
        v1 lets go of a queue's lock to wait for its lists, to submit another queue's batch, and to
        append the barrier that passes an event to another device. If the driver fails there, v1
        returns without taking the lock again, and its caller unlocks it a second time. With glibc
        the queue's next call but one then blocks for ever.
        """,
    cases=(
        Case(
            "the barrier for another device fails",
            from_another_device,
            TWO_DEVICES,
            draws="HOST-DEADLOCK",
        ),
        Case("there is no such barrier", from_the_same_device, TWO_DEVICES, twin=True),
    ),
)
