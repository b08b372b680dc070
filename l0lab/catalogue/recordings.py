"""What the scenarios with command buffers share."""

from adapter import CommandBuffer, Queue
from l0lab.catalogue.idioms import SIZE, note_contents, release
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim
from l0sim import Pointer

__tracebackhide__ = True

# v1 has two ways to run a command buffer, and which is the default goes by the release.
_PATH = "UR_L0_CMD_BUFFER_USE_IMMEDIATE_APPEND_PATH"
ON_DRIVER_QUEUES = Setup(env={_PATH: "0"})
APPENDED = Setup(env={_PATH: "1"})


def recorded_fill(sim: Sim, memory: Pointer) -> CommandBuffer:
    """Return a finalized command buffer that fills `memory` with 2a."""
    commands = sim.ur.command_buffer_create_exp(sim.context, sim.device)
    sim.ur.command_buffer_append_usm_fill_exp(commands, memory, b"\x2a", SIZE)
    sim.ur.command_buffer_finalize_exp(commands)
    return commands


def recorded_copy(sim: Sim, source: Pointer) -> tuple[CommandBuffer, Pointer]:
    """Return a finalized command buffer that copies `source`, and the host memory that gets it."""
    commands, to = sim.ur.command_buffer_create_exp(sim.context, sim.device), sim.usm("host", SIZE)
    sim.ur.command_buffer_append_usm_memcpy_exp(commands, to, source, SIZE)
    sim.ur.command_buffer_finalize_exp(commands)
    return commands, to


def run_to_the_end(sim: Sim, queue: Queue, commands: CommandBuffer) -> None:
    ran = sim.ur.enqueue_command_buffer_exp(queue, commands, event=True)
    sim.ur.event_wait([ran])
    sim.ur.queue_finish(queue)
    release(sim, ran)


def run_and_read(sim: Sim, queue: Queue, commands: CommandBuffer, result: Pointer) -> None:
    """Run a command buffer once, read what it wrote, and release it."""
    run_to_the_end(sim, queue, commands)
    note_contents(sim, result)
    sim.ur.command_buffer_release_exp(commands)
