"""Writing a part of a buffer on another device loses the rest."""

from l0lab.catalogue.buffers import HALF, new_buffer, queue_on_each, read, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import TWO_DEVICES, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def write_a_half(sim: Sim, writer: int) -> None:
    queues = queue_on_each(sim)
    with new_buffer(sim) as buffer:
        settle(sim, write(sim, queues[0], buffer, b"a"))
        settle(sim, write(sim, queues[writer], buffer, b"b", HALF))
        sim.expect(read(sim, queues[writer], buffer), b"b" * HALF + b"a" * HALF, "the buffer")


def on_another_device(sim: Sim) -> None:
    write_a_half(sim, 1)


def on_the_same_device(sim: Sim) -> None:
    write_a_half(sim, 0)


ENTRY = Entry(
    name="partial-write-drops-buffer-contents",
    title="Writing a part of a buffer on another device loses the rest",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DEFAULT, Harm.DATA, "a write to a part of a buffer that another device wrote last"
    ),
    story="""
        v1 keeps a copy of a buffer on each device, and fills a stale one before use. It skips that
        for a command that only writes, as if that command wrote every byte. After a write, fill or
        copy to a part, the stale copy is the only valid one.
        """,
    cases=(
        Case(
            "another device writes a half",
            on_another_device,
            TWO_DEVICES,
            draws="SCENARIO-EXPECTATION",
        ),
        Case("the same one does", on_the_same_device, TWO_DEVICES, twin=True),
    ),
)
