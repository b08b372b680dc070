"""A command buffer's lists are submitted again while they may still be running."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, release
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, recorded_fill
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def run_twice(sim: Sim, waits_between: bool) -> None:
    ur, queue, commands = sim.ur, sim.queue(), recorded_fill(sim, sim.usm("device", SIZE))
    first = ur.enqueue_command_buffer_exp(queue, commands, event=True)
    if waits_between:
        ur.queue_finish(queue)
    second = ur.enqueue_command_buffer_exp(queue, commands, wait=[first], event=True)
    ur.queue_finish(queue)
    release(sim, first, second)
    ur.command_buffer_release_exp(commands)


def at_once(sim: Sim) -> None:
    run_twice(sim, False)


def after_a_finish(sim: Sim) -> None:
    run_twice(sim, True)


_SETUP = ON_DRIVER_QUEUES | Setup(schedule="eager")
_ON_V2 = Setup(adapter="v2")


ENTRY = Entry(
    name="command-buffer-runs-over-itself",
    title="A command buffer is submitted again while it is still running",
    adapter="v1",
    upstream="intel/llvm #18064 (v1) and #17709 (v2)",
    story="""
        Level Zero forbids the submission of a list that the device still uses. Both adapters left
        it to the caller to wait for one execution before the next, which only SYCL did. Since the
        fixes, an enqueue first waits for the execution before it.
        """,
    cases=(
        Case("it is enqueued twice", at_once, _SETUP, draws="ZE-LIST-EXEC-IN-FLIGHT"),
        Case("the same on v2", at_once, _ON_V2, draws="ZE-LIST-EXEC-IN-FLIGHT"),
        Case("the queue is finished in between", after_a_finish, _SETUP, twin=True),
    ),
    figures=("zeEventHostSynchronize",),
)
