"""A finish skips a host task that is alone in its batch."""

from l0lab.catalogue.entry import READ, Case, Entry
from l0lab.catalogue.idioms import BATCHED, fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def finish_a_task(sim: Sim, with_a_fill: bool) -> None:
    queue = sim.queue(BATCHED)
    sim.ur.enqueue_host_task_exp(queue, lambda: sim.note("the task ran"))
    if with_a_fill:
        release(sim, fill(sim, queue))
    sim.ur.queue_finish(queue)


def alone(sim: Sim) -> None:
    finish_a_task(sim, with_a_fill=False)


def beside_a_fill(sim: Sim) -> None:
    finish_a_task(sim, with_a_fill=True)


ENTRY = Entry(
    name="batched-host-task-never-runs",
    title="A finish skips a host task that is alone in its batch",
    adapter="v2",
    upstream=READ,
    risk=Risk(Reach.DEFAULT, Harm.DATA, "a native host task that is alone in its batch"),
    story="""
        A batched queue counts its commands, and a flush or a finish leaves a batch alone if the
        count is 0. A host task is appended without being counted. Unless another command joins it,
        the finish returns and the task never runs.
        """,
    cases=(
        Case("the task is alone", alone, draws="UR-WAIT-RETURNED-EARLY"),
        Case("a fill shares its batch", beside_a_fill, twin=True),
    ),
)
