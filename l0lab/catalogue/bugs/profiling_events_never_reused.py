"""A profiling queue keeps every driver event that it has used."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import repeat_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim

ROUNDS = 500


def with_profiling(sim: Sim) -> None:
    repeat_fill(sim, sim.queue(QueueFlag.PROFILING_ENABLE), ROUNDS)


def without_profiling(sim: Sim) -> None:
    repeat_fill(sim, sim.queue(), ROUNDS)


ENTRY = Entry(
    name="profiling-events-never-reused",
    title="A profiling queue keeps every driver event that it has used",
    adapter="v1",
    upstream="not fixed upstream; it came with 8840488c1",
    risk=Risk(Reach.DEFAULT, Harm.GROWTH, "a queue with profiling"),
    story="""
        The fix for recycled-event-stale-profiling makes every cache lookup for a profiling event
        miss. Released profiling events still go into the cache, where they stay until the context
        ends. A program that profiles gains one driver event for each command. The plain adapter
        destroys them instead.
        """,
    cases=(
        Case("500 rounds on a profiling queue", with_profiling, draws="ZE-GROWTH"),
        Case("the same without profiling", without_profiling, twin=True),
    ),
    figures=("zeEventCreate", "zeEventPoolCreate"),
)
