"""A fill whose pattern is no power of two is complete after its first copy."""

from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, SIZE, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def fill_and_read(sim: Sim, pattern: bytes) -> None:
    memory, size = sim.usm("host", SIZE), 4 * len(pattern)
    settle(sim, sim.ur.enqueue_usm_fill(sim.queue(), memory, pattern, size, event=True))
    sim.host.read(memory, size)


def three_bytes(sim: Sim) -> None:
    fill_and_read(sim, b"abc")


def four_bytes(sim: Sim) -> None:
    fill_and_read(sim, b"abcd")


ENTRY = Entry(
    name="odd-fill-signals-early",
    title="A fill whose pattern is no power of two is complete after its first copy",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT,
        Harm.DATA,
        "a fill whose pattern is no power of two, for which SYCL uses a kernel",
    ),
    story="""
        The driver fills only with powers of two, so v1 copies any other pattern once for each
        repeat. Every copy signals the fill's event. The call then blocks on that event, which the
        first copy to end has signalled.
        """,
    cases=(
        Case(
            "the pattern has three bytes",
            three_bytes,
            NO_IN_ORDER_LISTS,
            draws="UR-WAIT-RETURNED-EARLY",
        ),
        Case("it has four", four_bytes, NO_IN_ORDER_LISTS, twin=True),
    ),
)
