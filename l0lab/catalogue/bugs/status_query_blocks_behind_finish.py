"""A status query waits for another thread's finish, which waits for it."""

from adapter import EventInfo
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import host_controlled_event, release
from l0lab.running.sim import Sim


def finish_beside_a_signaller(sim: Sim, ask_first: bool) -> None:
    ur, queue = sim.ur, sim.queue()
    with host_controlled_event(sim) as (native, imported):
        barrier = ur.enqueue_events_wait_with_barrier(queue, [imported], event=True)

        def signal() -> None:
            if ask_first:
                ur.event_get_info(barrier, EventInfo.COMMAND_EXECUTION_STATUS)
            sim.ze.event_host_signal(native)

        signaller = sim.host.spawn(signal)
        ur.queue_finish(queue)
        sim.host.join(signaller)
        release(sim, barrier)


def query_then_signal(sim: Sim) -> None:
    finish_beside_a_signaller(sim, ask_first=True)


def only_signal(sim: Sim) -> None:
    finish_beside_a_signaller(sim, ask_first=False)


ENTRY = Entry(
    name="status-query-blocks-behind-finish",
    title="A status query waits for another thread's finish, which waits for it",
    adapter="v1",
    upstream="unified-runtime #1371, fixed by 47084751a in v0.9.0",
    story="""
        A status query took its queue's lock, only to submit an open batch if there was one. A
        thread in urQueueFinish holds that lock until the work is done. If the work waits for
        something that the querying thread does next, neither goes on. The fix skips the batch when
        the lock is taken.
        """,
    cases=(
        Case(
            "the other thread asks, then signals",
            query_then_signal,
            draws="ZE-EVENT-NEVER-SIGNALLED",
        ),
        Case("it only signals", only_signal, twin=True),
    ),
    timing_dependent=True,
)
