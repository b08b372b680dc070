"""One cached event of the other kind makes every later lookup miss."""

from adapter import Queue, QueueFlag, Ur
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS
from l0lab.running.sim import Sim
from l0sim import Pointer

ROUNDS = 1000


def one_round(ur: Ur, queue: Queue, memory: Pointer) -> None:
    event = ur.enqueue_usm_fill(queue, memory, b"\x07", 64, event=True)
    ur.event_wait([event])
    ur.event_release(event)
    ur.queue_finish(queue)


def one_stray_event(sim: Sim) -> None:
    regular_events = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    counter_events = sim.queue()
    memory = sim.usm("device", 64)
    one_round(sim.ur, regular_events, memory)
    for _ in range(ROUNDS):
        one_round(sim.ur, counter_events, memory)


def strictly_alternating(sim: Sim) -> None:
    queues = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE), sim.queue()
    memory = sim.usm("device", 64)
    for turn in range(1 + ROUNDS):
        one_round(sim.ur, queues[turn % 2], memory)


ENTRY = Entry(
    name="event-cache-mixed-kinds",
    title="The event cache stops reusing events, and grows without limit",
    adapter="v1",
    upstream="unified-runtime #2395, fixed by 252b3822f",
    story="""
        An in-order queue on driver in-order lists uses counter-based events, and an out-of-order
        queue uses regular ones. Released events of both kinds went into one list, and a lookup saw
        only its head. A head of the other kind counted as a miss and stayed where it was.

        So one stray event makes every later command create a new driver event, and a new pool for
        each 256. The data stays correct. The fix makes the kind part of the cache's key.
        """,
    cases=(
        Case(
            "one out-of-order round, then 1,000 in-order",
            one_stray_event,
            IN_ORDER_LISTS,
            draws="ZE-GROWTH",
        ),
        Case("the queues strictly alternate", strictly_alternating, IN_ORDER_LISTS, twin=True),
    ),
    figures=("zeEventCreate", "zeEventPoolCreate"),
)
