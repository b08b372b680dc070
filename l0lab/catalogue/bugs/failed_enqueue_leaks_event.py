"""Each enqueue that fails costs an event for good."""

from contextlib import suppress

from adapter import UrError
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def keep_failing(sim: Sim, with_event: bool) -> None:
    ur, queue, memory = sim.ur, sim.queue(), sim.usm("device", SIZE)
    no_memory = "out-of-host-memory:1:zeCommandListAppendMemoryFill"
    for _ in range(1000):
        with suppress(UrError), sim.machine.faults.during(no_memory):
            ur.enqueue_usm_fill(queue, memory, b"\x07", SIZE, event=with_event)
        ur.queue_finish(queue)


def with_events(sim: Sim) -> None:
    keep_failing(sim, with_event=True)


def without_events(sim: Sim) -> None:
    keep_failing(sim, with_event=False)


ENTRY = Entry(
    name="failed-enqueue-leaks-event",
    title="Each enqueue that fails costs an event for good",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.GROWTH, "appends that fail"),
    story="""
        v2 takes a command's event from the queue's pool before it appends the command. If the
        append fails, it returns the error and leaves the event in the program's output argument,
        which the program has no reason to release. The pool grows by 64 whenever it runs dry.
        """,
    cases=(
        Case("the enqueues ask for events", with_events, draws="ZE-GROWTH"),
        Case("they ask for none", without_events, twin=True),
    ),
    figures=("zexCounterBasedEventCreate2",),
)
