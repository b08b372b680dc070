"""A low-power queue's events are reused without a reset."""

from adapter import Queue, QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS, SIZE, fill, note_contents, release, repeat_fill
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def reuse_an_event(sim: Sim, queue: Queue) -> None:
    repeat_fill(sim, queue, 1)
    memory = sim.usm("host", SIZE)
    filled = fill(sim, queue, memory)
    sim.ur.event_wait([filled])
    note_contents(sim, memory)
    release(sim, filled)


def low_power_queue(sim: Sim) -> None:
    reuse_an_event(sim, sim.queue(QueueFlag.LOW_POWER_EVENTS_SUPPORT_EXP))


def ordinary_queue(sim: Sim) -> None:
    reuse_an_event(sim, sim.queue())


_ON_DG2 = IN_ORDER_LISTS | Setup(device="dg2")

ENTRY = Entry(
    name="low-power-drops-counter-pool-desc",
    title="A low-power queue's events are reused without a reset",
    adapter="v1",
    upstream="unified-runtime #2501, fixed by 6f7cfcb7d; only the tags v0.11.0 to v0.11.2 have it",
    story="""
        Two extension structures were each assigned to the pool descriptor's pNext, so the low-power
        one displaced the counter-based one. The adapter still took the events to be counter-based,
        and did not reset them. A reused event is then signalled from the start, and a wait for it
        returns at once.

        On PVC and BMG the driver hides this, as it makes a regular event counter-based when an
        in-order immediate list signals it.
        """,
    cases=(
        Case("a low-power queue on DG2", low_power_queue, _ON_DG2, draws="UR-WAIT-RETURNED-EARLY"),
        Case("an ordinary queue on DG2", ordinary_queue, _ON_DG2, twin=True),
        Case("a low-power queue on PVC", low_power_queue, IN_ORDER_LISTS, twin=True),
    ),
)
