"""A buffer that had a sub-buffer is never freed."""

from l0lab.catalogue.buffers import HALF, new_buffer, write
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import settle
from l0lab.running.sim import Sim


def with_a_sub_buffer(sim: Sim) -> None:
    with new_buffer(sim) as buffer:
        part = sim.ur.mem_buffer_partition(buffer, 0, HALF)
        settle(sim, write(sim, sim.queue(), part, b"a", HALF))
        sim.ur.mem_release(part)


def with_none(sim: Sim) -> None:
    with new_buffer(sim) as buffer:
        settle(sim, write(sim, sim.queue(), buffer, b"a", HALF))


ENTRY = Entry(
    name="sub-buffer-leaks-parent",
    title="A buffer that had a sub-buffer is never freed",
    adapter="v1",
    upstream="intel/llvm #17489 (555831685)",
    story="""
        Since ae7f58e37 a sub-buffer retains its parent, but nothing gave that reference back. The
        fix releases the parent when the sub-buffer ends.
        """,
    cases=(
        Case("a sub-buffer is written", with_a_sub_buffer, draws="ZE-LEAK"),
        Case("the buffer itself is", with_none, twin=True),
    ),
    figures=("zeMemAllocDevice",),
)
