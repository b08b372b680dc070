"""The commands of an in-order command buffer race."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, SIZE
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, run_and_read
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def fill_and_copy(sim: Sim, names_the_fill: bool) -> None:
    ur, source, result = sim.ur, sim.usm("device", SIZE), sim.usm("host", SIZE)
    commands = ur.command_buffer_create_exp(sim.context, sim.device, in_order=True)
    filled = ur.command_buffer_append_usm_fill_exp(commands, source, b"\x2a", SIZE, sync_point=True)
    after = [filled] * names_the_fill
    ur.command_buffer_append_usm_memcpy_exp(commands, result, source, SIZE, after=after)
    ur.command_buffer_finalize_exp(commands)
    run_and_read(sim, sim.queue(), commands, result)


def by_its_order(sim: Sim) -> None:
    fill_and_copy(sim, False)


def by_sync_point(sim: Sim) -> None:
    fill_and_copy(sim, True)


_SETUP = ON_DRIVER_QUEUES | NO_IN_ORDER_LISTS | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-ignores-in-order",
    title="The commands of an in-order command buffer are not ordered",
    adapter="v1",
    upstream="intel/llvm #18444 (2c3db768e)",
    story="""
        Only the driver's in-order lists kept the order of an in-order command buffer, and v1 uses
        them only if asked to. Otherwise it ordered the commands by their sync points alone. Since
        the fix each command waits for the one before.
        """,
    cases=(
        Case("a copy follows a fill", by_its_order, _SETUP, draws="ZE-MEM-RACE"),
        Case("it names the fill's sync point", by_sync_point, _SETUP, twin=True),
    ),
)
