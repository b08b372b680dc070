"""A prefetch lets the commands behind it pass a copy."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS, SIZE
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, run_and_read
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def copy_then_fill(sim: Sim, prefetches: bool) -> None:
    ur, source, result = sim.ur, sim.usm("shared", SIZE), sim.usm("host", SIZE)
    sim.host.write(source, b"\x2a" * SIZE)
    commands = ur.command_buffer_create_exp(sim.context, sim.device, in_order=True)
    ur.command_buffer_append_usm_memcpy_exp(commands, result, source, SIZE)
    if prefetches:
        ur.command_buffer_append_usm_prefetch_exp(commands, source, SIZE)
    ur.command_buffer_append_usm_fill_exp(commands, source, b"\x07", SIZE)
    ur.command_buffer_finalize_exp(commands)
    run_and_read(sim, sim.queue(), commands, result)


def with_prefetch(sim: Sim) -> None:
    copy_then_fill(sim, True)


def without_prefetch(sim: Sim) -> None:
    copy_then_fill(sim, False)


_SETUP = ON_DRIVER_QUEUES | IN_ORDER_LISTS | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-hint-drops-wait",
    title="A prefetch in an in-order command buffer drops the wait for a copy",
    adapter="v1",
    upstream="intel/llvm #19140 (996e60a0f)",
    story="""
        On in-order lists, the first command after a change of list waits for the other list. A
        prefetch or an advice counted its sync points in place of its events. With none it skipped
        that wait, for the commands behind it too. With more sync points than events it gave the
        driver a null list.
        """,
    cases=(
        Case("a prefetch is between a copy and a fill", with_prefetch, _SETUP, draws="ZE-MEM-RACE"),
        Case("nothing is", without_prefetch, _SETUP, twin=True),
    ),
)
