"""A map for writing returns before the commands that it follows."""

from adapter import MapFlag
from l0lab.catalogue.buffers import READ_WRITE, mapped, new_buffer, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def map_after_a_write(sim: Sim, flags: int) -> None:
    queue = sim.queue()
    with new_buffer(sim) as buffer:
        written = write(sim, queue, buffer, b"a")
        with mapped(sim, queue, buffer, flags) as view:
            sim.host.write(view, b"b" * SIZE)
        settle(sim, written)


def to_overwrite(sim: Sim) -> None:
    map_after_a_write(sim, MapFlag.WRITE_INVALIDATE_REGION)


def to_read_too(sim: Sim) -> None:
    map_after_a_write(sim, READ_WRITE)


ENTRY = Entry(
    name="write-map-completes-at-once",
    title="A map for writing returns before the commands that it follows",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.DATA, "a map for writing behind other commands"),
    story="""
        A map that need not copy the buffer takes a short cut: its event is marked complete, and
        nothing waits for its wait list or its queue. The host may then write memory that a pending
        command uses. The driver's event is never signalled, so a wait on its native handle hangs.
        """,
    cases=(
        Case("the map is only for writing", to_overwrite, draws="UR-WAIT-RETURNED-EARLY"),
        Case("it is for reading too", to_read_too, twin=True),
    ),
)
