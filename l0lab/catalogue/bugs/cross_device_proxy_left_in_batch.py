"""A wait for a batched queue on another device hangs."""

from adapter import Queue, QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SLOW, TWO_DEVICES, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def wait_for_a_slow_kernel(sim: Sim, waiter: Queue) -> None:
    ur, producer = sim.ur, sim.queue(QueueFlag.SUBMISSION_BATCHED)
    launched = ur.enqueue_kernel_launch(producer, sim.kernel(SLOW), event=True)
    waited = ur.enqueue_events_wait(waiter, [launched], event=True)
    ur.event_wait([waited])
    release(sim, launched, waited)


def from_another_device(sim: Sim) -> None:
    wait_for_a_slow_kernel(sim, sim.queue(0, sim.devices[1]))


def from_the_same_device(sim: Sim) -> None:
    wait_for_a_slow_kernel(sim, sim.queue())


ENTRY = Entry(
    name="cross-device-proxy-left-in-batch",
    title="A wait for a batched queue on another device hangs",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.HANG, "another device that depends on a busy batched queue"),
    story="""
        v1 submits the batch that holds the awaited event. It then appends a barrier to the
        producer's queue, to signal a proxy that the other device can see. That barrier starts a new
        batch. If the queue is still busy, that stays open until the queue is next flushed.
        """,
    cases=(
        Case(
            "the queues are on two devices",
            from_another_device,
            TWO_DEVICES,
            draws="ZE-LIST-NEVER-SUBMITTED",
        ),
        Case("they are on one", from_the_same_device, TWO_DEVICES, twin=True),
    ),
    figures=("zeCommandQueueExecuteCommandLists",),
)
