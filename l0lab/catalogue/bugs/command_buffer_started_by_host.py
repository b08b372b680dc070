"""A command buffer passes a barrier, or the commands of an in-order driver list."""

from adapter import QueueFlag
from l0lab.catalogue.entry import READ_AND_SEEN, Case, Entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS, SIZE, fill, note_contents, release
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, recorded_copy
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def copy_after_a_fill(sim: Sim, flags: QueueFlag, names_the_fill: bool = False) -> None:
    ur, queue = sim.ur, sim.queue(flags | QueueFlag.SUBMISSION_IMMEDIATE)
    source = sim.usm("device", SIZE)
    commands, result = recorded_copy(sim, source)
    filled = fill(sim, queue, source)
    passed = ur.enqueue_events_wait_with_barrier(queue, event=True)
    wait = [filled] * names_the_fill
    ran = ur.enqueue_command_buffer_exp(queue, commands, wait=wait, event=True)
    ur.queue_finish(queue)
    note_contents(sim, result)
    release(sim, filled, passed, ran)
    ur.command_buffer_release_exp(commands)


def after_a_barrier(sim: Sim) -> None:
    copy_after_a_fill(sim, QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)


def in_order(sim: Sim) -> None:
    copy_after_a_fill(sim, QueueFlag(0))


def by_wait_list(sim: Sim) -> None:
    copy_after_a_fill(sim, QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE, True)


_SETUP = ON_DRIVER_QUEUES | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-started-by-host",
    title="The host starts a command buffer ahead of a barrier or an in-order list",
    adapter="v1",
    upstream=READ_AND_SEEN,
    risk=Risk(
        Reach.DEFAULT, Harm.DATA, "a graph that is run after a barrier, on an out-of-order queue"
    ),
    story="""
        A command buffer runs on a driver queue of its own. If it has no event to wait for, the host
        signals its start at once. But a queue keeps some order only in its list: an out-of-order
        queue's barrier, the driver's in-order lists, and a discard queue's recycled events. The
        command buffer passes them all.
        """,
    cases=(
        Case("it follows a barrier", after_a_barrier, _SETUP, draws="ZE-MEM-RACE"),
        Case(
            "the queue has in-order lists", in_order, _SETUP | IN_ORDER_LISTS, draws="ZE-MEM-RACE"
        ),
        Case("its wait list names the fill", by_wait_list, _SETUP, twin=True),
    ),
    figures=("zeEventHostSignal",),
)
