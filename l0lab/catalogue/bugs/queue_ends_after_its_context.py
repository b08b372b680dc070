"""A queue that holds the last reference to its context ends after it."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.v2_idioms import release_both, used_queue
from l0lab.running.sim import Sim


def context_first(sim: Sim) -> None:
    release_both(sim, *used_queue(sim, QueueFlag(0)), context_first=True)


def queue_first(sim: Sim) -> None:
    release_both(sim, *used_queue(sim, QueueFlag(0)), context_first=False)


ENTRY = Entry(
    name="queue-ends-after-its-context",
    title="A queue that holds the last reference to its context ends after it",
    adapter="v2",
    upstream="intel/llvm #19062, fixed by 8214fba9e",
    story="""
        A queue retains its context, so the program may release the context first. The queue gave
        that reference back in the body of a destructor, before its list and its events went back to
        the context's caches. They were put into freed memory, and the driver's context was
        destroyed with them alive.
        """,
    cases=(
        Case("the context is released first", context_first, draws="ZE-CONTEXT-CHILDREN"),
        Case("the queue is released first", queue_first, twin=True),
    ),
)
