"""A failed enqueue leaves a command buffer's compute list waiting for copies that never run."""

from contextlib import suppress

from adapter import QueueFlag, UrError
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, fill, release
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, recorded_copy
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def enqueue(sim: Sim, fault: str) -> None:
    ur, queue, source = sim.ur, sim.queue(QueueFlag.SUBMISSION_BATCHED), sim.usm("device", SIZE)
    commands, _ = recorded_copy(sim, source)
    filled = fill(sim, queue, source)
    with suppress(UrError), sim.machine.faults.during(fault):
        release(sim, ur.enqueue_command_buffer_exp(queue, commands, wait=[filled], event=True))
    ur.queue_finish(queue)
    release(sim, filled)
    ur.command_buffer_release_exp(commands)


def copy_list_fails(sim: Sim) -> None:
    enqueue(sim, "out-of-host-memory:4:zeCommandQueueExecuteCommandLists")


def nothing_fails(sim: Sim) -> None:
    enqueue(sim, "out-of-host-memory:9:zeCommandQueueExecuteCommandLists")


_SETUP = ON_DRIVER_QUEUES | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-left-half-run",
    title="A failed enqueue leaves a command buffer half submitted",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.HANG, "a command buffer whose copies cannot be submitted"),
    story="""
        v1 submits a command buffer's reset list, compute list and copy list in turn, and returns at
        the first error. If the copy list is refused, the compute list waits for it for ever, and so
        does all that follows on its driver queue.
        """,
    cases=(
        Case(
            "the driver refuses the copy list",
            copy_list_fails,
            _SETUP,
            draws="ZE-LIST-NEVER-SUBMITTED",
        ),
        Case("it refuses nothing", nothing_fails, _SETUP, twin=True),
    ),
)
