"""A map for writing loses the bytes that the host leaves alone."""

from adapter import MapFlag
from l0lab.catalogue.buffers import HALF, READ_WRITE, mapped, new_buffer, read, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def write_a_half(sim: Sim, flags: int) -> None:
    queue = sim.queue()
    with new_buffer(sim) as buffer:
        settle(sim, write(sim, queue, buffer, b"a"))
        with mapped(sim, queue, buffer, flags) as view:
            sim.host.write(view, b"b" * HALF)
        sim.expect(read(sim, queue, buffer), b"b" * HALF + b"a" * HALF, "the buffer")


def for_writing(sim: Sim) -> None:
    write_a_half(sim, MapFlag.WRITE)


def for_reading_too(sim: Sim) -> None:
    write_a_half(sim, READ_WRITE)


ENTRY = Entry(
    name="write-map-skips-read",
    title="A map for writing loses the bytes that the host leaves alone",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.DATA, "a map for writing of which the host writes only a part"),
    story="""
        As in OpenCL, only WRITE_INVALIDATE_REGION says that a map's old bytes do not matter. Both
        adapters copy them to the host only for a map with the READ flag. The unmap copies the whole
        view back, with whatever was in the parts that the host did not write.
        """,
    cases=(
        Case("the map is for writing", for_writing, draws="SCENARIO-EXPECTATION"),
        Case("the same on v2", for_writing, Setup(adapter="v2"), draws="SCENARIO-EXPECTATION"),
        Case("it is for reading too", for_reading_too, twin=True),
    ),
)
