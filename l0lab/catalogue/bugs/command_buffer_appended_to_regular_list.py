"""A batched queue cannot run a command buffer."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, release
from l0lab.catalogue.recordings import recorded_fill
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def run_on(sim: Sim, flags: QueueFlag) -> None:
    queue, commands = sim.queue(flags), recorded_fill(sim, sim.usm("device", SIZE))
    ran = sim.ur.enqueue_command_buffer_exp(queue, commands, event=True)
    sim.ur.queue_finish(queue)
    release(sim, ran)
    sim.ur.command_buffer_release_exp(commands)


def batched(sim: Sim) -> None:
    run_on(sim, QueueFlag.SUBMISSION_BATCHED)


def immediate(sim: Sim) -> None:
    run_on(sim, QueueFlag.SUBMISSION_IMMEDIATE | QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)


_SETUP = Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-appended-to-regular-list",
    title="A command buffer is appended to a batched queue's regular list",
    adapter="v1",
    upstream="gone with intel/llvm #17097 (725c3188b)",
    story="""
        On PVC, v1 chose to append command buffers to immediate lists, by the device's default and
        not by the queue. A queue that was asked to batch has regular lists, and only an assertion,
        which a release build lacks, said so. The default was turned off for another reason.
        """,
    cases=(
        Case("the queue is batched", batched, _SETUP, draws="ZE-LIST-SYNC-REGULAR"),
        Case("it is immediate", immediate, _SETUP, twin=True),
    ),
)
