"""A queue around the program's regular list never runs its commands."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import own_list_place
from l0lab.catalogue.v2_idioms import fill_twice_on
from l0lab.running.sim import Sim
from l0sim import CommandListFlag, CommandQueueFlag


def regular(sim: Sim) -> None:
    fill_twice_on(sim, sim.ze.command_list_create(*own_list_place(sim), CommandListFlag.IN_ORDER))


def immediate(sim: Sim) -> None:
    in_order = CommandQueueFlag.IN_ORDER
    fill_twice_on(sim, sim.ze.command_list_create_immediate(*own_list_place(sim), 0, in_order))


ENTRY = Entry(
    name="imported-list-taken-for-immediate",
    title="A queue around the program's regular list never runs its commands",
    adapter="v2",
    upstream="intel/llvm #19569, fixed by a5ddec702",
    story="""
        v2 made a queue around whatever list the program gave it, and used that as an immediate one.
        It never closes or executes the list, so the commands on a regular one do not run. The fix
        refuses such a list.
        """,
    cases=(
        Case("the list is a regular one", regular, draws="ZE-LIST-SYNC-REGULAR"),
        Case("it is immediate", immediate, twin=True),
    ),
)
