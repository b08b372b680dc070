"""A wait hangs if the driver refuses its event's batch."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import BATCHED, fill, refusing, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.catalogue.v2_idioms import RUN_BATCH
from l0lab.running.sim import Sim


def submit_a_fill(sim: Sim, by_waiting: bool) -> None:
    ur, queue = sim.ur, sim.queue(BATCHED)
    filled = fill(sim, queue)
    with refusing(sim, RUN_BATCH):
        if by_waiting:
            ur.event_wait([filled])
        else:
            ur.queue_finish(queue)
    ur.queue_finish(queue)
    release(sim, filled)


def a_wait_submits(sim: Sim) -> None:
    submit_a_fill(sim, by_waiting=True)


def a_finish_submits(sim: Sim) -> None:
    submit_a_fill(sim, by_waiting=False)


ENTRY = Entry(
    name="wait-ignores-refused-batch",
    title="A wait hangs if the driver refuses its event's batch",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.HANG, "a batch that the driver refuses"),
    story="""
        Before a wait, or a command of another queue, an event has its batch submitted. It drops the
        result of that call. If the driver refused the batch, the wait goes ahead for a signal that
        nothing will give.
        """,
    cases=(
        Case("a wait submits the batch", a_wait_submits, draws="ZE-LIST-NEVER-SUBMITTED"),
        Case("a finish submits it", a_finish_submits, twin=True),
    ),
)
