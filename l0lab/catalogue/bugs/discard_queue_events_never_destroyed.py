"""An out-of-order discard queue leaks a driver event for each command."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import OUT_OF_ORDER, repeat_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim

ROUNDS = 200


def discarding(sim: Sim) -> None:
    repeat_fill(sim, sim.queue(OUT_OF_ORDER | QueueFlag.DISCARD_EVENTS), ROUNDS, with_event=False)


def not_discarding(sim: Sim) -> None:
    repeat_fill(sim, sim.queue(OUT_OF_ORDER), ROUNDS, with_event=False)


ENTRY = Entry(
    name="discard-queue-events-never-destroyed",
    title="An out-of-order discard queue leaks a driver event for each command",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.GROWTH, "an out-of-order queue with DISCARD_EVENTS"),
    story="""
        A command with no event gets an internal one, whose driver event is destroyed with it. v1
        skips that on a queue that discards events, since an in-order one recycles them. An
        out-of-order one does not, so each of its commands leaves a driver event behind.
        """,
    cases=(
        Case("200 fills with no event", discarding, draws="ZE-GROWTH"),
        Case("the queue does not discard events", not_discarding, twin=True),
    ),
    figures=("zeEventCreate", "zeEventDestroy"),
)
