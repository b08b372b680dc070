"""An immediate queue waits for a batch that nobody submits."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import fill_then_copy
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def immediate_consumer(sim: Sim) -> None:
    fill_then_copy(sim, sim.queue(QueueFlag.SUBMISSION_BATCHED), sim.queue())


def batched_consumer(sim: Sim) -> None:
    producer, consumer = (sim.queue(QueueFlag.SUBMISSION_BATCHED) for _ in range(2))
    fill_then_copy(sim, producer, consumer)


ENTRY = Entry(
    name="batch-not-submitted-for-immediate-queue",
    title="An immediate queue waits for a batch that nobody submits",
    adapter="v2",
    upstream="not fixed upstream",
    risk=Risk(Reach.DEFAULT, Harm.HANG, "an immediate queue that depends on a batched one"),
    story="""
        When a batched queue's wait list names an event in another queue's open batch, that batch is
        submitted. An immediate queue leaves this out, so its command waits for work that the device
        was never given. The simulated driver stalls. One that takes the event as complete would
        copy stale bytes.
        """,
    cases=(
        Case(
            "an immediate queue waits for a batched one",
            immediate_consumer,
            draws="ZE-LIST-NEVER-SUBMITTED",
        ),
        Case("both queues are batched", batched_consumer, twin=True),
    ),
)
