"""A queue around the program's in-order list runs its commands on another."""

from adapter import NativeProperties
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import (
    IN_ORDER_LISTS,
    NO_IN_ORDER_LISTS,
    SIZE,
    copy,
    note_contents,
    own_list_place,
)
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim
from l0sim import CommandQueueFlag


def copy_after_a_native_fill(sim: Sim) -> None:
    ur, source = sim.ur, sim.usm("device", SIZE)
    own = sim.ze.command_list_create_immediate(*own_list_place(sim), 0, CommandQueueFlag.IN_ORDER)
    queue = ur.queue_create_with_native_handle(
        own, sim.context, sim.device, NativeProperties(owned=True)
    )
    sim.ze.command_list_append_memory_fill(own, source, b"\x2a", SIZE)
    result, copied = copy(sim, queue, source)
    ur.event_wait([copied])
    note_contents(sim, result)
    sim.ze.command_list_host_synchronize(own)
    ur.event_release(copied)
    ur.queue_release(queue)


ENTRY = Entry(
    name="imported-list-replaced",
    title="A queue around the program's in-order list runs its commands on another",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.DATA, "a queue around the program's own in-order list"),
    story="""
        A queue that uses counter-based events replaces a list that is not in-order with a new one.
        v1 records no flags for an imported list, so it replaces that whatever it is. The queue's
        commands are then not ordered with what the program appends to its own list. This came with
        the fix of counter-event-on-unordered-list.
        """,
    cases=(
        Case(
            "the driver orders the lists",
            copy_after_a_native_fill,
            IN_ORDER_LISTS,
            draws="ZE-MEM-RACE",
        ),
        Case("the adapter does", copy_after_a_native_fill, NO_IN_ORDER_LISTS, twin=True),
    ),
    figures=("zeCommandListCreateImmediate",),
)
