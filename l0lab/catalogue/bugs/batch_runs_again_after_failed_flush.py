"""A batch runs twice if there is no memory for the next one."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import BATCHED, fill, refusing, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.catalogue.v2_idioms import RUN_BATCH
from l0lab.running.sim import Sim


def finish_after_a_failed_flush(sim: Sim, function: str) -> None:
    ur, queue = sim.ur, sim.queue(BATCHED)
    release(sim, fill(sim, queue))
    with refusing(sim, function):
        ur.queue_flush(queue)
    ur.queue_finish(queue)


def no_next_list(sim: Sim) -> None:
    finish_after_a_failed_flush(sim, "zeCommandListCreate")


def no_submission(sim: Sim) -> None:
    finish_after_a_failed_flush(sim, RUN_BATCH)


ENTRY = Entry(
    name="batch-runs-again-after-failed-flush",
    title="A batch runs twice if there is no memory for the next one",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.DATA, "a flush for which no new list can be made"),
    story="""
        A flush submits its batch and then gets a list for the next. If the driver cannot make one,
        the submitted list stays the open batch with its count set, and the next flush or finish
        runs it again.
        """,
    cases=(
        Case("the next list cannot be made", no_next_list, draws="UR-RUNS-ONCE"),
        Case("the submission itself fails", no_submission, twin=True),
    ),
    figures=(RUN_BATCH,),
)
