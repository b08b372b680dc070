"""With device-scope events, a polled event never completes."""

from adapter import EventInfo, EventStatus, QueueFlag
from l0lab.catalogue.entry import READ, Case, Entry
from l0lab.catalogue.idioms import fill, poll_until, scope
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def poll_a_fill(sim: Sim) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.SUBMISSION_BATCHED)
    event, status = fill(sim, queue), EventInfo.COMMAND_EXECUTION_STATUS
    poll_until(sim, lambda: ur.event_get_info(event, status) is EventStatus.COMPLETE, "the event")
    ur.queue_finish(queue)
    ur.event_release(event)


ENTRY = Entry(
    name="status-query-makes-no-proxy",
    title="With device-scope events, a polled event never completes",
    adapter="v1",
    upstream=READ,
    risk=Risk(Reach.VARIABLE, Harm.HANG, "a loop on an event's status"),
    story="""
        Under UR_L0_DEVICE_SCOPE_EVENTS=1 the host sees an event only through a proxy, which
        urEventWait makes when it is needed. A status query makes none, and without one answers
        SUBMITTED however long ago the command ended.
        """,
    cases=(
        Case("proxies are made on demand", poll_a_fill, scope(1), draws="SCENARIO-EXPECTATION"),
        Case("each batch has one", poll_a_fill, scope(2), twin=True),
    ),
)
