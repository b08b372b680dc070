"""A buffer cannot be used on a second card that is no peer of the first."""

from l0lab.catalogue.buffers import NO_PEERS, READ_WRITE, mapped, new_buffer, queue_on_each, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import TWO_DEVICES, note_contents, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def map_on_the_other(sim: Sim) -> None:
    writer, other = queue_on_each(sim)
    with new_buffer(sim) as buffer:
        settle(sim, write(sim, writer, buffer, b"\x2a"))
        with mapped(sim, other, buffer, READ_WRITE) as view:
            note_contents(sim, view)


ENTRY = Entry(
    name="buffer-stuck-without-peer-access",
    title="A buffer cannot be used on a second card that is no peer of the first",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.REFUSAL, "a buffer on two cards with no peer access"),
    story="""
        A buffer belongs to all the devices of its context. v2 keeps it on the first to use it, and
        lets the others reach it as peers. Where they cannot, it refuses a command with
        UNSUPPORTED_FEATURE. A map does not ask, and copies from memory that its device cannot
        reach.
        """,
    cases=(
        Case("the other card maps it", map_on_the_other, NO_PEERS, draws="ZE-MEM-ACCESS"),
        Case("the cards are peers", map_on_the_other, TWO_DEVICES, twin=True),
    ),
)
