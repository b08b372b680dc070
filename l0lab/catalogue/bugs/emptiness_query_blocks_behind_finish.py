"""Asking if an out-of-order queue is empty waits for another thread's finish."""

from adapter import QueueFlag, QueueInfo
from l0lab.catalogue.entry import READ, Case, Entry
from l0lab.catalogue.idioms import OUT_OF_ORDER, host_controlled_event
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def ask_during_a_finish(sim: Sim, flags: QueueFlag) -> None:
    ur, queue = sim.ur, sim.queue(flags)
    with host_controlled_event(sim) as (native, gate):
        ur.enqueue_events_wait(queue, [gate])
        finisher = sim.host.spawn(lambda: ur.queue_finish(queue))
        sim.host.sleep(100_000)
        ur.queue_get_info(queue, QueueInfo.EMPTY)
        sim.ze.event_host_signal(native)
        sim.host.join(finisher)


def out_of_order(sim: Sim) -> None:
    ask_during_a_finish(sim, OUT_OF_ORDER)


def in_order(sim: Sim) -> None:
    ask_during_a_finish(sim, QueueFlag(0))


ENTRY = Entry(
    name="emptiness-query-blocks-behind-finish",
    title="Asking if an out-of-order queue is empty waits for another thread's finish",
    adapter="v2",
    upstream=READ,
    risk=Risk(
        Reach.DIRECT,
        Harm.HANG,
        "a query beside a finish, by the thread that must signal an imported event",
    ),
    story="""
        A finish holds the queue's lock while it waits. The out-of-order queue takes that lock to
        answer UR_QUEUE_INFO_EMPTY, which the other kinds do not. The query blocks until the queue
        is empty, and for ever if its thread is the one that must let the work go on.
        """,
    cases=(
        Case("the queue is out-of-order", out_of_order, draws="ZE-EVENT-NEVER-SIGNALLED"),
        Case("it is in-order", in_order, twin=True),
    ),
)
