"""A batched queue takes an immediate list from the cache."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import repeat_fill
from l0lab.running.sim import Sim


def batched_queue_after(sim: Sim, flags: int) -> None:
    first = sim.queue(flags)
    repeat_fill(sim, first, 1)
    sim.ur.queue_release(first)
    repeat_fill(sim, sim.queue(QueueFlag.SUBMISSION_BATCHED), 1)


def after_an_immediate_queue(sim: Sim) -> None:
    batched_queue_after(sim, QueueFlag.SUBMISSION_IMMEDIATE)


def after_a_batched_queue(sim: Sim) -> None:
    batched_queue_after(sim, QueueFlag.SUBMISSION_BATCHED)


ENTRY = Entry(
    name="immediate-list-reused-as-regular",
    title="A batched queue takes an immediate list from the cache",
    adapter="v1",
    upstream="unified-runtime #1802, fixed by 665d4a689; it was in 2024.2",
    story="""
        A released queue gives its lists to a cache in the context, which did not record which were
        immediate. A batched queue could draw one, close it and pass it to
        zeCommandQueueExecuteCommandLists.
        """,
    cases=(
        Case(
            "an immediate queue was released",
            after_an_immediate_queue,
            draws="ZE-LIST-EXEC-IMMEDIATE",
        ),
        Case("a batched queue was released", after_a_batched_queue, twin=True),
    ),
    figures=("zeCommandListCreate",),
)
