"""The release of a running command buffer destroys its lists."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, release
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, recorded_fill
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def run_then_release(sim: Sim, finishes_first: bool) -> None:
    ur, queue, commands = sim.ur, sim.queue(), recorded_fill(sim, sim.usm("device", SIZE))
    ran = ur.enqueue_command_buffer_exp(queue, commands, event=True)
    if finishes_first:
        ur.queue_finish(queue)
    ur.command_buffer_release_exp(commands)
    ur.command_buffer_release_exp(ur.command_buffer_create_exp(sim.context, sim.device))
    ur.queue_finish(queue)
    release(sim, ran)


def at_once(sim: Sim) -> None:
    run_then_release(sim, False)


def after_a_finish(sim: Sim) -> None:
    run_then_release(sim, True)


_SETUP = ON_DRIVER_QUEUES | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-released-while-running",
    title="The release of a running command buffer destroys its lists",
    adapter="v1",
    upstream="intel/llvm #18619 (ca989aae8)",
    story="""
        A command buffer's last release destroyed its lists and gave back its events, whatever was
        running. On v2 the list went to the cache, where the next user resets it. The fix makes the
        release wait for the latest execution, and has the specification say so.
        """,
    cases=(
        Case(
            "it is released at once",
            at_once,
            _SETUP,
            draws="ZE-LIST-DESTROY-IN-USE",
            on_v2="ZE-LIST-RESET-IN-USE",
        ),
        Case("the queue is finished first", after_a_finish, _SETUP, twin=True),
    ),
    figures=("zeEventHostSynchronize",),
)
