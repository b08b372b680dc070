"""A list that was made for the main copy engine is run on a link engine."""

from l0lab.catalogue.entry import READ_AND_SEEN, Case, Entry
from l0lab.catalogue.idioms import ALL_COPY_ENGINES, MAIN_COPY_ENGINE, SIZE, copy, fill, release
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, recorded_copy, run_and_read
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def copy_twice(sim: Sim) -> None:
    queue, source = sim.queue(), sim.usm("device", SIZE)
    filled = fill(sim, queue, source)
    _, copied = copy(sim, queue, source)
    sim.ur.queue_finish(queue)
    release(sim, filled, copied)
    run_and_read(sim, queue, *recorded_copy(sim, source))


_SETUP = ON_DRIVER_QUEUES | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-copies-on-wrong-engine",
    title="A command buffer's copy list runs on an engine that it was not made for",
    adapter="v1",
    upstream=READ_AND_SEEN,
    risk=Risk(Reach.VARIABLE, Harm.NONE, "a graph with copies, with all copy engines"),
    story="""
        v1 makes a command buffer's copy list for the main copy engine, and runs it on whichever
        copy engine is the queue's next. If the queue may use the link engines too, that is of
        another group.
        A queue around a native handle has no copy engine at all, and the adapter crashes.
        """,
    cases=(
        Case(
            "all copy engines are allowed",
            copy_twice,
            _SETUP | ALL_COPY_ENGINES,
            draws="ZE-QUEUE-ORDINAL",
        ),
        Case("only the main one is", copy_twice, _SETUP | MAIN_COPY_ENGINE, twin=True),
    ),
)
