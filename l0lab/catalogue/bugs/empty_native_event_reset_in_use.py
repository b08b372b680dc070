"""An event that was made for a null handle is reset while a command still waits for it."""

from adapter import Queue, QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, copy, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def wait_for_an_empty_event(sim: Sim, queue: Queue) -> None:
    empty = sim.ur.event_create_with_native_handle(None, sim.context)
    _, copied = copy(sim, queue, sim.usm("device", SIZE), empty)
    release(sim, empty)
    sim.ur.queue_finish(queue)
    release(sim, copied)


def on_a_batched_queue(sim: Sim) -> None:
    wait_for_an_empty_event(sim, sim.queue(QueueFlag.SUBMISSION_BATCHED))


def on_an_immediate_queue(sim: Sim) -> None:
    wait_for_an_empty_event(sim, sim.queue())


ENTRY = Entry(
    name="empty-native-event-reset-in-use",
    title="Releasing an event that was made for a null handle hangs a batched queue",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT, Harm.HANG, "a batched queue that waits for an event with a null native handle"
    ),
    story="""
        A v2 command does not hold the events that it waits for, which is safe for counter-based
        ones. For a null native handle, v2 makes a regular event and signals it from the host. Its
        last release resets it, so a batch that has yet to run waits for ever. An immediate list is
        spared, as the driver leaves out a wait for an event that the host has signalled.
        """,
    cases=(
        Case("a batched queue waits for it", on_a_batched_queue, draws="ZE-EVENT-NEVER-SIGNALLED"),
        Case("an immediate queue does", on_an_immediate_queue, twin=True),
    ),
    figures=("zeEventHostReset",),
)
