"""A buffer moves to another device while a command still writes it."""

from l0lab.catalogue.buffers import new_buffer, queue_on_each, read, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import TWO_DEVICES, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def behind_a_barrier(sim: Sim) -> None:
    writer, reader = queue_on_each(sim)
    with new_buffer(sim) as buffer:
        written = write(sim, writer, buffer, b"a")
        barrier = sim.ur.enqueue_events_wait_with_barrier(reader, wait=[written], event=True)
        read(sim, reader, buffer)
        settle(sim, written, barrier)


def after_a_wait(sim: Sim) -> None:
    writer, reader = queue_on_each(sim)
    with new_buffer(sim) as buffer:
        settle(sim, write(sim, writer, buffer, b"a"))
        read(sim, reader, buffer)


ENTRY = Entry(
    name="buffer-move-ignores-queue-order",
    title="A buffer moves to another device while a command still writes it",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT, Harm.DATA, "a buffer on two devices, ordered by a queue and by no wait list"
    ),
    story="""
        The host copies a buffer between devices during the call that needs it there, after waiting
        for that call's wait list. A command can also follow the buffer's last writer through its
        queue: behind a barrier, or behind an earlier command of an in-order queue. The copy then
        races with that writer.
        """,
    cases=(
        Case("a barrier orders the read", behind_a_barrier, TWO_DEVICES, draws="ZE-MEM-RACE"),
        Case("the host has waited for the write", after_a_wait, TWO_DEVICES, twin=True),
    ),
)
