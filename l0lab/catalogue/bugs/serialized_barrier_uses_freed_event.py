"""With every command blocking, a barrier keeps an event that it has already destroyed."""

from adapter import QueueFlag
from l0lab.catalogue.entry import SYMPTOMS_OF_FREED_MEMORY, Case, Entry
from l0lab.catalogue.idioms import SERIALIZED, SIZE, fill, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def barrier_then_fill(sim: Sim, want_event: bool) -> None:
    queue, other = sim.queue(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE), sim.queue()
    memory = {each: sim.usm("device", SIZE) for each in (queue, other)}
    held = [fill(sim, other, memory[other])]
    passed = sim.ur.enqueue_events_wait_with_barrier(queue, event=want_event)
    # What freed memory holds is a matter of luck, so another queue's event is made to take it.
    held += [fill(sim, each, memory[each]) for each in (other, queue, other, other)]
    sim.ur.queue_finish(queue)
    release(sim, *filter(None, (passed, *held)))


def barrier_without_an_event(sim: Sim) -> None:
    barrier_then_fill(sim, want_event=False)


def barrier_with_an_event(sim: Sim) -> None:
    barrier_then_fill(sim, want_event=True)


ENTRY = Entry(
    name="serialized-barrier-uses-freed-event",
    title="With UR_L0_SERIALIZE=2, a barrier with no event leaves a freed event in use",
    adapter="v1",
    upstream="not fixed upstream",
    risk=Risk(Reach.VARIABLE, Harm.CRASH, "a barrier with no event, on an out-of-order queue"),
    story="""
        With UR_L0_SERIALIZE=2 each submission waits for the queue and retires its commands. That
        destroys a barrier's internal event. An out-of-order queue then keeps the dead event as its
        active barrier, and the next command uses it and releases it again. Intel's binary hangs,
        aborts or gives the driver the dead handle, according to what the freed memory holds.
        """,
    cases=(
        Case(
            "the barrier has no event",
            barrier_without_an_event,
            SERIALIZED,
            draws="UR-HEAP-USE-AFTER-FREE",
            on_intel=("UR-EVENT-RECYCLED", *SYMPTOMS_OF_FREED_MEMORY),
        ),
        Case("its event is asked for", barrier_with_an_event, SERIALIZED, twin=True),
    ),
    figures=("zeEventDestroy",),
)
