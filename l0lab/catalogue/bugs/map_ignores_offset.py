"""Maps of two parts of a buffer share the same host memory."""

from adapter import MapFlag
from l0lab.catalogue.buffers import HALF, mapped, new_buffer, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim
from l0sim import Pointer


def map_both_halves(sim: Sim, host: Pointer | None) -> None:
    queue = sim.queue()
    with new_buffer(sim, host) as buffer:
        settle(sim, write(sim, queue, buffer, b"b"))
        settle(sim, write(sim, queue, buffer, b"a", HALF))
        with (
            mapped(sim, queue, buffer, MapFlag.READ, 0, HALF) as first,
            mapped(sim, queue, buffer, MapFlag.READ, HALF, HALF),
        ):
            sim.expect(sim.host.read(first, HALF), b"a" * HALF, "the first view")


def with_a_host_pointer(sim: Sim) -> None:
    map_both_halves(sim, sim.host.malloc(SIZE))


def with_none(sim: Sim) -> None:
    map_both_halves(sim, None)


ENTRY = Entry(
    name="map-ignores-offset",
    title="Maps of two parts of a buffer share the same host memory",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.DATA, "two maps of one buffer, on a discrete GPU"),
    story="""
        A buffer with a host pointer is mapped into that memory. On a discrete GPU v2 leaves out the
        offset, so every part lands at the start. Two maps that do not overlap then overwrite each
        other.
        """,
    cases=(
        Case("the buffer uses a host pointer", with_a_host_pointer, draws="SCENARIO-EXPECTATION"),
        Case("it has none", with_none, twin=True),
    ),
)
