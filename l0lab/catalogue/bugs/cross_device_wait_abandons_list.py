"""A discard queue loses its order when another device waits for one of its timestamps."""

from adapter import Queue, QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, TWO_DEVICES, copy, fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def wait_for_a_timestamp(sim: Sim, waiter: Queue) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED | QueueFlag.DISCARD_EVENTS)
    stamped = sim.ur.enqueue_timestamp_recording_exp(queue)
    _, copied = copy(sim, queue, memory := sim.usm("host", SIZE))
    waited = sim.ur.enqueue_events_wait(waiter, [stamped], event=True)
    filled = fill(sim, queue, memory)
    sim.ur.queue_finish(queue)
    sim.ur.queue_finish(waiter)
    release(sim, stamped, copied, waited, filled)


def from_another_device(sim: Sim) -> None:
    wait_for_a_timestamp(sim, sim.queue(0, sim.devices[1]))


def from_the_same_device(sim: Sim) -> None:
    wait_for_a_timestamp(sim, sim.queue())


ENTRY = Entry(
    name="cross-device-wait-abandons-list",
    title="A discard queue loses its order when another device waits for its timestamp",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT,
        Harm.DATA,
        "another device that waits for a timestamp of a queue with DISCARD_EVENTS",
    ),
    story="""
        For an event of another device, v1 takes a list of the producer's to signal a proxy on. A
        timestamp's event suits all devices, so that list is then dropped unused. But a discard
        queue has started the list with the wait for its last command, and has forgotten that
        command. Its next command takes another list, and follows nothing.
        """,
    cases=(
        Case(
            "another device waits for the timestamp",
            from_another_device,
            TWO_DEVICES,
            draws="UR-ORDER",
        ),
        Case("the same device waits for it", from_the_same_device, TWO_DEVICES, twin=True),
    ),
)
