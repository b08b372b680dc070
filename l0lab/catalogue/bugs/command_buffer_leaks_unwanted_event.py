"""An execution whose event nobody asked for leaks that event, and with it the queue."""

from adapter import QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, release
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, recorded_fill
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def run_once(sim: Sim, with_event: bool) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.SUBMISSION_BATCHED)
    commands = recorded_fill(sim, sim.usm("device", SIZE))
    ran = ur.enqueue_command_buffer_exp(queue, commands, event=with_event)
    ur.queue_finish(queue)
    if with_event:
        release(sim, ran)
    ur.command_buffer_release_exp(commands)


def without_event(sim: Sim) -> None:
    run_once(sim, False)


def with_event(sim: Sim) -> None:
    run_once(sim, True)


_SETUP = ON_DRIVER_QUEUES | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-leaks-unwanted-event",
    title="A command buffer enqueued with no event leaks one, and its queue",
    adapter="v1",
    upstream="gone with oneapi-src/unified-runtime 66c80c9c6",
    story="""
        The event of an execution always began with a reference for the program. If the program had
        not asked for it, nobody released it, and it kept its queue alive. Since the fix it is an
        internal event in that case.
        """,
    cases=(
        Case("the enqueue asks for no event", without_event, _SETUP, draws="ZE-LEAK"),
        Case("it asks for one", with_event, _SETUP, twin=True),
    ),
)
