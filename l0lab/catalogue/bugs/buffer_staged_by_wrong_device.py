"""A buffer's move between cards touches memory that is out of reach."""

from l0lab.catalogue.buffers import NO_PEERS, new_buffer, queue_on_each, read, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import TWO_DEVICES, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def write_then_read(sim: Sim) -> None:
    writer, reader = queue_on_each(sim)
    with new_buffer(sim) as buffer:
        settle(sim, write(sim, writer, buffer, b"a"))
        read(sim, reader, buffer)


ENTRY = Entry(
    name="buffer-staged-by-wrong-device",
    title="A buffer's move between cards touches memory that is out of reach",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.DATA, "a buffer on two cards with no peer access"),
    story="""
        Between devices with no peer access, v1 moves a buffer through the host. It makes both
        copies on the context's own list, which belongs to the first device. One of them touches the
        other device's memory, which is what the detour was to avoid.
        """,
    cases=(
        Case("the cards are no peers", write_then_read, NO_PEERS, draws="ZE-MEM-ACCESS"),
        Case("they are", write_then_read, TWO_DEVICES, twin=True),
    ),
)
