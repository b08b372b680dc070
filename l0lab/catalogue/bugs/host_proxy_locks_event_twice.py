"""With device-scope events, a wait for a finished command fails."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import fill, launch_slow, release, scope
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def wait_long_afterwards(sim: Sim) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.SUBMISSION_BATCHED)
    launched, filled = launch_slow(sim, queue), fill(sim, queue)
    ur.queue_flush(queue)
    sim.host.sleep(5_000_000)
    pending = launch_slow(sim, other := sim.queue(QueueFlag.SUBMISSION_IMMEDIATE))
    ur.event_wait([launched, pending])
    ur.queue_finish(queue)
    ur.queue_finish(other)
    release(sim, launched, filled, pending)


ENTRY = Entry(
    name="host-proxy-locks-event-twice",
    title="With device-scope events, a wait for a finished command fails",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.VARIABLE, Harm.REFUSAL, "a wait for a finished command that another one waited for"
    ),
    story="""
        Under UR_L0_DEVICE_SCOPE_EVENTS=1, urEventWait locks the event and takes a list for its
        proxy. That may recycle a finished list, whose clean-up locks each event that its commands
        waited for. If this event is among them, the C++ library throws on the second lock, and the
        wait returns UR_RESULT_ERROR_UNKNOWN. Before 2026.2 the loader does not pass that on: the
        wait crashes in 2025.0, and from 2025.1 it returns SUCCESS without having waited.
        """,
    cases=(
        Case(
            "proxies are made on demand",
            wait_long_afterwards,
            scope(1),
            draws="SCENARIO-CALL-FAILED",
            on_intel=("SCENARIO-CALL-FAILED", "UR-WAIT-RETURNED-EARLY", "UR-CRASH"),
        ),
        Case("each batch has one", wait_long_afterwards, scope(2), twin=True),
    ),
)
