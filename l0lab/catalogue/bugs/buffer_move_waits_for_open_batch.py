"""Using a buffer on another device hangs on a batch that is still open."""

from adapter import QueueFlag
from l0lab.catalogue.buffers import new_buffer, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, TWO_DEVICES, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def write_then_read(sim: Sim, flush: bool) -> None:
    writer, reader = sim.queue(QueueFlag.SUBMISSION_BATCHED), sim.queue(0, sim.devices[1])
    with new_buffer(sim) as buffer:
        # The first command of an idle queue is submitted at once.
        first, second = write(sim, writer, buffer, b"a"), write(sim, writer, buffer, b"b")
        if flush:
            sim.ur.queue_flush(writer)
        to = sim.usm("host", SIZE)
        third = sim.ur.enqueue_mem_buffer_read(
            reader, buffer, 0, SIZE, to, wait=[second], event=True
        )
        sim.ur.queue_flush(writer)
        settle(sim, first, second, third)


def with_the_batch_open(sim: Sim) -> None:
    write_then_read(sim, flush=False)


def after_a_flush(sim: Sim) -> None:
    write_then_read(sim, flush=True)


ENTRY = Entry(
    name="buffer-move-waits-for-open-batch",
    title="Using a buffer on another device hangs on a batch that is still open",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT, Harm.HANG, "a buffer on two devices, whose writer's batch is not flushed"
    ),
    story="""
        Since daf52a475, the host waits for a command's wait list before it moves a buffer to that
        command's device. It does so before the step that submits the batches of those events, so it
        waits for a command that the device was never given.
        """,
    cases=(
        Case(
            "the writer is in an open batch",
            with_the_batch_open,
            TWO_DEVICES,
            draws="ZE-LIST-NEVER-SUBMITTED",
        ),
        Case("it was flushed", after_a_flush, TWO_DEVICES, twin=True),
    ),
)
