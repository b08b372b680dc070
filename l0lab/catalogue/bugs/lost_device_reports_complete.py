"""On a lost device, a command that never ran is reported complete."""

from adapter import EventInfo
from l0lab.catalogue.entry import READ, Case, Entry
from l0lab.catalogue.idioms import SIZE, copy, host_controlled_event, losing_the_device, release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def ask_as_the_device_is_lost(sim: Sim, wait_first: bool) -> None:
    queue = sim.queue()
    with host_controlled_event(sim) as (native, gate):
        _, copied = copy(sim, queue, sim.usm("host", SIZE), gate)
        if wait_first:
            sim.ze.event_host_signal(native)
            sim.ur.event_wait([copied])
        with losing_the_device(sim, "zeEventQueryStatus"):
            status = sim.ur.event_get_info(copied, EventInfo.COMMAND_EXECUTION_STATUS)
            sim.note(f"the status is {status.name}")
        release(sim, copied)
        sim.ur.queue_release(queue)


def still_pending(sim: Sim) -> None:
    ask_as_the_device_is_lost(sim, wait_first=False)


def already_complete(sim: Sim) -> None:
    ask_as_the_device_is_lost(sim, wait_first=True)


ENTRY = Entry(
    name="lost-device-reports-complete",
    title="On a lost device, a command that never ran is reported complete",
    adapter="v2",
    upstream=READ,
    risk=Risk(Reach.FAILURE, Harm.ANSWER, "polling an event of a lost device"),
    story="""
        v2's status query says SUBMITTED if the driver answers NOT_READY, and COMPLETE for any other
        answer, an error included. A program that polls then reads memory that the device never
        wrote, and does not learn of the loss.
        """,
    cases=(
        Case("the command is pending", still_pending, draws="UR-COMPLETE-TOO-EARLY"),
        Case("it has run", already_complete, twin=True),
    ),
)
