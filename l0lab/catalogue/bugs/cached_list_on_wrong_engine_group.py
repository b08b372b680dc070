"""A list that was made for one group of copy engines runs on another."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import ALL_COPY_ENGINES, MAIN_COPY_ENGINE, SIZE, copy, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def copy_on_two_queues(sim: Sim) -> None:
    source = sim.usm("device", SIZE)
    first, second = (sim.queue(QueueFlag.SUBMISSION_BATCHED) for _ in range(2))
    for queue in (second, first, first, second):
        release(sim, copy(sim, queue, source)[1])
        sim.ur.queue_flush(queue)
        if queue is first:
            sim.ur.queue_finish(queue)
    sim.ur.queue_finish(second)


ENTRY = Entry(
    name="cached-list-on-wrong-engine-group",
    title="A list that was made for the main copy engine runs on a link engine",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.VARIABLE, Harm.NONE, "two batched queues, with all copy engines"),
    story="""
        A batched queue deals its copies onto the main copy engine and the link engines, which are
        two groups. The context keeps the idle lists of both in one cache, and a queue takes the
        first that it finds. Level Zero lets a list run only on the group that it was made for.

        Intel's driver does not compare the two, and encodes a copy in the same way for both groups.
        """,
    cases=(
        Case(
            "every copy engine is in use",
            copy_on_two_queues,
            ALL_COPY_ENGINES,
            draws="ZE-QUEUE-ORDINAL",
        ),
        Case("only the main one is", copy_on_two_queues, MAIN_COPY_ENGINE, twin=True),
    ),
    figures=("zeCommandListCreate",),
)
