"""With event caching off, each command with no event leaks a pool."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import NO_CACHING, repeat_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim

ROUNDS = 50
_SMALL_POOLS = NO_CACHING | Setup(env={"UR_L0_MAX_NUMBER_OF_EVENTS_PER_EVENT_POOL": "4"})


def without_events(sim: Sim) -> None:
    repeat_fill(sim, sim.queue(), ROUNDS, with_event=False)


def with_events(sim: Sim) -> None:
    repeat_fill(sim, sim.queue(), ROUNDS)


ENTRY = Entry(
    name="uncached-internal-pools-leak",
    title="With event caching off, each command with no event leaks a pool",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.VARIABLE, Harm.GROWTH, "commands that are submitted with no event"),
    story="""
        With UR_L0_DISABLE_EVENTS_CACHING=1 each event gets a pool of its own, which is given up
        when an owned event dies. Internal events count as not owned. Their driver events are
        destroyed, and their pools are on no list, so not even the context's end destroys them.
        Up to 2025.2 events share a pool, and each full one is lost in that way.
        """,
    cases=(
        Case("50 fills with no event", without_events, _SMALL_POOLS, draws="ZE-LEAK"),
        Case("each fill has an event", with_events, _SMALL_POOLS, twin=True),
    ),
    figures=("zeEventPoolCreate", "zeEventPoolDestroy"),
)
