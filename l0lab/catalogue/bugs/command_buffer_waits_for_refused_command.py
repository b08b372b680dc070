"""A command buffer hangs on the event of a command that it refused."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, refusing
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, run_and_read
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def record_again(sim: Sim, failing: str) -> None:
    ur, memory = sim.ur, sim.usm("host", SIZE)
    commands = ur.command_buffer_create_exp(sim.context, sim.device)
    with refusing(sim, failing):
        ur.command_buffer_append_usm_fill_exp(commands, memory, b"\x2a", SIZE)
    ur.command_buffer_append_usm_fill_exp(commands, memory, b"\x2a", SIZE)
    ur.command_buffer_finalize_exp(commands)
    run_and_read(sim, sim.queue(), commands, memory)


def the_fill_fails(sim: Sim) -> None:
    record_again(sim, "zeCommandListAppendMemoryFill")


def its_event_fails(sim: Sim) -> None:
    record_again(sim, "zeEventCreate")


_SETUP = ON_DRIVER_QUEUES | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-waits-for-refused-command",
    title="A command buffer waits for the event of a command that it refused",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.HANG, "a command that cannot be recorded"),
    story="""
        v1 adds a command's event to the command buffer's before it appends the command, and leaves
        it there if the append fails. The end of each execution waits for all those events, so a
        program that records the command again, or goes on without it, hangs.
        """,
    cases=(
        Case("the driver refuses a fill", the_fill_fails, _SETUP, draws="ZE-EVENT-NEVER-SIGNALLED"),
        Case("it refuses the fill's event", its_event_fails, _SETUP, twin=True),
    ),
)
