"""A sub-buffer uses the freed memory of its released parent."""

from l0lab.catalogue.buffers import HALF, write
from l0lab.catalogue.entry import SYMPTOMS_OF_FREED_MEMORY, Case, Entry
from l0lab.catalogue.idioms import SIZE, settle
from l0lab.running.sim import Sim


def write_a_part(sim: Sim, release_first: bool) -> None:
    ur, queue = sim.ur, sim.queue()
    parent = ur.mem_buffer_create(sim.context, SIZE)
    part = ur.mem_buffer_partition(parent, 0, HALF)
    settle(sim, write(sim, queue, parent, b"a"))
    if release_first:
        ur.mem_release(parent)
    settle(sim, write(sim, queue, part, b"b", HALF))
    ur.mem_release(part)
    if not release_first:
        ur.mem_release(parent)


def after_the_release(sim: Sim) -> None:
    write_a_part(sim, release_first=True)


def before_the_release(sim: Sim) -> None:
    write_a_part(sim, release_first=False)


ENTRY = Entry(
    name="sub-buffer-outlives-parent",
    title="A sub-buffer uses the freed memory of its released parent",
    adapter="v1",
    upstream="unified-runtime #2121 (ae7f58e37)",
    story="""
        A sub-buffer is a view of its parent's memory, and did not retain the parent. Once the
        program had released that, each command on the sub-buffer went through a freed object to
        freed memory. The fix retains the parent.
        """,
    cases=(
        Case(
            "the parent was released",
            after_the_release,
            draws="ZE-MEM-ACCESS",
            on_intel=("ZE-MEM-ACCESS", *SYMPTOMS_OF_FREED_MEMORY),
        ),
        Case("it is still held", before_the_release, twin=True),
    ),
)
