"""What the host writes into a new buffer is lost at the unmap."""

from adapter import MapFlag
from l0lab.catalogue.buffers import mapped, new_buffer, read
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def initialize_by_map(sim: Sim, flags: int) -> None:
    queue = sim.queue()
    with new_buffer(sim) as buffer:
        with mapped(sim, queue, buffer, flags) as view:
            sim.host.write(view, b"a" * SIZE)
        sim.expect(read(sim, queue, buffer), b"a" * SIZE, "the buffer")


def invalidating(sim: Sim) -> None:
    initialize_by_map(sim, MapFlag.WRITE_INVALIDATE_REGION)


def for_writing(sim: Sim) -> None:
    initialize_by_map(sim, MapFlag.WRITE)


ENTRY = Entry(
    name="unmap-drops-first-bytes",
    title="What the host writes into a new buffer is lost at the unmap",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT, Harm.DATA, "a first write to a buffer through a map, on a discrete GPU"
    ),
    story="""
        A buffer gets device memory at its first use, and an unmap copies only if there is some. It
        allocates that for every map but one with WRITE_INVALIDATE_REGION, which is the usual way to
        give a new buffer its bytes.
        """,
    cases=(
        Case("the map invalidates", invalidating, draws="SCENARIO-EXPECTATION"),
        Case("it is a plain one for writing", for_writing, twin=True),
    ),
)
