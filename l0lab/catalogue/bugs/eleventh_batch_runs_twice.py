"""A batched queue runs every eleventh batch twice."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import BATCHED, SIZE, fill, release
from l0lab.catalogue.v2_idioms import RUN_BATCH
from l0lab.running.sim import Sim


def flush_fills(sim: Sim, count: int) -> None:
    queue, memory = sim.queue(BATCHED), sim.usm("device", SIZE)
    for _ in range(count):
        release(sim, fill(sim, queue, memory))
        sim.ur.queue_flush(queue)
    sim.ur.queue_finish(queue)


def eleven_flushes(sim: Sim) -> None:
    flush_fills(sim, 11)


def ten_flushes(sim: Sim) -> None:
    flush_fills(sim, 10)


ENTRY = Entry(
    name="eleventh-batch-runs-twice",
    title="A batched queue runs every eleventh batch twice",
    adapter="v2",
    upstream="intel/llvm #21660, fixed by cb0de6503",
    story="""
        A queue keeps at most ten submitted batches, and then finishes to free them. A flush first
        submitted its batch and then looked at that limit. The finish found the batch's count still
        set, and closed and submitted the same list again.
        """,
    cases=(
        Case("eleven flushes with no finish", eleven_flushes, draws="UR-RUNS-ONCE"),
        Case("ten flushes", ten_flushes, twin=True),
    ),
    figures=(RUN_BATCH,),
)
