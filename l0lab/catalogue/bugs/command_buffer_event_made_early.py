"""A queue waits for a command buffer's event before it has submitted the command buffer."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import SERIALIZED, SIZE, fill, release
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, recorded_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def run_after_a_fill(sim: Sim) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.SUBMISSION_IMMEDIATE)
    commands, filled = recorded_fill(sim, sim.usm("device", SIZE)), fill(sim, queue)
    ran = ur.enqueue_command_buffer_exp(queue, commands, wait=[filled], event=True)
    ur.queue_finish(queue)
    release(sim, filled, ran)
    ur.command_buffer_release_exp(commands)


_SETUP = ON_DRIVER_QUEUES | Setup(schedule="eager")
_BLOCKING = _SETUP | SERIALIZED


ENTRY = Entry(
    name="command-buffer-event-made-early",
    title="A queue waits for a command buffer's event before it is submitted",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.VARIABLE, Harm.HANG, "a graph that is run after other work"),
    story="""
        v1 puts an execution's event on the queue's list first, then submits the barrier that waits
        for its dependencies. The queue takes the event for that barrier's. Under UR_L0_SERIALIZE=2
        the host then waits for it, and on an in-order discard queue the list does, to recycle it.
        Its signal has yet to be appended, so both hang.
        """,
    cases=(
        Case(
            "each submission blocks", run_after_a_fill, _BLOCKING, draws="ZE-EVENT-NEVER-SIGNALLED"
        ),
        Case("none does", run_after_a_fill, _SETUP, twin=True),
    ),
)
