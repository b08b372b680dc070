"""The release of a command buffer waits for an event that its discard queue has reset."""

from adapter import QueueFlag
from l0lab.catalogue.entry import GENERATED, Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, SIZE, release
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES, recorded_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def run_and_release(sim: Sim, with_event: bool) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.DISCARD_EVENTS | QueueFlag.SUBMISSION_IMMEDIATE)
    commands = recorded_fill(sim, sim.usm("device", SIZE))
    ran = ur.enqueue_command_buffer_exp(queue, commands, event=with_event)
    ur.queue_finish(queue)
    ur.command_buffer_release_exp(commands)
    if with_event:
        release(sim, ran)


def without_event(sim: Sim) -> None:
    run_and_release(sim, False)


def with_event(sim: Sim) -> None:
    run_and_release(sim, True)


_SETUP = ON_DRIVER_QUEUES | NO_IN_ORDER_LISTS | Setup(schedule="eager")


ENTRY = Entry(
    name="command-buffer-waits-for-recycled-event",
    title="A command buffer waits for an event that its discard queue has reset",
    adapter="v1",
    upstream=GENERATED,
    risk=Risk(Reach.DIRECT, Harm.HANG, "a command buffer on a queue with DISCARD_EVENTS"),
    story="""
        Since intel/llvm #18064 and #18619, a command buffer's next enqueue and its release wait for
        the event of its latest execution. If the program did not ask for that event, an in-order
        discard queue has reset it right after its signal. The wait then never ends, or ends with
        another command.
        """,
    cases=(
        Case(
            "the enqueue asks for no event", without_event, _SETUP, draws="ZE-EVENT-NEVER-SIGNALLED"
        ),
        Case("it asks for one", with_event, _SETUP, twin=True),
    ),
)
