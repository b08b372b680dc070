"""An in-order queue around the program's own list has no order."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import own_list_place
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.catalogue.v2_idioms import fill_twice_on
from l0lab.running.sim import Sim
from l0sim import CommandQueueFlag


def import_a_list(sim: Sim, flags: CommandQueueFlag) -> None:
    fill_twice_on(sim, sim.ze.command_list_create_immediate(*own_list_place(sim), 0, flags))


def not_in_order(sim: Sim) -> None:
    import_a_list(sim, CommandQueueFlag(0))


def in_order(sim: Sim) -> None:
    import_a_list(sim, CommandQueueFlag.IN_ORDER)


ENTRY = Entry(
    name="imported-list-taken-for-in-order",
    title="An in-order queue around the program's own list has no order",
    adapter="v2",
    upstream="not fixed upstream, whose source admits the assumption",
    risk=Risk(Reach.DIRECT, Harm.DATA, "an in-order queue around a list that is not in-order"),
    story="""
        v2 leaves the order of a queue's commands to its in-order list. It makes such a queue around
        any immediate list that the program gives it. If that list is not in-order, nothing orders
        the commands. The plain adapter refuses the list.
        """,
    cases=(
        Case("the list is not in-order", not_in_order, draws="UR-ORDER"),
        Case("it is in-order", in_order, twin=True),
    ),
)
