"""A batched queue cannot wait for an event of a capture."""

from adapter import QueueFlag
from l0lab.catalogue.entry import READ, Case, Entry
from l0lab.catalogue.idioms import BATCHED
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.catalogue.v2_idioms import fork_a_capture
from l0lab.running.sim import Sim


def batched(sim: Sim) -> None:
    fork_a_capture(sim, BATCHED)


def immediate(sim: Sim) -> None:
    fork_a_capture(sim, QueueFlag.SUBMISSION_IMMEDIATE)


ENTRY = Entry(
    name="batched-queue-cannot-join-capture",
    title="A batched queue cannot wait for an event of a capture",
    adapter="v2",
    upstream=READ,
    risk=Risk(Reach.DEFAULT, Harm.REFUSAL, "a batched queue that joins a native recording"),
    story="""
        A batched queue appends to its immediate list only during a capture that it began itself. A
        command that waits for another queue's captured event goes into the batch, and the driver
        cannot fork a capture to a regular list.
        """,
    cases=(
        Case("the fork is batched", batched, draws="ZE-GRAPH-FORK-KIND"),
        Case("it is immediate", immediate, twin=True),
    ),
)
