"""Memory is freed under a command of a batched queue."""

from adapter import QueueFlag
from l0lab.catalogue.buffers import READ_WRITE, mapped, new_buffer
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, copy, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def copy_then_free(sim: Sim, flags: int) -> None:
    queue, old = sim.queue(flags), sim.usm("device", SIZE)
    _, copied = copy(sim, queue, old)
    sim.ur.usm_free(sim.context, old)
    settle(sim, copied)


def in_a_batch(sim: Sim) -> None:
    copy_then_free(sim, QueueFlag.SUBMISSION_BATCHED)


def by_an_unmap(sim: Sim) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    with new_buffer(sim) as buffer, mapped(sim, queue, buffer, READ_WRITE) as view:
        sim.host.write(view, b"a" * SIZE)


def on_an_immediate_list(sim: Sim) -> None:
    copy_then_free(sim, 0)


ENTRY = Entry(
    name="free-misses-open-batch",
    title="Memory is freed under a command of a batched queue",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT, Harm.DATA, "a free while a batched command uses the block, which SYCL forbids"
    ),
    story="""
        v2 leaves it to the driver's blocking free to wait for a block's commands. The driver knows
        only those that were submitted, and a batched queue holds its own back. An unmap on such a
        queue frees its view in this way, before its own copy has run.
        """,
    cases=(
        Case("a copy is in an open batch", in_a_batch, draws="ZE-MEM-ACCESS"),
        Case("the copy of an unmap is", by_an_unmap, draws="ZE-MEM-ACCESS"),
        Case("the queue is immediate", on_an_immediate_list, twin=True),
    ),
)
