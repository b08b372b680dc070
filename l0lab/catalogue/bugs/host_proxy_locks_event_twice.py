"""With device-scope events, a wait for a finished command fails."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import fill, launch_slow, release, scope
from l0lab.running.sim import Sim


def wait_long_afterwards(sim: Sim) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.SUBMISSION_BATCHED)
    launched, filled = launch_slow(sim, queue), fill(sim, queue)
    ur.queue_flush(queue)
    sim.host.sleep(5_000_000)
    ur.event_wait([launched])
    ur.queue_finish(queue)
    release(sim, launched, filled)


ENTRY = Entry(
    name="host-proxy-locks-event-twice",
    title="With device-scope events, a wait for a finished command fails",
    adapter="v1",
    upstream=GENERATED,
    story="""
        Under UR_L0_DEVICE_SCOPE_EVENTS=1, urEventWait locks the event and takes a list for its
        proxy. That may recycle a finished list, whose clean-up locks each event that its commands
        waited for. If this event is among them, the C++ library throws on the second lock, and the
        wait returns UR_RESULT_ERROR_UNKNOWN.
        """,
    cases=(
        Case(
            "proxies are made on demand",
            wait_long_afterwards,
            scope(1),
            draws="SCENARIO-CALL-FAILED",
        ),
        Case("each batch has one", wait_long_afterwards, scope(2), twin=True),
    ),
)
