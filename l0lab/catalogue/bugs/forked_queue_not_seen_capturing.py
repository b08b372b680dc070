"""A queue that was pulled into a capture says that it is not recording."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import release
from l0lab.running.sim import Sim


def ask_during_a_fork(sim: Sim, the_fork: bool) -> None:
    ur, origin, fork = sim.ur, sim.queue(), sim.queue()
    ur.queue_begin_graph_capture_exp(origin)
    forked = ur.enqueue_events_wait_with_barrier(origin, event=True)
    joined = ur.enqueue_events_wait_with_barrier(fork, [forked], event=True)
    answer = ur.queue_is_graph_capture_enabled_exp(fork if the_fork else origin)
    sim.note(f"the query says {answer}")
    ur.enqueue_events_wait_with_barrier(origin, [joined])
    ur.graph_destroy_exp(ur.queue_end_graph_capture_exp(origin))
    release(sim, forked, joined)


def ask_the_fork(sim: Sim) -> None:
    ask_during_a_fork(sim, the_fork=True)


def ask_the_origin(sim: Sim) -> None:
    ask_during_a_fork(sim, the_fork=False)


ENTRY = Entry(
    name="forked-queue-not-seen-capturing",
    title="A queue that was pulled into a capture says that it is not recording",
    adapter="v2",
    upstream="intel/llvm #21145, fixed by 22ad8ed76",
    story="""
        The capture query answered from a flag that only the queue's own begin call set. The driver
        also pulls a list into a capture when it waits for a captured event, and the flag missed
        that. The fix asks the driver.
        """,
    cases=(
        Case("the forked queue is asked", ask_the_fork, draws="UR-CAPTURE"),
        Case("the queue that began is asked", ask_the_origin, twin=True),
    ),
)
