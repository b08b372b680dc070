"""On an integrated GPU, every command works on the start of its buffer."""

from l0lab.catalogue.buffers import HALF, INTEGRATED, new_buffer, read, write
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import settle
from l0lab.running.sim import Sim


def write_the_second_half(sim: Sim) -> None:
    queue = sim.queue()
    with new_buffer(sim) as buffer:
        settle(sim, write(sim, queue, buffer, b"a"))
        settle(sim, sim.ur.enqueue_mem_buffer_fill(queue, buffer, b"b", HALF, HALF, event=True))
        sim.expect(read(sim, queue, buffer), b"a" * HALF + b"b" * HALF, "the buffer")


ENTRY = Entry(
    name="integrated-buffer-ignores-offset",
    title="On an integrated GPU, every command works on the start of its buffer",
    adapter="v2",
    upstream="intel/llvm #18345 (a92e638c8)",
    story="""
        v2 asks a buffer for the address of an offset. The kind of buffer that an integrated GPU
        gets left the offset out, for commands, maps and sub-buffers alike. The fix adds it.
        """,
    cases=(
        Case(
            "the GPU is integrated", write_the_second_half, INTEGRATED, draws="SCENARIO-EXPECTATION"
        ),
        Case("it is discrete", write_the_second_half, twin=True),
    ),
)
