"""An enqueue that fails leaks the events of its wait list."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, fill, refusing
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def fail_to_make_an_event(sim: Sim, waits: bool) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    first, memory = fill(sim, queue), sim.usm("device", SIZE)
    with refusing(sim, "zeEventCreate"):
        ur.enqueue_usm_fill(queue, memory, b"\x07", SIZE, wait=[first] * waits, event=True)
    ur.queue_finish(queue)
    ur.event_release(first)


def with_a_wait_list(sim: Sim) -> None:
    fail_to_make_an_event(sim, True)


def with_none(sim: Sim) -> None:
    fail_to_make_an_event(sim, False)


ENTRY = Entry(
    name="failed-enqueue-undoes-nothing",
    title="An enqueue that fails leaks the events of its wait list",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.LEAK, "an enqueue with a wait list that fails"),
    story="""
        An enqueue retains each event that it waits for, takes a list and makes an event, and
        returns at the first error without giving any of that back. The awaited events leak, and
        keep their queues alive. An in-order discard queue has also forgotten its last command by
        then, so a finish returns early.
        """,
    cases=(
        Case("the command has a wait list", with_a_wait_list, draws="ZE-LEAK"),
        Case("it has none", with_none, twin=True),
    ),
)
