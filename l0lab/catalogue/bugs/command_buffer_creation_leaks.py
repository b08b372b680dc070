"""A command buffer that cannot be made leaks the lists and events that it had."""

from contextlib import suppress

from adapter import UrError
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def create(sim: Sim, fault: str) -> None:
    with suppress(UrError), sim.machine.faults.during(fault):
        sim.ur.command_buffer_release_exp(sim.ur.command_buffer_create_exp(sim.context, sim.device))


def second_list_fails(sim: Sim) -> None:
    create(sim, "out-of-host-memory:2:zeCommandListCreate")


def nothing_fails(sim: Sim) -> None:
    create(sim, "out-of-host-memory:9:zeCommandListCreate")


ENTRY = Entry(
    name="command-buffer-creation-leaks",
    title="A failed creation of a command buffer leaks its lists and events",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.FAILURE, Harm.LEAK, "a command buffer that cannot be made"),
    story="""
        v1 makes three lists and three events for a command buffer, before the object that would own
        them. It returns at the first error, and nothing destroys those that it has.
        """,
    cases=(
        Case("its second list is refused", second_list_fails, draws="ZE-LEAK"),
        Case("none is", nothing_fails, twin=True),
    ),
)
