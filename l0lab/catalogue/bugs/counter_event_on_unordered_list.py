"""A counter-based event is signalled on a list that is not in-order."""

from adapter import NativeProperties, QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS, own_list_place, repeat_fill
from l0lab.running.sim import Sim
from l0sim import CommandQueueFlag, CommandQueueMode


def fill_on_own_list(sim: Sim, flags: int) -> None:
    ur = sim.ur
    own = sim.ze.command_list_create_immediate(
        *own_list_place(sim), 0, flags, CommandQueueMode.ASYNCHRONOUS
    )
    queue = ur.queue_create_with_native_handle(
        own, sim.context, sim.device, NativeProperties(owned=True), QueueFlag.SUBMISSION_IMMEDIATE
    )
    repeat_fill(sim, queue, 1)
    ur.queue_release(queue)


def unordered_list(sim: Sim) -> None:
    fill_on_own_list(sim, 0)


def in_order_list(sim: Sim) -> None:
    fill_on_own_list(sim, CommandQueueFlag.IN_ORDER)


ENTRY = Entry(
    name="counter-event-on-unordered-list",
    title="A counter-based event is signalled on a list that is not in-order",
    adapter="v1",
    upstream="unified-runtime #2429, fixed by dbf1b7073",
    story="""
        A queue's UR flags alone decided whether it used counter-based events, which only an
        in-order list may signal. A queue made around the program's own list then used that list as
        it was.

        Upstream's fix creates an in-order list in that case. The plain adapter keeps the program's
        list, and uses regular events on it.
        """,
    cases=(
        Case(
            "the list is not in-order", unordered_list, IN_ORDER_LISTS, draws="ZE-CB-OUT-OF-ORDER"
        ),
        Case("the list is in-order", in_order_list, IN_ORDER_LISTS, twin=True),
    ),
)
