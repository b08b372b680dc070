"""On an integrated GPU, each map and unmap leaks its event and its queue."""

from adapter import QueueFlag
from l0lab.catalogue.buffers import INTEGRATED, READ_WRITE, mapped, new_buffer
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SIZE
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def map_and_unmap(sim: Sim) -> None:
    queue = sim.queue(QueueFlag.SUBMISSION_IMMEDIATE)
    with new_buffer(sim) as buffer, mapped(sim, queue, buffer, READ_WRITE) as view:
        sim.host.write(view, b"a" * SIZE)


ENTRY = Entry(
    name="listless-map-leaks-event",
    title="On an integrated GPU, each map and unmap leaks its event and its queue",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DEFAULT, Harm.GROWTH, "a host accessor, on an integrated GPU"),
    story="""
        v1 cleans an event up when its list has run. A map or an unmap that the host completes by
        itself is on no list, and neither is a discrete GPU's map for writing. Only a wait for such
        an event cleans it up, and not on an in-order immediate queue. The event keeps those that it
        waits for, and their queues.
        """,
    cases=(
        Case("the GPU is integrated", map_and_unmap, INTEGRATED, draws="ZE-LEAK"),
        Case("it is discrete", map_and_unmap, twin=True),
    ),
    figures=("zeEventCreate", "zeEventDestroy"),
)
