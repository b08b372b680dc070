"""A write to a buffer is lost after another device has read it."""

from l0lab.catalogue.buffers import new_buffer, queue_on_each, read, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, TWO_DEVICES, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def read_between_writes(sim: Sim, reader: int) -> None:
    queues = queue_on_each(sim)
    with new_buffer(sim) as buffer:
        settle(sim, write(sim, queues[0], buffer, b"a"))
        read(sim, queues[reader], buffer)
        settle(sim, write(sim, queues[0], buffer, b"b"))
        sim.expect(read(sim, queues[0], buffer), b"b" * SIZE, "the buffer")


def on_another_device(sim: Sim) -> None:
    read_between_writes(sim, 1)


def on_the_same_device(sim: Sim) -> None:
    read_between_writes(sim, 0)


ENTRY = Entry(
    name="buffer-write-invalidates-own-copy",
    title="A write to a buffer is lost after another device has read it",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DEFAULT, Harm.DATA, "a buffer that one device writes again after another has read it"
    ),
    story="""
        After a read on a second device, both copies of a buffer are valid. A write then marks all
        copies stale but the one that was filled last, which is the reader's and not the writer's.
        The next use copies the old bytes over the new.
        """,
    cases=(
        Case(
            "another device reads in between",
            on_another_device,
            TWO_DEVICES,
            draws="SCENARIO-EXPECTATION",
        ),
        Case("the same one does", on_the_same_device, TWO_DEVICES, twin=True),
    ),
)
