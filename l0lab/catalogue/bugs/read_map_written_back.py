"""The unmap of a map for reading writes the buffer."""

from adapter import MapFlag
from l0lab.catalogue.buffers import mapped, new_buffer, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def read_beside_a_map(sim: Sim, wait: bool) -> None:
    ur, mapper, reader, to = sim.ur, sim.queue(), sim.queue(), sim.usm("host", SIZE)
    with new_buffer(sim) as buffer:
        settle(sim, write(sim, mapper, buffer, b"a"))
        with mapped(sim, mapper, buffer, MapFlag.READ):
            reading = ur.enqueue_mem_buffer_read(reader, buffer, 0, SIZE, to, event=True)
            if wait:
                ur.event_wait([reading])
        settle(sim, reading)


def while_it_reads(sim: Sim) -> None:
    read_beside_a_map(sim, wait=False)


def after_it_has_read(sim: Sim) -> None:
    read_beside_a_map(sim, wait=True)


ENTRY = Entry(
    name="read-map-written-back",
    title="The unmap of a map for reading writes the buffer",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(
        Reach.DIRECT, Harm.DATA, "a command that reads a buffer while it is mapped for reading"
    ),
    story="""
        Commands may read a buffer while it is mapped for reading. On a discrete GPU both adapters
        copy every view back at its unmap, which races with those readers. On v1 it also makes the
        other devices' copies stale.
        """,
    cases=(
        Case("another queue still reads", while_it_reads, draws="ZE-MEM-RACE"),
        Case("the same on v2", while_it_reads, Setup(adapter="v2"), draws="ZE-MEM-RACE"),
        Case("it has finished", after_it_has_read, twin=True),
    ),
)
