"""A queue's release succeeds though its last batch never ran."""

from l0lab.catalogue.entry import READ, Case, Entry
from l0lab.catalogue.idioms import BATCHED, fill, refusing, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.catalogue.v2_idioms import RUN_BATCH
from l0lab.running.sim import Sim


def end_a_queue(sim: Sim, finish: bool) -> None:
    ur, queue = sim.ur, sim.queue(BATCHED)
    release(sim, fill(sim, queue))
    with refusing(sim, RUN_BATCH):
        (ur.queue_finish if finish else ur.queue_release)(queue)


def the_release_fails(sim: Sim) -> None:
    end_a_queue(sim, finish=False)


def a_finish_fails(sim: Sim) -> None:
    end_a_queue(sim, finish=True)


ENTRY = Entry(
    name="queue-release-loses-refused-batch",
    title="A queue's release succeeds though its last batch never ran",
    adapter="v2",
    upstream=READ,
    risk=Risk(Reach.FAILURE, Harm.DATA, "a last batch that the driver refuses"),
    story="""
        The last release of a queue finishes it, in a destructor that ignores every error. If the
        driver refuses the open batch, its list goes back to the cache with the commands in it, and
        the program is told nothing.
        """,
    cases=(
        Case("the release submits the batch", the_release_fails, draws="UR-RUNS-ONCE"),
        Case("a finish meets the failure first", a_finish_fails, twin=True),
    ),
)
