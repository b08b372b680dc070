"""An in-order command buffer is reported complete before its last copy has run."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS, SIZE
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, run_and_read
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def fill_and_copy(sim: Sim, fills_again: bool) -> None:
    ur, source, result = sim.ur, sim.usm("device", SIZE), sim.usm("host", SIZE)
    commands = ur.command_buffer_create_exp(sim.context, sim.device, in_order=True)
    ur.command_buffer_append_usm_fill_exp(commands, source, b"\x2a", SIZE)
    ur.command_buffer_append_usm_memcpy_exp(commands, result, source, SIZE)
    if fills_again:
        ur.command_buffer_append_usm_fill_exp(commands, source, b"\x07", SIZE)
    ur.command_buffer_finalize_exp(commands)
    run_and_read(sim, sim.queue(), commands, result)


def copy_last(sim: Sim) -> None:
    fill_and_copy(sim, False)


def fill_last(sim: Sim) -> None:
    fill_and_copy(sim, True)


_SETUP = ON_DRIVER_QUEUES | IN_ORDER_LISTS | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-ends-before-last-copy",
    title="An in-order command buffer ends before its last copy",
    adapter="v1",
    upstream="not fixed upstream; it came with intel/llvm #16830 (dfee68373)",
    risk=Risk(Reach.VARIABLE, Harm.DATA, "an in-order graph that ends in a copy"),
    story="""
        On the driver's in-order lists, a command buffer's copies go to a copy list, and an event
        passes the order on at each change of list. The end is signalled by the compute list with no
        such event, so it does not follow the copies that come last.
        """,
    cases=(
        Case("a copy comes last", copy_last, _SETUP, draws="UR-WAIT-RETURNED-EARLY"),
        Case("a fill comes last", fill_last, _SETUP, twin=True),
    ),
)
