"""After a failed submission, a wait succeeds for work that never ran."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, fill, launch_slow, note_contents, refusing, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def wait_after_a_flush(sim: Sim, failing: str) -> None:
    ur, queue, memory = sim.ur, sim.queue(QueueFlag.SUBMISSION_BATCHED), sim.usm("host", SIZE)
    first, second = launch_slow(sim, queue), fill(sim, queue, memory)
    with refusing(sim, failing):
        ur.queue_flush(queue)
    ur.event_wait([second])
    note_contents(sim, memory)
    ur.queue_finish(queue)
    release(sim, first, second)


def the_flush_fails(sim: Sim) -> None:
    wait_after_a_flush(sim, "zeCommandQueueExecuteCommandLists")


def the_flush_succeeds(sim: Sim) -> None:
    wait_after_a_flush(sim, "zeEventCreate")


ENTRY = Entry(
    name="failed-submission-completes-events",
    title="After a failed submission, a wait succeeds for work that never ran",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.DATA, "a batch that the driver refuses"),
    story="""
        When the driver refuses to execute a batch, v1 resets the list and cleans up its events as
        if they had completed. One call returns the error. Each command of the batch was accepted
        earlier, and a wait for its event now succeeds at once.

        The queue is also marked as unhealthy for good: an events-wait and the last release no
        longer wait for it, and its fences leak. The plain adapter keeps the batch, and submits it
        again.
        """,
    cases=(
        Case("the driver refuses the batch", the_flush_fails, draws="UR-WAIT-RETURNED-EARLY"),
        Case("it takes the batch", the_flush_succeeds, twin=True),
    ),
    figures=("zeCommandQueueExecuteCommandLists",),
)
