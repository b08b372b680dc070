"""A profiling query reads the freed queue of its event."""

from adapter import ProfilingInfo, QueueFlag
from l0lab.catalogue.entry import SYMPTOMS_OF_FREED_MEMORY, Case, Entry
from l0lab.catalogue.idioms import fill, release
from l0lab.running.sim import Sim


def profile_a_fill(sim: Sim, release_queue: bool) -> None:
    queue = sim.queue(QueueFlag.PROFILING_ENABLE)
    filled = fill(sim, queue)
    sim.ur.queue_finish(queue)
    if release_queue:
        sim.ur.queue_release(queue)
    sim.ur.event_get_profiling_info(filled, ProfilingInfo.COMMAND_START)
    release(sim, filled)


def queue_released(sim: Sim) -> None:
    profile_a_fill(sim, release_queue=True)


def queue_held(sim: Sim) -> None:
    profile_a_fill(sim, release_queue=False)


ENTRY = Entry(
    name="event-uses-freed-queue",
    title="A profiling query reads the freed queue of its event",
    adapter="v2",
    upstream="intel/llvm #18101, fixed by 779ced228",
    story="""
        A v2 event points at its queue but holds no reference to it. The profiling query asked that
        queue for its device, even after it was destroyed. No driver call shows this: on a real
        build it takes a heap checker. The fix stores the device in the event.
        """,
    cases=(
        Case(
            "the queue is released first",
            queue_released,
            draws="UR-HEAP-USE-AFTER-FREE",
            on_intel=SYMPTOMS_OF_FREED_MEMORY,
        ),
        Case("the queue is still held", queue_held, twin=True),
    ),
)
