"""Two threads take two queues' locks in opposite order."""

from adapter import Queue
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import fill, release
from l0lab.running.sim import Sim


def pass_work_on(sim: Sim, producer: Queue, consumer: Queue) -> None:
    for _ in range(3):
        filled = fill(sim, producer)
        release(sim, filled, sim.ur.enqueue_events_wait(consumer, [filled], event=True))


def opposite_directions(sim: Sim) -> None:
    one, other = sim.queue(), sim.queue()
    sim.host.spawn(pass_work_on, sim, one, other)
    sim.host.spawn(pass_work_on, sim, other, one)


def one_direction(sim: Sim) -> None:
    one, other = sim.queue(), sim.queue()
    sim.host.spawn(pass_work_on, sim, one, other)
    sim.host.spawn(pass_work_on, sim, one, other)


ENTRY = Entry(
    name="cross-queue-lock-order-deadlock",
    title="Two threads take two queues' locks in opposite order",
    adapter="v1",
    upstream="unified-runtime #1546, fixed by e4ecd60c1 in v0.9.5",
    story="""
        To build a wait list, the adapter held the lock of the target queue and also took that of
        each event's queue. Two threads with opposite dependencies deadlock if each gets its first
        lock before the other gets its second.
        """,
    cases=(
        Case("the dependencies run both ways", opposite_directions, draws="HOST-DEADLOCK"),
        Case("they run one way", one_direction, twin=True),
    ),
    timing_dependent=True,
)
