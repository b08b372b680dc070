"""A batched queue waits for the event of a command that it refused."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, fill, launch_slow, refusing, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def go_on_after_a_failure(sim: Sim, flags: QueueFlag) -> None:
    ur, queue = sim.ur, sim.queue(flags)
    events = [launch_slow(sim, queue), fill(sim, queue)]
    with refusing(sim, "zeCommandListAppendMemoryFill"):
        ur.enqueue_usm_fill(queue, sim.usm("device", SIZE), b"\x07", SIZE)
    ur.queue_flush(queue)
    events.append(fill(sim, queue))
    ur.event_wait(events[-1:])
    ur.queue_finish(queue)
    release(sim, *events)


def batched(sim: Sim) -> None:
    go_on_after_a_failure(sim, QueueFlag.SUBMISSION_BATCHED)


def out_of_order(sim: Sim) -> None:
    go_on_after_a_failure(
        sim, QueueFlag.SUBMISSION_BATCHED | QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
    )


ENTRY = Entry(
    name="failed-append-keeps-event",
    title="A batched queue waits for the event of a command that it refused",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.HANG, "an append that fails on a batched queue"),
    story="""
        v1 puts a command's event on its list before it appends the command, and leaves it there if
        the append fails. When the batch is submitted, the list's newest event becomes the queue's
        last. The next command of an in-order queue waits for it, and nothing will signal it.
        """,
    cases=(
        Case("the queue is in-order", batched, draws="ZE-EVENT-NEVER-SIGNALLED"),
        Case("it is out-of-order", out_of_order, twin=True),
    ),
)
