"""An out-of-order discard queue keeps every event until it is finished."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import OUT_OF_ORDER, fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim

ROUNDS = 200


def fill_and_wait(sim: Sim, flags: int) -> None:
    queue, memory = sim.queue(flags), sim.usm("host", 4096)
    for _ in range(ROUNDS):
        sim.ur.event_wait([filled := fill(sim, queue, memory)])
        release(sim, filled)


def discarding(sim: Sim) -> None:
    fill_and_wait(sim, OUT_OF_ORDER | QueueFlag.DISCARD_EVENTS)


def not_discarding(sim: Sim) -> None:
    fill_and_wait(sim, OUT_OF_ORDER)


ENTRY = Entry(
    name="discard-queue-never-polled",
    title="An out-of-order discard queue reuses no event until it is finished",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT, Harm.NONE, "an out-of-order queue with DISCARD_EVENTS that is seldom finished"
    ),
    story="""
        An immediate list has no fence, so v1 polls its events to learn which have finished. It
        never polls a discard queue, whose events may have been reset. Only an in-order one resets
        them, though. An out-of-order one keeps each event on its list, even after the program has
        waited for it and released it.

        Nothing is lost: the next finish returns them all to the cache. SYCL 2026.2.1 never passes
        DISCARD_EVENTS.
        """,
    cases=(
        Case("200 rounds of fill, wait and release", discarding, draws="ZE-GROWTH"),
        Case("the queue does not discard events", not_discarding, twin=True),
    ),
    figures=("zeEventCreate",),
)
