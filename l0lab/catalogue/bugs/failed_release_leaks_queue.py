"""On a lost device, a queue's release fails and the queue leaks."""

from contextlib import suppress

from adapter import UrError
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import fill, losing_the_device
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def release_after_a_loss(sim: Sim, is_idle: bool) -> None:
    ur, queue = sim.ur, sim.queue()
    event = fill(sim, queue)
    native = ur.event_get_native_handle(event)
    if is_idle:
        ur.queue_finish(queue)
    with losing_the_device(sim, "zeEventQueryStatus"):
        sim.ze.event_query_status(native)
    ur.event_release(event)
    with suppress(UrError):
        ur.queue_release(queue)


def busy(sim: Sim) -> None:
    release_after_a_loss(sim, False)


def idle(sim: Sim) -> None:
    release_after_a_loss(sim, True)


ENTRY = Entry(
    name="failed-release-leaks-queue",
    title="On a lost device, a queue's release fails and the queue leaks",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.LEAK, "a lost device"),
    story="""
        The last release of a queue waits for its work. On a lost device that wait fails, and v1
        returns the error at once. The program's reference is gone by then, so the queue's lists and
        events can never be given back.
        """,
    cases=(
        Case("the queue has work", busy, draws="ZE-LEAK"),
        Case("it is idle", idle, twin=True),
    ),
)
