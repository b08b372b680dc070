"""With device-scope events, a wait makes an in-order queue lose its order."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, fill, release, scope
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim

LARGE = 16 << 20


def wait_for_an_earlier_command(sim: Sim) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.SUBMISSION_BATCHED)
    source, result = sim.usm("device", LARGE), sim.usm("host", LARGE)
    filled = fill(sim, queue, source)
    copied = ur.enqueue_usm_memcpy(queue, result, source, LARGE, event=True)
    ur.queue_flush(queue)
    ur.event_wait([filled])
    refilled = ur.enqueue_usm_fill(queue, source, b"\x07", SIZE, event=True)
    ur.queue_finish(queue)
    release(sim, filled, copied, refilled)


ENTRY = Entry(
    name="host-proxy-breaks-in-order",
    title="With device-scope events, a wait makes an in-order queue lose its order",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.VARIABLE, Harm.DATA, "a wait for an earlier command of an in-order queue"),
    story="""
        Under UR_L0_DEVICE_SCOPE_EVENTS=1, urEventWait enqueues a command that passes the event's
        signal on to the host. That command waits for nothing else, and takes the place of the
        queue's last. The next command then follows only the proxy, and not a copy that is still
        running on another engine.
        """,
    cases=(
        Case("proxies are made on demand", wait_for_an_earlier_command, scope(1), draws="UR-ORDER"),
        Case("each batch has one", wait_for_an_earlier_command, scope(2), twin=True),
    ),
)
