"""A wait for another device's event hangs, or leaks."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import TWO_DEVICES, fill_then_copy
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def from_a_batched_queue(sim: Sim) -> None:
    producer = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    fill_then_copy(sim, producer, sim.queue(0, sim.devices[1]))


def from_a_discard_queue(sim: Sim) -> None:
    producer = sim.queue(QueueFlag.DISCARD_EVENTS)
    fill_then_copy(sim, producer, sim.queue(0, sim.devices[1]))


def from_a_plain_queue(sim: Sim) -> None:
    fill_then_copy(sim, sim.queue(), sim.queue(0, sim.devices[1]))


def on_one_device(sim: Sim) -> None:
    fill_then_copy(sim, sim.queue(QueueFlag.SUBMISSION_BATCHED), sim.queue())


_FIXED_BATCHES = TWO_DEVICES | Setup(env={"UR_L0_BATCH_SIZE": "4"})

ENTRY = Entry(
    name="cross-device-proxy-mishandled",
    title="A wait for an event of another device hangs or leaks",
    adapter="v1",
    upstream="not fixed upstream; found by running generated programs on Intel's binary",
    story="""
        An event of one device cannot be waited for on another, so v1 appends a barrier to the
        producer's queue that signals a proxy for all devices. It enqueues that barrier like any
        command with no event. A batched queue may leave it in an open batch, which nothing submits.
        An in-order discard queue resets the proxy at once, before the other device has seen it.

        In every case v1 also retains the producer's event, and never releases it.
        """,
    cases=(
        Case("the producer is batched", from_a_batched_queue, _FIXED_BATCHES),
        Case("the producer discards events", from_a_discard_queue, TWO_DEVICES),
        Case("the producer is a plain queue", from_a_plain_queue, TWO_DEVICES),
        Case("both queues are on one device", on_one_device, _FIXED_BATCHES, twin=True),
    ),
)
