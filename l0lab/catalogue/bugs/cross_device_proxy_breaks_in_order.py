"""An in-order queue loses its order when another device waits for one of its earlier events."""

from adapter import Queue
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, TWO_DEVICES, copy, fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def wait_for_an_earlier_command(sim: Sim, waiter: Queue) -> None:
    queue, memory = sim.queue(), sim.usm("host", SIZE)
    filled = fill(sim, queue, memory)
    _, copied = copy(sim, queue, memory)
    waited = sim.ur.enqueue_events_wait(waiter, [filled], event=True)
    filled_again = fill(sim, queue, memory)
    sim.ur.event_wait([waited, copied, filled_again])
    release(sim, filled, copied, waited, filled_again)


def from_another_device(sim: Sim) -> None:
    wait_for_an_earlier_command(sim, sim.queue(0, sim.devices[1]))


def from_the_same_device(sim: Sim) -> None:
    wait_for_an_earlier_command(sim, sim.queue())


ENTRY = Entry(
    name="cross-device-proxy-breaks-in-order",
    title="An in-order queue loses its order when another device waits for it",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DEFAULT,
        Harm.DATA,
        "another device that depends on an earlier command of an in-order queue",
    ),
    story="""
        The barrier that signals a proxy for another device goes on the producer's compute engine,
        and waits only for the event behind it. It still becomes the queue's last command. So the
        next command follows the barrier, and not a copy that is running on a copy engine.
        """,
    cases=(
        Case(
            "another device waits for the first fill",
            from_another_device,
            TWO_DEVICES,
            draws="UR-ORDER",
        ),
        Case("the same device waits for it", from_the_same_device, TWO_DEVICES, twin=True),
    ),
)
