"""A map overwrites the memory that its buffer was once copied from."""

from adapter import MemFlag
from l0lab.catalogue.buffers import READ_WRITE, holding, new_buffer, write
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE, settle
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def copy_write_map(sim: Sim, by_its_flags: bool) -> None:
    queue, source = sim.queue(), holding(sim, b"a")
    with new_buffer(
        sim, source if by_its_flags else None, MemFlag.ALLOC_COPY_HOST_POINTER
    ) as buffer:
        settle(sim, write(sim, queue, buffer, b"b"))
        view, event = sim.ur.enqueue_mem_buffer_map(queue, buffer, READ_WRITE, 0, SIZE, event=True)
        settle(sim, event)
        sim.expect(sim.host.read(source, SIZE), b"a" * SIZE, "the program's own memory")
        settle(sim, sim.ur.enqueue_mem_unmap(queue, buffer, view, event=True))


def made_as_a_copy(sim: Sim) -> None:
    copy_write_map(sim, by_its_flags=True)


def made_empty(sim: Sim) -> None:
    copy_write_map(sim, by_its_flags=False)


ENTRY = Entry(
    name="map-uses-copied-host-pointer",
    title="A map overwrites the memory that its buffer was once copied from",
    adapter="v2",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.DATA, "a map of a buffer that was made as a copy"),
    story="""
        With ALLOC_COPY_HOST_POINTER, the host's memory is the program's again once the buffer is
        made. v2 does not look at the flags, and maps every buffer into its host pointer. On an
        integrated GPU it also copies the buffer there at its release.
        """,
    cases=(
        Case("the buffer was made as a copy", made_as_a_copy, draws="SCENARIO-EXPECTATION"),
        Case("it was made empty", made_empty, twin=True),
    ),
)
