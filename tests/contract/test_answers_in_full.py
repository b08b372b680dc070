"""Refused times, endless polls, reusable events and crashes, with all that their findings say."""

import pytest
from contract_rig import Rig
from finding_rig import each_twin, tells
from player_rig import Player
from ur_rig import PROFILING, refused

from adapter import Event, EventInfo, EventStatus, QueueInfo, UrError, UrResult
from adapter.api.types import Crash, NullDereference
from adapter.contract.records import Role

NO_TIMES = UrError(UrResult.PROFILING_INFO_NOT_AVAILABLE, "there are none")


def waited_for(rig, on=None):
    commands = rig.immediate()
    event = rig.work("urFill", rig.ur_queue(PROFILING), on=on or commands).event
    with rig.call("urEventWait", Role.WAIT, wait=[event]):
        rig.ze.command_list_host_synchronize(commands)
    return event


def test_a_command_that_has_run_on_a_profiling_queue_has_times():
    event = waited_for(rig := Player())
    rig.do("urEventGetProfilingInfo", Role.TIME_QUERY, event, error=NO_TIMES)
    tells(
        rig.machine,
        """
        error UR-QUERY-WRONG, blame adapter, about queue[0], event[0]
        urEventGetProfilingInfo(event[0]) said that the event has no times
        [enqueued urFill] Its command has run on queue[0], which has PROFILING_ENABLE.
        """,
    )


@pytest.mark.parametrize("excuse", ["captured", "reusable", "no command", "lost", "no result"])
def test_but_a_refusal_may_have_an_excuse(excuse):
    rig = Player()
    event = waited_for(rig, rig.capturing() if excuse == "captured" else None)
    event.reusable = excuse == "reusable"
    errors = {"lost": UrError(UrResult.DEVICE_LOST, "it is gone"), "no result": RuntimeError()}
    asked = rig.make(Event) if excuse == "no command" else event
    rig.do("urEventGetProfilingInfo", Role.TIME_QUERY, asked, error=errors.get(excuse, NO_TIMES))
    assert rig.blames == []


@pytest.fixture
def polled(monkeypatch):
    """A rig whose `reports` has what the machine would call to end each futile poll."""
    rig = Player()
    rig.reports = []
    monkeypatch.setattr(rig.machine, "note_futile_poll", rig.reports.append)
    return rig


@pytest.mark.parametrize(
    ("role", "asks", "answer", "is_futile"),
    [
        (Role.QUEUE_QUERY, QueueInfo.EMPTY, False, True),
        (Role.QUEUE_QUERY, QueueInfo.EMPTY, True, False),
        (Role.QUEUE_QUERY, QueueInfo.FLAGS, 0, False),
        (Role.EVENT_QUERY, EventInfo.COMMAND_EXECUTION_STATUS, EventStatus.SUBMITTED, True),
        (Role.EVENT_QUERY, EventInfo.COMMAND_EXECUTION_STATUS, EventStatus.COMPLETE, False),
        (Role.EVENT_QUERY, EventInfo.REFERENCE_COUNT, 1, False),
    ],
)
def test_a_poll_is_futile_if_it_says_pending_with_no_driver_call_since_the_last(
    polled, role, asks, answer, is_futile
):
    subject = polled.ur_queue() if role is Role.QUEUE_QUERY else polled.make(Event)
    counts = []
    for asks_the_driver in (True, False, True, False):
        with polled.call("urGetInfo", role, subject, operand=asks, result=answer):
            if asks_the_driver:
                polled.buffer()
        counts.append(len(polled.reports))
    assert counts == ([0, 1, 1, 2] if is_futile else [0] * 4)


@pytest.mark.parametrize("observed", [False, True])
def test_such_a_poll_of_a_native_program_takes_time_and_is_told_with_its_count(polled, observed):
    machine, queue = polled.machine, polled.ur_queue()
    began_ns, fields = machine.scheduler.now_ns, {"operand": QueueInfo.EMPTY, "result": False}
    for _ in range(2):
        polled.do("urQueueGetInfo", Role.QUEUE_QUERY, queue, observed=observed, **fields)
    assert machine.scheduler.now_ns - began_ns == machine.profile.costs.adapter_call_ns * observed
    (report,) = polled.reports
    report(12_000)
    tells(
        machine,
        """
        error UR-ENDLESS-POLLING, blame adapter, about queue[0]
        urQueueGetInfo(queue[0]) is polled without end
        The adapter answers without asking the driver, and submits nothing.
        The run was ended after 12,000 polls in which nothing changed.
        """,
    )


@pytest.mark.parametrize("checks", [False, True])
def test_a_barrier_may_not_signal_the_event_of_another_command(checks):
    rig = Rig(checks=checks)
    event = rig.work(queue := rig.queue(), event=True)
    with refused("INVALID_ARGUMENT") as caught:
        rig.ur.enqueue_events_wait_with_barrier(queue, signal=event)
    assert caught.value.reason == (
        "urEnqueueEventsWaitWithBarrier(queue[0]) was given event[0] to signal, which is not "
        "reusable"
    )
    tells(
        rig.machine,
        """
        error UR-EVENT-NOT-REUSABLE, blame program, about event[0], queue[0]
        urEnqueueEventsWaitWithBarrier(queue[0]) was given event[0] to signal, which is not reusable
        The history of event[0]:
        [made]   made by urEnqueueUSMFill(queue[0]) at HERE
        """,
        unless=not checks,
    )


def test_a_reusable_event_stands_for_the_latest_barrier_that_was_given_it():
    rig = Rig()
    event = rig.ur.event_create_exp(rig.context, rig.device)
    assert rig.ur.unfinished(event) == []
    for queue in rig.queue(), rig.queue():
        rig.work(queue)
        rig.ur.enqueue_events_wait_with_barrier(queue, signal=event)
        assert [*map(str, rig.ur.unfinished(event))] == [f"urEnqueueUSMFill({queue})"]
    assert rig.rules == []


@each_twin
def test_a_crash_is_the_adapters(right):
    def flush():
        if not right:
            raise NullDereference("the list")

    rig = Rig()
    (queue := rig.queue()).flush = flush
    if right:
        rig.ur.queue_flush(queue)
    else:
        with pytest.raises(Crash):
            rig.ur.queue_flush(queue)
    assert [(f.rule, f.blame) for f in rig.machine.findings] == [("UR-CRASH", "adapter")] * (
        not right
    )
