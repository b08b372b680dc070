"""A command buffer with no wait list does not follow its in-order queue."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, SIZE, fill, note_contents, release
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, recorded_copy
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def copy_after_a_fill(sim: Sim, names_the_fill: bool) -> None:
    ur, queue, source = sim.ur, sim.queue(QueueFlag.SUBMISSION_IMMEDIATE), sim.usm("device", SIZE)
    commands, result = recorded_copy(sim, source)
    filled = fill(sim, queue, source)
    wait = [filled] * names_the_fill
    ran = ur.enqueue_command_buffer_exp(queue, commands, wait=wait, event=True)
    ur.queue_finish(queue)
    note_contents(sim, result)
    release(sim, filled, ran)
    ur.command_buffer_release_exp(commands)


def by_queue_order(sim: Sim) -> None:
    copy_after_a_fill(sim, False)


def by_wait_list(sim: Sim) -> None:
    copy_after_a_fill(sim, True)


_SETUP = ON_DRIVER_QUEUES | NO_IN_ORDER_LISTS | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-skips-in-order-queue",
    title="A command buffer with no wait list passes its in-order queue",
    adapter="v1",
    upstream="intel/llvm #18792 (9e9148755)",
    story="""
        v1 orders an in-order queue by adding its last command's event to each wait list. For a
        command buffer it did so only if the program gave a wait list, and else started it from the
        host. The fix always gathers the dependencies.
        """,
    cases=(
        Case("it follows a fill on an in-order queue", by_queue_order, _SETUP, draws="ZE-MEM-RACE"),
        Case("its wait list names the fill", by_wait_list, _SETUP, twin=True),
    ),
    figures=("zeEventHostSignal",),
)
