"""A buffer moves to another device before its command's wait list is complete."""

from adapter import NativeProperties
from l0lab.catalogue.buffers import new_buffer, queue_on_each, read, write
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import TWO_DEVICES, settle
from l0lab.running.sim import Sim


def write_then_read(sim: Sim, reader: int) -> None:
    queues = queue_on_each(sim)
    with new_buffer(sim) as buffer:
        written = write(sim, queues[0], buffer, b"a")
        # An imported event needs no proxy, whose leak is another bug.
        native = sim.ur.event_get_native_handle(written)
        imported = sim.ur.event_create_with_native_handle(native, sim.context, NativeProperties())
        read(sim, queues[reader], buffer, imported)
        settle(sim, imported, written)


def on_another_device(sim: Sim) -> None:
    write_then_read(sim, 1)


def on_the_same_device(sim: Sim) -> None:
    write_then_read(sim, 0)


ENTRY = Entry(
    name="buffer-move-ignores-wait-list",
    title="A buffer moves to another device before its command's wait list is complete",
    adapter="v1",
    upstream="unified-runtime daf52a475",
    story="""
        The host copies a buffer between devices during the call that needs it there. That copy
        waited for nothing, not even for the writer that the call's wait list named. The fix passes
        the wait list down to the move.
        """,
    cases=(
        Case("another device reads", on_another_device, TWO_DEVICES, draws="ZE-MEM-RACE"),
        Case("the same one does", on_the_same_device, TWO_DEVICES, twin=True),
    ),
)
