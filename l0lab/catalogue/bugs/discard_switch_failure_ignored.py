"""A discard queue hangs if it cannot make the event for a change of list."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import (
    MAIN_COPY_ENGINE,
    NO_IN_ORDER_LISTS,
    SIZE,
    note_contents,
    refusing,
)
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim

_RESETTING = MAIN_COPY_ENGINE | NO_IN_ORDER_LISTS


def copy_after_a_fill(sim: Sim, flags: int) -> None:
    ur, source, result = sim.ur, sim.usm("device", SIZE), sim.usm("host", SIZE)
    queue = sim.queue(QueueFlag.SUBMISSION_IMMEDIATE | QueueFlag.DISCARD_EVENTS | flags)
    ur.enqueue_usm_fill(queue, source, b"\x2a", SIZE)
    with refusing(sim, "zeEventCreate"):
        ur.event_release(
            ur.enqueue_usm_memcpy(
                queue, sim.usm("host", SIZE), sim.usm("device", SIZE), SIZE, event=True
            )
        )
    ur.queue_finish(queue)
    ur.event_release(ur.enqueue_usm_memcpy(queue, result, source, SIZE, event=True))
    ur.queue_finish(queue)
    note_contents(sim, result)


def in_order(sim: Sim) -> None:
    copy_after_a_fill(sim, 0)


def out_of_order(sim: Sim) -> None:
    copy_after_a_fill(sim, QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)


ENTRY = Entry(
    name="discard-switch-failure-ignored",
    title="A discard queue hangs if it cannot make the event for a change of list",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.FAILURE, Harm.HANG, "an event that cannot be made, on a queue with DISCARD_EVENTS"
    ),
    story="""
        An in-order discard queue resets each command's event at once, so it signals an extra event
        when it changes lists. If that event cannot be made, v1 drops the error and the enqueue
        succeeds. The new list then waits for the event that the old one resets.
        """,
    cases=(
        Case("the queue is in-order", in_order, _RESETTING, draws="ZE-EVENT-NEVER-SIGNALLED"),
        Case("it is out-of-order", out_of_order, _RESETTING, twin=True),
    ),
)
