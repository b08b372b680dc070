"""A timestamp recording's event reports the type of an earlier command."""

from adapter import CommandType, EventInfo
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import SIZE, copy, release, repeat_fill
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def ask_for_the_type(sim: Sim, of_a_timestamp: bool) -> None:
    ur, queue = sim.ur, sim.queue()
    repeat_fill(sim, queue, 1)
    if of_a_timestamp:
        event, own = ur.enqueue_timestamp_recording_exp(queue), CommandType.TIMESTAMP_RECORDING_EXP
    else:
        event, own = copy(sim, queue, sim.usm("host", SIZE))[1], CommandType.USM_MEMCPY
    ur.event_wait([event])
    sim.expect(ur.event_get_info(event, EventInfo.COMMAND_TYPE).name, own.name, "the event's type")
    release(sim, event)


def a_timestamp(sim: Sim) -> None:
    ask_for_the_type(sim, of_a_timestamp=True)


def a_copy(sim: Sim) -> None:
    ask_for_the_type(sim, of_a_timestamp=False)


ENTRY = Entry(
    name="timestamp-event-keeps-old-type",
    title="A timestamp recording's event reports the type of an earlier command",
    adapter="v2",
    upstream="not fixed upstream; came with c34e8ad5f, and found by reading its source",
    risk=Risk(Reach.DIRECT, Harm.ANSWER, "asking a timestamp's event for its type"),
    story="""
        v2 recycles whole events, and each command sets the type of the one that it is given. A
        timestamp recording does not, so its event answers UR_EVENT_INFO_COMMAND_TYPE for the last
        command that had it.
        """,
    cases=(
        Case("a timestamp follows a fill", a_timestamp, draws="SCENARIO-EXPECTATION"),
        Case("a copy follows it", a_copy, twin=True),
    ),
)
