"""With UR_L0_SERIALIZE=2, a barrier over two engines hangs."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import MAIN_COPY_ENGINE, SERIALIZED, SIZE, copy, fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def barrier_after_two_engines(sim: Sim) -> None:
    queue = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE | QueueFlag.SUBMISSION_BATCHED)
    filled, (_, copied) = fill(sim, queue), copy(sim, queue, sim.usm("device", SIZE))
    passed = sim.ur.enqueue_events_wait_with_barrier(queue, event=True)
    sim.ur.queue_finish(queue)
    release(sim, filled, copied, passed)


ENTRY = Entry(
    name="serialized-barrier-hangs",
    title="With UR_L0_SERIALIZE=2, a barrier over two engines hangs",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.VARIABLE, Harm.HANG, "a barrier on a batched out-of-order queue that copies"),
    story="""
        A barrier on a batched out-of-order queue has a list on each engine, and the first waits for
        the others. With UR_L0_SERIALIZE=2 each execution blocks. v1 executes the first list first,
        and so waits for lists that it has yet to submit.
        """,
    cases=(
        Case(
            "every command blocks",
            barrier_after_two_engines,
            SERIALIZED | MAIN_COPY_ENGINE,
            draws="ZE-LIST-NEVER-SUBMITTED",
        ),
        Case("none does", barrier_after_two_engines, MAIN_COPY_ENGINE, twin=True),
    ),
)
