"""An unmap leaks its own view, and frees the program's host pointer."""

from l0lab.catalogue.buffers import READ_WRITE, mapped, new_buffer
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE
from l0lab.running.sim import Sim
from l0sim import Pointer


def map_and_unmap(sim: Sim, host: Pointer | None) -> None:
    queue = sim.queue()
    with new_buffer(sim, host) as buffer, mapped(sim, queue, buffer, READ_WRITE) as view:
        sim.host.write(view, b"a" * SIZE)


def with_no_host_pointer(sim: Sim) -> None:
    map_and_unmap(sim, None)


def with_pageable_memory(sim: Sim) -> None:
    map_and_unmap(sim, sim.host.malloc(SIZE))


ENTRY = Entry(
    name="unmap-frees-wrong-view",
    title="An unmap leaks its own view, and frees the program's host pointer",
    adapter="v2",
    upstream="intel/llvm #19297 (bc57d86b5)",
    story="""
        A map's view is either the buffer's host pointer or host memory that v2 allocates for it.
        The test for which of them the unmap must free was the wrong way round. Every view of the
        adapter's leaked, and a host pointer in USM was freed under the program.
        """,
    cases=(
        Case("the buffer has no host pointer", with_no_host_pointer, draws="ZE-LEAK"),
        Case("it has one in pageable memory", with_pageable_memory, twin=True),
    ),
)
